"""What the compiled loops of eye tracking share."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from barefaced.face.arrays import Image

_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    return cast(_Function, numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")(function))


@compiled
def sample(image: Image, x: float, y: float) -> float:
    """Bilinear, with the border repeated."""
    height, width = image.shape
    x, y = min(max(x, 0.0), width - 1.0), min(max(y, 0.0), height - 1.0)
    left, top = int(x), int(y)
    right, bottom = min(left + 1, width - 1), min(top + 1, height - 1)
    x, y = x - left, y - top
    above = image[top, left] * (1 - x) + image[top, right] * x
    below = image[bottom, left] * (1 - x) + image[bottom, right] * x
    return float(above * (1 - y) + below * y)
