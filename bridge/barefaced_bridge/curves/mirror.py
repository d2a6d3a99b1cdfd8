"""Making an avatar act as the performer's mirror image."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from barefaced import Expression
from barefaced_bridge.curves.head_rotation import HeadRotation

_OTHER = {"Left": "Right", "Right": "Left"}


@cache
def _twin(name: str) -> str:
    return re.sub("Left|Right", lambda side: _OTHER[side[0]], name)


def _swapped(values: Mapping[str, float]) -> dict[str, float]:
    return {name: values[_twin(name)] for name in values}


def mirrored(expression: Expression) -> Expression:
    """Left and right change places, and yaw and roll change sign. A look inwards stays a look inwards."""
    turns = _swapped(expression.rotations)
    return replace(
        expression,
        blendshapes=_swapped(expression.blendshapes),
        rotations={name: angle if name.endswith("Pitch") else -angle for name, angle in turns.items()},
        sided_units=_swapped(expression.sided_units),
    )


def for_avatar(expression: Expression, head: HeadRotation, *, mirror: bool) -> Expression:
    expression = head.applied(expression)
    return mirrored(expression) if mirror else expression
