"""The personal 3D head, and the face at rest, from many views of it (Mask-off, section 5)."""

from collections.abc import Sequence

import numpy as np

from barefaced.face.arrays import Floats
from barefaced.face.features import brow_heights_mm, lid_gaps_mm, mouth_of
from barefaced.face.head import head_prior, pose_of
from barefaced.face.mesh import OVAL, SURFACE

_LANDMARK_ERROR_MM = 6.0  # Far above one landmark's error, because neighbours err together.
_DEPTH_TRUST = 0.15


def resting_shape(landmarks: Sequence[Floats]) -> Floats:
    """The mean of the calmest frames: those that face the camera, with lips together and the rest as it usually is."""
    poses = [pose_of(points) for points in landmarks]
    shapes = np.array([pose.unproject(points) for pose, points in zip(poses, landmarks, strict=True)])
    turn = np.degrees([pose.angles[:2] for pose in poses])
    mouth, brows, lids = (
        np.array([read(shape) for shape in shapes]) for read in (mouth_of, brow_heights_mm, lid_gaps_mm)
    )
    unrest = (
        np.linalg.norm(turn, axis=1) / 6
        + mouth[:, 1] / 1.5
        + abs(mouth[:, 0] - np.quantile(mouth[:, 0], 0.35)) / 1.5
        + abs(brows - np.median(brows, 0)).mean(1)
        + abs(lids - np.quantile(lids, 0.6, axis=0)).mean(1) * 2
    )
    return np.asarray(shapes[np.argsort(unrest)[: max(len(shapes) // 8, 3)]].mean(0))


def reconstruct_head(landmarks: Sequence[Floats], neutral: Floats) -> Floats:
    """The most probable identity, given where the landmarks fall in every view (the paper's equation 3)."""
    prior = head_prior()
    trust = np.sqrt(prior.rigidity[:SURFACE] + 0.05)
    precision, pull = np.zeros((SURFACE, 3, 3)), np.zeros((SURFACE, 3))
    for points in landmarks:
        pose = pose_of(points, neutral)
        metric = pose.rotation.T @ np.diag([1, 1, _DEPTH_TRUST]) @ pose.rotation
        weights = trust.copy()
        weights[OVAL] *= np.exp(-((pose.angles[0] / 0.2) ** 2))  # Turned, the outline is a silhouette and not skin.
        precision += weights[:, None, None] * metric
        pull += weights[:, None] * (pose.unproject(points) - prior.reading)[:SURFACE] @ metric
    modes, scale = prior.identity[:, :SURFACE], len(landmarks) * _LANDMARK_ERROR_MM**2
    gram = np.einsum("anx,nxy->any", modes, precision).reshape(len(modes), -1) @ modes.reshape(len(modes), -1).T
    identity = np.linalg.solve(gram / scale + np.eye(len(modes)), np.einsum("anx,nx->a", modes, pull) / scale)
    return np.asarray(prior.mean + np.tensordot(identity, prior.identity, 1))
