"""The default model, on the head model's own landmarks and on real footage."""

import json
import subprocess
import sys
import threading
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from barefaced import BLENDSHAPES, ExpressionEstimator, FaceState, FaceTracker, Frame, Origin, Pose, Region, VideoFile
from barefaced.expression.errors import TuningError
from barefaced.expression.median import RunningMedian
from barefaced.expression.neutral import Neutral, clip_neutral
from barefaced.expression.tuning import Range, Tuning
from barefaced.face.features import gaze_of, with_eyes
from barefaced.face.head import head_prior, pose_of
from barefaced.face.names import SHAPE, SIDED_UNITS
from barefaced.face.pose import rotation_from_angles

MEAN, SEEN = head_prior().reading, Region(Origin.SEEN, 1)
FRAME, REST = Frame(np.zeros((240, 240, 3), np.uint8), 0), Neutral(MEAN)


def shape(**stems):
    weights = [sum(value for stem, value in stems.items() if name.startswith(stem)) for name in BLENDSHAPES]
    return MEAN + np.tensordot(weights, head_prior().expression[:, : len(MEAN)], 1)


def state(face, time_s=0.0, angles=(0, 0, 0)):
    landmarks = Pose(rotation_from_angles(*angles), np.array([120.0, 90]), 1).project(face)
    regions = dict.fromkeys(("eyes", "brows", "mouth"), SEEN)
    return FaceState(time_s, True, pose=pose_of(landmarks), landmarks=landmarks, gaze=gaze_of(face), **regions)


def play(estimator, faces, start_s=0.0, fps=30):
    return [estimator.estimate(FRAME, state(face, start_s + index / fps)) for index, face in enumerate(faces)]


def read(face, **options):
    return play(ExpressionEstimator(neutral=REST, **options), [face])[0]


@pytest.mark.parametrize("angles", [(0, 0, 0), (0.43, 0, 0), (-0.43, 0.1, 0.5)])
def test_a_face_at_rest_reads_nothing_but_its_pose(angles):
    expression = ExpressionEstimator(neutral=REST).estimate(FRAME, state(MEAN, angles=angles))
    assert max(expression.action_units.values()) < 0.15
    assert list(expression.rotations.values())[:3] == pytest.approx(angles, abs=1e-3)
    assert list(expression.sided_units) == list(SIDED_UNITS)


@pytest.mark.parametrize(
    ("stem", "unit"),
    [
        *[("BrowInnerUp", "AU01"), ("BrowOuterUp", "AU02"), ("BrowDown", "AU04"), ("EyeWide", "AU05")],
        *[("CheekSquint", "AU06"), ("NoseSneer", "AU09"), ("MouthSmile", "AU12"), ("MouthFrown", "AU15")],
        *[("MouthPucker", "AU18"), ("JawOpen", "AU25"), ("JawOpen", "AU26"), ("EyeBlink", "AU45")],
    ],
)
def test_a_movement_shows_in_its_unit(stem, unit):
    assert read(shape(**{stem: 0.9})).action_units[unit] > 0.3


@pytest.mark.parametrize(("stem", "unit"), [("EyeBlink", "AU45"), ("MouthSmile", "AU12"), ("BrowOuterUp", "AU02")])
def test_left_is_the_performers_own(stem, unit):
    expression = read(shape(**{stem + "Left": 0.9}))
    assert expression.blendshapes[stem + "Left"] > expression.blendshapes[stem + "Right"] + 0.25
    assert expression.action_units[unit] == expression.sided_units[unit + "Left"]


def test_a_look_up_and_to_the_left_has_live_links_signs():
    curves = read(with_eyes(MEAN, MEAN, np.ones(2), np.array([[0.3, 0.15]] * 2))).curves
    looks = {name: value for name, value in curves.items() if "Look" in name and value}
    assert looks == pytest.approx(
        {"EyeLookOutLeft": 0.5, "EyeLookInRight": 0.5, "EyeLookUpLeft": 0.25, "EyeLookUpRight": 0.25}
    )
    assert (curves["LeftEyeYaw"], curves["RightEyePitch"]) == pytest.approx((-0.3, -0.15))


@pytest.mark.parametrize("rest_frames", [0, 10])
def test_a_smile_held_for_minutes_does_not_fade(rest_frames):
    run = play(ExpressionEstimator(), [MEAN] * rest_frames + [shape(MouthSmile=0.8)] * 600 + [MEAN] * 5, fps=2)
    smiles = [expression.action_units["AU12"] for expression in run[rest_frames:]]
    assert min(smiles[:600]) > 0.5
    assert smiles[-1] < 0.1


def test_narrow_eyes_and_low_brows_are_learnt_as_rest():
    person = with_eyes(shape(BrowDown=0.25), MEAN, np.full(2, 0.7), np.zeros((2, 2)))
    assert max(play(ExpressionEstimator(), [person] * 30)[-1].action_units.values()) < 0.1
    assert max(read(person).action_units.values()) > 0.2


def test_the_neutral_can_be_set_from_another_thread_and_then_stays():
    estimator, smile = ExpressionEstimator(neutral=REST), shape(MouthSmile=0.6)
    assert play(estimator, [smile])[0].action_units["AU12"] > 0.4
    (thread := threading.Thread(target=estimator.set_neutral)).start()
    thread.join()
    estimator.estimate(FRAME, FaceState(0.5))
    assert play(estimator, [smile] * 15, 1)[-1].action_units["AU12"] < 0.12
    kept = estimator.neutral
    play(estimator, [MEAN] * 60, 2)
    assert estimator.neutral is kept


