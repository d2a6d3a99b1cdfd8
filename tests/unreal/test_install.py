import json
import os
import re
import shutil
import sys
from pathlib import Path
from runpy import run_path
from unittest.mock import MagicMock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from barefaced_bridge.unreal.project import PLUGIN, ProjectError, install_unreal
from barefaced_bridge.unreal.project_text import with_plugin, with_setting

SAMPLES = Path(__file__).parents[2] / "samples/unreal"
PROJECT = '{\n\t"Description": "Zoë ]}",\n\t"Plugins": [\n\t\t{ "Name": "Water", "Enabled": true }\n\t]\n}'
ENGINE = "; Zoë\n[/Script/AppleARKit.AppleARKitSettings]\nLiveLinkPublishingPort=5\n\n[Other]\n+Key=1\n+Key=2"


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def project(tmp_path):
    (tmp_path / "Config").mkdir()
    (tmp_path / "My [Game].uproject").write_text(PROJECT, "utf-8")
    return tmp_path


@pytest.mark.parametrize(
    ("mark", "codec", "end"),
    [
        ("", "utf-8", "\n"),
        ("\ufeff", "utf-8", "\r\n"),
        ("\ufeff", "utf-16-le", "\r\n"),
        ("\ufeff", "utf-16-be", "\n"),
        ("", "cp1252", "\r\n"),
    ],
)
def test_only_the_new_lines_differ_and_a_second_run_changes_nothing(project, mark, codec, end):
    def saved(text):
        return (mark + text.replace("\n", end)).encode(codec)

    (project / "My [Game].uproject").write_bytes(saved(PROJECT))
    (project / "Config/DefaultEngine.ini").write_bytes(saved(ENGINE))
    before = files(project)
    planned = install_unreal(project, dry_run=True)
    assert files(project) == before
    assert install_unreal(project) == planned
    names = ("LiveLink", "AppleARKit", "AppleARKitFaceSupport", "LiveLinkFaceImporter")
    added = "".join(f',\n\t\t{{\n\t\t\t"Name": "{name}",\n\t\t\t"Enabled": true\n\t\t}}' for name in names)
    after = files(project)
    assert after["My [Game].uproject"] == saved(PROJECT.replace("true }", "true }" + added))
    assert after["Config/DefaultEngine.ini"] == saved(
        ENGINE.replace("=5\n", "=5\nbEnableLiveLinkForFaceTracking=True\n")
    )
    assert install_unreal(project) == []


def test_the_plugin_is_copied_and_a_users_change_to_it_is_kept(project):
    install_unreal(project / "My [Game].uproject", plugin=True)
    assert files(project / "Plugins/Barefaced/Source") == files(PLUGIN / "Source")
    descriptor = project / "Plugins/Barefaced/Barefaced.uplugin"
    assert json.loads(descriptor.read_text())["Modules"][0]["Name"] == "BarefacedLiveLink"
    descriptor.write_text("mine")
    assert install_unreal(project, plugin=True) == [descriptor]
    assert list(files(project / "Saved").values()) == [b"mine"]


@pytest.mark.parametrize("text", ["", "[]", '{"Plugins": 3}', '{"FileVersion": 3,', "\0\0"])
def test_a_project_that_cannot_be_understood_is_left_alone(project, text):
    (project / "My [Game].uproject").write_text(text)
    with pytest.raises(ProjectError, match="nothing was changed"):
        install_unreal(project, plugin=True)
    assert files(project) == {"My [Game].uproject": text.encode()}


def test_a_read_only_file_stops_everything(project, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: path.suffix != ".uproject")
    with pytest.raises(ProjectError, match="source control"):
        install_unreal(project)
    assert len(files(project)) == 1


def test_a_folder_must_hold_one_project(project):
    (project / "Other.uproject").write_text("{}")
    for folder, fault in ((project, "several"), (project / "Config", "is not"), (project / "absent", "is not")):
        with pytest.raises(ProjectError, match=fault):
            install_unreal(folder)


entries = st.fixed_dictionaries({"Name": st.sampled_from(["LiveLink", "]}", "B"])}, optional={"Enabled": st.booleans()})
projects = st.fixed_dictionaries(
    {},
    optional={
        "Note": st.text(),
        "Plugins": st.lists(entries, unique_by=lambda entry: entry["Name"]),
        "More": st.just({"Plugins": []}),
    },
)


@given(projects, st.sampled_from([None, 2, "\t"]))
def test_any_project_gains_the_plugin_and_loses_nothing(before, indent):
    after = json.loads(with_plugin(json.dumps(before, indent=indent), "LiveLink"))
    wanted = {entry["Name"]: entry for entry in before.get("Plugins", [])} | {
        "LiveLink": {"Name": "LiveLink", "Enabled": True}
    }
    assert after == before | {"Plugins": list(wanted.values())}


@given(st.lists(st.sampled_from(["[S]", "[s] ", "[T]", "key = 0", ";Key=0", "Keys=2", "+A=1", ""]), max_size=8))
def test_any_ini_file_gains_the_setting_and_loses_nothing(lines):
    after = with_setting("\r\n".join(lines), "S", "Key", "1")
    sections = "".join(re.findall(r"\[s\]([^[]*)", after, re.IGNORECASE))
    assert set(re.findall(r"\nkey ?= ?(\d)", sections, re.IGNORECASE)) == {"1"}
    remaining = iter(after.splitlines())
    assert all(line in remaining for line in lines if line and line != "key = 0")
    assert with_setting(after, "S", "Key", "1") == after


@pytest.mark.parametrize(("sample", "needed"), [("MetaHumanFace", "AppleARKit"), ("PrimitiveFace", "Barefaced")])
def test_the_samples_are_text_and_take_the_install(tmp_path, sample, needed):
    folder = shutil.copytree(SAMPLES / sample, tmp_path / sample, ignore=shutil.ignore_patterns("__pycache__"))
    install_unreal(folder, plugin=needed == "Barefaced")
    assert all(data.isascii() for data in files(folder).values())
    assert {"Name": needed, "Enabled": True} in json.loads((folder / f"{sample}.uproject").read_text())["Plugins"]


@pytest.mark.parametrize(
    "switches",
    [
        ["LiveLinkSubject", "UseLiveLink", "UseARKit"],
        ["ARKitFaceSubj", "UseARKitFace"],
        ["LLink_Face_Subj", "LLink_Face_Head"],
        [],
    ],
)
def test_the_editor_script_sets_each_generations_switches_or_says_that_it_could_not(monkeypatch, switches):
    unreal, values = MagicMock(), {}
    unreal.LiveLinkSubjectName = str
    unreal.EditorLoadingAndSavingUtils.get_dirty_map_packages.return_value = []
    unreal.EditorAssetLibrary.list_assets.return_value = [
        f"/Game/MetaHumans/{end}" for end in ("A/BP_X.BP_X", "Bo/BP_Bo.BP_Bo")
    ]
    actor = unreal.get_editor_subsystem().spawn_actor_from_class()
    actor.set_editor_property = lambda name, value: values.update({switches[switches.index(name)]: value})
    monkeypatch.setitem(sys.modules, "unreal", unreal)
    run_path(str(SAMPLES / "MetaHumanFace/Content/Python/barefaced_setup.py"), run_name="__main__")
    unreal.EditorAssetLibrary.load_blueprint_class.assert_called_once_with("/Game/MetaHumans/Bo/BP_Bo")
    assert values == dict(zip(switches, ["Barefaced", True, True], strict=False))
    assert unreal.log_warning.called == (not switches)
