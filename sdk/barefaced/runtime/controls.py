"""What a wearer, or a program acting for them, can change during a run."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from barefaced.errors import ControlError
from barefaced.face.outside import REGION_SHAPES

if TYPE_CHECKING:
    from barefaced.expression.tuning import Tuning

AUTO, CAMERA = "auto", "camera"


class Controls:
    """Any thread may use it, before or during the run. Each change takes effect with the next frame.

    A value that makes no sense raises a `BarefacedError`, and changes nothing.
    """

    def __init__(self, trackers: Iterable[str] = ()) -> None:
        self.source_choices = (AUTO, CAMERA, *trackers)
        """What `set_source` takes."""
        self._lock = threading.Lock()
        self._asked: set[str] = set()
        self._picture: Mapping[str, Any] = {}
        self._tuning: Mapping[str, Tuning] | None = None
        self._sources: Mapping[str, str] = MappingProxyType(dict.fromkeys(REGION_SHAPES, AUTO))

    def set_neutral(self) -> None:
        """Takes the next few tracked frames as the face at rest."""
        self._ask("set_neutral")

    def recentre_gaze(self) -> None:
        """Takes the present gaze as straight ahead."""
        self._ask("recentre_gaze")

    @property
    def paused(self) -> bool:
        """While True the picture is the camera's own, headset and all. The curves go on."""
        return bool(self._picture.get("paused", False))

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._show(paused=bool(paused))

    @property
    def visor(self) -> float:
        """How much of the headset still shows, from 0 to 1."""
        return float(self._picture.get("visor", 0))

    @visor.setter
    def visor(self, visor: float) -> None:
        if not 0 <= visor <= 1:
            raise ControlError(f"The visor cannot be {visor}. Give a number from 0, for none, to 1.")
        self._show(visor=float(visor))

    @property
    def fallback(self) -> str:
        """What the picture shows while a wearer is lost: a `Fallback`, or its value."""
        return str(self._picture.get("fallback", "blur"))

    @fallback.setter
    def fallback(self, fallback: str) -> None:
        from barefaced.synthesis.fallback import Fallback

        if fallback not in tuple(Fallback):
            raise ControlError(f"There is no fallback {fallback!r}. Choose from {', '.join(Fallback)}.")
        self._show(fallback=Fallback(fallback))

    @property
    def tuning(self) -> Mapping[str, Tuning]:
        """By channel name. Assign a whole new mapping to change it."""
        return self._tuning or {}

    @tuning.setter
    def tuning(self, tuning: Mapping[str, Tuning]) -> None:
        from barefaced.expression.tuning import Tuner

        Tuner(tuning)  # An unknown channel is the caller's error, and must not end the run.
        self._tuning = MappingProxyType(dict(tuning))

    @property
    def sources(self) -> Mapping[str, str]:
        """The choice for each of eyes, brows and mouth. `FaceState` says what each frame really used."""
        return self._sources

    def set_source(self, region: str, source: str) -> None:
        """`source` is an outside tracker's name, "camera" for none of them, or "auto" for the first that has it."""
        if region not in REGION_SHAPES:
            raise ControlError(f"There is no region {region!r}. Choose from {', '.join(REGION_SHAPES)}.")
        if source not in self.source_choices:
            raise ControlError(
                f"The {region} cannot come from {source!r}, which is not a tracker of this run. "
                f"Add that tracker, or choose from {', '.join(self.source_choices)}."
            )
        with self._lock:
            self._sources = MappingProxyType({**self._sources, region: source})

    def _ask(self, method: str) -> None:
        with self._lock:
            self._asked.add(method)

    def _show(self, **values: object) -> None:
        with self._lock:
            self._picture = {**self._picture, **values}


class Steering:
    """Carries the controls to each stage, on its own thread. A stage that lacks a member is left alone."""

    def __init__(self, controls: Controls) -> None:
        self._controls = controls
        self._tuned: tuple[object, object] = (None, None)

    def tracker(self, tracker: object) -> None:
        self._obey(tracker, "recentre_gaze")

    def estimator(self, estimator: object) -> None:
        self._obey(estimator, "set_neutral")
        tuning = self._controls._tuning
        if tuning is not None and (self._tuned[0] is not estimator or self._tuned[1] is not tuning):
            self._tuned = estimator, tuning
            if hasattr(estimator, "tune"):
                estimator.tune(tuning)

    def synthesiser(self, synthesiser: object) -> None:
        for name, value in self._controls._picture.items():
            if hasattr(synthesiser, name):
                setattr(synthesiser, name, value)

    def _obey(self, stage: object, method: str) -> None:
        if method in self._controls._asked:
            with self._controls._lock:
                self._controls._asked.remove(method)
            if hasattr(stage, method):
                getattr(stage, method)()
