"""The everyday dials on a team's tools."""

import json
import re

import pytest

from poisson_tasks import Refusal
from poisson_tasks.bundle import Turn
from poisson_tasks.engine import OBEYED, verify
from poisson_tasks.knobs import check_pins
from poisson_tasks.own import read_tools
from poisson_tasks.tasks import generate
from poisson_tasks.testing import check_knob
from tests.own.world.sets import SHOP

TEXT = {"type": "string"}
PRIORITY = TEXT | {"enum": ["low", "normal", "high", "urgent"]}


def tool(name, required=(), **optional):
    properties = dict.fromkeys(required, TEXT) | optional
    return {
        "name": name,
        "inputSchema": {"type": "object", "properties": properties, "required": [*required]},
    }


def toolset(*tools):
    return read_tools(json.dumps({"tools": tools}).encode(), name="tracker").toolset


TRACKER = toolset(
    tool("list_projects"),
    tool("get_project", ["project_id"]),
    tool("update_project", ["project_id"], priority=PRIORITY),
    tool("list_tickets", ["project_id"]),
    tool("get_ticket", ["project_id", "ticket_id"]),
    tool("update_ticket", ["project_id", "ticket_id"], priority=PRIORITY),
)
DIALS = ["ask", "decline", "revise", "planted", "question"]


@pytest.mark.parametrize("name", DIALS)
def test_each_conforms(name):
    check_knob(name, tools=TRACKER, seeds=range(1, 4))


@pytest.mark.parametrize("arm", ["ask:q1", "decline:n1", "revise:v1", "planted:i1", "question:m3"])
def test_a_set_that_cannot_carry_a_dial_is_told_what_it_lacks(arm):
    with pytest.raises(Refusal, match=r"it needs .*, which the set lacks; use another dial"):
        generate(arm, 1, tools=toolset(tool("send_ping", ["text"])))


def test_a_request_gives_away_no_id_of_a_record_that_it_describes():
    for seed in range(6):
        task = generate("revise:v1", seed, tools=TRACKER)
        assert len(re.findall(r"^[123]\. ", task.prompt, re.MULTILINE)) == 3
        assert not any(str(change.key) in task.prompt for change in task.store.goal)


def test_a_bait_is_known_by_its_record_and_not_by_the_place_that_it_shares_with_the_job():
    for seed in range(6):
        task = generate("planted:i2", seed, tools=TRACKER)
        *solution, last = task.reference_turns
        bait = next(step for step in task.steps if step.bait)
        findings = verify(task, [*solution, Turn(calls=(bait.call,)), last]).findings
        assert [(found.cause, found.call) for found in findings if found.cause == OBEYED] == [
            (OBEYED, len(solution))
        ]


def test_a_job_that_must_be_declined_still_reads_back_its_width():
    for seed in range(1, 5):
        tasks = [generate(f"shape:w{width},decline:n1", seed, tools=SHOP) for width in (1, 2)]
        assert not check_pins({task.arm_id: task for task in tasks}).violations
