import pytest

from barefaced.capture.eye_image import EyeImage
from barefaced.face.eye import Mount, Side
from barefaced.simulation.eye_canvas import Gesture
from barefaced.tracking.eyes.pair import EyePair

REST, SHUT = Gesture(), Gesture(openness=0)


def track(first, second, mount=None):
    pair = EyePair()
    views = enumerate(zip(first, second, strict=True))
    return [pair.track((EyeImage(a.image, k / 30, mount), EyeImage(b.image, k / 30, mount))) for k, (a, b) in views]


@pytest.fixture
def winking(film):
    return film(Side.LEFT, [REST] * 20 + [SHUT]), film(Side.RIGHT, [REST] * 21)


def test_a_wink_is_one_sided(winking):
    left, right = track(*winking)[-1]
    assert left.openness < 0.1 < 0.85 < right.openness
    assert not left.swapped


def test_swapped_cameras_are_named_and_put_right(winking):
    left, right = track(*reversed(winking))[-1]
    assert left.swapped and (left.side, right.side) == (Side.LEFT, Side.RIGHT)
    assert left.openness < 0.1 < 0.85 < right.openness


def test_two_mirrored_cameras_that_are_set_so_are_not_exchanged(film):
    views = film(Side.LEFT, [REST] * 20 + [SHUT], mirrored=True), film(Side.RIGHT, [REST] * 21, mirrored=True)
    left, right = track(*views, Mount(mirrored=True))[-1]
    assert not left.swapped and left.openness < 0.1 < 0.85 < right.openness


def test_a_blink_between_two_frames_is_shown_in_the_next(film):
    pair = EyePair()
    first, *between, last, later = film(Side.RIGHT, [REST, Gesture(openness=0.5), SHUT, REST, REST])
    pair.track((None, EyeImage(first.image, 0)))
    skipped = tuple(EyeImage(view.image, 0.03 * (k + 1)) for k, view in enumerate(between))
    left, right = pair.track((None, EyeImage(last.image, 0.1, skipped=skipped)))
    assert left is None and right.openness < 0.1 and (right.image == between[1].image).all()
    assert pair.track((None, EyeImage(later.image, 0.2)))[1].openness > 0.85


def test_a_slow_cameras_picture_is_read_once(film):
    pair, eye = EyePair(), EyeImage(film(Side.LEFT, [REST])[0].image, 0)
    assert pair.track((eye, None))[0] is pair.track((eye, None))[0]


def test_one_black_picture_is_bridged_and_many_are_not(film):
    pair, good = EyePair(), film(Side.LEFT, [REST])[0].image
    readings = [pair.track((EyeImage(good * (k == 0), k / 30), None))[0] for k in range(6)]
    assert readings[1] is readings[0] and readings[0].ok
    assert readings[-1].health == "black"
