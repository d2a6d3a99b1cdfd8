"""`barefaced train` and `barefaced evaluate`"""

import csv
import shutil

import cv2
import numpy as np
import pytest
import typer
from typer.testing import CliRunner

import barefaced
from barefaced_bridge.cli.evaluate import evaluate
from barefaced_bridge.cli.run import run
from barefaced_bridge.cli.train import Features, Regressor, train


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = typer.Typer()
    app.command()(train)
    app.command()(evaluate)
    app.command()(run)
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


def test_the_choices_are_the_sdks():
    assert (list(Features), list(Regressor)) == (list(barefaced.FeatureSet), list(barefaced.Regressor))


def test_a_model_trained_on_disfa_is_measured_on_a_plain_folder(command, disfa, tmp_path):
    said = command("train", disfa, "-o", "mine.onnx", "--features", "distances", "--regressor", "svr-rbf")
    assert "gives AU02 AU26; under a headset, all of them" in said
    (tmp_path / "plain").mkdir()
    shutil.copy(disfa / "Videos_LeftCamera/LeftVideoSN002_Comp.avi", "plain/ada.avi")
    labels = (disfa / "ActionUnit_Labels/SN002/SN002_au26.txt").read_text()
    (tmp_path / "plain/ada.csv").write_text("Frame;AU26\n" + labels.replace(",", ";"), "utf-8-sig")
    said = command("evaluate", "plain", "--model", "mine.onnx", "--first-frame", 1)
    header, row = (line.split() for line in said.splitlines()[:2])
    assert header[:2] == ["unit", "icc"] and row[0] == "AU26" and float(row[1]) > 0.8
    shipped = command("evaluate", "plain", "--shipped", "--first-frame", 1, "--every", 2).splitlines()[1].split()
    assert shipped[0] == "AU26" and shipped != row


def test_run_uses_a_model_and_says_what_it_gives_under_a_headset(command, disfa, dataset, tmp_path, caplog):
    barefaced.train_model(dataset, barefaced.Recipe(regressor=barefaced.Regressor("svr-rbf"))).save("mine.onnx")
    video = disfa / "Videos_LeftCamera/LeftVideoSN002_Comp.avi"
    with caplog.at_level("INFO"):
        command("run", video, "--model", "mine.onnx", "--neutral", "clip", "--csv", "a.csv")
    assert "gives AU02 AU26; under a headset, AU26" in caplog.text
    found = [float(row["AU26"]) for row in csv.DictReader((tmp_path / "a.csv").read_text().splitlines())]
    labels = np.loadtxt(disfa / "ActionUnit_Labels/SN002/SN002_au26.txt", delimiter=",")[:, 1] / 5
    assert abs(found - labels).mean() < labels.mean() / 2


def test_the_ablation_writes_its_table_and_plot(command, disfa, tmp_path):
    said = command("evaluate", disfa, "--ablation", "--folds", 2, "--csv", "all.csv", "--plot", "best.png")
    rows = list(csv.DictReader((tmp_path / "all.csv").read_text().splitlines()))
    means = {(row["features"], row["regressor"], row["neutral"]): row for row in rows if row["unit"] == "mean"}
    assert len(means) == 18 and len(rows) == 18 * 4
    assert all(row["rmse"] in said for row in means.values())
    assert float(means["hog", "mlp", "subtracted"]["rmse"]) < float(means["hog", "mlp", "none"]["rmse"])
    assert cv2.imread("best.png").std() > 20


def test_mistakes_are_refused_before_any_work(command, disfa):
    for words, message in {
        ("train", "nowhere"): "nowhere is not a folder",
        ("train", "."): "holds no labels",
        ("train", disfa, "-o", disfa / "ActionUnit_Labels/SN001/SN001_au2.txt"): "would be overwritten",
        ("evaluate", disfa, "--ablation", "--no-neutral"): "only one of",
        ("evaluate", disfa, "--plot", "figures.doc"): "figures.doc",
    }.items():
        with pytest.raises(barefaced.BarefacedError, match=message):
            command(*words)
