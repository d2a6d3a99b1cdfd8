"""A model trained on someone's own labels, and its file: ONNX, with a JSON record in the metadata."""

import os
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from barefaced.errors import ModelError
from barefaced.expression.coding import REGION_OF
from barefaced.expression.descriptor import LENGTH, FeatureSet
from barefaced.face.arrays import Floats
from barefaced.face.onnx_session import open_session
from barefaced.face.storage import write_whole

KEY, VERSION = "barefaced.action_units", 1
_MOST_BYTES = 256 << 20


class Regressor(StrEnum):
    MLP = "mlp"
    SVR_LINEAR = "svr-linear"
    SVR_RBF = "svr-rbf"


@dataclass(frozen=True)
class Recipe:
    """What is chosen at training time."""

    features: FeatureSet = FeatureSet.BOTH
    regressor: Regressor = Regressor.MLP
    subtract_neutral: bool = True


@dataclass(frozen=True)
class Record:
    version: int
    recipe: Recipe
    units: tuple[str, ...]
    subjects: tuple[str, ...]


class _Versioned(msgspec.Struct):
    version: int


class TrainedModel:
    """Raises `ModelError` for content that is damaged, foreign or from a newer release."""

    def __init__(self, content: bytes, name: str = "The model") -> None:
        self._content = content
        try:
            self._session = open_session(content)
            text = self._session.get_modelmeta().custom_metadata_map[KEY]
            version = msgspec.json.decode(text, type=_Versioned).version
            if version == VERSION:
                self._adopt(msgspec.json.decode(text, type=Record))
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise ModelError(
                f"{name} is damaged or is not an action-unit model: make one with `barefaced train`."
            ) from error
        if version != VERSION:
            raise ModelError(f"{name} is in format {version}, and this release reads {VERSION}: upgrade, or retrain.")

    def _adopt(self, record: Record) -> None:
        self.recipe, self.units, self.subjects = record.recipe, record.units, record.subjects
        lower = tuple(unit for unit in self.units if REGION_OF[unit] == "mouth")
        self.worn_units = self.units if self.recipe.features is FeatureSet.DISTANCES else lower
        """The units that it can give under a headset. The default model gives the others."""
        trial = self.predict(np.zeros((1, LENGTH)))
        if trial.shape != (1, len(set(self.units))) or not np.isfinite(trial).all():
            raise ValueError("the network does not match its record")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            if Path(path).stat().st_size > _MOST_BYTES:
                raise ModelError(f"{path} is too large to be an action-unit model. Give a file from `barefaced train`.")
            return cls(Path(path).read_bytes(), os.fspath(path))
        except OSError as error:
            raise ModelError(f"Cannot read {path} ({error.strerror}). Give a file from `barefaced train`.") from error

    def save(self, path: str | os.PathLike[str]) -> None:
        try:
            write_whole(Path(path), self._content)
        except OSError as error:
            raise ModelError(f"Cannot write {path} ({error.strerror}). Choose another place.") from error

    @property
    def summary(self) -> str:
        """One line for the user: what it gives, bare and under a headset."""
        worn = "all of them" if self.worn_units == self.units else " ".join(self.worn_units) or "none of them"
        return f"The model gives {' '.join(self.units)}; under a headset, {worn}. The default model gives the rest."

    def predict(self, features: Floats) -> Floats:
        """(frames, units), 0 to 1, from features that have had the neutral taken off if the recipe says so."""
        return np.asarray(self._session.run(None, {"features": np.asarray(features, np.float32)})[0].clip(0, 1))
