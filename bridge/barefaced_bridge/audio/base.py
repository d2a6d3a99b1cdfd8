"""What every kind of sound shares: one format, and a gapless way to read it against the frames."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from fractions import Fraction
from pathlib import Path
from typing import TypeAlias

import av
import numpy as np
from numpy.typing import NDArray

from barefaced import Frame, Monitor, SourceError

RATE = 48000
Samples: TypeAlias = NDArray[np.int16]
"""Shape (count, 2): left and right, at `RATE`."""
Chunk: TypeAlias = tuple[float, Samples]
"""Samples, and the time of the first."""

_SLIP = RATE // 25
"""Timestamps jitter, and clocks drift. A smaller disagreement is not worth the click that mending it makes."""
_MOST = 10 * RATE
"""At one time, so that a leap in a file's timestamps cannot fill the memory with silence."""


def silence(count: int) -> Samples:
    return np.zeros((count, 2), np.int16)


def audio_frame(samples: Samples, position: int) -> av.AudioFrame:
    """`position` counts samples from the start of the stream."""
    frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "s16", "stereo")
    frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), position
    return frame


class Tape:
    """Chunks made into unbroken sound from `start_s` on: gaps become silence, and overlaps are cut.

    `supply` is given the time that is wanted, and returns the next chunk, or None if there is none yet.
    """

    def __init__(self, start_s: float, supply: Callable[[float], Chunk | None]) -> None:
        self._start_s, self._supply = start_s, supply
        self._held, self._gap, self._aligned = silence(0), 0, False
        self.position = 0
        """How many samples have been taken."""

    def take(self, until_s: float) -> Samples:
        """The sound that follows what was last taken, up to that time, or as far as it has come in."""
        pieces, end = [silence(0)], min(round((until_s - self._start_s) * RATE), self.position + _MOST)
        while (wanted := end - self.position) > 0:
            if self._gap:
                piece = silence(min(wanted, self._gap))
                self._gap -= len(piece)
            elif len(self._held):
                piece, self._held = self._held[:wanted], self._held[wanted:]
            elif chunk := self._supply(until_s):
                self._hold(*chunk)
                continue
            else:
                break
            pieces.append(piece)
            self.position += len(piece)
        return np.concatenate(pieces)

    def _hold(self, time_s: float, samples: Samples) -> None:
        late = round((time_s - self._start_s) * RATE) - self.position
        if self._aligned and abs(late) < _SLIP:
            late = 0
        self._gap, self._held = max(0, late), samples[max(0, -late) :]
        self._aligned = len(self._held) > 0


class Audio(ABC):
    """Pass it to any number of outputs as `audio=`. Each opens it with its first frame, and closes it at its end.

    `delay_ms` makes the sound later, for a camera that is slow to hand over its pictures.
    """

    files: tuple[Path, ...] = ()
    """What it reads, which no output may overwrite."""

    def __init__(self, delay_ms: float) -> None:
        if not -1000 <= delay_ms <= 1000:
            raise SourceError(f"Sound cannot be delayed by {delay_ms:g} ms. Give a delay from -1000 to 1000.")
        self._delay_s = delay_ms / 1000

    def time_of(self, frame: Frame) -> float:
        """The moment of this sound that belongs with a frame."""
        return self._clock(frame) - self._delay_s

    @abstractmethod
    def _clock(self, frame: Frame) -> float: ...

    @abstractmethod
    def open(self, start_s: float, monitor: Monitor) -> AbstractContextManager[Tape]:
        """Trouble goes to the monitor and leaves silence, so that it never costs the picture."""
