"""How a calibrated eye camera sees its eye, and its picture as if taken from straight ahead."""

import math

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.fields import remap
from barefaced.face.lens import Lens, RigError

_MOST_OBLIQUE_DEG = 80


class EyeView:
    """`Rig.eye_view` makes one. Nothing here depends on how far away the eye is, which differs from face to face."""

    def __init__(self, lens: Lens, headset_from_camera: Floats, eye_px: Floats) -> None:
        rotation = headset_from_camera[:3, :3]
        ray = rotation @ np.append(lens.rays(eye_px), 1)
        self.direction: Floats = -ray / np.linalg.norm(ray)
        """A unit vector from the eye to the camera, along the head's axes."""
        x, y, z = self.direction
        if z < math.cos(math.radians(_MOST_OBLIQUE_DEG)):
            raise RigError("The rig has an eye camera that does not face the wearer: run `barefaced calibrate eyes`.")
        self.angles = math.atan2(x, z), math.asin(y)
        """The same as yaw and pitch in radians: the gaze of an eye that looks into the camera."""
        self.size = round(max(lens.size) / max(z, 0.7))
        """The side of the frontal picture: room for what the slant had squeezed."""
        # A second camera in the same place, which looks straight back, with its sensor shifted to centre the eye.
        focal, middle = lens.focal_px[1] * z, (self.size - 1) / 2
        frontal = np.array([[focal, 0, middle + focal * x / z], [0, focal, middle - focal * y / z], [0, 0, 1]])
        self.frontal_from_image: Floats = frontal @ np.diag([1, -1, -1]) @ rotation @ np.linalg.inv(lens.matrix)
        """(3, 3), from pixels without distortion. The eye is in the middle, upright and not mirrored."""
        bent = cv2.initUndistortRectifyMap(
            lens.matrix, lens.coefficients, np.eye(3), lens.matrix, lens.size, cv2.CV_32FC2
        )[0]
        self.sources: Floats = cv2.warpPerspective(
            bent, self.frontal_from_image, (self.size, self.size), borderMode=cv2.BORDER_REPLICATE
        )
        """(size, size, 2): the camera's pixel that each frontal pixel shows."""

    def rectify(self, image: Image) -> Image:
        """The camera's picture without distortion or slant. It is true for whatever lies in the eye's plane."""
        return remap(image, self.sources)
