"""The examples that belong to no one package, and the example plugins installed as a user installs them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


def python(*arguments, cwd, site="", code=0):
    environment = os.environ | {"PYTHONPATH": str(site)}
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert done.returncode == code, done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.name)
def test_each_example_has_help(example, tmp_path):
    assert python(example, "--help", cwd=tmp_path).startswith("usage:")


def test_one_task(tmp_path):
    printed = python(EXAMPLES / "one_task.py", cwd=tmp_path)
    assert "the reference: passed" in printed
    assert "overshoot: overshoot (monitor: went past the goal)" in printed


def test_a_contrast_and_one_that_is_refused(tmp_path):
    held, refused = python(EXAMPLES / "contrast.py", cwd=tmp_path).split("\n\n")
    assert held.startswith("Every pin holds")
    assert refused.startswith("The contrast is refused")
    assert "system-prompt" in refused


def test_installed_plugins_work_with_no_change_to_core(tmp_path):
    site, offline = tmp_path / "site", ["--no-deps", "--no-index", "--no-build-isolation"]
    python("-m", "pip", "install", *offline, "--target", site, *EXAMPLES.glob("plugins/*"), cwd=tmp_path)

    def command(line, code=0):
        return python("-m", "poisson_tasks", *line.split(), cwd=tmp_path, site=site, code=code)

    listed = json.loads(command("plugins --json"))
    assert len({plugin["package"] for plugin in listed["plugins"]}) == 6
    assert "stale" in listed["knobs"]
    assert command("generate --arm stale:o2,depth:d3 --show").count("was set to") == 3
    python("-c", "from poisson_tasks.testing import check_knob; check_knob('stale')", cwd=tmp_path, site=site)
    assert "driest bed" in command("generate --world greenhouse --arm tally:y2 --show")
    command("init --yes --provider scripted --model reference --knob stale --controls")
    command("run --yes")
    card = json.loads(command("card --json"))
    assert {arm["arm"]: arm["strict"]["rate"] for arm in card["arms"]} == {
        "stale:o0": 1,
        "stale:o2": 1,
        "stale:o8": 1,
        "stale:o0+len(o8)": 1,
    }

    (site / "poisson_stale_codes.py").write_text("import something_missing")
    assert "something_missing" in command("plugins", code=4)
    assert "stale" in command("doctor --offline", code=4)
    assert "stale did not load" in command("generate --arm stale:o2 --show", code=1)
    assert json.loads(command("card --json")) == card
