"""Serves the page beside this file, with the stream that it shows.

python samples/web/serve.py 0 --profile me.face
"""

import argparse
import asyncio
import sys
from contextlib import suppress
from pathlib import Path

from barefaced import BarefacedError, Profile, Runtime, open_source
from barefaced_bridge import Role, ServerSettings, WebRtcServer

PAGE = Path(__file__).with_name("page")


async def main(source: str, profile: str | None, port: int) -> None:
    server = WebRtcServer(ServerSettings(port=port))
    server.pages.add_files("sample", PAGE, [Role.WATCH])
    server.pages.add_page("/", PAGE / "index.html", [Role.WATCH])
    face = Profile.load(profile) if profile else None
    async with server, Runtime(open_source(source), profile=face, sinks=server.sinks) as runtime:
        print("Open", server.link(Role.WATCH, "/"), flush=True)
        await runtime.wait()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="A page that shows the stream and its curves.")
    parser.add_argument("source", help="a camera's index or name, or a video")
    parser.add_argument("--profile", help="from `barefaced enrol`; a bare face needs none")
    parser.add_argument("--port", type=int, default=0, help="any free one, unless given")
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(main(**vars(parser.parse_args())))
    except BarefacedError as error:
        sys.exit(str(error))
