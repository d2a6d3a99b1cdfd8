import json
import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from barefaced.face.eye import Side
from barefaced.face.lens import Lens, RigError, along_sight, placed, placement
from barefaced.face.pose import rotation_from_angles
from barefaced.face.rig import Marker, Rig
from barefaced.simulation.markers import Print
from barefaced.simulation.workbench import Workbench
from barefaced.tracking.markers.patterns import EYE_BOARD

LENS = Lens((1280, 720), (1000.0, 1000.0), (650.0, 350.0), (-0.1, 0.02))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    rig, path = Workbench(0).rig, tmp_path_factory.mktemp("rig") / "héadset.rig"
    rig.save(path)
    return rig, path


def test_a_rig_comes_back_as_it_was_saved(saved):
    assert Rig.load(saved[1]) == saved[0]


@given(
    st.integers(0, 10_000), st.integers(0, 12), st.sampled_from([b"", b"-", b"1e999", b"null", b"[]", b"\xff", b"0"])
)
def test_a_damaged_file_loads_or_is_refused_in_one_line(saved, at, length, patch):
    text, path = saved[1].read_bytes(), saved[1].with_name("damaged.rig")
    at %= len(text)
    path.write_bytes(text[:at] + patch + text[at + length :])
    try:
        rig = Rig.load(path)
    except RigError as error:
        assert str(path) in str(error) and "\n" not in str(error)
    else:
        assert np.isfinite([marker.corners_mm for marker in rig.markers]).all()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"version": 2, "markers": "anything"}, "newer Barefaced"),
        ({"format": "other"}, "not a rig"),
        ({"markers": [{"id": 0, "corners_mm": [[1, 1, 1]] * 4}]}, "damaged"),
    ],
)
def test_an_unusable_file_is_named(tmp_path, fields, cause):
    (tmp_path / "a.rig").write_text(json.dumps({"format": "barefaced-rig", "version": 1} | fields))
    with pytest.raises(RigError, match=cause):
        Rig.load(tmp_path / "a.rig")


def test_a_full_disk_leaves_the_old_file(saved, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(RigError, match="No space"):
        Rig().save(saved[1])
    assert Rig.load(saved[1]) == saved[0]
    assert not list(saved[1].parent.glob(".*"))


@pytest.mark.parametrize(("move_mm", "kept"), [(0.5, True), (5, False)])
def test_eye_cameras_keep_their_places_only_while_the_markers_do(saved, move_mm, kept):
    rig = saved[0].with_markers(tuple(Marker.at(m.id, np.add(m.corners_mm, move_mm)) for m in saved[0].markers))
    assert (rig.eye_view(Side.LEFT, (400, 400)) is not None) == kept
    assert rig.eyes[Side.LEFT].lens == saved[0].eyes[Side.LEFT].lens


def test_a_lens_follows_the_resolution_but_not_the_shape():
    point = np.array([80.0, -40, 300])
    assert np.allclose(LENS.for_picture((360, 640)).project(point), (LENS.project(point) - 0.5) / 2)
    with pytest.raises(RigError, match="calibrated at 1280x720, but gives 640x480"):
        LENS.for_picture((480, 640))


def test_a_pose_is_relative_to_the_line_of_sight():
    at, angles = np.array([220.0, -90, 600]), (0.4, -0.2, 0.1)
    place = placement(along_sight(at) @ rotation_from_angles(*angles), at)
    pose, near_origin = LENS.pose_of(place), np.eye(3) * 10
    assert np.allclose(pose.angles, angles, atol=0.005)
    assert np.allclose(pose.project(near_origin)[:, :2], LENS.project(placed(place, near_origin)), atol=0.5)
    assert np.allclose(LENS.placement_of(pose), place, atol=0.02)


@pytest.mark.parametrize("side", Side)
def test_an_eye_view_is_frontal_upright_and_unmirrored(bench, side):
    eye_mm = np.array([32 if side is Side.LEFT else -32, 0, 0])
    card = Print(EYE_BOARD.picture(), placement(np.diag([1.0, -1, -1]), eye_mm - [25, -20, 0]))
    camera = bench.rig.eyes[side]
    eye_px = camera.lens.project(placed(np.linalg.inv(camera.headset_from_camera), eye_mm))
    view = bench.rig.eye_view(side, (400, 400), eye_px)

    paper_mm, pixels = EYE_BOARD.find(view.rectify(bench.eye(side, card)))
    offset = camera.position_mm - eye_mm
    px_per_mm = camera.lens.focal_px[1] / np.linalg.norm(offset)
    assert abs((pixels - (view.size - 1) / 2) / px_per_mm - (paper_mm[:, :2] - [25, 20])).max() < 0.1
    assert np.allclose(view.direction, offset / np.linalg.norm(offset), atol=1e-3)
    assert np.sign(view.angles).tolist() == [np.sign(eye_mm[0]), -1]
