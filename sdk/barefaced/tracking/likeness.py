"""The project's own network for comparing a lower face with a profile's. tools/train_likeness.py trains it."""

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.compiled import compiled
from barefaced.face.crop import carry, chain, crop_at, cut, invert, within
from barefaced.face.fields import grow, lattice, ramp, times
from barefaced.face.head import WEIGHTS
from barefaced.face.onnx_session import open_session
from barefaced.face.pose import Pose
from barefaced.face.profile import Profile
from barefaced.face.state import Cover
from barefaced.face.views import Chooser, View, describe, emphasis

WIDTH, HEIGHT, MM_PER_PX = 96, 64, 1.6
CENTRE_MM = np.array([0.0, -72, 15])
_ROWS = slice((WIDTH - HEIGHT) // 2, (WIDTH + HEIGHT) // 2)
_PIXELS = lattice(WIDTH)[_ROWS]
_MIDDLE, _CLEAR = np.s_[12:48, 24:72], np.zeros((HEIGHT, WIDTH), np.float32)
_HEADSET_ROWS = 11  # The network has never seen a wearer's face above these, so they are hidden on a bare one too.
_LOGS = np.log(np.arange(256, dtype=np.float32) + 12) * 2 - 9.4
_DIMMEST = 0.7
_COMPARED, _BEST = 12, 3


class Comparer:
    def __init__(self, profile: Profile) -> None:
        self._profile, self._session = profile, open_session(WEIGHTS / "likeness.onnx")
        self._chooser = Chooser(profile.views, emphasis(turn=1, mouth=0.7), 0)
        self._enrolled: dict[int, Floats] = {}
        first = _lower_face(profile.views[0])
        self._level, read = _level_of(first, _CLEAR), self._run(first, _CLEAR)
        _votes(*read, _with_margin(read[0]))  # So that no frame waits for it to load.

    def log_odds(self, image: Image, cover: Cover, pose: Pose, mouth: Floats) -> float:
        """That this is the enrolled person, by the views that have about this pose and this mouth."""
        crop = _crop_of(pose)
        from_map = chain(crop, invert(cover.map_from_image))
        lift = cut(1 / np.maximum(cover.light, 0.3), from_map, WIDTH)[_ROWS]
        hidden = cut(ramp(grow(cover.in_the_way, 2), 0.1, 0.4), from_map, WIDTH)[_ROWS]
        hidden[: _HEADSET_ROWS * (hidden[0].mean() < 0.3)] = 1
        hidden = np.maximum(hidden, 1 - within(carry(invert(crop), _PIXELS), image.shape))
        lit = times(cut(image, crop, WIDTH)[_ROWS].astype(np.float32), lift)
        # A face in a dark room is brought up to near the views' level, which is what the network was trained on.
        gain = max(_DIMMEST * self._level / _level_of(lit, hidden), 1)
        worn = self._run(cv2.convertScaleAbs(lit, alpha=gain), hidden)

        description = describe(pose, self._profile.neutral, mouth)
        nearest = np.argsort(self._chooser.distances(description))[:_COMPARED].tolist()
        # Views are read as they are needed, and only a few for one frame.
        for index in [index for index in nearest if index not in self._enrolled][:_BEST]:
            self._enrolled[index] = _with_margin(self._run(_lower_face(self._profile.views[index]), _CLEAR)[0])
        odds = sorted(_votes(*worn, self._enrolled[index]) for index in nearest if index in self._enrolled)[-_BEST:]
        return sum(odds) / len(odds)

    def _run(self, picture: Image, hidden: Floats) -> tuple[Floats, Floats, Floats]:
        vectors, weight, neutral = self._session.run(None, {"picture": as_input(picture, hidden)[None]})
        return np.ascontiguousarray(vectors[0].transpose(1, 2, 0)), weight[0], neutral[0]


def as_input(picture: Image, hidden: Floats) -> Floats:
    shown = (1 - hidden).astype(np.float32)
    return np.concatenate([_LOGS[picture.transpose(2, 0, 1)] * shown, shown[None]])


def _lower_face(view: View) -> Image:
    return cut(view.image, _crop_of(view.pose), WIDTH)[_ROWS, :, :3]


def _level_of(picture: Floats, hidden: Floats) -> float:
    """Of what shows in the middle, which is all face."""
    shown = 1 - hidden[_MIDDLE]
    return float((np.vdot(picture[_MIDDLE][..., 1], shown) + 100) / (shown.sum() + 1))


def _with_margin(vectors: Floats) -> Floats:
    return np.pad(vectors, [(1, 1), (1, 1), (0, 0)])


def _crop_of(pose: Pose) -> Floats:
    return crop_at(pose.pixel_of(*CENTRE_MM), WIDTH * MM_PER_PX * pose.px_per_mm, -pose.angles[2], WIDTH)


@compiled
def _votes(vectors: Floats, weight: Floats, neutral: Floats, enrolled: Floats) -> float:
    """Each block votes by its best match among the nine nearest of `enrolled`, which has a margin of one."""
    total = 0.0
    for y in range(weight.shape[0]):
        for x in range(weight.shape[1]):
            best = np.float32(-1)
            for near in range(9):
                cosine, other = np.float32(0), enrolled[y + near // 3, x + near % 3]
                for k in range(len(other)):
                    cosine += vectors[y, x, k] * other[k]
                best = max(best, cosine)
            total += weight[y, x] * (best - neutral[y, x])
    return total
