"""Whatever takes long to load is loaded with the stages, so that no frame waits for it."""

import subprocess
import sys

import numpy as np
import pytest

from barefaced.tracking.network import Network
from barefaced.tracking.rewriting import with_wide_slopes

RUN = """
import sys, numba.core.dispatcher, numpy
from barefaced import Arrays, ExpressionEstimator, FaceTracker, Profile, Restorer
profile = Profile.load(sys.argv[2]) if sys.argv[2:] else None
tracker, estimator, restorer = FaceTracker(profile), ExpressionEstimator(profile), Restorer(profile)
numba.core.dispatcher.Dispatcher.compile = lambda loop, types: sys.exit(f"{loop} was loaded late, for {types}")
for frame in Arrays(numpy.load(sys.argv[1])):
    state = tracker.track(frame)
    estimator.estimate(frame, state), restorer.restore(frame, state)
    assert state.tracked
"""


@pytest.mark.parametrize("enrolled", [False, True])
def test_no_loop_is_compiled_or_loaded_during_a_run(take, profile, tmp_path, enrolled):
    np.save(tmp_path / "frames.npy", take.bare[:8] + take.worn[8:16] * enrolled)
    profile.save(tmp_path / "me.face")
    command = [sys.executable, "-c", RUN, "frames.npy", *["me.face"] * enrolled]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_rewritten_mesh_network_gives_the_same_numbers(models):
    plain, tuned = Network(models.mesh), Network(with_wide_slopes(models.mesh))
    picture = np.random.default_rng(0).random((plain.size, plain.size, 3))
    for before, after in zip(plain.run(picture), tuned.run(picture), strict=True):
        assert after == pytest.approx(before, abs=1e-3)
