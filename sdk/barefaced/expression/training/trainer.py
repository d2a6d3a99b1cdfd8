"""From a dataset to a model: balancing, PCA, and a regressor for each unit."""

import logging
from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA

from barefaced.expression import distances
from barefaced.expression.coding import REGION_OF
from barefaced.expression.descriptor import LENGTH, LOWER_HOG, WHOLE_HOG, FeatureSet
from barefaced.expression.errors import DatasetError
from barefaced.expression.trained_model import VERSION, Recipe, Record, Regressor, TrainedModel
from barefaced.expression.training import regressors
from barefaced.expression.training.dataset import Dataset, Progress
from barefaced.expression.training.graph import INPUT, Graph
from barefaced.face.arrays import Floats, Integers

log = logging.getLogger(__name__)

_VARIANCE, _MOST_COMPONENTS = 0.99, 128  # The paper's 99% alone keeps thousands, which take milliseconds a frame.
_MOST_FOR_PCA, _MOST_FOR_RBF, _MOST_FOR_OTHERS = 4000, 3000, 20000
_LEAST_ACTIVE = 5


def balanced(labels: Floats, rng: np.random.Generator) -> Integers:
    """Which labels to learn from: zeros are thinned to the count of the commonest other intensity (section 4.1)."""
    level = np.rint(5 * labels)
    active, zeros = np.flatnonzero(level > 0), np.flatnonzero(level == 0)
    commonest = np.bincount(level[active].astype(int), minlength=1).max()
    return np.sort(np.concatenate([active, rng.permutation(zeros)[:commonest]]))


@dataclass(frozen=True, eq=False)
class _Reduction:
    """Takes some columns, centres them, and brings them to a total variance of 1: by PCA, or by a plain scale."""

    columns: Integers
    mean: Floats
    matrix: Floats

    def apply(self, features: Floats) -> Floats:
        centred = features[:, self.columns] - self.mean
        return np.asarray(centred @ self.matrix if self.matrix.ndim else centred * self.matrix)

    def write(self, graph: Graph) -> str:
        centred = graph.node("Sub", graph.node("Gather", INPUT, self.columns, axis=1), self.mean)
        return graph.node("MatMul" if self.matrix.ndim else "Mul", centred, self.matrix)


class Trainer:
    """Trains on some rows of a dataset. Recipes share their PCA, which makes an ablation affordable."""

    def __init__(self, dataset: Dataset, rows: Integers) -> None:
        self._dataset, self._rows, rng = dataset, rows, np.random.default_rng(0)
        chosen = {unit: rows[balanced(dataset.labels[rows, at], rng)] for at, unit in enumerate(dataset.units)}
        self._chosen = {
            unit: rng.permutation(own)
            for at, (unit, own) in enumerate(chosen.items())
            if np.count_nonzero(dataset.labels[own, at] > 0.1) >= _LEAST_ACTIVE
        }
        self.untrained = tuple(unit for unit in dataset.units if unit not in self._chosen)
        if not self._chosen:
            raise DatasetError(f"No action unit is active in {_LEAST_ACTIVE} training frames. Add labelled videos.")
        self._sample = rng.permutation(np.unique(np.concatenate(list(self._chosen.values()))))[:_MOST_FOR_PCA]
        self._reductions: dict[tuple[str, bool], _Reduction] = {}

    def train(self, recipe: Recipe, progress: Progress | None = None) -> TrainedModel:
        dataset, graph, outputs = self._dataset, Graph(), []
        written: dict[_Reduction, str] = {}
        for done, (unit, rows) in enumerate(self._chosen.items()):
            rows = rows[: _MOST_FOR_RBF if recipe.regressor is Regressor.SVR_RBF else _MOST_FOR_OTHERS]
            if progress:
                progress(f"Training {unit}", len(rows), done / len(self._chosen))
            parts = [] if recipe.features is FeatureSet.HOG else [unit]
            if recipe.features is not FeatureSet.DISTANCES:
                parts.append("lower" if REGION_OF[unit] == "mouth" else "whole")
            reductions = [self._reduction(part, recipe.subtract_neutral) for part in parts]
            features = dataset.features(rows, recipe.subtract_neutral)
            inputs = np.hstack([reduction.apply(features) for reduction in reductions])
            labels = dataset.labels[rows, dataset.units.index(unit)]
            model = regressors.fit(recipe.regressor, inputs, labels, dataset.subjects[rows])
            written |= {reduction: reduction.write(graph) for reduction in reductions if reduction not in written}
            joined = graph.node("Concat", *(written[reduction] for reduction in reductions), axis=1)
            outputs.append(regressors.write(model, graph, joined))
        record = Record(VERSION, recipe, tuple(self._chosen), tuple(np.unique(dataset.subjects[self._rows]).tolist()))
        return TrainedModel(graph.file(graph.node("Concat", *outputs, axis=1), record))

    def _reduction(self, part: str, subtract_neutral: bool) -> _Reduction:
        """`part` is a zone of the HOG, or the unit whose region's distances are wanted."""
        if (part, subtract_neutral) not in self._reductions:
            zone = {"lower": LOWER_HOG, "whole": WHOLE_HOG}.get(part)
            columns = distances.region_of(part) if zone is None else np.arange(LENGTH)[zone]
            sample = self._dataset.features(self._sample, subtract_neutral)[:, columns]
            variance = float(sample.var(0).sum())
            matrix = np.array(1 / np.sqrt(variance + 1e-9), np.float32)
            if zone is not None:
                with np.errstate(invalid="ignore"):  # A still picture has no variance to explain.
                    pca = PCA(min(len(sample), _MOST_COMPONENTS), svd_solver="randomized", random_state=0).fit(sample)
                count = np.searchsorted(pca.explained_variance_.cumsum(), _VARIANCE * variance) + 1
                matrix = pca.components_[:count].T * matrix
            self._reductions[part, subtract_neutral] = _Reduction(columns, sample.mean(0), matrix)
        return self._reductions[part, subtract_neutral]


def train_model(dataset: Dataset, recipe: Recipe | None = None, *, progress: Progress | None = None) -> TrainedModel:
    """The same dataset and recipe give the same model. Raises `DatasetError` if there is nothing to learn."""
    trainer = Trainer(dataset, np.arange(len(dataset.labels)))
    for unit in trainer.untrained:
        log.warning("%s is active in under %d frames, and is left out. Label more of it.", unit, _LEAST_ACTIVE)
    return trainer.train(recipe or Recipe(), progress)
