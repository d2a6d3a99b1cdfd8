import cv2
import numpy as np
import pytest

from barefaced.capture.eye_cameras import EyeCamera, open_eye_source
from barefaced.face.eye import Side
from barefaced.tracking.eyes.tracker import EyeTracker


def track(path, sides=(Side.LEFT,), change=lambda image: image):
    camera, trackers = EyeCamera(open_eye_source(path), sides), [EyeTracker(side) for side in sides]
    return [
        [tracker.track(change(image), frame.time_s) for tracker, image in zip(trackers, images, strict=True)]
        for frame in camera.source
        for images in [camera.split(frame.image)]
    ]


def as_an_esp32_sends_it(image):
    small = cv2.resize(image, (240, 240), interpolation=cv2.INTER_AREA)[::-1]
    return cv2.imdecode(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 30])[1], cv2.IMREAD_GRAYSCALE)


@pytest.mark.parametrize("change", [lambda image: image, as_an_esp32_sends_it])
def test_three_gradual_blinks(shared, change):
    readings = [reading for (reading,) in track(shared / "data/eyes/e03.mp4", change=change)]
    openness = np.array([reading.openness for reading in readings])
    assert all(reading.ok for reading in readings)
    assert np.count_nonzero((openness[1:] < 0.3) & (openness[:-1] >= 0.3)) == 3
    assert np.count_nonzero((openness > 0.2) & (openness < 0.7)) > 12
    assert np.mean([reading.pupil is not None for reading in readings if reading.openness > 0.8]) > 0.98


@pytest.mark.parametrize(("name", "axis"), [("e01a", 0), ("e01b", 1)])
def test_both_pupils_of_an_oblique_pair_follow_the_devices_gaze(shared, name, axis):
    """Each recording is compared along the axis on which its gaze moves most."""
    readings = track(shared / f"data/eyes/{name}.mp4", tuple(Side))
    assert np.mean([[reading.pupil is not None for reading in both] for both in readings], axis=0).min() > 0.95
    assert max(reading.frontal for reading in readings[-1]) < 0.2
    device = np.genfromtxt(shared / f"data/eyes/{name}.csv", delimiter=",", skip_header=1)[100:, 2 + axis]
    gaze = np.mean([[reading.gaze[axis] for reading in both] for both in readings[100:]], axis=1)
    assert np.corrcoef(device[np.isfinite(device)], -gaze[np.isfinite(device)])[0, 1] > 0.85


def test_a_still_picture(shared):
    ((reading,),) = track(shared / "data/eyes/s01.png")
    assert reading.pupil == pytest.approx([664, 743], abs=8)  # Model-labelled.
    assert reading.brow is not None and reading.frontal > 0.5
