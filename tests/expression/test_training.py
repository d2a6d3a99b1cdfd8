"""The paper's pipeline, from pixels to a model file and back."""

import os
from dataclasses import replace

import numpy as np
import onnx
import pytest
import skimage.feature

from barefaced import ExpressionEstimator, FaceState, FaceTracker, Frame, ModelError, VideoFile, enrol
from barefaced.expression.appearance import appearance_of
from barefaced.expression.descriptor import LENGTH, FeatureSet
from barefaced.expression.errors import DatasetError
from barefaced.expression.hog import hog
from barefaced.expression.neutral import clip_neutral
from barefaced.expression.trained_model import VERSION, Recipe, Record, Regressor, TrainedModel
from barefaced.expression.training import regressors
from barefaced.expression.training.evaluation import cross_validate, evaluate_model
from barefaced.expression.training.graph import INPUT, Graph
from barefaced.expression.training.metrics import agreement
from barefaced.expression.training.trainer import balanced, train_model
from barefaced.face.crop import resizing
from barefaced.face.onnx_session import open_session
from barefaced.face.state import Cover


@pytest.fixture(scope="module")
def model(dataset):
    return train_model(dataset, Recipe(FeatureSet.HOG, Regressor.SVR_LINEAR))


def under_headset(image, state, lowest_mm, paint):
    """The picture and the state, with everything above this height in head space painted over."""
    image, headset = image.copy(), np.zeros(image.shape[:2], np.float32)
    rows = int(state.pose.project(np.array([0, lowest_mm, 0]))[1])
    image[:rows], headset[:rows] = paint, 1
    return image, replace(
        state, worn=True, cover=Cover(headset, 1 - headset, 1 + 0 * headset, 0 * headset, image, resizing(1))
    )


def test_hog_is_scikit_images(portrait):
    face = appearance_of(*portrait).face
    expected = skimage.feature.hog(face, 9, (8, 8), (2, 2), feature_vector=False)
    assert expected.size == 6084
    assert hog(face) == pytest.approx(expected, abs=1e-4)


def test_appearance_never_reads_the_headset(portrait):
    dark, light = (appearance_of(*under_headset(*portrait, -35, paint)) for paint in (0, 255))
    assert np.array_equal(dark.face, light.face) and dark.face.any() and dark.lower_visible
    assert not appearance_of(*under_headset(*portrait, -80, 0)).lower_visible
    assert appearance_of(portrait[0], FaceState(0)) is None
    picture = dark.hog_picture(208)
    assert picture[130:].any() and not picture[:64].any()


def test_icc_is_shrout_and_fleiss_and_skips_blanks():
    table = np.random.default_rng(0).random((30, 1)) + np.random.default_rng(1).random((30, 2)) * [0.2, 0.6]
    between = 2 * table.mean(1).var(ddof=1)
    residual = ((table - table.mean(1, keepdims=True) - table.mean(0) + table.mean()) ** 2).sum() / 29
    figures = agreement(*np.vstack([table, [np.nan, 1]]).T)
    assert figures.icc == pytest.approx((between - residual) / (between + residual))
    assert figures.pcc == pytest.approx(np.corrcoef(table.T)[0, 1])
    assert (figures.mae, figures.zero_mae) == pytest.approx((abs(np.diff(table)).mean(), table[:, 0].mean()))


def test_balancing_thins_only_the_zeros():
    labels = np.array([0] * 100 + [0.2] * 7 + [1] * 3 + [np.nan] * 5)
    assert sorted(labels[balanced(labels, np.random.default_rng(0))]) == [0] * 7 + [0.2] * 7 + [1] * 3


@pytest.mark.parametrize("kind", Regressor)
def test_the_graph_predicts_as_scikit_learn_does(kind):
    inputs = np.random.default_rng(0).normal(0, 0.4, (40, LENGTH)).astype("f4")
    fitted, graph = regressors.fit(kind, inputs[:, :6], abs(inputs[:, 0]), np.arange(40) % 2), Graph()
    output = regressors.write(fitted, graph, graph.node("Gather", INPUT, np.arange(6), axis=1))
    session = open_session(graph.file(output, Record(VERSION, Recipe(), ("AU01",), ())))
    assert session.run(None, {INPUT: inputs})[0][:, 0] == pytest.approx(fitted.predict(inputs[:, :6]), abs=1e-4)


