"""Places an eye camera on the headset, through a card that it and the face camera both see (Mask-off, section 3.2).

The paper chains one picture from each camera, and so inherits the face camera's doubt about distance. The card is
fixed to the headset, so here the two turn together and are solved over many pictures, which need no common clock.
"""

from collections.abc import Iterable, Mapping

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.eye import Side
from barefaced.face.lens import Lens, RigError, placement
from barefaced.face.rig import Rig, RigEye
from barefaced.tracking.markers.intrinsics import Calibration
from barefaced.tracking.markers.patterns import BRIDGE_INSIDE, BRIDGE_OUTSIDE
from barefaced.tracking.markers.solving import Glimpse, adjust, evenly, locate, misses, rms, swing_deg, typical
from barefaced.tracking.markers.survey import FEWEST_VIEWS, LEAST_SWING_DEG, MOST_VIEWS, WORST_MISS, face_lens_of
from barefaced.tracking.markers.tracker import MarkerTracker


def measure_eye_places(rig: Rig, face: Iterable[Image], eyes: Mapping[Side, Iterable[Image]]) -> Calibration:
    """The eye cameras are read first, then the face camera. The card must not shift on the headset meanwhile."""
    tracker = MarkerTracker(rig)
    if missing := [side for side in eyes if side not in rig.eyes]:
        raise RigError(f"The rig has no {missing[0]} eye lens yet: run `barefaced calibrate eye-lens` first.")
    card_from = {side: _card_from_eye(rig.eyes[side].lens, side, images) for side, images in eyes.items()}
    headset_from_card, views, error_px = _headset_from_card(face_lens_of(rig), tracker, face)
    for side, card_from_camera in card_from.items():
        place = headset_from_card @ card_from_camera
        if place[0, 3] * (1 if side is Side.LEFT else -1) < 0:
            raise RigError(f"The {side} eye camera is on the wearer's other side: swap them, from `eye-lens` on.")
        (a, b, c), (x, y, z) = cv2.Rodrigues(place[:3, :3])[0].ravel().tolist(), place[:3, 3].tolist()
        rig = rig.with_eye(side, RigEye(rig.eyes[side].lens, (a, b, c), (x, y, z)))
    return Calibration(rig, views, error_px)


def _card_from_eye(lens: Lens, side: Side, images: Iterable[Image]) -> Floats:
    """All its pictures show the same, so their corners are pooled."""
    seen = []
    for image in images:
        fitted = lens.for_picture(image.shape)
        if found := BRIDGE_INSIDE.find(image, lens.mirrored):
            seen.append((found[0], fitted.rays(found[1])))
    if not seen:
        raise RigError(
            f"The {side} eye camera does not see the bridge card's small squares: "
            "fix them where the eyes would be, facing the lenses, and light them."
        )
    points, rays = (np.vstack(part) for part in zip(*evenly(seen, MOST_VIEWS), strict=True))
    camera_from_card = locate(points, rays, locate(points, rays))
    if rms(misses(camera_from_card, points, rays)) > 4 * WORST_MISS:
        raise RigError(f"The bridge card bends or slips before the {side} eye camera: stiffen it, and tape it on.")
    return np.linalg.inv(camera_from_card)


def _headset_from_card(lens: Lens, tracker: MarkerTracker, images: Iterable[Image]) -> tuple[Floats, int, float]:
    shots = []
    for image in images:
        if (sighting := tracker.track(image)) and (found := BRIDGE_OUTSIDE.find(image)):
            shots.append((sighting, found[0], lens.for_picture(image.shape).rays(found[1])))
    if len(shots) < FEWEST_VIEWS:
        raise RigError(
            f"The face camera saw the markers and the bridge card together in {len(shots)} pictures, and "
            f"{FEWEST_VIEWS} are needed: hold the headset high enough that all the large squares show below it."
        )
    shots, glimpses = evenly(shots, MOST_VIEWS), []
    headsets = np.array([sighting.camera_from_headset for sighting, _, _ in shots])
    if swing_deg(headsets) < LEAST_SWING_DEG:
        raise RigError("The headset hardly turned: turn it slowly with the card on, 30 degrees to each side.")
    for picture, (sighting, points, rays) in enumerate(shots):
        glimpses += [Glimpse(picture, 0, points, rays), Glimpse(picture, 1, sighting.points_mm, sighting.rays)]
    cards = np.array([locate(points, rays) for _, points, rays in shots])
    bodies = np.array([np.eye(4), typical(np.linalg.inv(cards) @ headsets)])
    # Glare eats into a marker's black, so the layout may be a little out of scale. A checkerboard's corners are not.
    _, (_, card_from_headset), errors = adjust(glimpses, cards, bodies, WORST_MISS / 2, grow=True)
    scale = np.cbrt(np.linalg.det(card_from_headset))
    if np.quantile(errors, 0.75) > WORST_MISS or abs(scale - 1) > 0.08:
        raise RigError("The bridge card does not move with the markers: tape it on firmly, and print it at 100%.")
    rigid = placement(card_from_headset[:3, :3] / scale, card_from_headset[:3, 3])
    return np.linalg.inv(rigid), len(shots), float(np.median(errors)) * lens.focal_px[1]
