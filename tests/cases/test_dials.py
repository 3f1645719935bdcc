"""Dials on cases, and the tasks of a case as the file around it changes."""

import json
import pickle
from pathlib import Path

import pytest

from poisson_tasks.knobs import arm_from_id
from poisson_tasks.runs import Settings, load_settings, make_plan
from poisson_tasks.tasks import checked_tasks, control_arms, read_bundles, self_check
from tests.cases.support import HELLO, LATE, LOOK, REFUND, TOOLS, TOTAL, init, label, source_of, task_of

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    "ids",
    [
        "faults:f0 faults:f4",
        "landed:x0 landed:x1 landed:x2",
        "history:t0 history:t2400",
        "block:k8 block:k64",
        "distractor:r0 distractor:r14",
        "faults:f0,landed:x1,history:t300,distractor:r4 faults:f2,landed:x1,history:t300,distractor:r4",
    ],
)
def test_a_dial_holds_its_pins_and_each_task_judges_rightly(tmp_path, ids):
    arms = [*map(arm_from_id, ids.split())]
    source = pickle.loads(pickle.dumps(source_of(tmp_path, LATE + TOTAL + HELLO)))
    by_seed = list(checked_tasks(source, arms + control_arms(arms), range(1, 4)))
    assert [tasks[0].case for tasks in by_seed] == ["hello", "late order", "total"]
    assert not [problem for tasks in by_seed for task in tasks for problem in self_check(task)]


def test_an_outage_must_be_retried(tmp_path):
    task = task_of(tmp_path, LATE, "faults:f1")
    assert [label(task, "Hm.", *[REFUND] * tries, "30") for tries in (1, 2, 3)] == [
        "wrong_state",
        "passed",
        "collateral_mutation",
    ]
    first, second = task_of(tmp_path, TOTAL, "faults:f1").reference_observations
    assert "unavailable" in first and second == '{"total":12.5}'


def test_the_teams_tools_stay_on_offer_and_a_lookalike_is_wrong(tmp_path):
    own = {tool["function"]["name"] for tool in TOOLS}
    assert {tool.name for tool in task_of(tmp_path, LATE).tools} == own
    assert {tool.name for tool in task_of(tmp_path, LATE, "landed:x1").tools} == own | {"check_receipt"}
    task = task_of(tmp_path, LATE, "distractor:r2")
    assert label(task, LOOK, "Hm.", ("refund_order_sandbox", REFUND[1]), "30") == "wrong_state"


def test_the_plan_and_the_card_name_the_cases_that_a_dial_cannot_reach(cli, tmp_path):
    assert init(cli, tmp_path, LATE + TOTAL, "--arm", "landed:x1").exit_code == 0
    (note,) = make_plan(load_settings(tmp_path / "tasks.toml")).notes
    assert "landed:x1" in note and "1 case ('total')" in note
    assert note in json.loads(cli("run", "--yes", "--json").stdout)["card"]["notes"]


def test_other_cases_keep_their_tasks_when_one_is_edited_added_or_moved(cli, tmp_path):
    def tasks(cases):
        init(cli, tmp_path, cases, "--arm", "faults:f2,history:t300")
        settings = load_settings(tmp_path / "tasks.toml")
        made = (settings.task_source().generate(settings.arms()[0], seed) for seed in settings.seeds())
        return {task.case: (task.seed, task.task_id) for task in made}

    before, after = tasks(LATE + TOTAL), tasks(HELLO + TOTAL.replace("order 7", "order 8") + LATE)
    assert list(after) == ["hello", "total", "late order"]
    assert after["late order"] == before["late order"] and after["total"] != before["total"]


@pytest.mark.parametrize(("asked", "each"), [(None, 1), (2, 1), (11, 3)])
def test_every_example_case_is_played_equally_often(asked, each):
    own = {"file": EXAMPLES / "shop.yaml", "cases": EXAMPLES / "shop-cases.yaml"}
    settings = Settings().changed(own=own, measure={"tasks_per_level": asked})
    source = settings.task_source()
    tasks = [source.generate("base", seed) for seed in settings.seeds()]
    assert [task.case for task in tasks] == [task.case for task in tasks[:5]] * each
    assert len({task.job for task in tasks}) == 5 * each and not any(map(self_check, tasks))


def test_a_count_leaves_no_case_out(cli, tmp_path):
    init(cli, tmp_path, LATE + TOTAL + HELLO)
    assert cli("generate", "--count", 2).exit_code == 0
    assert [task.case for task in read_bundles(tmp_path / "tasks" / "base.jsonl")] == [
        "late order",
        "total",
        "hello",
    ]
