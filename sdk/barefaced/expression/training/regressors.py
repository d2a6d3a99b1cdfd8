"""The paper's three regressors (section 3.2.5): fitted by scikit-learn, and written into a graph."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR, LinearSVR

from barefaced.expression.trained_model import Regressor
from barefaced.expression.training.graph import Graph
from barefaced.face.arrays import Floats, Integers

_TUNING_FOLDS = 3


def fit(kind: Regressor, inputs: Floats, labels: Floats, subjects: Integers) -> Any:
    """`inputs` have a total variance near 1. An SVR's settings are chosen on subjects left out of its fit."""
    folds = min(len(set(subjects)), _TUNING_FOLDS)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        if kind is Regressor.MLP:
            batch = min(len(labels), 64)
            return MLPRegressor(
                hidden_layer_sizes=(256,), alpha=0.01, batch_size=batch, max_iter=100, tol=1e-5, random_state=0
            ).fit(inputs, labels)
        if kind is Regressor.SVR_LINEAR:
            model, grid = LinearSVR(dual=True, random_state=0), {"C": [0.1, 1.0], "epsilon": [0.02, 0.1]}
        else:
            model, grid = SVR(C=10, gamma=0.05, epsilon=0.05), {"C": [2.0, 20.0], "gamma": [0.02, 0.2]}
        if folds < 2:
            return model.fit(inputs, labels)
        search = GridSearchCV(model, grid, scoring="neg_mean_squared_error", cv=GroupKFold(folds))
        return search.fit(inputs, labels, groups=subjects).best_estimator_


def write(model: Any, graph: Graph, value: str) -> str:
    if isinstance(model, MLPRegressor):
        hidden = graph.node("Relu", graph.affine(value, model.coefs_[0], model.intercepts_[0]))
        return graph.affine(hidden, model.coefs_[1], model.intercepts_[1])
    if isinstance(model, LinearSVR):
        return graph.affine(value, model.coef_, model.intercept_)
    # With one support vector that counts for nothing, because labels that all lie within epsilon leave none.
    vectors, shares = np.pad(model.support_vectors_, ((0, 1), (0, 0))), np.append(model.dual_coef_, 0)
    crossed = graph.affine(value, 2 * model.gamma * vectors.T, -model.gamma * (vectors**2).sum(1))
    own = graph.node("Mul", graph.node("ReduceSumSquare", value, axes=[1]), np.array(model.gamma))
    return graph.affine(graph.node("Exp", graph.node("Sub", crossed, own)), shares, model.intercept_)
