"""What each step of calibration does with a recording that is not as it asked."""

import re

import cv2
import numpy as np
import pytest

from barefaced.face.eye import Side
from barefaced.face.lens import RigError, placement
from barefaced.face.rig import Marker, Rig
from barefaced.simulation.markers import Print, draw_prints, marker_prints
from barefaced.tracking.markers.bridge import measure_eye_places
from barefaced.tracking.markers.detection import MarkerFinder
from barefaced.tracking.markers.intrinsics import measure_face_lens
from barefaced.tracking.markers.patterns import (
    BRIDGE_INSIDE,
    BRIDGE_OUTSIDE,
    EYE_BOARD,
    FACE_BOARD,
    MARKER_MM,
    PX_PER_MM,
    marker_picture,
)
from barefaced.tracking.markers.sheets import draw_sheets, write_sheets
from barefaced.tracking.markers.survey import measure_markers


@pytest.mark.parametrize(("paper", "points"), [("a4", (595.28, 841.89)), ("Letter", (612, 792))])
def test_the_pdf_has_the_size_of_the_paper(tmp_path, paper, points):
    write_sheets(tmp_path / "sheets.pdf", paper)
    boxes = re.findall(rb"/MediaBox \[ 0 0 ([\d.]+) ([\d.]+) \]", (tmp_path / "sheets.pdf").read_bytes())
    assert np.allclose([[float(side) for side in box] for box in boxes], [points] * 3, atol=0.01)


def test_the_patterns_on_the_sheets_are_true_to_size():
    first, second, third = (np.array(page.convert("L").reduce(PX_PER_MM // 5)) for page in draw_sheets("letter"))
    ids, corners = MarkerFinder().find(second)
    assert sorted(ids) == list(range(12))
    assert np.allclose(np.ptp(corners, axis=1) / 5, MARKER_MM, atol=0.1)
    for page, boards in ((first, [FACE_BOARD]), (third, [EYE_BOARD]), (third, [BRIDGE_INSIDE, BRIDGE_OUTSIDE])):
        offsets = np.vstack([pixels / 5 - mm[:, :2] for mm, pixels in (board.find(page) for board in boards)])
        assert np.ptp(offsets, axis=0).max() < 0.15


def test_a_board_that_shows_too_little_is_refused(bench):
    views = list(bench.boards(7))
    board = [Print(FACE_BOARD.picture(), np.eye(4))]
    spots = [[x, y, 450] for x in (-290, -90, 110) for y in (-210, -20)]
    flat = [bench.shoot(bench.lens, placement(np.eye(3), np.array(spot)), board) for spot in spots]
    for images, cause in [
        (views[:3], "found in 3 pictures"),
        (views[:1] * 6, "one part of the picture"),
        (flat, "tilt"),
        ([cv2.flip(view, 1) for view in views], "--unmirror"),
        ([views[0], views[1][:300]], "differ in size"),
    ]:
        with pytest.raises(RigError, match=cause):
            measure_face_lens(Rig(), images)


def test_a_spare_marker_on_the_desk_and_a_loose_one_are_left_out(bench):
    *firm, loose = bench.rig.markers
    spare, images = Print(marker_picture(9), placement(np.eye(3), np.array([-190, -140, 420]))), []
    for index, place in enumerate(bench.turning(16)):
        flapping = Marker.at(loose.id, np.add(loose.corners_mm, [3 * np.sin(index * 2), -3 - 3 * np.cos(index * 3), 0]))
        image = bench.shoot(bench.lens, place, marker_prints([*firm, flapping]))
        images.append(draw_prints(image, bench.lens, np.eye(4), [spare]))
    assert [marker.id for marker in measure_markers(Rig(bench.lens), images).rig.markers] == [0, 1, 2, 3, 4]


def test_markers_0_and_1_may_be_at_either_end(bench):
    swapped = [Marker({0: 1, 1: 0}.get(marker.id, marker.id), marker.corners_mm) for marker in bench.rig.markers]
    images = [bench.shoot(bench.lens, place, marker_prints(swapped)) for place in bench.turning(12)]
    found = np.array([marker.corners_mm for marker in measure_markers(Rig(bench.lens), images).rig.markers])
    offsets = found[[1, 0, 2, 3, 4, 5]] - [marker.corners_mm for marker in swapped]
    assert np.ptp(offsets, axis=(0, 1)).max() < 5


def test_a_headset_that_shows_too_little_is_refused(bench):
    turning = [bench.headset(place) for place in bench.turning(10)]
    for images, cause in [
        ([], "not seen together"),
        ([bench.headset(place) for place in bench.turning(8, swing=0.05)], "hardly turned"),
        ([bench.shoot(bench.lens, p, marker_prints(bench.rig.markers[1:])) for p in bench.turning(8)], "0 and 1"),
    ]:
        with pytest.raises(RigError, match=cause):
            measure_markers(Rig(bench.lens), images)
    with pytest.raises(RigError, match="calibrate camera"):
        measure_markers(Rig(), turning)


def test_a_bridge_that_is_not_as_asked_is_refused(bench):
    face, left = [bench.headset(place, card=True) for place in bench.turning(8, 420, 0.45)], bench.eye(Side.LEFT)
    swapped = bench.rig.with_eye(Side.RIGHT, bench.rig.eyes[Side.LEFT])
    for rig, images, eyes, cause in [
        (Rig(bench.lens, bench.rig.markers), face, {Side.LEFT: [left]}, "eye-lens"),
        (bench.rig, face, {Side.LEFT: [0 * left]}, "left eye camera does not see"),
        (bench.rig, face[:2], {Side.LEFT: [left]}, "together in 2 pictures"),
        (bench.rig, face[:1] * 5, {Side.LEFT: [left]}, "hardly turned"),
        (swapped, face, {Side.RIGHT: [left]}, "other side"),
    ]:
        with pytest.raises(RigError, match=cause):
            measure_eye_places(rig, images, eyes)
