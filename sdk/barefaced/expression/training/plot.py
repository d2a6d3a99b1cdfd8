"""A picture of an evaluation."""

import os

import numpy as np
from matplotlib.figure import Figure

from barefaced.errors import SinkError
from barefaced.expression.training.evaluation import Evaluation

_PANELS = {
    "Correlation": {"icc": "ICC", "pcc": "PCC"},
    "MAE": {"mae": "model", "zero_mae": "always 0"},
    "RMSE": {"rmse": "model", "zero_rmse": "always 0"},
}


def plot_evaluation(evaluation: Evaluation, path: str | os.PathLike[str]) -> None:
    """Bars for each unit, beside those of always answering 0. The suffix picks the format: .png, .svg or .pdf."""
    rows = {**evaluation.units, "mean": evaluation.mean}
    figure, places = Figure((max(6, 0.7 * len(rows) + 2), 7), layout="constrained"), np.arange(len(rows))
    for index, (title, bars) in enumerate(_PANELS.items(), 1):
        axes = figure.add_subplot(len(_PANELS), 1, index, ylabel=title)
        for shift, (field, label) in zip((-0.2, 0.2), bars.items(), strict=True):
            axes.bar(places + shift, [getattr(row, field) for row in rows.values()], 0.4, label=label)
        axes.set_xticks(places, list(rows))
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    try:
        figure.savefig(path)
    except (OSError, ValueError) as error:
        raise SinkError(f"Cannot write {path}. Choose a .png, .svg or .pdf file in a folder of your own.") from error
