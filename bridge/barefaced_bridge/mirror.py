"""Making an avatar act as the performer's mirror image."""

import re
from dataclasses import replace

from barefaced import BLENDSHAPES, ROTATIONS, Expression

_OTHER = {"Left": "Right", "Right": "Left"}
_TWIN = {name: re.sub("Left|Right", lambda side: _OTHER[side[0]], name) for name in BLENDSHAPES + ROTATIONS}
_SIGN = {name: 1 if name.endswith("Pitch") else -1 for name in ROTATIONS}


def mirrored(expression: Expression) -> Expression:
    """Left and right change places, and yaw and roll change sign. A look inwards stays a look inwards."""
    return replace(
        expression,
        blendshapes={name: expression.blendshapes[_TWIN[name]] for name in BLENDSHAPES},
        rotations={name: _SIGN[name] * expression.rotations[_TWIN[name]] for name in ROTATIONS},
    )
