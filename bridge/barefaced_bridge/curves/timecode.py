"""The one clock of the Live Link stream and of takes: the local time of day, in sixtieths of a second."""

import time
from datetime import datetime
from functools import cache

RATE = 60


@cache
def _midnight_s() -> float:
    now = datetime.now()
    return time.perf_counter() - (now - now.replace(hour=0, minute=0, second=0, microsecond=0)).total_seconds()


def time_of_day(arrived_s: float) -> float:
    """Seconds, for a reading of `time.perf_counter()`. It runs on past midnight, so that it never steps back."""
    return max(0.0, arrived_s - _midnight_s())


def frames_of(time_s: float) -> tuple[int, int]:
    """Whole frames, and thousandths of a frame."""
    return divmod(round(time_s * RATE * 1000), 1000)


def timecode(time_s: float) -> str:
    """HH:MM:SS:FF.sss, where sss is thousandths of a frame."""
    frames, thousandths = frames_of(time_s)
    seconds = frames // RATE
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}:{frames % RATE:02}.{thousandths:03}"
