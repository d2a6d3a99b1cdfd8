import os
from types import SimpleNamespace

import pytest

from barefaced import BarefacedError, Enrolment, write_whole
from barefaced_bridge.studio.library import Library
from fakes import picture


def enrolment(content=b"face"):
    profile = SimpleNamespace(views=[SimpleNamespace(image=picture())], save=lambda path: write_whole(path, content))
    return Enrolment(profile, ("blink",))


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "profiles")


@pytest.mark.parametrize("name", ["../../up", "C:\\CON", "<b>Zoë</b> 李"])
def test_a_name_stays_text_and_the_files_are_private(library, tmp_path, name):
    key = library.save(enrolment(), name)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert sorted(files) == [library.folder / f"{key}{suffix}" for suffix in (".face", ".jpg", ".json")]
    assert Library(library.folder).cards[key].name == name
    assert os.name == "nt" or not any(path.stat().st_mode & 0o077 for path in [library.folder, *files])


@pytest.mark.parametrize(("name", "cause"), [(" \n", "needs a name"), ("x" * 61, "needs a name"), ("ADA", "already")])
def test_a_bad_name_is_refused_before_anything_is_written(library, name, cause):
    library.save(enrolment(), "Ada")
    key = library.save(enrolment(b"old"), "Bob")
    for attempt in (lambda: library.save(enrolment(b"new"), name, key), lambda: library.rename(key, name)):
        with pytest.raises(BarefacedError, match=cause):
            attempt()
    assert (library.path(key).read_bytes(), library.cards[key].name) == (b"old", "Bob")


def test_a_profile_that_was_copied_in_is_listed_and_deleting_leaves_nothing(library):
    key = library.save(enrolment(), "Ada")
    (library.folder / "work.face").write_bytes(b"face")
    library.delete(key)
    assert [path.name for path in library.folder.iterdir()] == ["work.face"]
    assert Library(library.folder).cards["work"].name == "work"
