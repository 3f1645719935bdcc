"""What the release of format 2 stored opens whole. format2/ was written by it: never write that again."""

import json
import re
import shutil
import tomllib
from pathlib import Path

import pytest

from poisson_tasks.cards import build_card, read_card
from poisson_tasks.runs import RunFolder, load_settings
from poisson_tasks.tasks import read_bundles, self_check, verify

FOLDER = Path(__file__).with_name("format2")
TOOL_FILE = FOLDER.with_name("format1") / "own" / "shop.yaml"
PROJECTS = ["records", "own", "cases"]


def copy_of(project, folder):
    """The project as its user has it, with its run under runs/. Returns the run's folder."""
    shutil.copytree(FOLDER / project, folder, dirs_exist_ok=True)
    shutil.copy(TOOL_FILE, folder)
    (folder / "runs").mkdir()
    return (folder / "run").rename(folder / "runs" / "run")


def files_of(run):
    return {path.name: path.read_bytes() for path in run.glob("*.json*")}


@pytest.mark.parametrize("folder", ["", *(f"{project}/run" for project in PROJECTS)])
def test_tasks_open_whole_and_judge_rightly(folder):
    path = FOLDER / folder / "tasks.jsonl"
    tasks = list(read_bundles(path))
    # A task's id is the hash of all its content, and the self-check holds it to that.
    assert [task.task_id for task in tasks] == re.findall(r'"task_id":"(\w+)"', path.read_text())
    assert len(tasks) >= 3 and not any(map(self_check, tasks))


@pytest.mark.parametrize("project", PROJECTS)
def test_a_run_replays_to_the_same_verdicts(project):
    run = RunFolder(FOLDER / project / "run")
    labels = [episode.label for episode in run]
    assert [episode.judge(run.task(episode)).label for episode in run] == labels
    assert "passed" in labels and len(set(labels)) > 1


@pytest.mark.parametrize("project", PROJECTS)
def test_a_card_loses_nothing_and_its_run_gives_it_again(project):
    stored = json.loads((FOLDER / project / "card.json").read_text())
    assert json.loads(read_card(FOLDER / project / "card.json").to_json()) == stored
    assert json.loads(build_card(FOLDER / project / "run").to_json()) == stored


@pytest.mark.parametrize("project", PROJECTS)
def test_a_run_whose_generator_is_gone_says_so_and_is_left_whole(cli, tmp_path, project):
    run = copy_of(project, tmp_path)
    before = files_of(run)
    refused = cli("run", "--yes", "--run", "run")
    assert refused.exit_code == 1 and "generator" in refused.stderr and "new run" in refused.stderr
    assert "runs/run has the tasks of another generator" in " ".join(cli("run", "--dry-run").stdout.split())
    anew = json.loads(cli("run", "--yes", "--json").stdout)
    assert anew["complete"] and anew["run"] != "run" and anew["kept"] == 0
    assert "different generator versions" in cli("card", anew["run"], "--compare", "run").stderr
    assert files_of(run) == before


def test_a_file_of_cases_gives_the_requests_and_solutions_that_it_gave(tmp_path):
    run = copy_of("cases", tmp_path)
    source = load_settings(tmp_path / "tasks.toml").task_source()
    for old in read_bundles(run / "tasks.jsonl"):
        new = source.generate("base", old.seed)
        assert (new.case, new.prompt, new.user) == (old.case, old.prompt, old.user)
        assert verify(new, old.reference_turns).strict_pass


def test_a_world_file_still_decides_and_needs_no_mending(cli, tmp_path):
    copy_of("own", tmp_path)
    world = Path("world.toml").read_text()
    old_ask = tomllib.loads(world)["tool"]["cancelOrder"]["ask"]
    Path("world.toml").write_text(edited := world.replace(old_ask, "call off {it}"))
    assert cli("doctor", "--offline", "--fix").exit_code == 0 and Path("world.toml").read_text() == edited
    source = load_settings().task_source()
    tasks = (source.generate("base", seed) for seed in range(1, len(source.tools.tools) + 1))
    assert "call off" in next(task.prompt for task in tasks if task.asks_for == "cancelOrder").lower()