def test_a_clips_median_is_its_usual_face():
    faces = [MEAN, shape(JawOpen=0.8), MEAN, shape(MouthSmile=1), MEAN] * 130
    neutral = clip_neutral([(FRAME, FaceState(0)), *((FRAME, state(face)) for face in faces)])
    assert neutral.shape == pytest.approx(MEAN, abs=0.01)
    assert clip_neutral([(FRAME, FaceState(0))]) is None


def test_the_running_median_is_weighted():
    rng, median = np.random.default_rng(0), RunningMedian(50)
    samples, weights = rng.normal(size=(21, 50)), rng.uniform(0, 0.001, 21)
    for sample, weight in zip(samples, weights, strict=True):
        median.add(sample, weight)
    below, above = (weights @ side for side in (samples < median.value - 0.02, samples > median.value + 0.02))
    assert max(below.max(), above.max()) <= 0.501 * weights.sum()


def test_the_filter_is_still_at_rest_and_keeps_a_blink_of_100_ms():
    noise = np.random.default_rng(0).normal(0, 0.03, (40, *MEAN.shape))
    held, shut = shape(MouthSmile=0.5), shape(MouthSmile=0.5, EyeBlink=1)
    run = play(ExpressionEstimator(neutral=REST), [*(held + noise), shut, shut, shut, held, held])
    filtered = [expression.action_units["AU12"] for expression in run[:40]]
    raw = [read(face).action_units["AU12"] for face in held + noise[:12]]
    assert abs(np.diff(filtered)).mean() < 0.25 * abs(np.diff(raw)).mean()
    assert [expression.action_units["AU45"] > 0.8 for expression in run[39:]] == [False, True, True, True, False, False]


def test_a_lost_face_eases_to_rest_and_only_what_is_seen_is_measured():
    estimator = ExpressionEstimator(neutral=REST)
    worn = estimator.estimate(FRAME, replace(state(shape(JawOpen=0.8)), worn=True, eyes=Region(), brows=Region()))
    assert {"AU12", "AU26"} <= worn.measured and not {"AU01", "AU45"} & worn.measured
    lost = [estimator.estimate(FRAME, FaceState(time_s)) for time_s in (0.03, 0.1, 1)]
    jaw = [expression.blendshapes["JawOpen"] for expression in (worn, *lost)]
    assert jaw[0] > jaw[1] > jaw[2] > 0.2 > 0.01 > jaw[3]
    assert not lost[0].tracked and not lost[0].measured


def test_tuning_is_by_channel_or_by_pair():
    face = shape(MouthSmile=0.4, JawOpen=0.3)
    tuning = {"MouthSmile": Tuning(gain=0.5), "MouthSmileRight": Tuning(gain=99), "HeadYaw": Tuning(offset=-2)}
    plain, tuned = read(face).curves, read(face, tuning=tuning | {"JawOpen": Tuning(dead_zone=0.1)}).curves
    assert tuned == pytest.approx(
        plain
        | {"MouthSmileLeft": plain["MouthSmileLeft"] / 2, "MouthSmileRight": 1, "HeadYaw": plain["HeadYaw"] - 2}
        | {"JawOpen": (plain["JawOpen"] - 0.1) / 0.9}
    )


def test_bad_tuning_is_named():
    with pytest.raises(TuningError, match=r"'jawopen'.*JawOpen"):
        ExpressionEstimator(tuning={"jawopen": Tuning()})
    for bad in ({"gain": float("nan")}, {"dead_zone": 1}, {"dead_zone": -0.1}):
        with pytest.raises(TuningError, match="out of range"):
            Tuning(**bad)


def test_the_range_comes_from_enrolment_and_widens_with_use():
    smile = np.eye(len(BLENDSHAPES))[SHAPE["MouthSmileLeft"]]
    assert Range([0.3 * smile]).apply(0.3 * smile, 0).max() == pytest.approx(0.3)
    enrolled = Range([0.8 * smile])
    assert enrolled.apply(0.8 * smile, 0).max() == pytest.approx(1)
    enrolled.apply(1.2 * smile, 1)
    assert enrolled.apply(0.6 * smile, 0).max() == pytest.approx(0.5)


def test_real_footage_with_no_profile_meets_its_labels(shared):
    labels = json.loads((shared / "data/faces/labels.json").read_text())["clips"]["p02b"]
    tracker, estimator = FaceTracker(), ExpressionEstimator()
    frames = islice(VideoFile(shared / "data/faces/p02b.mp4"), 420)
    run = [estimator.estimate(frame, tracker.track(frame)).blendshapes for frame in frames]
    for name, kinds in labels.items():
        present, absent = ([run[at][name] for at in kinds[kind] if at < len(run)] for kind in ("present", "absent"))
        assert min(present, default=1) >= 0.3 and max(absent) <= 0.2, name


def test_importing_the_estimator_loads_nothing_that_only_training_needs():
    code = "import sys, barefaced.expression.estimator; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"sklearn", "onnx", "matplotlib", "scipy.special", "scipy.linalg", "ai_edge_litert"} & set(loaded)
