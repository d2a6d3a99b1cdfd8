"""The animated astronaut: enrolled once, and filmed bare and in a headset."""

from dataclasses import dataclass

import numpy as np
import pytest

import barefaced
from barefaced.face.head import pose_of
from barefaced.simulation.headset import make_headset
from barefaced.simulation.wearing import wear
from barefaced.tracking.bare import BareTracker


@dataclass
class Take:
    bare: list
    landmarks: list
    worn: list
    hidden: list

    def eye_error_mm(self, state, index):
        truth = self.landmarks[index]
        misses = np.linalg.norm((state.landmarks - truth)[[33, 133, 362, 263], :2], axis=1)
        return misses.mean() / pose_of(truth).px_per_mm

    def error(self, image, index):
        """The mean error, in levels, of the pixels that the headset hid."""
        return np.abs(image.astype(float) - self.bare[index])[self.hidden[index] > 0.5].mean()


@pytest.fixture(scope="session")
def models(_isolated):
    return barefaced.load_models()


@pytest.fixture(scope="session")
def enrolment(models):
    frames = barefaced.animate(barefaced.astronaut(), seconds=4, fps=8, seed=1, models=models)
    return barefaced.enrol(barefaced.Arrays(frames, fps=8), models=models)


@pytest.fixture(scope="session")
def profile(enrolment):
    return enrolment.profile


@pytest.fixture(scope="session")
def dress(models):
    def take(images, headset=2):
        tracker, made = BareTracker(models), make_headset(headset)
        landmarks = [(tracker.follow(image) or tracker.find(image))[0] for image in images]
        worn, hidden = zip(*(wear(i, pose_of(at), made) for i, at in zip(images, landmarks, strict=True)), strict=True)
        return Take(list(images), landmarks, list(worn), list(hidden))

    return take


@pytest.fixture(scope="session")
def take(models, dress):
    return dress(list(barefaced.animate(barefaced.astronaut(), seconds=1, seed=2, models=models)))


@pytest.fixture(scope="session")
def play(models, profile):
    """Runs pictures or frames through new stages, and gives the states and the restored pictures."""

    def run(items, person=profile, restorer=None, **options):
        tracker = barefaced.FaceTracker(person, models=models, **options)
        restorer = restorer or barefaced.Restorer(person)
        frames = [x if isinstance(x, barefaced.Frame) else barefaced.Frame(x, i / 30, i) for i, x in enumerate(items)]
        states = [tracker.track(frame) for frame in frames]
        return states, [restorer.restore(frame, state) for frame, state in zip(frames, states, strict=True)]

    return run
