"""The command around enrolment, which is itself replaced."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import barefaced
from fakes import write_clip

FACE = barefaced.Pose(np.eye(3), np.array([32, 20]), 0.2).project(barefaced.mannequin().vertices[:478])


@pytest.fixture
def enrolment(monkeypatch):
    def enrol(frames, *, progress, models, guide, extend):
        count = 0
        for count, frame in enumerate(frames, 1):
            guidance = guide and guide.observe(frame, FACE if count > outcome.absent else None)
            progress(barefaced.EnrolmentProgress("reading", count, None, guidance))
            if guide and guide.finished:
                break
        progress(barefaced.EnrolmentProgress("cutting out", count, 1))
        if outcome.error:
            raise outcome.error
        profile = SimpleNamespace(save=lambda path: path.write_text(f"{extend or ''}{count} frames"))
        return SimpleNamespace(profile=profile, advice=("Turn to your left.",))

    outcome = SimpleNamespace(error=None, absent=0)
    monkeypatch.setitem(vars(barefaced), "enrol", enrol)
    monkeypatch.setitem(vars(barefaced), "load_models", lambda: None)
    return outcome


@pytest.mark.parametrize("command", ["enrol", "enroll"])
def test_it_shows_progress_and_advice(cli, enrolment, command):
    status, lines = cli(f"{command} clip.mkv -o ada.face")
    assert (status, lines[:3], lines[-1]) == (
        0,
        ["Reading...", "Cutting out...", "Wrote ada.face."],
        "  Turn to your left.",
    )
    assert Path("ada.face").read_text() == "12 frames"


@pytest.mark.parametrize(("live", "flags", "frames"), [(False, "", 40), (False, "--seconds 5", 5), (True, "", 31)])
def test_how_much_is_used(cli, folder, enrolment, monkeypatch, live, flags, frames):
    monkeypatch.setattr(barefaced.VideoFile, "live", live)
    write_clip(folder / "long.mkv", 40, fps=1)
    assert cli(f"enrol long.mkv {flags}")[0] == 0
    assert Path("me.face").read_text() == f"{frames} frames"


def test_a_camera_gets_the_prompts_the_warnings_and_the_map(cli, folder, enrolment, monkeypatch):
    monkeypatch.setattr(barefaced.VideoFile, "live", True)
    write_clip(folder / "long.mkv", 40, fps=1)
    enrolment.absent = 3
    _, lines = cli("enrol long.mkv")
    prompts = [line.partition("] ")[2] for line in lines if line.startswith("[")]
    assert prompts == [f"{prompt.text}." for prompt in barefaced.PROMPTS]
    assert [line for line in lines if "!" in line] == [f"  ! {barefaced.Hindrance[n]}" for n in ("NO_FACE", "FAR")]
    assert "  . . . # . . ." in lines


def test_it_extends_only_a_profile_that_is_there(cli, enrolment, monkeypatch):
    status, (message,) = cli("enrol clip.mkv --extend")
    assert status == 1 and "Cannot open me.face" in message
    Path("me.face").write_text("old and ")
    monkeypatch.setattr(barefaced.Profile, "load", Path.read_text)
    assert cli("enrol clip.mkv --extend")[0] == 0 and Path("me.face").read_text() == "old and 12 frames"


@pytest.mark.parametrize(("error", "status"), [(barefaced.EnrolmentError("No face."), 1), (KeyboardInterrupt(), 130)])
def test_a_failed_or_cancelled_enrolment_keeps_the_old_profile(cli, enrolment, error, status):
    Path("me.face").write_text("old")
    enrolment.error = error
    assert cli("enrol clip.mkv")[0] == status
    assert Path("me.face").read_text() == "old"


@pytest.mark.parametrize(("output", "cause"), [("clip.mkv", "is an input"), ("nowhere/me.face", "does not exist")])
def test_a_bad_output_is_refused_before_any_recording(cli, enrolment, output, cause):
    status, (message,) = cli(f"enrol clip.mkv -o {output}")
    assert status == 1 and cause in message
