"""A Quest Pro's face and eye tracking, as Steam Link and ALVR pass it on."""

import math
import struct

from barefaced_bridge.trackers.listener import GAZE, Listener, Values, finite, region_of
from barefaced_bridge.trackers.osc_numbers import osc_numbers


def _pair(meta: str, arkit: str | None) -> dict[str, str | None]:
    return {meta + side[0]: arkit and arkit + side for side in ("Left", "Right")}


def _parts(meta: str, arkit: str, *parts: str) -> dict[str, str | None]:
    return {meta + part: f"{arkit}/{part}" for part in parts}


META_WEIGHTS: dict[str, str | None] = {
    **_pair("BrowLowerer", "BrowDown"),
    **_parts("CheekPuff", "CheekPuff", "L", "R"),
    **_pair("CheekRaiser", "CheekSquint"),
    **_pair("CheekSuck", None),
    "ChinRaiserB": "MouthShrugLower",
    "ChinRaiserT": "MouthShrugUpper",
    **_pair("Dimpler", "MouthDimple"),
    **_pair("EyesClosed", "EyeBlink"),
    **_pair("EyesLookDown", "EyeLookDown"),
    "EyesLookLeftL": "EyeLookOutLeft",
    "EyesLookLeftR": "EyeLookInRight",
    "EyesLookRightL": "EyeLookInLeft",
    "EyesLookRightR": "EyeLookOutRight",
    **_pair("EyesLookUp", "EyeLookUp"),
    **_parts("InnerBrowRaiser", "BrowInnerUp", "L", "R"),
    "JawDrop": "JawOpen",
    "JawSidewaysLeft": "JawLeft",
    "JawSidewaysRight": "JawRight",
    "JawThrust": "JawForward",
    **_pair("LidTightener", "EyeSquint"),
    **_pair("LipCornerDepressor", "MouthFrown"),
    **_pair("LipCornerPuller", "MouthSmile"),
    **_parts("LipFunneler", "MouthFunnel", "LB", "LT", "RB", "RT"),
    **_pair("LipPressor", "MouthPress"),
    **_parts("LipPucker", "MouthPucker", "L", "R"),
    **_pair("LipStretcher", "MouthStretch"),
    "LipSuckLB": "MouthRollLower/L",
    "LipSuckLT": "MouthRollUpper/L",
    "LipSuckRB": "MouthRollLower/R",
    "LipSuckRT": "MouthRollUpper/R",
    **_pair("LipTightener", None),
    "LipsToward": "MouthClose",
    **_pair("LowerLipDepressor", "MouthLowerDown"),
    "MouthLeft": "MouthLeft",
    "MouthRight": "MouthRight",
    **_pair("NoseWrinkler", "NoseSneer"),
    **_pair("OuterBrowRaiser", "BrowOuterUp"),
    **_pair("UpperLidRaiser", "EyeWide"),
    **_pair("UpperLipRaiser", "MouthUpperUp"),
    **dict.fromkeys(["TongueTipInterdental", "TongueTipAlveolar"]),
    **dict.fromkeys(["FrontDorsalPalate", "MidDorsalPalate", "BackDorsalVelar"]),
    "TongueOut": "TongueOut",
    "TongueRetreat": None,
}
"""The weights of XR_FB_face_tracking2 in their order, as Steam Link spells them, and the ARKit shape of each."""

_GAZE_POINT = "gaze"
_FACE_PARTS = {"UpperFace": ("eyes", "brows"), "LowerFace": ("mouth",)}
_STEAM_LINK = {
    **{f"/sl/xrfb/facew/{name.lower()}": shape for name, shape in META_WEIGHTS.items()},
    **{f"/sl/xrfb/facec/{part.lower()}": part for part in _FACE_PARTS},
    "/sl/eyetrackedgazepoint": _GAZE_POINT,
}
_SURE = 0.5

_FLOATS_AFTER = {b"EyesQuat": 8, b"CombQuat": 4, b"FaceFb\0\0": 63, b"Face2Fb\0": 70}
_FLOATS_AFTER |= {b"FacePico": 72, b"EyesHtc\0": 14, b"LipHtc\0\0": 37}
_TAG = 8


class SteamLink(Listener):
    """A half of the face that the headset is unsure of counts as silent."""

    name, title = "steamlink", "Steam Link"

    def __init__(self, address: str | int = "") -> None:
        super().__init__(address)
        self._confidences: Values = {}

    @property
    def advice(self) -> str:
        return f"In SteamVR's Steam Link settings, turn on OSC and eye and face sharing, with port {self.target.port}."

    def _parse(self, packet: bytes, now_s: float) -> Values:
        values: Values = {}
        confidences = dict(self._confidences)
        for meaning, numbers in osc_numbers(packet, _STEAM_LINK.get):
            if meaning == _GAZE_POINT:
                x, y, z = numbers
                values |= zip(GAZE, _angles(x, y, z) * 2, strict=False)
            else:
                ((confidences if meaning in _FACE_PARTS else values)[meaning],) = numbers
        self._confidences = confidences
        unsure = {region for part, sure in confidences.items() if sure < _SURE for region in _FACE_PARTS[part]}
        return {key: value for key, value in values.items() if region_of(key) not in unsure} if unsure else values


class Alvr(Listener):
    """Of a Pico's or a Vive's tracking it reads only the gaze."""

    name, title = "alvr", "ALVR"

    @property
    def advice(self) -> str:
        return "In ALVR's headset settings, turn on face tracking, with VRCFaceTracking as its sink."

    def _parse(self, packet: bytes, now_s: float) -> Values:
        values: Values = {}
        start = 0
        # A run has no length, so nothing can be read past a tag that is unknown.
        while count := _FLOATS_AFTER.get(tag := packet[start : start + _TAG]):
            body, start = start + _TAG, start + _TAG + 4 * count
            if start > len(packet):
                raise ValueError("a run is cut short")
            numbers = finite(struct.unpack_from(f"<{count}f", packet, body))
            if tag.endswith(b"Quat"):
                left, right = _turned(*numbers[:4]), _turned(*numbers[-4:])
                values |= zip(GAZE, (left or right) + (right or left), strict=False)
            elif b"Fb" in tag:
                values |= {shape: value for shape, value in zip(META_WEIGHTS.values(), numbers, strict=False) if shape}
        if not start or 0 < len(tag) < _TAG:
            raise ValueError("a tag is unknown or cut short")
        return values


def _angles(x: float, y: float, z: float) -> tuple[float, ...]:
    """Of a direction in OpenXR's axes: +x right, +y up, -z forward. None, as (), unless it is a forward one."""
    return (math.atan2(-x, -z), math.atan2(y, -z)) if z < 0 else ()


def _turned(x: float, y: float, z: float, w: float) -> tuple[float, ...]:
    """The angles of the forward axis, under a quaternion of any length."""
    return _angles(-2 * (x * z + w * y), 2 * (w * x - y * z), x * x + y * y - z * z - w * w)
