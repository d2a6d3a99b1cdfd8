import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from barefaced_bridge import Settings, SettingsError, load_settings


def test_only_the_usual_file_may_be_absent(tmp_path):
    assert load_settings() == Settings()
    with pytest.raises(SettingsError, match="Cannot read"):
        load_settings(tmp_path / "absent.toml")


def test_the_documented_file_loads_as_notepad_saves_it(tmp_path):
    page = (Path(__file__).parents[2] / "docs/command-line.md").read_text("utf-8")
    (tmp_path / "s.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.S)[1], "utf-8-sig", newline="\r\n")
    settings = load_settings(tmp_path / "s.toml")
    assert (settings.profile, settings.outputs.virtual_camera) == (str(tmp_path / "me.face"), True)
    assert (settings.mirror, settings.virtual_camera) == (Settings().mirror, Settings().virtual_camera)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"version = 2\nnovelty = 1", "newer Barefaced"),
        (b"[mirror]\navatr = true", "unknown field `avatr`"),
        (b"[mirror]\navatar = 'no'", "`bool`.*`mirror.avatar`"),
        (b"fallback = 'black'", "'black'.*fallback"),
        (b"[input]\nfps = nan", "input.fps"),
        (b'profile = "C:\\Users\\me.face"', "line 1.*single quotes"),
        ("version = 1".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_fault_is_named(tmp_path, content, cause):
    (tmp_path / "s.toml").write_bytes(content)
    with pytest.raises(SettingsError, match=cause):
        load_settings(tmp_path / "s.toml")


keys = st.sampled_from(["version", "profile", "input.source", "input.rotate", "outputs.osc", "mirror", '"a\\nb"'])
values = st.recursive(st.booleans() | st.integers() | st.text(max_size=8), st.lists, max_leaves=3)


@given(st.dictionaries(keys, values, max_size=2), st.just("") | st.text(max_size=8))
def test_any_file_loads_or_is_refused_in_one_line(tmp_path_factory, table, noise):
    path = tmp_path_factory.getbasetemp() / "fuzz.toml"
    path.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items()) + noise, "utf-8")
    try:
        assert load_settings(path).version == 1
    except SettingsError as error:
        assert "\n" not in str(error)
