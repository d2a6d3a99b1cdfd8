"""Array types, named for what they hold."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# OpenCV's stubs return arrays of any number type, so a narrower alias would need a cast at every call.
Image: TypeAlias = NDArray[Any]
"""uint8 pixels: (height, width, 3) in BGR order, or (height, width) for grey."""
Floats: TypeAlias = NDArray[Any]
Integers: TypeAlias = NDArray[Any]
