"""An output of your own, which says when each smile begins and ends.

python samples/python/custom_sink.py 0
"""

import argparse
import asyncio
import sys
from contextlib import suppress

from barefaced import BarefacedError, Needs, Result, Runtime, Sink, open_source


class Smiles(Sink):
    """Its methods run on a thread of its own, so they may block without holding up any other output."""

    needs = Needs.EXPRESSION  # So no picture is restored.

    def __init__(self) -> None:
        self.count, self.smiling = 0, False

    def send(self, result: Result) -> None:
        # Two thresholds, so that a smile which hovers at one is not counted twice.
        smiling = result.expression.action_units["AU12"] > (0.2 if self.smiling else 0.4)
        if smiling != self.smiling:
            print(f"{result.frame.time_s:.2f} s: a smile {'begins' if smiling else 'ends'}", flush=True)
            self.count, self.smiling = self.count + smiling, smiling

    def close(self) -> None:
        print("Smiles:", self.count)


async def main(source: str) -> None:
    async with Runtime(open_source(source), sinks=[Smiles()]) as runtime:
        await runtime.wait()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Says when each smile begins and ends.")
    parser.add_argument("source", help="a camera's index or name, or a video")
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(main(parser.parse_args().source))
    except BarefacedError as error:
        sys.exit(str(error))
