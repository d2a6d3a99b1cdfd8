"""Curves and units for the regions that an outside tracker supplies."""

from dataclasses import replace

import numpy as np
import pytest

from barefaced import (
    BLENDSHAPES,
    REGION_SHAPES,
    ExpressionEstimator,
    FaceTracker,
    Frame,
    Origin,
    Region,
    Tuning,
    astronaut,
    outside_reading,
)
from fakes import picture


@pytest.fixture(scope="module")
def tracker():
    return FaceTracker()


@pytest.mark.parametrize("region", REGION_SHAPES)
def test_a_region_follows_each_frame_exactly_and_the_others_stay_the_camera_s(tracker, region):
    image, ours, plain = astronaut(), ExpressionEstimator(), ExpressionEstimator()
    for index, sent in enumerate(np.random.default_rng(0).random((3, len(BLENDSHAPES)))):
        reading = outside_reading([region], dict(zip(BLENDSHAPES, sent, strict=True)))
        frame = Frame(image, index / 30, outside=reading)
        state = tracker.track(frame)
        seen = plain.estimate(frame, replace(state, **{region: Region(Origin.SEEN)})).blendshapes
        expected = np.where(REGION_SHAPES[region], sent, list(seen.values()))
        assert list(ours.estimate(frame, state).blendshapes.values()) == pytest.approx(expected, abs=1e-6)


def test_they_go_on_with_no_face_in_view_and_ease_to_rest_when_it_falls_silent(tracker):
    estimator = ExpressionEstimator(tuning={"MouthSmile": Tuning(gain=0.5)})

    def estimate(time_s, **shapes):
        gaze = np.full((2, 2), 0.3)
        frame = Frame(picture(), time_s, outside=outside_reading(["eyes", "mouth"], shapes, gaze) if shapes else None)
        return estimator.estimate(frame, tracker.track(frame))

    shut = estimate(0, JawOpen=0.5, MouthClose=0.5, EyeBlinkLeft=1, MouthSmileRight=0.5)
    assert [shut.action_units[unit] for unit in ("AU12", "AU25", "AU26", "AU45")] == [0.5, 0, 0.5, 1]
    assert (shut.sided_units["AU45Left"], shut.sided_units["AU45Right"]) == (1, 0)
    assert (shut.blendshapes["MouthSmileRight"], shut.rotations["LeftEyeYaw"]) == (0.25, -0.3)
    assert not shut.tracked and {"AU12", "AU45"} <= shut.measured and "AU01" not in shut.measured
    assert estimate(0.1, JawOpen=0.5).action_units["AU25"] == 1
    assert 0 < (resting := estimate(0.2)).blendshapes["JawOpen"] < 0.5 and not resting.measured


def test_the_looks_follow_a_gaze_that_was_recentred(tracker):
    frame = Frame(picture(), 0, outside=outside_reading(["eyes"], {"EyeLookUpLeft": 0.5}))
    state = replace(tracker.track(frame), gaze=np.zeros((2, 2)))
    assert ExpressionEstimator().estimate(frame, state).blendshapes["EyeLookUpLeft"] == 0
