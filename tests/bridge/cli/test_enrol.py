"""The command around enrolment, which is itself replaced."""

from pathlib import Path
from types import SimpleNamespace

import pytest

import barefaced
from fakes import write_clip


@pytest.fixture
def enrolment(monkeypatch):
    def enrol(frames, *, progress, models):
        count = len(list(frames))
        progress(SimpleNamespace(stage="reading", frames=count, fraction=None))
        if outcome.error:
            raise outcome.error
        profile = SimpleNamespace(save=lambda path: path.write_text(f"{count} frames"))
        return SimpleNamespace(profile=profile, advice=("Turn to your left.",))

    outcome = SimpleNamespace(error=None)
    monkeypatch.setitem(vars(barefaced), "enrol", enrol)
    monkeypatch.setitem(vars(barefaced), "load_models", lambda: None)
    return outcome


@pytest.mark.parametrize("command", ["enrol", "enroll"])
def test_it_shows_progress_and_advice(cli, enrolment, command):
    status, lines = cli(f"{command} clip.mkv -o ada.face")
    assert (status, lines[:2], lines[-1]) == (0, ["Reading...", "Wrote ada.face."], "  Turn to your left.")
    assert Path("ada.face").read_text() == "12 frames"


@pytest.mark.parametrize(("live", "flags", "frames"), [(False, "", 40), (False, "--seconds 5", 5), (True, "", 30)])
def test_how_much_is_used(cli, folder, enrolment, monkeypatch, live, flags, frames):
    monkeypatch.setattr(barefaced.VideoFile, "live", live)
    write_clip(folder / "long.mkv", 40, fps=1)
    assert cli(f"enrol long.mkv {flags}")[0] == 0
    assert Path("me.face").read_text() == f"{frames} frames"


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
