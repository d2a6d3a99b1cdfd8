"""Tracking every picture of one eye stream, with a read-out on the terminal."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

import numpy as np
import typer
from rich.console import Console
from rich.live import Live
from rich.text import Text

import barefaced
from barefaced import EyeCameras, EyeImage, EyeReading, FaceState, Health, Monitor, Needs, Result, Side, Sink
from barefaced_bridge.cli.console import on_terminal, showing
from barefaced_bridge.cli.session import INTERRUPTED

log = logging.getLogger(__name__)


@dataclass
class _Tally:
    healths: Counter[Health] = field(default_factory=Counter)
    pupils: int = 0
    blinks: int = 0
    shut: bool = False
    frontal: float = 0.0

    def add(self, reading: EyeReading) -> None:
        self.healths[reading.health] += 1
        if reading.ok:
            self.pupils += reading.pupil is not None
            shut = reading.openness < (0.6 if self.shut else 0.3)
            self.blinks, self.shut, self.frontal = self.blinks + (shut and not self.shut), shut, reading.frontal

    def __str__(self) -> str:
        frames = self.healths.total()
        faults = "".join(f", {health} in {count}" for health, count in self.healths.items() if health is not Health.OK)
        use = "fit to be pasted into the face"
        if self.frontal < 0.5:
            use = "too oblique, close or bright to paste, but still moves the eye"
        view = f" The view is {use}." if self.healths[Health.OK] else ""
        blinks = f"{self.blinks} {'blink' if self.blinks == 1 else 'blinks'}"
        return f"{frames} frames, pupil in {self.pupils / frames:.0%}, {blinks}{faults}.{view}"


def check_to_end(cameras: EyeCameras, sinks: Sequence[Sink]) -> None:
    """Until the stream ends or Ctrl-C is pressed. Raises `SourceError` if it never showed an eye."""
    (camera,) = cameras.cameras
    tallies = {side: _Tally() for side in camera.sides}
    try:
        _track(cameras, sinks, tallies)
    except KeyboardInterrupt:
        if not camera.source.live:
            raise typer.Exit(INTERRUPTED) from None
    for side, tally in tallies.items():
        if tally.healths:
            print(f"{side.capitalize()} eye: {tally}")
    if not any(tally.healths[Health.OK] for tally in tallies.values()):
        raise barefaced.SourceError(f"{camera.source} showed no eye. Check that it is an eye camera, lit and in focus.")


def _track(cameras: EyeCameras, sinks: Sequence[Sink], tallies: dict[Side, _Tally]) -> None:
    (camera,) = cameras.cameras
    pair, watcher, monitor = barefaced.EyePair(bridge_s=0), barefaced.EyeWatcher(cameras), Monitor()
    draws = any(Needs.IMAGE in sink.needs for sink in sinks)
    barefaced.warm_up_eyes()
    with ExitStack() as stack:
        for sink in sinks:
            sink.open(monitor, camera.source.fps)
            stack.callback(sink.close)
        readings: list[EyeReading] = []
        if on_terminal():
            stack.enter_context(showing(_read_out(lambda: Text("\n".join(map(str, readings))))))
        if camera.source.live:
            log.info("Running. Press Ctrl-C to stop.")
        for frame in stack.enter_context(closing(camera.source.frames(monitor))):
            images = zip(camera.sides, camera.split(frame.image), strict=True)
            eyes = {side: EyeImage(image, frame.time_s, cameras.mount(side)) for side, image in images}
            both = pair.track((eyes.get(Side.LEFT), eyes.get(Side.RIGHT)))
            readings = [reading for reading in both if reading]
            for event in watcher.changes(readings, worn=True):
                log.log(logging.WARNING if event.status.needs_attention else logging.INFO, "%s", event.message)
            for reading in readings:
                tallies[reading.side].add(reading)
            picture = np.hstack([barefaced.draw_reading(reading) for reading in readings]) if draws else None
            for sink in sinks:
                sink.send(Result(frame, FaceState(frame.time_s, eye_readings=both), image=picture))


def _read_out(text: Callable[[], Text]) -> Live:
    """It fetches its own text, because `Live.update` would wait whenever the terminal does."""
    return Live(console=Console(stderr=True), transient=True, refresh_per_second=10, get_renderable=text)
