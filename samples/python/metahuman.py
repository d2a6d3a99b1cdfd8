"""Moves a MetaHuman from a webcam, with the head measured from the pose in which you start.

python samples/python/metahuman.py 0
"""

import argparse
import asyncio
import sys
from contextlib import suppress

from barefaced import BarefacedError, Runtime, Tuning, open_source
from barefaced_bridge import HeadRotation, LiveLink


async def main(source: str, unreal: str) -> None:
    head = HeadRotation()
    head.zero()
    runtime = Runtime(open_source(source), sinks=[LiveLink(unreal, subject="Barefaced", head=head)])
    runtime.controls.tuning = {"MouthSmile": Tuning(gain=1.2), "JawOpen": Tuning(dead_zone=0.03)}
    async with runtime:
        async for event in runtime.events():
            print(event.message, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Moves a MetaHuman from a webcam.")
    parser.add_argument("source", help="a camera's index or name, or a video")
    parser.add_argument("--unreal", default="", metavar="HOST:PORT", help="by default, Unreal on this machine")
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(main(**vars(parser.parse_args())))
    except BarefacedError as error:
        sys.exit(str(error))
