"""A two-way call in the browser, with the guest's pictures in Python too.

python samples/python/webrtc_call.py 0 --profile me.face --microphone
"""

import argparse
import asyncio
import sys
from contextlib import suppress

from barefaced import BarefacedError, Profile, Runtime, open_source
from barefaced_bridge import AudioFile, Guest, MediaSettings, Microphone, ServerSettings, WebRtcServer


async def describe(guest: Guest) -> None:
    """Each frame is a BGR array, which a tracker of your own could read."""
    shape = None
    async for frame in guest.video():
        if frame.image.shape != shape:
            shape = frame.image.shape
            print(f"The guest's picture is {shape[1]}x{shape[0]}.", flush=True)


async def main(options: argparse.Namespace) -> None:
    source, profile = open_source(options.source), options.profile and Profile.load(options.profile)
    server = WebRtcServer(
        ServerSettings(port=options.port, public_url=options.public_url),
        MediaSettings(stun=options.stun),
        audio=Microphone() if options.microphone else AudioFile.from_source(source),
    )
    async with server, Runtime(source, profile=profile, sinks=server.sinks) as runtime:
        print("Your own page:", server.link("control"))
        print("For your guest:", server.link("call"), flush=True)
        describing = asyncio.create_task(describe(server.guest))
        await runtime.wait()
    await describing


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="A two-way call in the browser.")
    parser.add_argument("source", help="a camera's index or name, or a video")
    parser.add_argument("--profile", help="from `barefaced enrol`; a bare face needs none")
    parser.add_argument("--microphone", action="store_true", help="send the default microphone")
    parser.add_argument("--port", type=int, default=ServerSettings().port)
    parser.add_argument("--public-url", help="https://NAME, for a guest on another network")
    parser.add_argument("--stun", help="stun:HOST:PORT")
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(main(parser.parse_args()))
    except BarefacedError as error:
        sys.exit(str(error))
