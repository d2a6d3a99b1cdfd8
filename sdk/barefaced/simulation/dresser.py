"""Puts a made-up headset on whoever is in a video."""

from barefaced.face.arrays import Image
from barefaced.face.head import pose_of
from barefaced.simulation.headset import make_headset
from barefaced.simulation.wearing import Studio, wear
from barefaced.tracking.bare import BareTracker
from barefaced.tracking.models import Models, load_models


class SimulatedHeadset:
    """Each seed is another model of headset. Give it the frames of one video, in order."""

    def __init__(self, seed: int = 2, *, studio: Studio | None = None, models: Models | None = None) -> None:
        self._headset, self._studio = make_headset(seed), studio
        self._tracker = BareTracker(models or load_models())

    def draw(self, image: Image) -> Image:
        """A picture with no face in it comes back as it is."""
        found = self._tracker.follow(image) or self._tracker.find(image)
        return image if found is None else wear(image, pose_of(found[0]), self._headset, self._studio)[0]
