import io
import json
import os
import zipfile
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from barefaced import Profile, ProfileError


@pytest.fixture(scope="module")
def saved(profile, tmp_path_factory):
    path = tmp_path_factory.mktemp("profile") / "me ö%d.face"
    Profile(profile.head, profile.neutral, profile.views[:2], profile.room[::4, ::4].copy()).save(path)
    return path


def altered(saved, tmp_path, members):
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(tmp_path / "new.face", "w", zipfile.ZIP_DEFLATED) as new:
        for name, content in ({name: old.read(name) for name in old.namelist()} | members).items():
            new.writestr(name, content)
    return tmp_path / "new.face"


def test_a_profile_comes_back_as_it_was(profile, saved):
    loaded = Profile.load(saved)
    assert loaded.head == pytest.approx(profile.head, abs=1e-4)
    assert loaded.neutral == pytest.approx(profile.neutral, abs=1e-4)
    for new, old in zip(loaded.views, profile.views[:2], strict=True):
        assert new.pose.matrix == pytest.approx(old.pose.matrix, abs=1e-3)
        assert (new.image[..., 3] == old.image[..., 3]).all()
        assert np.abs(new.image.astype(int) - old.image).mean() < 1.5


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_only_the_owner_can_read_it(saved):
    assert saved.stat().st_mode & 0o077 == 0


def test_a_failed_save_leaves_the_old_file_and_nothing_else(profile, tmp_path, monkeypatch):
    def full(handle):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "me.face").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ProfileError, match="No space left"):
        profile.save(path)
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_missing_profile_and_a_newer_one_are_named(saved, tmp_path):
    with pytest.raises(ProfileError, match="barefaced enrol"):
        Profile.load(tmp_path / "none.face")
    header = json.dumps({"format": "barefaced-profile", "version": 3})
    with pytest.raises(ProfileError, match=r"newer Barefaced.*upgrade"):
        Profile.load(altered(saved, tmp_path, {"profile.json": header}))


def test_the_first_format_with_its_square_views_opens_whole(profile, tmp_path):
    def squared(view):
        return replace(view, image=np.pad(view.image, [(0, 0), (0, len(view.image) - view.image.shape[1]), (0, 0)]))

    replace(profile, views=tuple(map(squared, profile.views))).save(path := tmp_path / "square.face")
    header = json.dumps({"format": "barefaced-profile", "version": 1, "views": len(profile.views)})
    views = Profile.load(altered(path, tmp_path, {"profile.json": header})).views
    assert [view.image.shape[:2] for view in views] == [(len(view.image),) * 2 for view in profile.views]


def huge_picture():
    file = io.BytesIO()
    PIL.Image.new("L", (3000, 3000)).save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize(
    "members",
    [
        {"profile.json": "[]"},
        {"profile.json": json.dumps({"format": "barefaced-profile", "version": 1, "views": 10**9})},
        {"neutral.f32": np.full((478, 3), np.nan, "<f4").tobytes()},
        {"neutral.f32": bytes(478 * 12)},
        {"cameras.f32": bytes(2 * 8 * 4)},
        {"view0.png": huge_picture()},
        {"view1.jpg": b"not a picture"},
    ],
    ids=lambda members: next(iter(members)),
)
def test_wrong_contents_are_refused(saved, tmp_path, members):
    with pytest.raises(ProfileError, match="damaged"):
        Profile.load(altered(saved, tmp_path, members))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255), st.booleans())
def test_damage_anywhere_is_refused_or_harmless(saved, tmp_path, where, flip, truncate):
    content = bytearray(saved.read_bytes())
    at = int(where * len(content))
    content[at] ^= flip
    (path := tmp_path / "hurt.face").write_bytes(content[:at] if truncate else content)
    try:
        loaded = Profile.load(path)
    except ProfileError as error:
        assert "\n" not in str(error)
    else:
        assert (loaded.views[1].image == Profile.load(saved).views[1].image).all()
