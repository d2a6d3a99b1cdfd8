"""What the runtime hands to sinks and readers."""

from enum import Flag, auto

from barefaced.capture.frame import Frame
from barefaced.face.arrays import Image
from barefaced.face.expression import Expression
from barefaced.face.state import FaceState


class Needs(Flag):
    """The stages that a consumer reads, beyond tracking. A stage that nobody needs does not run."""

    STATE = 0
    EXPRESSION = auto()
    IMAGE = auto()
    ALL = EXPRESSION | IMAGE


class Result:
    """One frame and what was made of it. Consumers share it, so none may write to its arrays."""

    def __init__(
        self, frame: Frame, state: FaceState, expression: Expression | None = None, image: Image | None = None
    ) -> None:
        self.frame, self.state = frame, state
        self._expression, self._image = expression, image

    @property
    def expression(self) -> Expression:
        if self._expression is None:
            raise AttributeError("This result has no expression. Add Needs.EXPRESSION to the consumer's `needs`.")
        return self._expression

    @property
    def image(self) -> Image:
        """The restored picture: BGR, at the frame's size."""
        if self._image is None:
            raise AttributeError("This result has no image. Add Needs.IMAGE to the consumer's `needs`.")
        return self._image

    def with_image(self, image: Image) -> "Result":
        return Result(self.frame, self.state, self._expression, image)
