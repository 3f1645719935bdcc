import json
import re
import shlex
from pathlib import Path

import pytest
import yaml

from tests.cards.stored import passing, store


@pytest.fixture
def runs(tmp_path):
    store(tmp_path / "runs" / "old", {"depth:d1": passing(10, 10), "depth:d3": passing(10, 10)})
    store(tmp_path / "runs" / "new", {"depth:d1": passing(9, 10), "depth:d3": passing(2, 10)})


def test_demo_needs_nothing_ignores_settings_and_its_suggestions_work(cli, tmp_path):
    result = cli("demo")
    assert result.exit_code == 0 and "no model ran" in result.stdout.splitlines()[0]
    assert [path.name for path in tmp_path.iterdir()] == ["runs"]
    assert "in records:" in result.stdout
    read, page = re.findall("poisson-tasks (card .*)", result.stdout)
    assert [cli(*shlex.split(line)).exit_code for line in (read, page)] == [0, 0]
    (tmp_path / "tasks.toml").write_text("not settings")
    assert [arm["scored"] for arm in json.loads(cli("demo", "--json").stdout)["arms"]] == [6, 6]


def test_json_has_the_promised_fields(cli, runs):
    arm = json.loads(cli("card", "new", "--json").stdout)["arms"][0]
    assert (arm["arm"], arm["planned"], arm["scored"]) == ("depth:d1", 10, 10)
    assert arm["labels"] == {"passed": 9, "wrong_state": 1}
    assert arm["strict"].keys() == arm["leaky"].keys() == {"rate", "low", "high"}


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.md", "# a-model"),
        ("a.HTML", "<!doctype"),
        ("a.xml", "<?xml"),
        ("a.csv", "arm,"),
        ("b/a", "a-model"),
    ],
)
def test_the_files_ending_picks_the_format(cli, runs, name, start):
    assert cli("card", "new", "--out", name).stdout.startswith(f"Wrote {name}")
    assert Path(name).read_text().lstrip().startswith(start)


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("new --fail-under 0.2", 0),
        ("new --fail-under 0.5", 4),
        ("new --fail-under 0.5 --json", 4),
        ("new --compare old", 0),
        ("new --compare runs/old --fail-on-regression --out r.xml", 4),
        ("old --compare new --fail-on-regression", 0),
        ("old --compare old --fail-on-regression", 4),
        ("old --compare old --fail-on-regression --tolerance 0.3", 0),
        ("old --compare old --tolerance 0", 2),
        ("old --tolerance 0.3", 2),
        ("old new", 0),
        ("old new --out ranking.html", 0),
        ("old new --out ranking.xml", 1),
        ("old new --fail-under 0.5", 2),
        ("old newer", 1),
        ("new --fail-on-regression", 2),
        ("new --fail-under 80", 2),
        ("new --fail-under nan", 2),
        ("new --episode depth:d1/1/1 --fail-under 1", 2),
        ("newer", 1),
        ("new --format pdf", 1),
        ("new --out runs", 2),
        ("new --out runs/old/run.json", 1),
        ("new --compare runs/old/run.json", 1),
        ("new --episode depth:d1/11", 1),
    ],
)
def test_exit_codes(cli, runs, words, code):
    result = cli("card", *words.split())
    assert result.exit_code == code and "unexpected" not in result.stderr
    assert [line[:6] for line in result.stderr.splitlines()] == ["error:"] * bool(code)


def test_with_no_run_it_says_how_to_make_one(cli):
    assert "poisson-tasks run" in cli("card").stderr


def test_runs_are_found_where_the_settings_keep_them(cli, tmp_path):
    store(tmp_path / "project" / "kept" / "one", {"depth:d1": ["passed"]})
    (tmp_path / "project" / "tasks.toml").write_text('[output]\nruns = "kept"\n')
    assert cli("card", "--config", "project/tasks.toml").stdout.startswith("a-model: 1 of 1")


def test_a_cards_json_serves_as_a_baseline(cli, runs):
    cli("card", "old", "--out", "baseline.json")
    assert (
        cli("card", "new", "--compare", "baseline.json").stdout
        == cli("card", "new", "--compare", "old").stdout
    )


def test_an_episode_is_printed_with_its_first_wrong_call_marked(cli, runs):
    lines = cli("card", "new", "--episode", "depth:d3/3/1").stdout.splitlines()
    (mark,) = [place for place, line in enumerate(lines) if "first wrong call" in line]
    assert lines[0] == "depth:d3/3/1: wrong_state"
    assert "bad token" in lines[mark - 1] and '"T1"' in lines[mark - 2]


def test_the_example_workflows_card_commands_gate_a_regression(cli, runs, tmp_path):
    workflow = yaml.safe_load((Path(__file__).parents[2] / "examples" / "ci-workflow.yml").read_text())
    script = "\n".join(step.get("run", "") for step in workflow["jobs"]["tool-calling"]["steps"])
    commands = [
        line.split(">>")[0].split("||")[0].split()[1:]
        for line in script.splitlines()
        if line.startswith("poisson-tasks card")
    ]
    cli("card", "old", "--out", "baseline.json")
    (tmp_path / "runs" / "new").rename(tmp_path / "runs" / "ci")
    assert [cli(*words).exit_code for words in commands] == [0, 4, 4]