def test_cleaning_drops_the_frame_with_no_face(dataset):
    assert dict(zip(*np.unique(dataset.subjects, return_counts=True), strict=True)) == {
        "SN001": 23,
        "SN002": 24,
        "SN003": 24,
    }


def test_each_choice_learns_on_subjects_left_out(dataset):
    recipes = [Recipe(*pair) for pair in zip(FeatureSet, reversed(Regressor), strict=True)]
    for result in cross_validate(dataset, recipes):
        assert result.mean.pcc > 0.8, result.recipe
        assert result.mean.rmse < 0.7 * result.mean.zero_rmse
        assert np.isnan(result.units["AU09"].icc)


def test_a_fold_cannot_learn_from_its_own_subject(dataset):
    turned = np.where(dataset.subjects[:, None] == "SN002", 1 - dataset.labels, dataset.labels)
    two = np.where(dataset.subjects == "SN002", "b", "a")
    (result,) = cross_validate(replace(dataset, labels=turned, subjects=two), [Recipe(FeatureSet.DISTANCES)])
    assert result.units["AU02"].pcc < 0
    with pytest.raises(DatasetError, match="one subject"):
        cross_validate(replace(dataset, subjects=np.full(len(two), "a")), [Recipe()])


def test_the_file_records_its_recipe_and_training_repeats(model, dataset, tmp_path, caplog):
    model.save(tmp_path / "one.onnx")
    train_model(dataset, model.recipe).save(tmp_path / "two.onnx")
    assert (tmp_path / "one.onnx").read_bytes() == (tmp_path / "two.onnx").read_bytes()
    loaded = TrainedModel.load(tmp_path / "one.onnx")
    assert (loaded.recipe, loaded.units, loaded.worn_units) == (model.recipe, ("AU02", "AU26"), ("AU26",))
    assert evaluate_model(dataset, loaded).mean.icc > 0.8
    assert "AU09 is active in under 5" in caplog.text and "trained on SN001 SN002 SN003" in caplog.text


def test_a_bad_model_file_is_named(model, tmp_path):
    path = tmp_path / "units.onnx"
    with pytest.raises(ModelError, match=r"Cannot read .*units\.onnx"):
        ExpressionEstimator(model=path)
    model.save(path)
    newer, whole = onnx.load(path), path.read_bytes()
    newer.metadata_props[0].value = '{"version": 2}'
    for content, message in ((b"", "damaged"), (whole[:999], "damaged"), (newer.SerializeToString(), "in format 2")):
        path.write_bytes(content)
        with pytest.raises(ModelError, match=rf"units\.onnx is {message}"):
            TrainedModel.load(path)
    os.truncate(path, 1 << 30)
    with pytest.raises(ModelError, match="too large"):
        TrainedModel.load(path)


@pytest.mark.parametrize("neutral_from", ["stream", "clip", "profile"])
def test_the_estimator_uses_the_model(model, dataset, disfa, neutral_from):
    tracker, video = FaceTracker(), VideoFile(disfa / "Videos_LeftCamera/LeftVideoSN003_comp.avi")
    clip = [(frame, tracker.track(frame)) for frame in video]
    profile = enrol(video).profile if neutral_from == "profile" else None
    estimator = ExpressionEstimator(
        profile, model=model, neutral=clip_neutral(clip) if neutral_from == "clip" else None
    )
    run, labels = [estimator.estimate(*pair) for pair in clip], dataset.labels[dataset.subjects == "SN003"]
    assert agreement(labels[:, 2], np.array([one.action_units["AU26"] for one in run])).icc > 0.7
    assert all(one.blendshapes["JawOpen"] == pytest.approx(one.action_units["AU26"], abs=1e-6) for one in run)


def test_under_a_headset_a_hog_model_gives_only_what_is_visible(portrait):
    graph, units = Graph(), ("AU02", "AU26")
    constant = graph.affine(INPUT, np.zeros((LENGTH, 2)), np.full(2, 0.9))
    model = TrainedModel(graph.file(constant, Record(VERSION, Recipe(subtract_neutral=False), units, ())))

    def given(image, state):
        read = ExpressionEstimator(model=model).estimate(Frame(image, 0), state).action_units
        return [unit for unit in units if read[unit] == pytest.approx(0.9)]

    assert given(*portrait) == ["AU02", "AU26"]
    assert given(*under_headset(*portrait, -35, 0)) == ["AU26"]
    assert given(*under_headset(*portrait, -80, 0)) == []
