"""The guide, on the mean head acting out the prompts; and extending a profile, on the animated portrait."""

import cv2
import numpy as np
import pytest

import barefaced
from barefaced import PROMPTS, Arrays, EnrolmentGuide, Frame, Hindrance, Pose
from barefaced.face.features import brow_heights_mm, gaze_of, with_brows, with_eyes
from barefaced.face.head import head_prior
from barefaced.face.names import SHAPE
from barefaced.face.pose import rotation_from_angles

REST = head_prior().reading.astype(float)
GRAIN = np.random.default_rng(0).integers(90, 170, (240, 320, 3), np.uint8)


def posed(shape=REST, yaw=0, pitch=0):
    return Pose(rotation_from_angles(*np.radians([yaw, pitch, 0])), np.array([160, 110]), 1).project(shape)


def making(*names):
    return REST + sum(head_prior().expression[SHAPE[name], : len(REST)] for name in names)


def relaxed(pitch=0):
    """A guide whose first prompt is over, and the way to show it a face."""
    guide, times_s = EnrolmentGuide(), iter(range(1000))

    def show(landmarks):
        return guide.observe(Frame(GRAIN, next(times_s)), landmarks)

    for _ in range(4):
        last = show(posed(pitch=pitch))
    return show, last


@pytest.fixture(scope="module")
def portrait():
    image = barefaced.astronaut()
    return image, barefaced.FaceTracker().track(Frame(image, 0)).landmarks


def test_every_prompt_is_given_in_order_over_thirty_seconds():
    guide, steps = EnrolmentGuide(), []
    while not guide.finished:
        steps.append(guide.observe(Frame(GRAIN, len(steps) / 2), posed()).step)
    assert len(steps) == 61 and list(dict.fromkeys(steps)) == list(range(len(PROMPTS)))


def test_the_prompts_wait_for_a_face_but_not_for_ever():
    guide = EnrolmentGuide()
    reports = [guide.observe(Frame(GRAIN, time_s), None, worn=time_s > 9) for time_s in range(21)]
    assert guide.finished and {(each.step, each.fraction, each.pointing) for each in reports} == {(0, 0, None)}
    assert (reports[5].hindrances, reports[-1].hindrances) == ((Hindrance.NO_FACE,), (Hindrance.HEADSET,))


@pytest.mark.parametrize(
    ("goal", "landmarks"),
    [
        ("turn left", posed(yaw=20)),
        ("turn right", posed(yaw=-20)),
        ("look up", posed(pitch=12)),
        ("look down", posed(pitch=-12)),
        ("blink", posed(with_eyes(REST, REST, np.zeros(2), gaze_of(REST)))),
        ("look around", posed(with_eyes(REST, REST, np.ones(2), np.full((2, 2), [0.4, 0])))),
        ("raise your brows", posed(with_brows(REST, brow_heights_mm(REST) + 4))),
        ("frown", posed(making("BrowDownLeft", "BrowDownRight"))),
        ("smile", posed(making("MouthSmileLeft", "MouthSmileRight"))),
        ("open your mouth", posed(making("JawOpen"))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_goal_is_ticked_off_when_it_is_shown_and_stays_so(goal, landmarks):
    show, before = relaxed()
    show(landmarks)
    assert goal in before.missing and goal not in show(posed()).missing


def test_the_map_is_a_mirror_centred_on_the_relaxed_pose():
    show, _ = relaxed(pitch=-10)
    coverage = show(posed(yaw=16, pitch=-4)).coverage
    assert np.argwhere(coverage).tolist() == [[1, 1], [2, 3]]


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda image: image, ()),
        (lambda image: cv2.convertScaleAbs(image, alpha=0.45), ()),
        (lambda image: image // 6, (Hindrance.DARK,)),
        (lambda image: cv2.convertScaleAbs(image, alpha=1.6), (Hindrance.BRIGHT,)),
        (lambda image: np.hstack([image[:, :318] // 4, image[:, 318:]]), (Hindrance.UNEVEN,)),
        (lambda image: cv2.GaussianBlur(image, (0, 0), 5), (Hindrance.BLURRED,)),
    ],
)
def test_light_and_blur_are_named_once_they_last(portrait, spoil, expected):
    (image, landmarks), guide = portrait, EnrolmentGuide()
    found = [guide.observe(Frame(spoil(image), index / 10), landmarks).hindrances for index in range(8)]
    assert (found[1], found[-1]) == ((), expected)


def test_a_profile_is_not_extended_with_someone_else(portrait, shared):
    own = barefaced.enrol(Arrays(barefaced.animate(portrait[0], seconds=2, fps=5), fps=5)).profile
    with pytest.raises(barefaced.EnrolmentError, match="does not look like"):
        barefaced.enrol(barefaced.VideoFile(shared / "data/scenes/s7/enrol.mp4"), extend=own)


def test_a_guide_ends_the_recording_and_a_profile_extends_up_to_the_cap(portrait, monkeypatch, tmp_path):
    images, reports = list(barefaced.animate(portrait[0], seconds=3, fps=5)), []
    first = barefaced.enrol(Arrays(images, fps=5), guide=EnrolmentGuide(1.3), progress=reports.append).profile
    assert [each.frames for each in reports if each.guidance] == list(range(1, 9))

    cap = len(first.views) + 3
    monkeypatch.setattr("barefaced.enrolment.enrol._MOST_VIEWS", cap)
    smaller = [cv2.resize(image, None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA) for image in images[8:]]
    barefaced.enrol(Arrays(smaller), extend=first).profile.save(tmp_path / "more.face")
    more = barefaced.Profile.load(tmp_path / "more.face")
    kept = sum(any(np.allclose(view.landmarks, old.landmarks, atol=0.01) for old in first.views) for view in more.views)
    assert len(more.views) == cap and 0 < kept <= len(first.views)
    assert {len(view.image) for view in more.views} == {len(first.views[0].image)}
    assert np.ptp([view.pose.px_per_mm for view in more.views]) < 0.1 * first.views[0].pose.px_per_mm
