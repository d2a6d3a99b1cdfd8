"""Sides, signs and units, from a picture to the bytes. The performer's left is the picture's right."""

import math
import struct

import cv2
import numpy as np
import pytest

from barefaced import ExpressionEstimator, FaceTracker, Frame, Result, astronaut, load_models
from barefaced_bridge import LiveLink

# Places on the wire, as the iPhone app has them.
BLINK, LOOK_DOWN, LOOK_IN, LOOK_OUT, SMILE, BROW = (0, 7), (1, 8), (2, 9), (3, 10), (23, 24), (44, 45)
HEAD_YAW, HEAD_PITCH, HEAD_ROLL, EYE_YAW, EYE_PITCH = 52, 53, 54, (55, 58), (56, 59)


class Portrait:
    def __init__(self):
        self.models, self.image = load_models(), astronaut()
        self.points = FaceTracker(models=self.models).track(Frame(self.image, 0)).landmarks[:, :2]
        self.span = np.linalg.norm(self.points[468] - self.points[473])
        self.grid = np.dstack(np.meshgrid(*map(np.arange, self.image.shape[1::-1]))).astype(np.float32)

    def sided(self, *pair):
        """Two landmarks, the one on the picture's right first."""
        return sorted(self.points[list(pair)], key=lambda point: -point[0])

    def pushed(self, centres, right, down, reach):
        """The picture around each centre is dragged. Lengths are shares of the distance between the eyes."""
        near = sum(np.exp(-((self.grid - at) ** 2).sum(2) / (2 * (reach * self.span) ** 2)) for at in centres)
        source = self.grid - near[..., None] * [right, down] * self.span
        return cv2.remap(self.image, source.astype(np.float32), None, cv2.INTER_CUBIC)

    def wire(self, image):
        """The 61 values, once the portrait has changed into the image."""
        tracker, estimator = FaceTracker(models=self.models), ExpressionEstimator()
        for index, shown in enumerate([self.image] * 3 + [image] * 6):
            state = tracker.track(frame := Frame(shown, index / 15, index))
            expression = estimator.estimate(frame, state)
        [packet] = LiveLink().datagrams(Result(frame, state), expression)
        return np.array(struct.unpack(">61f", packet[-244:]))


@pytest.fixture(scope="module")
def portrait():
    return Portrait()


def test_a_tilt_to_the_right_shoulder_is_positive_roll_in_radians(portrait):
    # OpenCV turns anticlockwise, which takes the top of the head to the picture's left.
    turns = (cv2.getRotationMatrix2D(portrait.points[1].tolist(), degrees, 1) for degrees in (10, -10))
    right, left = (portrait.wire(cv2.warpAffine(portrait.image, turn, (640, 480))) for turn in turns)
    assert (right - left)[HEAD_ROLL] == pytest.approx(math.radians(20), abs=0.05)


@pytest.mark.parametrize(("right", "down", "place"), [(0.2, 0, HEAD_YAW), (0, -0.2, HEAD_PITCH)], ids=["left", "up"])
def test_a_turn_to_the_left_and_a_raised_chin_are_positive(portrait, right, down, place):
    towards, away = (
        portrait.wire(portrait.pushed([portrait.points[1]], way * right, way * down, 0.6)) for way in (1, -1)
    )
    assert 0.1 < (towards - away)[place] < 1.2


def test_a_look_to_the_right_is_positive_eye_yaw(portrait):
    irises = portrait.sided(468, 473)
    right, left = (portrait.wire(portrait.pushed(irises, way * 0.08, 0, 0.1)) for way in (-1, 1))
    change = right - left
    assert all(0.1 < change[place] < 1.5 for place in EYE_YAW)
    inward = change[list(LOOK_IN)] - change[list(LOOK_OUT)]
    assert inward[0] > 0 > inward[1]
    assert change[EYE_YAW[0]] == pytest.approx(0.61 * inward[0], rel=0.25)


def test_eye_pitch_is_positive_with_the_shape_for_looking_down(portrait):
    irises = portrait.sided(468, 473)
    down, up = (portrait.wire(portrait.pushed(irises, 0, way * 0.06, 0.1)) for way in (1, -1))
    assert all((down - up)[place] > 0.02 for place in EYE_PITCH)
    assert all((down - up)[place] >= 0 for place in LOOK_DOWN)


def test_a_left_wink_raises_the_left_blink(portrait):
    def wink(eye):
        image, size = portrait.image.copy(), np.array([0.3, 0.16]) * portrait.span
        skin = portrait.image[int(eye[1] + 0.35 * portrait.span), int(eye[0])].tolist()
        cv2.ellipse(image, eye.astype(int).tolist(), size.astype(int).tolist(), 0, 0, 360, skin, -1)
        cv2.ellipse(
            image, eye.astype(int).tolist(), (size * [0.85, 0.6]).astype(int).tolist(), 0, 0, 180, (40, 40, 60), 3
        )
        return portrait.wire(cv2.GaussianBlur(image, (0, 0), 1))[list(BLINK)]

    left, right = map(wink, portrait.sided(468, 473))
    assert left[0] > left[1] + 0.05
    assert right[1] > right[0] + 0.05


@pytest.mark.parametrize(
    ("landmarks", "places", "lift", "reach"),
    [((61, 291), SMILE, -0.2, 0.3), ((105, 334), BROW, 0.15, 0.2)],
    ids=["her smile, lowered", "a brow, raised"],
)
def test_one_side_moves_its_own_curve(portrait, landmarks, places, lift, reach):
    left, right = (portrait.wire(portrait.pushed([at], 0, -lift, reach)) for at in portrait.sided(*landmarks))
    change = np.sign(lift) * (left - right)[list(places)]
    assert change[0] > change[1] + 0.02
