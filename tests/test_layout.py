"""The rules of the layout."""

import ast
from pathlib import Path

import pytest

import barefaced
import barefaced_bridge

ROOT = Path(__file__).parents[1]
LAYERS = ["errors", "face", "capture", "tracking", "synthesis", "expression", "simulation", "enrolment", "runtime"]


def imports(folder: Path) -> set[tuple[str, str]]:
    """Pairs of a file and a module that it imports."""
    found = set()
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
                found |= {(path.name, name or "") for name in names}
    return found


@pytest.mark.parametrize("layer", LAYERS[1:])
def test_a_package_imports_only_those_before_it(layer):
    later = ("barefaced_bridge", *(f"barefaced.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :]))
    assert [pair for pair in imports(ROOT / "sdk/barefaced" / layer) if pair[1].startswith(later)] == []


def test_the_bridge_uses_only_the_public_api():
    assert [pair for pair in imports(ROOT / "bridge") if pair[1].startswith("barefaced.")] == []


@pytest.mark.parametrize("package", [barefaced, barefaced_bridge])
def test_every_public_name_loads(package):
    assert all(getattr(package, name) is not None for name in package.__all__)
