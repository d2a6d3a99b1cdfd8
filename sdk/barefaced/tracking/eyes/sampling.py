"""Reading a picture between its pixels, from compiled loops."""

from numpy import uint32

from barefaced.face.arrays import Image
from barefaced.face.compiled import compiled


@compiled
def sample(image: Image, x: float, y: float) -> float:
    """Bilinear, with the border repeated."""
    height, width = image.shape
    x, y = min(max(x, 0.0), width - 1.0), min(max(y, 0.0), height - 1.0)
    # Unsigned, so that no index is checked for counting from the end.
    left, top = uint32(x), uint32(y)
    right, bottom = uint32(min(left + 1, width - 1)), uint32(min(top + 1, height - 1))
    x, y = x - left, y - top
    above = image[top, left] * (1 - x) + image[top, right] * x
    below = image[bottom, left] * (1 - x) + image[bottom, right] * x
    return float(above * (1 - y) + below * y)
