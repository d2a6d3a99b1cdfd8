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
    page = (Path(__file__).parents[2] / "docs/settings.md").read_text("utf-8")
    (tmp_path / "s.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.S)[1], "utf-8-sig", newline="\r\n")
    settings = load_settings(tmp_path / "s.toml")
    assert (settings.profile, settings.outputs.virtual_camera) == (str(tmp_path / "me.face"), True)
    assert settings.updated(profile=None, outputs=None, tuning=None, input={"source": None}) == Settings()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"version = 2\nnovelty = 1", "newer Barefaced"),
        (b"[mirror]\navatr = true", "unknown field `avatr`"),
        (b"[mirror]\navatar = 'no'", "`bool`.*`mirror.avatar`"),
        (b"fallback = 'black'", "'black'.*fallback"),
        (b"[input]\nfps = nan", "input.fps"),
        (b'profile = "C:\\Users\\me.face"', "line 1.*single quotes"),
        (b"[tuning.JawOpn]\ngain = 2", "no channel 'JawOpn'.*JawOpen"),
        (b"[tuning.JawOpen]\ngain = inf", "finite"),
        (b"[webrtc]\nhost = '0.0.0.0'", "s.toml: .*needs TLS"),
        pytest.param(b"visor = " + b"9" * 5000, "not valid TOML", id="an endless number"),
        ("version = 1".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_fault_is_named(tmp_path, content, cause):
    (tmp_path / "s.toml").write_bytes(content)
    with pytest.raises(SettingsError, match=cause):
        load_settings(tmp_path / "s.toml")


def test_saving_keeps_comments_and_relative_paths(tmp_path):
    path = tmp_path / "s.toml"
    path.write_text(
        "# Mine\nprofile = 'me.face'\nrig = 'old.rig'\nmirror.input = true # So it is\n[tuning.AU12]\ngain = 2\n"
    )
    changed = load_settings(path).updated(
        rig=None, mirror={"avatar": True}, tuning={"AU12": None, "JawOpen": {"gain": 3}}
    )
    changed.save(path)
    assert load_settings(path) == changed and list(changed.tuning) == ["JawOpen"] and changed.mirror.input
    assert all(kept in path.read_text() for kept in ("# Mine", "'me.face'", "# So it is", "version = 1"))
    assert list(tmp_path.iterdir()) == [path]


def test_a_saved_path_names_the_same_file_from_another_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Settings(profile="me.face").save("new/s.toml")
    assert load_settings("new/s.toml").profile == str(tmp_path / "me.face")


@pytest.mark.parametrize(
    ("content", "settings"), [("version = 2", Settings()), ("visor = ", Settings()), ("", Settings(visor=7))]
)
def test_saving_never_spoils_a_file(tmp_path, content, settings):
    (tmp_path / "s.toml").write_text(content)
    with pytest.raises(SettingsError):
        settings.save(tmp_path / "s.toml")
    assert (tmp_path / "s.toml").read_text() == content


changes = st.fixed_dictionaries(
    {},
    optional={
        "visor": st.none() | st.floats(0, 1),
        "head": st.fixed_dictionaries({"scale": st.floats(-2, 2) | st.tuples(*[st.floats(-2, 2)] * 3)}),
        "livelink": st.none() | st.fixed_dictionaries({"subject": st.text(max_size=6)}),
        "outputs": st.fixed_dictionaries({"osc": st.lists(st.integers(1, 9) | st.just(":9"), max_size=2)}),
        "tuning": st.dictionaries(st.sampled_from(["AU12", "JawOpen"]), st.sampled_from([None, {}, {"gain": 2}])),
    },
)


@given(
    st.sampled_from(["", "tuning.AU12 = {offset = 0.1}\nhead = {zero = true}", "[osc]"]), st.lists(changes, max_size=3)
)
def test_what_is_saved_is_what_loads(tmp_path_factory, start, steps):
    path = tmp_path_factory.getbasetemp() / "saved.toml"
    path.write_text(start)
    for step in steps:
        (settings := load_settings(path).updated(**step)).save(path)
        assert load_settings(path) == settings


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
