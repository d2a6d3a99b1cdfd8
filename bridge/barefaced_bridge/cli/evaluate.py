"""`barefaced evaluate`"""

from __future__ import annotations

import csv
import math
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from barefaced_bridge.cli import train
from barefaced_bridge.cli.console import progress_bar

if TYPE_CHECKING:
    from barefaced import Agreement, Evaluation

_RECIPE = ("features", "regressor", "neutral")
_FIGURES = ("icc", "pcc", "mae", "rmse", "zero_mae", "zero_rmse")
_PLOTS = (".png", ".svg", ".pdf")


def evaluate(
    folder: train.DataArgument,
    model: Annotated[Path | None, typer.Option(metavar="FILE", help="Measure this model, and train none.")] = None,
    shipped: Annotated[bool, typer.Option("--shipped", help="Measure the default model, and train none.")] = False,
    ablation: Annotated[bool, typer.Option("--ablation", help="Compare all 18 ways to train.")] = False,
    features: train.FeaturesOption = None,
    regressor: train.RegressorOption = None,
    neutral: train.NeutralOption = None,
    folds: Annotated[int, typer.Option(min=2, metavar="N", help="How many groups to split the subjects into.")] = 3,
    every: train.EveryOption = 1,
    scale: train.ScaleOption = None,
    first_frame: train.FirstFrameOption = None,
    table: Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Write every figure.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the figures: .png, .svg or .pdf.")] = None,
) -> None:
    """Measure action units against your own labels, on people left out of training."""
    import barefaced

    if sum([model is not None, shipped, ablation, (features, regressor, neutral) != (None, None, None)]) > 1:
        raise barefaced.DatasetError("Give only one of --model, --shipped, --ablation and the options for training.")
    if plot and plot.suffix.lower() not in _PLOTS:
        raise barefaced.SinkError(f"Cannot draw {plot} in that format. End its name with one of {' '.join(_PLOTS)}.")
    clips = barefaced.find_clips(folder, scale=scale, first_frame=first_frame)
    barefaced.check_outputs(filter(None, [table, plot]), filter(None, [*train.files_of(clips), model]))
    trained = barefaced.TrainedModel.load(model) if model else None
    with progress_bar() as show:
        dataset = barefaced.read_dataset(clips, every=every, progress=show)
        if trained or shipped:
            results = [barefaced.evaluate_model(dataset, trained)]
        else:
            recipes = barefaced.ABLATION if ablation else [train.recipe_from(features, regressor, neutral)]
            results = barefaced.cross_validate(dataset, recipes, folds=folds, progress=show)

    best = min(results, key=lambda result: result.mean.rmse)
    if ablation:
        _print([(*_RECIPE, *_FIGURES), *((*_recipe(result), *_figures(result.mean)) for result in results)])
        print("\nThe lowest RMSE, by unit:", *_recipe(best))
    _print([("unit", *_FIGURES), *_by_unit(best)])
    print("Intensities are from 0 to 1. The zero_ columns are the errors of always answering 0.")
    if table:
        _write(table, results)
    if plot:
        barefaced.plot_evaluation(best, plot)


def _recipe(result: Evaluation) -> tuple[str, str, str]:
    if result.recipe is None:
        return "landmarks", "shipped", "subtracted"
    return result.recipe.features, result.recipe.regressor, "subtracted" if result.recipe.subtract_neutral else "none"


def _figures(agreement: Agreement) -> list[str]:
    return ["" if math.isnan(value) else f"{value:z.3f}" for value in astuple(agreement)]


def _by_unit(result: Evaluation) -> list[tuple[str, ...]]:
    return [(unit, *_figures(agreement)) for unit, agreement in {**result.units, "mean": result.mean}.items()]


def _print(rows: list[tuple[str, ...]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(*(cell.rjust(width) for cell, width in zip(row, widths, strict=True)), sep="  ")


def _write(path: Path, results: list[Evaluation]) -> None:
    from barefaced import SinkError

    rows = [(*_recipe(result), *row) for result in results for row in _by_unit(result)]
    try:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([(*_RECIPE, "unit", *_FIGURES), *rows])
    except OSError as error:
        raise SinkError(f"Cannot write {path} ({error.strerror}). Close it, or choose another place.") from error
