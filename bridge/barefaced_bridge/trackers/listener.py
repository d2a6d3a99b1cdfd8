"""What all the outside trackers share: a port, the newest values, and knowing when they have gone stale."""

import math
import threading
import time
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeAlias

import numpy as np

from barefaced import (
    BLENDSHAPES,
    REGION_SHAPES,
    Monitor,
    OutsideReading,
    OutsideTracker,
    RegionName,
    SourceError,
    outside_reading,
)
from barefaced_bridge.network.ports import Target
from barefaced_bridge.network.receiving import receiving

Values: TypeAlias = dict[str, float]
"""By ARKit name, or by a name of `GAZE`. A shape that comes in parts, as `Name/part`, is their mean."""

GAZE = ("LeftYaw", "LeftPitch", "RightYaw", "RightPitch")
"""Radians, positive to the wearer's left and up."""
STALE_S = 0.5
SILENT_S = 3.0
"""How long it may give nothing before that is reported."""

_REGION_OF = dict.fromkeys(GAZE, "eyes") | {
    name: region for region, has in REGION_SHAPES.items() for name in np.array(BLENDSHAPES)[has != 0].tolist()
}


class Listener(OutsideTracker):
    """Listens at HOST:PORT, by default on loopback at the port that the tracker usually sends to.

    Of the datagrams `received`, the `malformed` ones were dropped whole, and the `ignored` ones held nothing of use.
    """

    title: str
    """Its key in `DEFAULT_PORTS`."""
    regions: tuple[RegionName, ...] = ("eyes", "brows", "mouth")
    """The most that it can give."""
    in_headset = True
    rival = "VRCFaceTracking"
    """The program that is likeliest to hold its port."""

    def __init__(self, address: str | int = "") -> None:
        self.target = Target.parse(self.title, address)
        self.received = self.malformed = self.ignored = 0
        self._lock = threading.Lock()
        self._heard: dict[RegionName, tuple[float, Values]] = {}
        self._useful_s = self._last_s = -math.inf

    def __str__(self) -> str:
        return f"{self.title} on {self.target.address}"

    @property
    @abstractmethod
    def advice(self) -> str:
        """How to make the tracker send here."""

    @abstractmethod
    def _parse(self, packet: bytes, now_s: float) -> Values:
        """Raises `ValueError` for a malformed packet."""

    @contextmanager
    def listening(self, monitor: Monitor) -> Iterator[None]:
        started_s = time.perf_counter()
        with ExitStack() as resources:
            try:
                resources.enter_context(receiving(self.target, self.handle, lambda: self._report(monitor, started_s)))
            except OSError as error:
                raise SourceError(
                    f"Cannot listen for {self} ({error.strerror}). Close {self.rival} if it has that port, or give "
                    f"a free port on an address of this machine: {self.name}=HOST:PORT."
                ) from error
            yield

    def handle(self, packet: bytes, now_s: float | None = None) -> None:
        now_s = time.perf_counter() if now_s is None else now_s
        self.received, self._last_s = self.received + 1, now_s
        try:
            values = self._parse(packet, now_s)
        except ValueError:
            self.malformed += 1
            return
        news: defaultdict[str, Values] = defaultdict(dict)
        for key, value in values.items():
            news[region_of(key)][key] = value
        useful = [region for region in self.regions if region in news]
        with self._lock:
            fresh = self._fresh(now_s)
            self._heard |= {region: (now_s, fresh.get(region, {}) | news[region]) for region in useful}
        self.ignored += not useful
        if useful:
            self._useful_s = now_s

    def reading(self, now_s: float) -> OutsideReading | None:
        with self._lock:
            fresh = self._fresh(now_s)
        if not fresh:
            return None
        parts: defaultdict[str, list[float]] = defaultdict(list)
        for values in fresh.values():
            for key, value in values.items():
                parts[key.partition("/")[0]].append(value)
        means = {name: sum(values) / len(values) for name, values in parts.items()}
        gaze = np.array([means.get(name, 0.0) for name in GAZE]).reshape(2, 2) if means.keys() & GAZE else None
        return outside_reading(fresh, means, gaze)

    def _fresh(self, now_s: float) -> dict[RegionName, Values]:
        return {region: values for region, (heard_s, values) in self._heard.items() if now_s - heard_s < STALE_S}

    def _report(self, monitor: Monitor, started_s: float) -> None:
        now_s = time.perf_counter()
        if now_s - self._useful_s < SILENT_S:
            monitor.recovered(f"{self} is sending.")
        elif now_s - started_s > SILENT_S:
            monitor.trouble(f"{self} {self._fault(now_s)}. {self.advice}")

    def _fault(self, now_s: float) -> str:
        if now_s - self._last_s > SILENT_S:
            return "is silent"
        return "sends only what cannot be read" if self.malformed > self.ignored else "sends no face"


def region_of(key: str) -> str:
    return _REGION_OF[key.partition("/")[0]]


def finite(numbers: Iterable[float]) -> tuple[float, ...]:
    """Raises `ValueError` unless they all are."""
    numbers = tuple(numbers)
    if not all(map(math.isfinite, numbers)):
        raise ValueError("a number is not finite")
    return numbers
