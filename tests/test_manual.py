"""The manual and the READMEs, held to the product: their commands, programs, settings, quotations and links."""

import ast
import asyncio
import importlib
import re
import shlex
import shutil
import signal
import textwrap
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
import typer
from typer.main import get_command

import barefaced
import barefaced_bridge as bridge
from barefaced_bridge.cli import app, main
from fakes import Collector, record, result

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for pattern in ("*.md", "docs/*.md", "tools/*.md", "samples/**/*.md", "unreal_plugin/*.md")
    for path in sorted(ROOT.glob(pattern))
}
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.S | re.M)
CLI = get_command(app)


def blocks(page: str, *languages: str) -> list[str]:
    return [textwrap.dedent(body) for language, body in FENCE.findall(PAGES[page]) if language in languages]


def prose(page: str) -> str:
    return FENCE.sub("", PAGES[page])


def spans(page: str) -> list[str]:
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def command_lines(texts: list[str]) -> list[list[str]]:
    """The words after `barefaced`. What a synopsis has in brackets is taken as given."""
    parts = (part.strip() for text in texts for part in re.split(r"\n|&&", text))
    return [
        shlex.split(re.sub(r"[][]|\.\.\.", "", part), comments=True)[1:]
        for part in parts
        if part.startswith("barefaced ")
    ]


def parse(words: list[str], command=CLI) -> None:
    while hasattr(command, "commands") and words and words[0] != "STEP" and not words[0].startswith("-"):
        command, words = command.commands[words[0]], words[1:]
    # A command that is only named, as in "see `barefaced train`", need not have its arguments.
    if words and words != ["STEP"]:
        with suppress(typer.Exit):  # As --version does.
            command.make_context("barefaced", words)


def flags_of(command) -> set[str]:
    own = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
    return own.union(*map(flags_of, getattr(command, "commands", {}).values()))


def examples(language: str) -> list:
    return [
        pytest.param(block, id=f"{page}-{number}")
        for page in PAGES
        for number, block in enumerate(blocks(page, language), 1)
    ]


@pytest.mark.parametrize("page", PAGES)
def test_command_lines_parse(page):
    faults = []
    for words in command_lines([*blocks(page, "", "sh", "powershell"), *spans(page)]):
        try:
            parse(words)
        except Exception as error:
            faults.append((words, error))
    assert not faults


@pytest.mark.parametrize("line", ["rum 0", "run 0 --profil me.face", "run 0 --fallback fog", "unreal test --lop"])
def test_a_wrong_command_line_is_noticed(line):
    with pytest.raises(Exception, match=r"rum|--profil|fog|--lop"):
        parse(line.split())


def test_the_flags_in_the_text_exist():
    others = {"--reinstall", "--allow-loopback-in-peer-connection", "--disable-features"}  # uv's and Chromium's
    tools = "".join(path.read_text("utf-8") for path in ROOT.glob("tools/*.py"))
    flag = re.compile(r"--[a-z][a-z-]*")
    named = {name for page in PAGES for span in spans(page) if span.startswith("--") for name in flag.findall(span)}
    assert not named - flags_of(CLI) - others - set(flag.findall(tools))


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?://)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = ((ROOT / page).parent / name if name else ROOT / page).resolve()
        if not target.exists() or (anchor and anchor not in anchors(target.relative_to(ROOT).as_posix())):
            broken.append(link)
    assert not broken


def anchors(page: str) -> set[str]:
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_readme_lists_every_page():
    assert not [page for page in PAGES if page.startswith("docs/") and f"]({page})" not in PAGES["README.md"]]


