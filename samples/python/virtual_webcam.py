"""Your restored face as a webcam for Zoom, Teams or Meet.

python samples/python/virtual_webcam.py 0 --profile me.face
"""

import argparse
import asyncio
import logging
import sys
from contextlib import suppress

from barefaced import BarefacedError, Profile, Runtime, open_source
from barefaced_bridge import VirtualCamera


async def main(source: str, profile: str | None) -> None:
    face = Profile.load(profile) if profile else None
    async with Runtime(open_source(source), profile=face, sinks=[VirtualCamera()]) as runtime:
        await runtime.wait()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Your restored face as a webcam.")
    parser.add_argument("source", help="a camera's index or name, or a video")
    parser.add_argument("--profile", help="from `barefaced enrol`; a bare face needs none")
    logging.basicConfig(level=logging.INFO, format="%(message)s")  # The log names the camera to pick.
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(main(**vars(parser.parse_args())))
    except BarefacedError as error:
        sys.exit(str(error))
