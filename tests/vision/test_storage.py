"""What is kept on disk, through a kill, a full disk and a power cut."""

import os
import subprocess
import sys

import pytest

from barefaced import Profile, write_whole

KILLED_SAVE = """
import os, sys, barefaced
os.fsync = lambda handle: (os.ftruncate(handle, 1000), os._exit(9))
barefaced.Profile.load(sys.argv[1]).save(sys.argv[1])
"""
SLOW_SAVE = """
import os, pathlib, sys, barefaced
os.fsync = lambda handle: input("writing\\n")
barefaced.write_whole(pathlib.Path(sys.argv[1]), b"slow")
"""
LOOP = """
import resource, sys
from barefaced.face.compiled import compiled
if sys.argv[1:]:
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
@compiled
def double(x):
    return 2 * x
print(double(21), len(double.stats.cache_hits))
"""


def test_a_kill_during_a_save_leaves_the_old_profile_and_the_next_save_clears_up(profile, tmp_path):
    profile.save(path := tmp_path / "me.face")
    before = path.read_bytes()
    assert subprocess.run([sys.executable, "-c", KILLED_SAVE, path], check=False).returncode == 9
    assert path.read_bytes() == before and len(list(tmp_path.iterdir())) == 2
    profile.save(path)
    assert len(Profile.load(path).views) == len(profile.views)
    assert list(tmp_path.iterdir()) == [path]


def test_a_save_spares_another_that_is_under_way_and_folders_that_are_not_ours(tmp_path):
    (tmp_path / ".barefaced-notes").mkdir()
    command = [sys.executable, "-c", SLOW_SAVE, path := tmp_path / "me.face"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        write_whole(path, b"quick")
        assert path.read_bytes() == b"quick"
        other.communicate(b"\n")
    assert (other.returncode, path.read_bytes()) == (0, b"slow")
    assert sorted(each.name for each in tmp_path.iterdir()) == [".barefaced-notes", "me.face"]


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files")
def test_compiled_code_is_kept_if_it_can_be_and_made_again_if_not(tmp_path):
    def run(*full):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, tmp_path / "loop.py", *full], env=environment).split()

    (tmp_path / "loop.py").write_text(LOOP)
    assert run("on a full disk") == [b"42", b"0"]
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(b"")
    assert [run(), run()] == [[b"42", b"0"], [b"42", b"1"]]
