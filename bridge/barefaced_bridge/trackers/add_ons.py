"""The programs behind add-on cameras: EyeTrackVR for the eyes, and Babble for the mouth. Both speak OSC."""

import math
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from barefaced import BLENDSHAPES, FULL_LOOK
from barefaced_bridge.trackers.listener import GAZE, Listener, Values, region_of
from barefaced_bridge.trackers.osc_numbers import osc_numbers

Meaning: TypeAlias = Callable[[tuple[float, ...]], Values]

_SIDES = {"Left": ("Left",), "Right": ("Right",), "": ("Left", "Right")}


def _linear(keys: list[str], gain: float, offset: float, numbers: tuple[float, ...]) -> Values:
    (value,) = numbers
    return dict.fromkeys(keys, value * gain + offset)


def _sided(addresses: str, key: str, gain: float = 1, offset: float = 0) -> dict[str, Meaning]:
    """`{}` stands for the side. An address with none is for both eyes."""
    return {
        address.format(side).lower(): partial(_linear, [key.format(each) for each in sides], gain, offset)
        for address in addresses.split()
        for side, sides in _SIDES.items()
    }


def _brow(sides: tuple[str, ...], numbers: tuple[float, ...]) -> Values:
    (height,) = numbers
    weights = {"BrowInnerUp/": max(height, 0), "BrowOuterUp": max(height, 0), "BrowDown": max(-height, 0)}
    return {stem + side: weight for stem, weight in weights.items() for side in sides}


def _vectors(numbers: tuple[float, ...]) -> Values:
    """They are not directions: each is the same x and y as in the other modes, and then 1."""
    left_x, left_y, _, right_x, right_y, _ = numbers
    return {key: value * FULL_LOOK for key, value in zip(GAZE, (-left_x, left_y, -right_x, right_y), strict=True)}


def _degrees(numbers: tuple[float, ...]) -> Values:
    left_down, left, right_down, right = numbers
    return {key: -math.radians(angle) for key, angle in zip(GAZE, (left, left_down, right, right_down), strict=True)}


_EYES: dict[str, Meaning] = {
    **_sided("{}EyeX Eye{}X", "{}Yaw", -FULL_LOOK),
    **_sided("{}EyeY Eye{}Y", "{}Pitch", FULL_LOOK),
    **_sided("EyesY", "{}Pitch", FULL_LOOK),
    **_sided("{}EyeLid {}EyeLidExpandedSqueeze EyeLid{}", "EyeBlink{}", -1, 1),
}
_EYE_TRACK_VR: dict[str, Meaning] = {
    **_EYES,
    **_sided("EyesClosedAmount", "EyeBlink{}"),
    **_sided("EyeSquint{}", "EyeSquint{}"),
    **_sided("CheekSquint{}", "CheekSquint{}"),
    **{f"browexpression{side.lower()}": partial(_brow, sides) for side, sides in _SIDES.items()},
    "leftrightvec": _vectors,
    "leftrightpitchyaw": _degrees,
}
# It is sent beside those of each eye, which it would overwrite.
del _EYE_TRACK_VR["eyesquint"]
_BABBLE: dict[str, Meaning] = {
    **_EYES,
    **{name.lower(): partial(_linear, [name], 1, 0) for name in BLENDSHAPES if region_of(name) == "mouth"},
    **_sided("CheekPuff{}", "CheekPuff/{}"),
}


class _AddOn(Listener):
    """Only the last word of an address counts, since both programs let users choose what goes before it."""

    _meanings: dict[str, Meaning]

    def _parse(self, packet: bytes, now_s: float) -> Values:
        values: Values = {}
        for meaning, numbers in osc_numbers(packet, lambda address: self._meanings.get(address.rpartition("/")[2])):
            values |= meaning(numbers)
        return values


class EyeTrackVr(_AddOn):
    """Reads all of its output modes."""

    name, title, rival = "eyetrackvr", "EyeTrackVR", "VRChat"
    regions, _meanings = ("eyes", "brows"), _EYE_TRACK_VR

    @property
    def advice(self) -> str:
        return f"Start EyeTrackVR, and in its settings send OSC to this machine's port {self.target.port}."


class Babble(_AddOn):
    """Project Babble's mouth tracker, or Baballonia, which can have the eyes too."""

    name, title = "babble", "Babble"
    regions, _meanings = ("eyes", "mouth"), _BABBLE

    @property
    def advice(self) -> str:
        return f"Start Babble, and in its settings send OSC to this machine's port {self.target.port}."
