"""A frame and its face in, the frame without the headset out."""

import cv2

from barefaced.capture.frame import Frame
from barefaced.face.arrays import Image
from barefaced.face.profile import Profile
from barefaced.face.state import FaceState
from barefaced.synthesis.fallback import Fallback
from barefaced.synthesis.painter import Painter

_FADE_S = 0.25


class Restorer:
    """Its attributes may be set from any thread.

    With `in_place` it paints on each frame's own array, which saves a copy that grows with the frame. It reads that
    array again to fade from it, so give it a new one each time.
    """

    def __init__(self, profile: Profile | None, *, fallback: Fallback = Fallback.BLUR, in_place: bool = False) -> None:
        self.fallback = fallback
        self.paused = False
        """While True, the camera's picture is left as it is."""
        self.visor = 0.0
        """How much of the headset still shows, from 0 to 1, for those who want others to know that it is on."""
        self.thrifty = False
        """Whether to save time by drawing the head, but not the eyes, at half resolution."""
        self._painter = Painter(profile, in_place) if profile else None
        self._shown: Image | None = None
        self._shown_s = 0.0

    def restore(self, frame: Frame, state: FaceState) -> Image:
        """A bare face, or an empty room, comes back as the frame's own array. Frames may be skipped."""
        if self.paused or not state.worn:
            if self._painter and state.cover:
                self._painter.learn_room(frame.image, state.cover)
            self._shown = None
            return frame.image
        if self._painter and state.tracked:
            self._shown, self._shown_s = self._painter.paint(frame.image, state, self.visor, self.thrifty), frame.time_s
            return self._shown
        fallback = self.fallback.picture(frame.image)
        faded = (frame.time_s - self._shown_s) / _FADE_S
        if self._shown is None or self._shown.shape != fallback.shape or not 0 <= faded < 1:
            self._shown = None
            return fallback
        return cv2.addWeighted(self._shown, 1 - faded, fallback, faded, 0)
