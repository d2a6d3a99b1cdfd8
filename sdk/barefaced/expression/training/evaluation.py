"""Measures recipes on subjects left out of their training, and finished models on any dataset."""

import logging
import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import product

import numpy as np
from sklearn.model_selection import GroupKFold

from barefaced.expression.descriptor import FeatureSet
from barefaced.expression.errors import DatasetError
from barefaced.expression.trained_model import Recipe, Regressor, TrainedModel
from barefaced.expression.training.dataset import Dataset, Progress
from barefaced.expression.training.metrics import Agreement, agreement
from barefaced.expression.training.trainer import Trainer
from barefaced.face.arrays import Floats, Integers

log = logging.getLogger(__name__)

ABLATION = tuple(Recipe(*choices) for choices in product(FeatureSet, Regressor, (True, False)))
"""The rows of the paper's table 4: every set of features and every regressor, with and without the neutral."""
_BATCH = 1000


@dataclass(frozen=True)
class Evaluation:
    """Over all frames, not the balanced ones: the predictions of all folds are pooled."""

    recipe: Recipe | None
    """None for the shipped model."""
    units: dict[str, Agreement]

    @property
    def mean(self) -> Agreement:
        """Over the units for which each figure is defined."""
        columns = zip(*map(astuple, self.units.values()), strict=True)
        known = ([value for value in column if not math.isnan(value)] for column in columns)
        return Agreement(*(sum(values) / len(values) if values else math.nan for values in known))


def cross_validate(
    dataset: Dataset, recipes: Sequence[Recipe], *, folds: int = 3, progress: Progress | None = None
) -> list[Evaluation]:
    """No subject is on both sides of a fold. A unit that a fold cannot learn counts there as 0."""
    subjects = np.unique(dataset.subjects).tolist()
    if len(subjects) < 2:
        raise DatasetError("The labels are all of one subject, so none can be left out. Add another person's videos.")
    folds = min(folds, len(subjects))
    predictions = np.zeros((len(recipes), *dataset.labels.shape))
    for fold, (seen, unseen) in enumerate(GroupKFold(folds).split(dataset.labels, groups=dataset.subjects)):
        log.info("Fold %d of %d leaves out %s.", fold + 1, folds, " ".join(np.unique(dataset.subjects[unseen])))
        trainer = Trainer(dataset, seen)
        for index, recipe in enumerate(recipes):
            if progress:
                progress(f"Fold {fold + 1}", len(seen), (fold + index / len(recipes)) / folds)
            predictions[index, unseen] = _predict(trainer.train(recipe), dataset, unseen)
    return [_scored(dataset, *pair, dataset.units) for pair in zip(recipes, predictions, strict=True)]


def evaluate_model(dataset: Dataset, model: TrainedModel | None = None) -> Evaluation:
    """By default, the shipped model."""
    if model is None:
        return _scored(dataset, None, dataset.default_units, dataset.units)
    if not (units := [unit for unit in dataset.units if unit in model.units]):
        raise DatasetError(f"None of the model's units is labelled here. Give labels of {' '.join(model.units)}.")
    if seen := sorted(set(model.subjects) & set(dataset.subjects.tolist())):
        log.warning("The model was trained on %s, which flatters it. Evaluate on other people.", " ".join(seen))
    return _scored(dataset, model.recipe, _predict(model, dataset, np.arange(len(dataset.labels))), units)


def _predict(model: TrainedModel, dataset: Dataset, rows: Integers) -> Floats:
    batches = np.array_split(rows, len(rows) // _BATCH + 1)
    read = np.concatenate([model.predict(dataset.features(batch, model.recipe.subtract_neutral)) for batch in batches])
    return np.asarray(read @ np.equal.outer(model.units, dataset.units))


def _scored(dataset: Dataset, recipe: Recipe | None, predictions: Floats, units: Sequence[str]) -> Evaluation:
    columns = {unit: dataset.units.index(unit) for unit in units}
    return Evaluation(recipe, {u: agreement(dataset.labels[:, at], predictions[:, at]) for u, at in columns.items()})
