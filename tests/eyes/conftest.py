from collections.abc import Callable
from dataclasses import replace

import pytest
from skimage.data import astronaut

from barefaced.face.eye import Side
from barefaced.simulation.eye_camera import EyeView, SimulatedEyeCamera
from barefaced.simulation.eye_canvas import Gesture, Look
from barefaced.tracking.detector import Detector
from barefaced.tracking.landmarker import Landmarker
from barefaced.tracking.models import load_models


@pytest.fixture(scope="session")
def film() -> Callable[..., list[EyeView]]:
    """`film(side, gestures, **camera)`: one view for each gesture of a face that the tracker was not trained on."""
    image, models = astronaut()[..., ::-1].copy(), load_models()
    landmarker = Landmarker(models)
    landmarks, _ = landmarker.read(image, Detector(models).find(image, landmarker.size)[0])
    landmarks, _ = landmarker.read(image, landmarker.crop_around(landmarks))

    def shoot(side, gestures: list[Gesture], **options) -> list[EyeView]:
        if side is Side.LEFT:  # Her own left eye, 20 pixels wide and under hair, does not show which corner is which.
            options["mirrored"] = not options.get("mirrored")
            gestures = [replace(gesture, yaw=-gesture.yaw) for gesture in gestures]
        camera = SimulatedEyeCamera(Side.RIGHT, look=Look(repainted=0.9, lashes=40), **options)
        return [camera.draw(image, landmarks, gesture, index) for index, gesture in enumerate(gestures)]

    return shoot
