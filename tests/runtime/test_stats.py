import numpy as np
import pytest

from barefaced.runtime.stats import Meter


def test_timings_agree_with_numpys():
    meter, ms = Meter(), np.random.default_rng(0).lognormal(2, 1, 5000)
    for each in ms:
        meter.time("tracking", each / 1000)
    stats = meter.snapshot().as_dict()
    p50, p99 = np.percentile(ms, [50, 99], method="inverted_cdf")
    assert stats["tracking_ms"] == pytest.approx({"mean": ms.mean(), "p50": p50, "p99": p99}, rel=0.006)
    assert (stats["frames"], stats["synthesis_ms"]["p99"]) == (5000, 0)
