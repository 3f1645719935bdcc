"""What an earlier release stored opens whole. format1/ was written by that release: never write it again."""

import json
import shutil
import tomllib
from pathlib import Path

import msgspec
import pytest

from poisson_tasks.cards import build_card, compare, read_card
from poisson_tasks.registration import validate_preregistration
from poisson_tasks.runs import RunFolder, load_settings, run
from poisson_tasks.tasks import generate, read_bundles, self_check

FOLDER = Path(__file__).with_name("format1")
LABELS = ["passed", "wrong_state", "api_error", "malformed_call"]


def as_json(value):
    return json.loads(msgspec.json.encode(value))


@pytest.mark.parametrize("name", ["tasks.jsonl", "tasks.parquet", "own/run/tasks.jsonl"])
def test_tasks_open_and_judge_rightly(name):
    tasks = list(read_bundles(FOLDER / name))
    assert len(tasks) >= 2 and not any(map(self_check, tasks))


def test_a_run_opens_and_is_judged_as_it_was():
    stored = RunFolder(FOLDER / "stored")
    assert [episode.label for episode in stored] == LABELS
    assert [episode.judge(stored.task(episode)).label for episode in stored] == LABELS
    card = build_card(stored)
    assert (card.planned, card.scored, card.instrument_failures) == (4, 3, 1)
    assert card.tokens == stored.spent().tokens > 0


def test_settings_give_the_plan_that_they_gave():
    settings, manifest = load_settings(FOLDER / "tasks.toml"), RunFolder(FOLDER / "stored").manifest
    assert (tuple(settings.arms()), tuple(settings.seeds())) == (manifest.specs, manifest.seeds)
    assert (settings.attempts(), settings.model.price.output, settings.tasks.salt) == (4, 4, "pepper")
    assert settings.decoding.model_dump(exclude_none=True) == manifest.decoding


def test_a_card_loses_nothing_and_its_run_gives_the_same_figures():
    card, rebuilt = read_card(FOLDER / "own/card.json"), build_card(FOLDER / "own/run")
    assert as_json(card) == json.loads((FOLDER / "own/card.json").read_text())
    assert card.comparison and card.gates and card.failed
    for old, new in zip(as_json(card.arms), as_json(rebuilt.arms), strict=True):
        # A task's row has more fields now.
        pairs = zip(old.pop("tasks"), new.pop("tasks"), strict=True)
        assert all(was.items() <= now.items() for was, now in pairs) and old == new
    assert rebuilt.failed == card.failed
    assert compare(rebuilt, card).comparison.overall.change.difference == 0


def test_a_run_on_own_tools_is_left_whole_when_its_settings_run_again(tmp_path):
    """Its generator is gone, so the settings begin a new run, in which their intent still holds."""
    shutil.copytree(FOLDER / "own", tmp_path, dirs_exist_ok=True)
    old = shutil.copytree(tmp_path / "run", tmp_path / "runs/own")
    outcome = run(load_settings(tmp_path / "tasks.toml"))
    assert (outcome.kept, outcome.finished) == (0, 24) and outcome.folder.manifest.generator_version != "1"
    assert (old / "episodes.jsonl").read_bytes() == (FOLDER / "own/run/episodes.jsonl").read_bytes()
    tools = load_settings(tmp_path / "tasks.toml").reading().toolset
    tasks = [generate("base", seed, tools=tools) for seed in range(len(tools.tools))]
    assert " off" in next(task.prompt for task in tasks if task.asks_for == "cancelOrder")


def test_the_keys_of_own_settings_still_decide(tmp_path):
    shutil.copytree(FOLDER / "own", tmp_path, dirs_exist_ok=True)
    settings = load_settings(tmp_path / "tasks.toml")
    flow = {"from": "createInvoice.id", "to": "cancelOrder.order_id"}
    tools = (
        settings.changed(own={"write": ["get*"], "read": ["payInvoice"], "flow": [flow]}).reading().toolset
    )
    offered = {tool.name: tool.writes for tool in generate("base", 1, tools=tools).tools}
    assert offered["getOrder"] and not offered["payInvoice"]
    assert "createInvoice.id:cancelOrder.order_id" in map(str, tools.flows)


def test_a_registration_keeps_its_hash():
    path = FOLDER / "registration.json"
    assert as_json(validate_preregistration(path)) == json.loads(path.read_text())


def test_a_verifiers_config_names_the_tasks_that_it_named():
    from poisson_tasks.export import ExportTaskset, ExportTasksetConfig

    config = tomllib.loads((FOLDER / "verifiers.toml").read_text())["env"]["taskset"]
    tasks = ExportTaskset(ExportTasksetConfig(**config)).load()
    assert [task.key for task in tasks] == [generate("faults:f1", seed).task_id for seed in (1, 2)]
