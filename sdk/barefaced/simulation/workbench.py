"""A rig of known geometry, and the pictures that each step of its calibration would see."""

from collections.abc import Iterator

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.eye import Side
from barefaced.face.fields import blur
from barefaced.face.lens import Lens, along_sight, placement
from barefaced.face.pose import rotation_from_angles
from barefaced.face.rig import Rig, RigEye
from barefaced.simulation.headset import make_headset
from barefaced.simulation.markers import Print, draw_prints, marker_prints, stick_markers
from barefaced.simulation.wearing import Studio, render_headset
from barefaced.tracking.markers.patterns import EYE_BOARD, FACE_BOARD, PX_PER_MM, bridge_picture

_FACING_FORWARD = np.diag([1.0, -1, -1])


class Workbench:
    """`rig` is the truth, in head space. The right eye camera is mirrored. `shell` draws the headset itself too."""

    def __init__(
        self, seed: int, size: tuple[int, int] = (1280, 720), *, softness_px: float = 0.8, shell: bool = True
    ) -> None:
        self._rng, self._softness_px, self._shell = np.random.default_rng(seed), softness_px, shell
        self._headset = make_headset(seed)
        self.lens = self._lens(size, 0.8, -0.08, False)
        self.rig = Rig(self.lens, stick_markers(self._headset, seed), {side: self._eye(side) for side in Side})
        self._markers = marker_prints(self.rig.markers)
        askew = rotation_from_angles(*self._rng.normal(0, 0.03, 3)) @ _FACING_FORWARD
        self._card = Print(bridge_picture(), placement(askew, np.array([-60, 25, -10])))
        self._gamma = self._rng.uniform(1.6, 2.8)
        self._grain = self._rng.normal(0, 2, (max(size[1], 400) + 64, max(size[0], 400))).astype(np.float32)

    def boards(self, count: int, side: Side | None = None) -> Iterator[Image]:
        """The board waved before the face camera, or the eye card before an eye camera."""
        lens, board = (self.lens, FACE_BOARD) if side is None else (self.rig.eyes[side].lens, EYE_BOARD)
        paper = np.pad(board.picture(), 3 * PX_PER_MM, constant_values=255)
        middle = np.array([*paper.shape[::-1], 0]) / PX_PER_MM / 2
        for phase in np.linspace(0, 2 * np.pi, count, endpoint=False):
            distance = self._rng.uniform(*(380, 480) if side is None else (36, 46))
            at = np.array([np.cos(phase), np.sin(phase)]) * 0.27 * lens.size / lens.focal_px[0]
            tilt = rotation_from_angles(0.5 * np.sin(2 * phase + 1), 0.5 * np.cos(3 * phase), self._rng.normal(0, 0.2))
            place = placement(tilt, np.append(at, 1) * distance)
            yield self.shoot(lens, place, [Print(paper, placement(np.eye(3), -middle))])

    def turning(self, count: int, distance_mm: float = 420, swing: float = 0.75) -> list[Floats]:
        """Camera from head, as it turns up to `swing` radians to each side and half that up and down."""
        places = []
        for phase in np.linspace(0, 2 * np.pi, count, endpoint=False):
            at = distance_mm * (self._rng.normal([0, -0.08, 1], [0.06, 0.02, 0.03]))
            turn = rotation_from_angles(swing * np.sin(phase), swing / 2 * np.sin(2 * phase), self._rng.normal(0, 0.06))
            places.append(placement(along_sight(at) @ turn, at))
        return places

    def headset(self, camera_from_head: Floats, *, card: bool = False) -> Image:
        """The face camera's picture, with the bridge card taped on if asked."""
        image = draw_prints(_wall(self.lens), self.lens, camera_from_head, [self._card] if card else [])
        if self._shell:
            studio = Studio(distance_mm=float(np.linalg.norm(camera_from_head[:3, 3])))
            colours, shows = render_headset(self._headset, self.lens.pose_of(camera_from_head), image.shape, studio)
            image[shows > 0] = colours[shows > 0].mean(1).clip(0, 255)
        return self.shoot(self.lens, camera_from_head, self._markers, image)

    def eye(self, side: Side, paper: Print | None = None) -> Image:
        """An eye camera's picture of the bridge card, or of some other paper in head space."""
        eye = self.rig.eyes[side]
        assert eye.headset_from_camera is not None
        return self.shoot(eye.lens, np.linalg.inv(eye.headset_from_camera), [paper or self._card])

    def shoot(self, lens: Lens, camera_from_world: Floats, prints: list[Print], behind: Image | None = None) -> Image:
        """Grey, with grain. Light is blurred before the camera's gamma, so that white spreads as it really does."""
        image = draw_prints(_wall(lens) if behind is None else behind, lens, camera_from_world, prints)
        light = blur(cv2.LUT(image, (np.arange(256, dtype=np.float32) / 255) ** self._gamma), self._softness_px)
        grain = self._grain[self._rng.integers(64) :][: len(image), : image.shape[1]]
        return np.asarray((255 * light ** (1 / self._gamma) + grain).clip(0, 255), np.uint8)

    def _lens(self, size: tuple[int, int], zoom: float, bend: float, mirrored: bool) -> Lens:
        focal = size[0] * zoom * self._rng.uniform(0.92, 1.08)
        cx, cy = (np.array(size) * self._rng.normal(0.5, 0.012, 2)).tolist()
        return Lens(size, (focal, focal), (cx, cy), (bend * self._rng.uniform(0.5, 1.5), 0.02), mirrored)

    def _eye(self, side: Side) -> RigEye:
        """Below its eye and to the outside, aimed at it, at any roll."""
        hand = np.array([1 if side is Side.LEFT else -1, 1, 1])
        offset = self._rng.normal([14, -16, 30], 3) * hand
        aim = along_sight(offset) @ rotation_from_angles(0, 0, self._rng.uniform(-np.pi, np.pi))
        (a, b, c), (x, y, z) = cv2.Rodrigues(aim)[0].ravel().tolist(), (offset + hand * [32, 0, 0]).tolist()
        return RigEye(self._lens((400, 400), 0.95, -0.12, side is Side.RIGHT), (a, b, c), (x, y, z))


def _wall(lens: Lens) -> Image:
    return np.full(lens.size[::-1], 120, np.uint8)