def test_troubleshooting_quotes_real_messages():
    trees = (ast.parse(path.read_text("utf-8")) for top in ("sdk", "bridge") for path in (ROOT / top).rglob("*.py"))
    said = "\n".join(str(node.value) for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    quotes = re.findall(r'"([^"]+)"', prose("docs/troubleshooting.md"))
    assert quotes
    assert not [quote for quote in quotes if quote not in said]


@pytest.mark.parametrize("text", examples("toml"))
def test_settings_load(text, tmp_path):
    (tmp_path / "settings.toml").write_text(text, "utf-8")
    assert bridge.load_settings(tmp_path / "settings.toml") != bridge.Settings()


@pytest.mark.parametrize("code", examples("python"))
def test_programs_import_public_names(code):
    imports = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.ImportFrom)]
    assert imports
    for node in imports:
        assert "." not in node.module
        assert not [each.name for each in node.names if not hasattr(importlib.import_module(node.module), each.name)]


@pytest.fixture(scope="module")
def files(tmp_path_factory) -> Path:
    """What the examples take to be in the working folder."""
    folder = tmp_path_factory.mktemp("manual")
    bare, headset = list(barefaced.animate(barefaced.astronaut(), seconds=1.5, fps=8)), barefaced.SimulatedHeadset()
    clips = dict.fromkeys(["take.mp4", "clip.mkv", "eye.mp4", "interview.mp4"], bare[:2])
    for name, images in (clips | {"bare.mp4": bare, "worn.mp4": [headset.draw(image) for image in bare[:2]]}).items():
        record(bridge.VideoRecorder(folder / name), (result(i, image, i / 8) for i, image in enumerate(images)), 8)
    barefaced.enrol(barefaced.Arrays(bare, fps=8)).profile.save(folder / "me.face")
    return folder


@pytest.fixture
def webcam(files, tmp_path, monkeypatch, receiver, free_port) -> Collector:
    """Puts files in place of the devices, and the test's own ports in place of the usual ones.

    Gives what stands in for the virtual camera.
    """
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "desk"))
    monkeypatch.setenv("BAREFACED_SETTINGS", str(tmp_path / "settings.toml"))
    for name in bridge.DEFAULT_PORTS:
        sent = name in ("Live Link", "OSC", "VMC")
        monkeypatch.setitem(bridge.DEFAULT_PORTS, name, receiver.getsockname()[1] if sent else free_port)
    webcam, sleep = Collector(), asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: sleep(min(seconds, 0.1)))
    monkeypatch.setattr(barefaced, "Camera", lambda _: barefaced.VideoFile("bare.mp4"))
    monkeypatch.setattr(
        barefaced, "open_eye_source", lambda text, **_: barefaced.VideoFile(shutil.copy("eye.mp4", text))
    )
    monkeypatch.setattr(bridge, "VirtualCamera", lambda **_: webcam)
    monkeypatch.setattr(bridge, "Microphone", lambda: None)
    monkeypatch.setattr(bridge, "WebRtcServer", partial(bridge.WebRtcServer, bridge.ServerSettings(port=0)))
    return webcam


# The one that needs a calibrated headset is a fragment. tests/markers makes its calls.
@pytest.mark.parametrize("code", [each for each in examples("python") if "Rig.load" not in each.values[0]])
def test_programs_run(code, webcam, capsys):
    exec(code, names := {})
    if "main" in names and "asyncio.run" not in code:
        asyncio.run(names["main"]())
    assert bool(capsys.readouterr().out) == ("print(" in code)


@pytest.mark.parametrize(
    "words",
    [
        words
        for words in command_lines(blocks("docs/guides.md", "sh"))
        if words[0] in ("enrol", "run") and "--model" not in words  # tests/expression trains one, and runs it.
    ],
    ids=" ".join,
)
def test_the_guides_run(words, webcam, receiver, request):
    request.addfinalizer(partial(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM)))
    camera = "worn.mp4" if "--profile" in words else "bare.mp4"
    with pytest.raises(SystemExit) as ending:
        main([camera if word == "0" else word for word in words])
    assert ending.value.code == 0
    if "--virtual-camera" in words:
        assert [(each.state.worn, each.state.tracked) for each in webcam.results] == [(True, True)] * 2
    if "--livelink" in words:
        assert bridge.LiveLinkPacket.decode(receiver.recv(2000)).subject == "Barefaced"
