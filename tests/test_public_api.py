"""The built-in plugins have no privilege: they use only the names that the manual lists."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PLUGINS = sorted([*ROOT.glob("plugins/**/*.py"), *ROOT.glob("examples/plugins/**/*.py")])


def listed():
    """The names that the reference lists under each module."""
    text = "".join((ROOT / "docs" / page).read_text() for page in ("python.md", "plugin-reference.md"))
    sections = re.findall(r"^### (poisson_tasks[\w.]*)\n(.*?)(?=^#|\Z)", text, re.DOTALL | re.MULTILINE)
    return {module: set(re.findall(r"^\| `(\w+)", rows, re.MULTILINE)) for module, rows in sections}


LISTED = listed()


def used_by(path):
    """Each name of core that a file imports, or takes from an imported module, with that module."""
    tree = ast.parse(path.read_text())
    modules = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (("", name.name) for name in node.names if name.name.startswith("poisson_tasks"))
        elif isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] == "poisson_tasks":
            for name in node.names:
                if f"{node.module}.{name.name}" in LISTED:
                    modules[name.asname or name.name] = f"{node.module}.{name.name}"
                else:
                    yield node.module, name.name
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in modules:
            yield modules[node.value.id], node.attr


def test_plugins_use_only_listed_names():
    unlisted = {
        f"{path.relative_to(ROOT)}: {module}.{name}"
        for path in PLUGINS
        for module, name in used_by(path)
        if name not in LISTED.get(module, ())
    }
    assert not unlisted, "add each to its module's __all__, describe it, and run `python docs/generate.py`"


@pytest.mark.parametrize(
    "code", ["from poisson_tasks.knobs.rows import ROWS", "from poisson_tasks import runs\nruns.journal"]
)
def test_the_check_sees_a_private_name(code, tmp_path):
    (path := tmp_path / "plugin.py").write_text(code)
    assert any(name not in LISTED.get(module, ()) for module, name in used_by(path))
