"""How well predicted intensities agree with labels."""

import math
from dataclasses import dataclass

import numpy as np

from barefaced.face.arrays import Floats


@dataclass(frozen=True)
class Agreement:
    """Errors are on the scale of 0 to 1: times 5 for DISFA's. What is undefined is NaN."""

    icc: float
    """ICC(3,1) of Shrout and Fleiss, with the labels and the predictions as two raters."""
    pcc: float
    mae: float
    rmse: float
    zero_mae: float
    """The error of always answering 0."""
    zero_rmse: float


def agreement(labels: Floats, predictions: Floats) -> Agreement:
    """Over the frames that have a label. Predictions that never move correlate at 0."""
    known = ~np.isnan(labels)
    if not known.any():
        return Agreement(*[math.nan] * 6)
    labels, predictions = labels[known], predictions[known]
    (own, shared), (_, other) = np.cov(labels, predictions, bias=True).tolist()
    icc, pcc = (2 * shared / (own + other), shared / math.sqrt(own * other + 1e-18)) if own > 1e-12 else [math.nan] * 2
    errors = [(float(abs(error).mean()), math.sqrt((error**2).mean())) for error in (predictions - labels, labels)]
    return Agreement(icc, pcc, *errors[0], *errors[1])
