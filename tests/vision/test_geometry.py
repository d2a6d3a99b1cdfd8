import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from barefaced.face.crop import carry, crop_at, cut, quick_cut
from barefaced.face.features import brow_heights_mm, gaze_of, lids_of, with_brows, with_eyes
from barefaced.face.fields import spread
from barefaced.face.head import head_prior, pose_of
from barefaced.face.mesh import EYE_CORNERS, LANDMARKS, NOSE_TIP
from barefaced.face.names import SHAPE
from barefaced.face.pose import Pose, rotation_from_angles
from barefaced.face.raster import FAR, rasterise
from barefaced.face.warping import warp_and_blend
from barefaced.tracking.fitting import fill_motion
from barefaced.tracking.weights import WeightFitter

ANGLES = st.tuples(*[st.floats(-1, 1)] * 3)
FACE = head_prior().reading.astype(float)


def posed(yaw=0, pitch=0, roll=0):
    return Pose(rotation_from_angles(yaw, pitch, roll), np.array([300.0, 200]), 2.0)


def test_signs_follow_the_subject():
    nose, left_eye = FACE[NOSE_TIP], FACE[EYE_CORNERS[0, 1]]
    assert posed().project(left_eye)[0] > 300, "the subject's left is the picture's right"
    assert posed(yaw=0.3).project(nose)[0] > 300
    assert posed(pitch=0.3).project(nose)[1] < posed().project(nose)[1]
    assert posed(roll=0.3).project(left_eye)[1] < 200, "a tilt to the right shoulder raises the left eye"
    assert posed().project(nose)[2] < 0


@given(ANGLES)
def test_a_pose_is_recovered_from_its_landmarks_and_from_its_camera(angles):
    pose = posed(*angles)
    for found in (pose_of(pose.project(FACE)), Pose.from_matrix(pose.matrix[:2])):
        assert found.angles == pytest.approx(angles, abs=1e-4)
        assert [*found.origin_px, found.px_per_mm] == pytest.approx([300, 200, 2], abs=1e-2)


@given(ANGLES, st.floats(-3, 3))
def test_a_pose_moves_with_a_crop_as_its_points_do(angles, turn):
    pose, crop = posed(*angles), crop_at(np.array([250.0, 180]), 400, turn, 128)
    assert pose.moved(crop).project(FACE) == pytest.approx(carry(crop, pose.project(FACE)), abs=1e-6)


@given(ANGLES, st.tuples(*[st.floats(-0.5, 0.5)] * 6))
def test_a_small_step_moves_points_as_predicted(angles, step):
    pose, step = posed(*angles), np.array(step)
    points = pose.project(FACE)
    terms = np.zeros((len(points), 2, 6))
    for arm_mm, own in zip((points - [300, 200, 0]) / 2, terms, strict=True):
        fill_motion(*arm_mm, own)
    predicted = terms @ step * 2
    assert pose.nudged(step).project(FACE)[:, :2] - points[:, :2] == pytest.approx(predicted, abs=0.05)
    assert pose.step_to(pose.nudged(step)) == pytest.approx(step, abs=1e-3)


@pytest.mark.parametrize("side_px", [30, 100, 200, 400, 700])
@pytest.mark.parametrize("centre_px", [(451.3, 449.6), (3, 895), (-2000, 0)])
def test_a_quick_cut_shows_the_same_place_as_a_fine_one(side_px, centre_px):
    coarse = np.random.default_rng(0).integers(0, 256, (30, 30, 3), np.uint8)
    image, crop = cv2.resize(coarse, (901, 899)), crop_at(np.array(centre_px), side_px, 0.3, 48)
    assert cv2.absdiff(quick_cut(image, crop, 48), cut(image, crop, 48)).mean() < 0.5 + side_px / 250


def test_the_nearer_triangle_wins_and_values_are_interpolated():
    far, near = [[0, 0, 5], [8, 0, 5], [0, 8, 5]], [[0, 0, 1], [3, 0, 1], [0, 3, 1]]
    values = np.array([[0], [80], [0], [7], [7], [7]])
    picture, depth = rasterise(np.array(near + far), np.array([[0, 1, 2], [3, 4, 5]]), np.roll(values, 3, 0), (9, 9))
    assert (picture[1, 1, 0], picture[1, 5, 0], depth[1, 5], depth[8, 8]) == (7, 50, 5, FAR)


@pytest.mark.parametrize("step", [1, 3, 8])
def test_the_row_warp_agrees_with_opencv(step):
    rng = np.random.default_rng(step)
    pictures = [cv2.GaussianBlur(rng.integers(0, 256, (60, 70, 4), np.uint8), (5, 5), 0) for _ in range(2)]
    maps = [np.array([[0.9, 0.2, 3], [-0.1, 1.1, 6]]), np.array([[1.3, 0, -9], [0, 0.7, 2]])]
    y, x = np.mgrid[: 37 + step : step, : 45 + step : step]
    grids = np.array([np.tensordot(matrix, [x, y, np.ones_like(x)], 1) for matrix in maps])
    made = warp_and_blend(pictures, grids, np.array([0.25, 0.75]), step, np.zeros((37, 45, 4), np.uint8))
    options = {"flags": cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, "borderMode": cv2.BORDER_REPLICATE}
    first, second = (cv2.warpAffine(p, m, (45, 37), **options) for p, m in zip(pictures, maps, strict=True))
    assert np.abs(made - (0.25 * first + 0.75 * second)).max() < 2


def test_spreading_keeps_what_is_known_and_fills_between():
    values, weights = np.zeros((32, 32), np.float32), np.zeros((32, 32), np.float32)
    values[:, -4:], weights[:, :4], weights[:, -4:] = 100, 1, 1
    row = spread(values, weights)[16]
    assert (row[:4] == 0).all() and (row[-4:] == 100).all()
    assert (np.diff(row) >= -1e-3).all() and 35 < row[16] < 65


def test_lids_gaze_and_brows_read_back_as_they_were_set():
    gaze, heights = np.array([[0.3, -0.1], [0.2, 0.1]]), brow_heights_mm(FACE) + np.array([4, -2])
    shape = with_eyes(with_brows(FACE, heights), FACE, np.array([0.4, 1.2]), gaze)
    assert lids_of(shape, FACE) == pytest.approx([0.4, 1.2], abs=0.01)
    assert gaze_of(shape) == pytest.approx(gaze, abs=0.01)
    assert brow_heights_mm(shape) == pytest.approx(heights, abs=0.2)


@pytest.mark.parametrize("name", ["JawOpen", "MouthSmileLeft", "EyeBlinkRight", "BrowInnerUp", "MouthPucker"])
def test_the_fitted_weights_name_the_expression(name):
    fitter, landmarks = (
        WeightFitter(FACE),
        posed(0.2).project(FACE + 0.7 * head_prior().expression[SHAPE[name], :LANDMARKS]),
    )
    for _ in range(4):
        weights = fitter.fit(pose_of(landmarks).unproject(landmarks))
    assert weights.argmax() == SHAPE[name]
    assert 0.45 < weights.max() < 0.8
