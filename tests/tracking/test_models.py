import hashlib
import io
import os
import socket
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from barefaced import ModelError, load_models
from barefaced.tracking import models

WHEEL_METADATA = {
    "mediapipe-0.10.21.dist-info/METADATA": "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n",
    "mediapipe-0.10.21.dist-info/WHEEL": "Wheel-Version: 1.0\nTag: cp312-cp312-manylinux_2_28_x86_64\n",
}


@pytest.fixture
def cache(tmp_path, monkeypatch) -> Path:
    monkeypatch.delenv("BAREFACED_MODELS", raising=False)
    monkeypatch.setenv("BAREFACED_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def published(tmp_path, monkeypatch, cache) -> Path:
    """A folder with a small bundle and wheel whose hashes count as the published ones. It is pip's only index."""
    folder = tmp_path / "published"
    folder.mkdir()
    for name in ("BUNDLE", "WHEEL"):
        archive, data = getattr(models, name), io.BytesIO()
        with zipfile.ZipFile(data, "w") as file:
            for member, text in ({member: role for role, member in archive.members.items()} | WHEEL_METADATA).items():
                file.writestr(member, text)
        (folder / archive.name).write_bytes(data.getvalue())
        monkeypatch.setattr(models, name, replace(archive, sha256=hashlib.sha256(data.getvalue()).hexdigest()))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", folder.as_uri())
    return folder


@pytest.fixture
def mirror(serve, monkeypatch):
    def start(data: bytes) -> list[str]:
        requests = []

        def answer(handler):
            requests.append(handler.path)
            handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + data)

        monkeypatch.setenv("BAREFACED_MODEL_URL", serve(answer) + "/folder/")
        return requests

    return start


def test_the_real_bundle_holds_three_networks(shared, monkeypatch):
    monkeypatch.setenv("BAREFACED_MODELS", str(shared / "models"))
    found = load_models()
    assert (found.generation, found.iris) == ("bundle", None)
    assert {network[4:8] for network in (found.detector, found.mesh, found.blendshapes)} == {b"TFL3"}


def test_a_given_folder_may_hold_either_generation(published, monkeypatch, caplog):
    monkeypatch.setenv("BAREFACED_MODELS", str(published))
    assert load_models().blendshapes == b"blendshapes"
    (published / models.BUNDLE.name).unlink()
    assert load_models() == models.Models("legacy", b"detector", b"mesh", iris=b"iris")
    assert "older" in caplog.text


def test_a_given_file_with_another_hash_is_refused(tmp_path, monkeypatch):
    (tmp_path / models.BUNDLE.name).write_bytes(b"something else")
    monkeypatch.setenv("BAREFACED_MODELS", str(tmp_path))
    with pytest.raises(ModelError, match="no intact face_landmarker"):
        load_models()


def test_copies_that_start_together_download_once(published, mirror):
    requests = mirror((published / models.BUNDLE.name).read_bytes())
    with ThreadPoolExecutor(4) as pool:
        assert {found.generation for found in pool.map(lambda _: load_models(), range(4))} == {"bundle"}
    assert requests == ["/folder/face_landmarker.task"]


def test_a_firewalls_page_leads_to_the_wheel_until_an_upgrade(published, mirror, monkeypatch):
    mirror(b"<html>Blocked</html>")
    assert load_models().generation == "legacy"
    with pytest.raises(ModelError, match="checksum"):
        load_models(upgrade=True)
    mirror((published / models.BUNDLE.name).read_bytes())
    with monkeypatch.context() as offline:
        offline.delattr(socket, "socket")
        offline.delattr(subprocess, "run")
        assert load_models().generation == "legacy"
    assert load_models(upgrade=True).generation == load_models().generation == "bundle"


def test_with_nothing_reachable_one_line_names_both_causes(published):
    (published / models.WHEEL.name).write_bytes(b"tampered")
    with pytest.raises(ModelError, match=r"127\.0\.0\.1.*pip: .*BAREFACED_MODELS") as raised:
        load_models()
    assert "\n" not in str(raised.value)


def test_a_damaged_cache_is_fetched_again(published, mirror, cache):
    requests = mirror((published / models.BUNDLE.name).read_bytes())
    load_models()
    (cache / models.BUNDLE.name).write_bytes(b"rot")
    assert (load_models().mesh, len(requests)) == (b"mesh", 2)


def test_a_copy_killed_in_mid_download_leaves_nothing_in_the_way(published, mirror, serve, cache):
    asked = threading.Event()

    def stall(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\nPK")
        asked.set()
        handler.rfile.read()

    command = [sys.executable, "-c", "import barefaced; barefaced.load_models()"]
    with subprocess.Popen(command, env={**os.environ, "BAREFACED_MODEL_URL": serve(stall)}) as child:
        assert asked.wait(60)
        child.kill()
    mirror((published / models.BUNDLE.name).read_bytes())
    assert load_models().generation == "bundle"
    assert not list(cache.glob("partial-*"))
