"""Live sound, through PortAudio."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from barefaced import Frame, Monitor, SourceError
from barefaced_bridge.audio.base import RATE, Audio, Chunk, Samples, Tape, silence

_BLOCK = RATE // 100
_KEPT_S = 30
"""How far a reader may fall behind before it loses sound."""
_DEAD_S = 2.0
_DRIFT = 1.005
"""How much slower than the system's clock a sound card's may run."""


def _portaudio() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise SourceError("A microphone needs PortAudio, which is missing. Install libportaudio2.") from error
    return sounddevice


def list_microphones() -> dict[int, str]:
    """Names by index. Windows lists each microphone once for each of its sound systems."""
    return {each["index"]: each["name"] for each in _portaudio().query_devices() if each["max_input_channels"]}


class Microphone(Audio):
    """By index or part of its name, or the system's default. It listens only while an output that has it is running."""

    def __init__(self, which: int | str | None = None, *, delay_ms: float = 0) -> None:
        super().__init__(delay_ms)
        names = list_microphones()
        if not names:
            raise SourceError("No microphone was found. Plug one in, and allow it in the system's privacy settings.")
        self._index: int | None = None
        self.name = "default"
        if which is not None and (text := str(which).casefold()):
            found = [i for i, name in names.items() if (text == str(i) if text.isdigit() else text in name.casefold())]
            if not found:
                choices = ", ".join(f"{index} ({name})" for index, name in names.items())
                raise SourceError(f"There is no microphone {which!r}. Choose from {choices}.")
            self._index, self.name = found[0], names[found[0]]

    def _clock(self, frame: Frame) -> float:
        return frame.arrived_s

    @contextmanager
    def open(self, start_s: float, monitor: Monitor) -> Iterator[Tape]:
        portaudio = _portaudio()
        chunks: deque[Chunk] = deque(maxlen=_KEPT_S * RATE // _BLOCK)
        heard_s, cause = time.perf_counter(), "it sends nothing"
        next_s = np.inf

        def hear(block: Samples, count: int, times: object, lost: object) -> None:
            # A callback can be late but never early, so count samples, and let only the promptest correct the count.
            nonlocal heard_s, next_s
            heard_s = time.perf_counter()
            time_s = heard_s - max(stream.latency, count / RATE)
            if not lost and time_s - next_s < _DEAD_S:
                time_s = min(time_s, next_s)
            chunks.append((time_s, np.repeat(block, 2, axis=1)))
            next_s = time_s + count / RATE * _DRIFT

        def supply(until_s: float) -> Chunk | None:
            if chunks:
                monitor.recovered(f"The microphone ({self.name}) is heard again.")
                return chunks.popleft()
            if time.perf_counter() - heard_s < _DEAD_S:
                return None
            monitor.trouble(
                f"The microphone ({self.name}) is not heard: {cause}. Check its cable and the system's privacy "
                "settings, then switch this output off and on."
            )
            return until_s, silence(_BLOCK)

        with ExitStack() as resources:
            try:
                stream = portaudio.InputStream(RATE, _BLOCK, self._index, 1, "int16", "low", callback=hear)
                resources.callback(stream.close)
                stream.start()
            except portaudio.PortAudioError as error:
                heard_s, cause = -np.inf, str(error.args[0])
            yield Tape(start_s, supply)
