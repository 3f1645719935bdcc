"""The dials on a team's tools."""

import json
import subprocess
import sys

import pytest

from poisson_tasks import Refusal
from poisson_tasks.knobs import HOP, arm_from_id
from poisson_tasks.knobs.worlds import world_that_takes
from poisson_tasks.tasks import TaskSource, checked_tasks, control_arms, generate, self_check
from tests.own.world.sets import DESK, DESK_TOOLS, ROOT, TEXT, tool, toolset

CONTRASTS = (
    "arguments:a1 arguments:a2",
    "block:k6 block:k9",
    "depth:d1 depth:d3",
    "distractor:r0 distractor:r2",
    "faults:f0 faults:f2",
    "haystack:n1 haystack:n100",
    "history:t0 history:t600",
    "hops:h0 hops:h1",
    "ladder:l2",
    "landed:x0 landed:x2",
    "rule:c0 rule:c4",
    "shape:w2 shape:w4",
    "similarity:s0 similarity:s3",
    "spread:p1 spread:p4",
)


@pytest.mark.parametrize("ids", CONTRASTS)
def test_a_dial_keeps_its_pins_and_its_tasks_are_sound(ids):
    arms = [arm_from_id(id) for id in ids.split()]
    for tasks in checked_tasks(TaskSource(DESK), arms + control_arms(arms), range(1, 7)):
        assert not any(map(self_check, tasks))


@pytest.mark.parametrize("arm", ["haystack:n10", "spread:p2"])
def test_an_id_that_must_be_fetched_is_not_in_the_request(arm):
    unlisted = toolset(tool("cancel_order", {"order_id": TEXT}), tool("get_agent", {"agent_id": TEXT}))
    task = generate(arm, 1, tools=unlisted)
    assert task.reference_calls[-1].arguments["order_id"] not in task.prompt and not self_check(task)


def test_a_register_is_invented_only_where_the_team_has_no_listing():
    assert "list_register" not in {each.name for each in generate("haystack:n10", 1, tools=DESK).tools}


def test_further_hops_are_asked_for_once_the_file_keeps_to_the_jobs_that_have_them():
    with pytest.raises(Refusal, match="set hops = 2 at the top of world"):
        generate("hops:h2", 1, tools=DESK)
    deeper = toolset(*DESK_TOOLS, world="hops = 2\n" + world_that_takes("tools").tools_file(DESK))
    for _, task in checked_tasks(
        TaskSource(deeper), [arm_from_id("hops:h1"), arm_from_id("hops:h2")], range(1, 5)
    ):
        assert [step.tool for step in task.steps if step.name.startswith(HOP)] == [
            "list_tickets",
            "list_comments",
        ]
        assert not any(value in task.prompt for value in task.reference_calls[-1].arguments.values())


@pytest.mark.parametrize(
    ("arm", "cure"),
    [
        ("depth:d2", "declare a flow"),
        ("hops:h1", "a listing"),
        ("arguments:a2", "lower level"),
        ("spread:p1", "id"),
    ],
)
def test_what_a_set_cannot_support_is_refused_with_the_cure(arm, cure):
    with pytest.raises(Refusal, match=cure):
        generate(arm, 1, tools=toolset(tool("ring_bell")))


def test_the_example_and_the_checks_run(tmp_path):
    (tmp_path / "desk.json").write_text(json.dumps({"tools": DESK_TOOLS}))
    for words, says in (
        (["examples/own_tools.py"], "The reference: passed"),
        (["checks/corpus_tasks.py", tmp_path], "12 of 12 tools are asked for"),
        (["checks/corpus_domains.py", "--domains", "3"], "operations recovered"),
    ):
        assert says in subprocess.check_output([sys.executable, *words], cwd=ROOT, text=True)
