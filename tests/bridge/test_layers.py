"""The bridge's own order: each part imports only from those before it."""

import re
from pathlib import Path

import pytest

import barefaced_bridge

PACKAGE = Path(barefaced_bridge.__file__).parent
LAYERS = [
    *("network", "recorder", "audio", "curves", "video", "webrtc", "unreal", "trackers"),
    *("settings", "assembly", "doctor", "studio", "cli"),
]


def test_every_part_has_its_place():
    assert {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("[!_]*.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_a_part_imports_only_those_before_it(layer):
    text = "".join(path.read_text("utf-8") for path in [*PACKAGE.glob(f"{layer}/*.py"), *PACKAGE.glob(f"{layer}.py")])
    assert set(re.findall(r"from barefaced_bridge\.(\w+)", text)) <= set(LAYERS[: LAYERS.index(layer) + 1])
