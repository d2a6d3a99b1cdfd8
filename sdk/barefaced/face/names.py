"""Channel names. Left and right are always the performer's own."""

_EYE = ("EyeBlink", "EyeLookDown", "EyeLookIn", "EyeLookOut", "EyeLookUp", "EyeSquint", "EyeWide")
SIDES = ("Left", "Right")


def _pairs(*stems: str) -> tuple[str, ...]:
    return tuple(stem + side for stem in stems for side in SIDES)


BLENDSHAPES: tuple[str, ...] = (
    *(stem + side for side in SIDES for stem in _EYE),
    "JawForward",
    *_pairs("Jaw"),
    *("JawOpen", "MouthClose", "MouthFunnel", "MouthPucker"),
    *_pairs("Mouth", "MouthSmile", "MouthFrown", "MouthDimple", "MouthStretch"),
    *("MouthRollLower", "MouthRollUpper", "MouthShrugLower", "MouthShrugUpper"),
    *_pairs("MouthPress", "MouthLowerDown", "MouthUpperUp", "BrowDown"),
    "BrowInnerUp",
    *_pairs("BrowOuterUp"),
    "CheekPuff",
    *_pairs("CheekSquint", "NoseSneer"),
    "TongueOut",
)
"""The 52 ARKit shapes, in Live Link's order."""

ROTATIONS: tuple[str, ...] = tuple(
    part + axis for part in ("Head", "LeftEye", "RightEye") for axis in ("Yaw", "Pitch", "Roll")
)
CURVES: tuple[str, ...] = BLENDSHAPES + ROTATIONS
"""The 61 Live Link values, in the order of the wire."""

SHAPE = {name: index for index, name in enumerate(BLENDSHAPES)}

ACTION_UNITS: tuple[str, ...] = tuple(
    f"AU{number:02}" for number in (1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 15, 17, 18, 20, 23, 24, 25, 26, 28, 45)
)
SIDED_UNITS: tuple[str, ...] = _pairs(
    *(f"AU{number:02}" for number in (1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 15, 20, 24, 45))
)
"""The units of which a face has two: AU01Left, AU01Right and so on."""
