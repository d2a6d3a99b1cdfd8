"""The studio's own place in a run: the newest result, for whatever wants to look at it."""

import threading
from collections.abc import Iterator

import cv2
import numpy as np

import barefaced
from barefaced import Frame, Image, Needs, Result, Sink
from barefaced_bridge.studio.resting import Resting
from barefaced_bridge.webrtc.fanout import Fanout
from barefaced_bridge.webrtc.feed import Feed, Picture

_POLL_S = 0.1
_LONGEST_SIDE = 640


class Viewfinder(Sink):
    """It waits for the picture, so that all the studio's work on a frame starts after that frame's curves have left."""

    needs = Needs.ALL
    live = True

    def __init__(self, camera: Feed) -> None:
        self.latest: Result | None = None
        self.results: Fanout[Result] = Fanout()
        self.camera, self.restored = camera, Feed()
        """No larger than the page shows them: encoding and decoding are most of what an open studio costs."""
        self.resting = Resting()
        self._fresh = threading.Condition()

    def __str__(self) -> str:
        return "The studio's view"

    def send(self, result: Result) -> None:
        with self._fresh:
            self.latest = result
            self._fresh.notify_all()
        for feed, image in ((self.camera, result.frame.image), (self.restored, result.image)):
            if feed.pictures.readers:
                feed.pictures.put(Picture(result.frame.arrived_s, _small(image)))
        self.resting.see(result)
        self.results.put(result)

    def close(self) -> None:
        self.latest = None

    def frames(self, stopping: threading.Event) -> Iterator[Frame]:
        """For a thread: each time the newest, with no eye pictures, until `stopping` is set."""
        last = self.latest
        while not stopping.is_set():
            with self._fresh:
                if self.latest is last:
                    self._fresh.wait(_POLL_S)
                last, before = self.latest, last
            if last and last is not before:
                yield Frame(last.frame.image, last.frame.time_s, last.frame.index, last.frame.arrived_s)

    def picture(self, name: str) -> bytes | None:
        """A JPEG of "appearance" (the aligned face beside its HOG), or of the "left" or "right" eye, if any."""
        image = _drawn(result, name) if (result := self.latest) else None
        return None if image is None else cv2.imencode(".jpg", image)[1].tobytes()


def _small(image: Image) -> Image:
    zoom = _LONGEST_SIDE / max(image.shape)
    return image if zoom >= 1 else cv2.resize(image, None, fx=zoom, fy=zoom)


def _drawn(result: Result, name: str) -> Image | None:
    if name != "appearance":
        reading = result.state.eye_readings[name == "right"]
        return None if reading is None else barefaced.draw_reading(reading)
    if (appearance := barefaced.appearance_of(result.frame.image, result.state)) is None:
        return None
    stars = appearance.hog_picture()
    return np.hstack([cv2.resize(appearance.face, stars.shape[:2]), stars])
