"""Follows a head in a headset, from the frame in which it is first seen until it is lost."""

from dataclasses import dataclass

import numpy as np

from barefaced.capture.frame import Frame
from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry, chain, invert
from barefaced.face.features import mouth_of
from barefaced.face.fields import blur, grow, ramp, sample
from barefaced.face.mesh import OUTER_LIPS
from barefaced.face.pose import Pose
from barefaced.face.profile import Profile
from barefaced.face.reposing import Reposing, preview
from barefaced.face.state import Origin, Region
from barefaced.face.views import Chooser, describe, emphasis
from barefaced.tracking.alignment import Aligner
from barefaced.tracking.fusion import PoseFilter
from barefaced.tracking.landmarker import Landmarker
from barefaced.tracking.motion import RigidPoints
from barefaced.tracking.mouth import read_lower_face
from barefaced.tracking.wearer import Look

P = dict(k=0.06, n=3, mouth=0.7, fine=0.8, roll=0.4, flow=1.0)
_FIRST_BLURS = (1.8, 1.4, 1.1, 0.8)  # The seat is unknown in the first frame, so alignment starts coarse.


@dataclass(frozen=True, eq=False)
class WornHead:
    pose: Pose
    lower: Floats
    """(478, 2): the landmarks as the picture shows them."""
    visible: Floats
    """(478,): how far each of them is really seen."""
    mouth: Floats
    mouth_region: Region
    likeness: float


class WornTracker:
    def __init__(self, profile: Profile, landmarker: Landmarker) -> None:
        self._profile, self._landmarker = profile, landmarker
        self._chooser = Chooser(profile.views, emphasis(turn=1, roll=P["roll"], mouth=P["mouth"]), P["n"])
        self._filter: PoseFilter | None = None
        self._points: RigidPoints | None = None
        self._map_from_image = np.eye(2, 3)
        self._mouth = mouth_of(profile.neutral)

    def forget(self) -> None:
        self._filter = self._points = None
        self._mouth = mouth_of(self._profile.neutral)

    def predict(self, image: Image, elapsed_s: float) -> Pose | None:
        """Moves the head as the headset has moved, and gives the pose that the wearer network should then report."""
        if self._filter is None or self._points is None:
            return None
        self._filter.advance(self._points.follow(image).scaled(P["flow"]), elapsed_s)
        return self._filter.headset_pose().moved(invert(self._map_from_image))

    def update(self, frame: Frame, look: Look, sighted: bool) -> WornHead:
        """Where the network has not `sighted` the head, the headset's motion alone carries it."""
        cover, crop = look.cover, look.cover.map_from_image
        sighting, blurs = look.sighting.pose.moved(crop), (P["fine"],)
        if self._filter is None:
            self._filter, blurs = PoseFilter(sighting), _FIRST_BLURS
        else:
            self._filter.pose = self._filter.pose.moved(chain(crop, invert(self._map_from_image)))
        self._map_from_image = crop
        if sighted:
            self._filter.see_headset(sighting, look.sighting.error_mm)

        aligner = Aligner(cover)
        for index, fine in enumerate(blurs):
            guess, reposing, shape = self._expect(self._filter.pose, frame.time_s)
            if index == max(len(blurs) - 2, 0):
                expected = carry(invert(crop), self._filter.pose.project(shape))
                lower, presence = read_lower_face(self._landmarker, frame.image, cover, guess, expected)
                visible = sample(blur(ramp(grow(cover.headset, 1), 0.4, 0.1), 1.2), carry(crop, lower)) * (
                    presence > 0.5
                )
            evidence, likeness = aligner.weigh(guess, reposing, fine)
            self._filter.see_head(evidence.scaled(P["k"] * max(likeness, 0) ** 2 * 2))

        pose = self._filter.pose.moved(invert(crop))
        lips = float(visible[OUTER_LIPS].mean())
        seen = np.column_stack([lower[:, :2], pose.project(shape)[:, 2]])
        self._mouth = lips * mouth_of(pose.unproject(seen)) + (1 - lips) * mouth_of(self._profile.neutral)
        self._points = RigidPoints(cover, pose)
        region = Region(Origin.SEEN, lips) if lips > 0.5 else Region()
        return WornHead(pose, lower[:, :2], visible, self._mouth, region, likeness)

    def _expect(self, pose: Pose, time_s: float) -> tuple[Image, Reposing, Floats]:
        """The bare head as the references say that it would look in this pose, with its mouth as last seen."""
        description = describe(pose.moved(invert(self._map_from_image)), self._profile.neutral)
        description[3:7] = self._mouth
        chosen, shares = self._chooser.choose(description, time_s)
        views = [self._profile.views[index] for index in chosen]
        shape = np.tensordot(shares, [view.shape for view in views], 1)
        reposing = Reposing(self._profile.head, pose, pose.project(shape))
        return preview(views, reposing.sources(views), shares), reposing, shape
