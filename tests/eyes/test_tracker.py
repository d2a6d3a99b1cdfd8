import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from barefaced.face.crop import carry
from barefaced.face.eye import Health, Mount, Side
from barefaced.simulation.eye_canvas import Gesture
from barefaced.tracking.eyes import outline
from barefaced.tracking.eyes.tracker import EyeTracker

REST = Gesture()


def track(side, views, mount=None):
    tracker = EyeTracker(side, mount)
    return [tracker.track(getattr(view, "image", view), index / 30) for index, view in enumerate(views)]


@pytest.mark.parametrize("side", Side)
def test_the_first_picture_is_read_in_full(film, side):
    (view,) = film(side, [REST])
    (reading,) = track(side, [view])
    assert reading.ok and reading.frontal > 0.8 and reading.brow == 0
    assert reading.pupil == pytest.approx(view.outline[outline.IRIS], abs=1)
    assert reading.pupil_radius == pytest.approx(2 * 240 / 56, abs=1)
    assert reading.corners == pytest.approx(view.outline[outline.CORNERS], abs=12)
    assert reading.openness == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("side", Side)
@pytest.mark.parametrize(("turn", "mirrored"), [(0, False), (90, False), (180, True), (-125, True)])
def test_any_mount_is_found_and_gives_the_same_signs(film, side, turn, mirrored):
    gestures = [REST] * 45 + [Gesture(yaw=0.3), Gesture(pitch=0.15)]
    *_, rest, left, up = track(side, film(side, gestures, rotation_deg=turn, mirrored=mirrored))
    assert rest.mount.mirrored == mirrored and rest.mount.turn_from(Mount(turn)) < 12
    assert left.gaze - rest.gaze == pytest.approx([0.3, 0], abs=0.08)
    assert up.gaze - rest.gaze == pytest.approx([0, 0.15], abs=0.08)
    inner, outer = carry(rest.eye_from_image, rest.corners)
    assert [*inner, *outer] == pytest.approx([-14, 0, 14, 0] if side is Side.LEFT else [14, 0, -14, 0], abs=1e-6)
    assert carry(rest.eye_from_image, rest.upper_lid)[3, 1] < carry(rest.eye_from_image, rest.lower_lid)[3, 1]


def test_a_set_mount_is_kept_and_a_remembered_one_is_corrected(film):
    views = film(Side.LEFT, [REST] * 45, mirrored=True)
    assert track(Side.LEFT, views, Mount())[-1].mount == Mount()
    assert track(Side.LEFT, views, Mount(180, found=True))[-1].mount.turn_from(Mount()) < 12


def test_a_blink_is_gradual_and_leaves_the_gaze_alone(film):
    closing = [1, 0.7, 0.4, 0, 0, 0.3, 0.6]
    blink = [Gesture(openness=amount, yaw=0.2, pitch=-0.3 * (1 - amount)) for amount in closing]
    readings = track(Side.LEFT, film(Side.LEFT, [blink[0]] * 15 + blink))[15:]
    assert [reading.openness for reading in readings] == pytest.approx(closing, abs=0.25)
    assert readings[3].ok and readings[3].pupil is None and readings[3].openness < 0.05
    assert all(reading.gaze == pytest.approx(readings[0].gaze, abs=0.01) for reading in readings)


def test_an_eye_that_stays_shut_is_not_lost(film):
    readings = track(Side.LEFT, film(Side.LEFT, [REST] * 10 + [Gesture(openness=0)] * 90 + [REST]))
    assert all(reading.ok for reading in readings)
    assert max(reading.openness for reading in readings[10:-1]) < 0.1 < 0.85 < readings[-1].openness


def test_the_brow_is_measured_in_millimetres_and_only_when_in_view(film):
    heights = [0, 1.5, 3, 0, -2]
    readings = track(Side.RIGHT, film(Side.RIGHT, [REST] * 12 + [Gesture(brow_mm=mm) for mm in heights]))
    assert [reading.brow for reading in readings[12:]] == pytest.approx(heights, abs=0.6)
    (close,) = track(Side.RIGHT, film(Side.RIGHT, [REST], size=(240, 120), field_mm=38, aim_mm=(0, 0)))
    assert close.ok and close.brow is None


def test_the_map_is_steady_under_gaze_and_follows_a_slip(film):
    roving = [Gesture(yaw=0.35 * np.sin(k / 3)) for k in range(60)]
    readings = track(Side.LEFT, film(Side.LEFT, roving) + film(Side.LEFT, [REST] * 6, aim_mm=(3, -7)))
    middles_mm = np.array([reading.corners.mean(0) for reading in readings]) * 56 / 240
    assert np.abs(np.diff(middles_mm[30:60], axis=0)).max() < 0.15
    assert middles_mm[-1] - middles_mm[59] == pytest.approx([-3, 3], abs=0.8)


@pytest.mark.parametrize("view", [{"inward_deg": 42, "field_mm": 40}, {"exposure": 1.4}])
def test_oblique_and_burnt_views_are_tracked_but_not_fit_to_paste(film, view):
    reading = track(Side.LEFT, film(Side.LEFT, [REST] * 20, **view))[-1]
    assert reading.pupil is not None and reading.frontal < 0.3


def test_each_fault_is_named_and_tracking_resumes(film):
    good = [view.image for view in film(Side.LEFT, [REST] * 3)]
    rng = np.random.default_rng(0)
    cut_short = good[0].copy()
    cut_short[130:] = 128
    faults = [
        (Health.BLACK, [rng.integers(0, 9, (240, 240), "u1")]),
        (Health.GARBLED, [rng.integers(0, 256, (240, 240), "u1")]),
        (Health.GARBLED, [rng.permutation(good[0])]),
        (Health.GARBLED, [cut_short]),
        (Health.FROZEN, [good[0]] * 20),
        (Health.NO_EYE, [rng.integers(120, 126, (240, 240), "u1") for _ in range(20)]),
    ]
    for health, pictures in faults:
        *_, bad, again = track(Side.LEFT, [*good, *pictures, good[1]])
        assert (bad.health, bad.pupil, bad.openness, bad.confidence) == (health, None, 1, 0)
        assert again.ok and again.pupil is not None


def test_a_camera_may_come_back_at_another_size(film):
    views = film(Side.LEFT, [REST] * 3) + film(Side.LEFT, [REST], size=(400, 300))
    assert track(Side.LEFT, views)[-1].pupil == pytest.approx(views[-1].outline[outline.IRIS], abs=1.5)


@given(st.integers(1, 130), st.integers(1, 130), st.integers(0, 1000))
def test_any_picture_gives_a_finite_reading(height, width, seed):
    y, x = np.mgrid[:height, :width]
    a, b, c = np.random.default_rng(seed).normal(0, 0.15, 3)
    picture = (128 + 127 * np.sin(a * x + c) * np.cos(b * y)).astype("u1")
    for reading in track(Side.RIGHT, [picture, picture[::-1]]):
        assert np.isfinite([reading.openness, *reading.gaze, reading.confidence, reading.frontal]).all()


def test_a_picture_of_floats_is_refused():
    with pytest.raises(ValueError, match="uint8"):
        EyeTracker("left").track(np.zeros((100, 100)), 0)
