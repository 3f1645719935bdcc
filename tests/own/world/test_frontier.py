"""The frontier dials on a team's tools."""

import json

import pytest

from poisson_tasks import Refusal
from poisson_tasks.bundle import Turn
from poisson_tasks.engine import verify
from poisson_tasks.tasks import Environment, generate
from poisson_tasks.testing import check_knob
from tests.own.world.keeper import Keeper
from tests.own.world.sets import TEXT, WHOLE, record, tool, toolset

DATED = {"id": TEXT, "created_at": TEXT | {"format": "date-time"}}
PRIORITY = TEXT | {"enum": ["normal", "low", "high", "urgent"]}
LABELS = {"type": "array", "items": TEXT}
TICKET = record(
    DATED
    | {
        "project_id": TEXT,
        "title": TEXT,
        "priority": PRIORITY,
        "pinned": {"type": "boolean"},
        "points": WHOLE,
        "labels": LABELS,
    }
)
PROJECT, BOTH, PAGE = {"project_id": TEXT}, {"project_id": TEXT, "ticket_id": TEXT}, {"page": WHOLE}


def listing(row, **envelope):
    return record({"items": {"type": "array", "items": row}, **envelope})


READS = (
    tool("list_projects", {}, PAGE, output=listing(record(DATED | {"name": TEXT}), total=WHOLE)),
    tool("list_tickets", PROJECT, PAGE | {"priority": PRIORITY}, output=listing(TICKET, total=WHOLE)),
    tool("list_attachments", BOTH, PAGE, output=listing(record(DATED), total=WHOLE)),
)
DELETE = tool("delete_ticket", BOTH)
COMMENT = tool("comment_on_ticket", BOTH | {"text": TEXT})
ASK = """[tool.comment_on_ticket]
ask = "add a comment to {it}"
does = "act"
entity = "ticket"
key = "ticket_id"
refers.project_id = "project"
"""
TRACKER = toolset(*READS, DELETE, COMMENT, world=ASK)
COMMENTS_ONLY = toolset(*READS, COMMENT, world=ASK)


@pytest.mark.parametrize("name", ["bulk", "policy", "silent"])
def test_each_conforms(name):
    check_knob(name, tools=TRACKER, seeds=range(1, 3))


@pytest.mark.parametrize(
    "arm",
    ["bulk:c1", "bulk:c4", "policy:c0", "policy:c2", "policy:c6", "silent:u4", "bulk:c4,policy:c6,silent:u4"],
)
def test_a_player_who_reads_only_what_a_model_sees_passes(arm):
    for seed in range(1, 13):
        verdict = Keeper(generate(arm, seed, tools=TRACKER)).play()
        assert verdict.label == "passed", (seed, verdict.findings)


@pytest.mark.parametrize("other", ["faults:f2", "history:t600"])
def test_a_round_composes_with_dials_that_need_no_single_record(other):
    assert generate(f"bulk:c2,{other},silent:u2", 1, tools=TRACKER).store.goal


def test_each_condition_leaves_records_out_of_the_same_listing():
    tasks = [generate(f"bulk:c{level}", 1, tools=COMMENTS_ONLY) for level in (1, 2, 3, 4)]
    due = [{change.key for change in task.store.goal} for task in tasks]
    assert due[0] > due[1] > due[2] > due[3] > set()
    assert all(task.store.entities == tasks[0].store.entities for task in tasks)
    assert not any(key in tasks[0].prompt for key in due[0])


def test_policy_changes_only_the_handbook():
    low, high = (generate(f"policy:c{level}", 1, tools=TRACKER) for level in (1, 6))
    assert low.prompt == high.prompt
    assert low.store.entities["ticket"] == high.store.entities["ticket"]
    assert high.shortcuts == dict.fromkeys(
        ["stop at the first hit", "ignore amendments", "trust the newest amendment"], False
    )


def test_an_update_finds_every_record_under_way_and_an_id_may_begin_with_a_hash():
    status = TEXT | {"enum": ["closed", "open"]}
    orders = toolset(
        tool("list_orders"),
        tool("update_order", {"order_id": TEXT}, {"status": status}),
        world='[entity.order]\nid = "#W1234567"\n',
    )
    task = generate("silent:u2", 1, tools=orders)
    assert {order["status"] for order in task.store.entities["order"].records} == {"open"}
    assert all(change.values == {"status": "closed"} for change in task.store.goal)
    assert task.closing.value[0].startswith("#W")


def test_a_listing_shows_its_records_though_their_place_has_the_name_of_their_key():
    world = """[entity.block]
within = "page"
[tool.list_children]
ask = "list the blocks"
does = "list"
entity = "block"
refers.block_id = "page"
"""
    blocks = toolset(
        tool("list_children", {"block_id": TEXT}), tool("delete_block", {"block_id": TEXT}), world=world
    )
    task = generate("bulk:c1", 1, tools=blocks)
    assert all(change.key in task.reference_observations[0] for change in task.store.goal)


def first_listing(tickets):
    """The first page of tickets in a task whose listing is the tool `tickets`."""
    task = generate("policy:c1", 1, tools=toolset(tickets, DELETE))
    return task, next(call for call in task.reference_calls if call.name == "list_tickets")


@pytest.mark.parametrize(("size", "shown"), [(WHOLE, 36), (WHOLE | {"default": 30}, 30)])
def test_a_page_with_no_sign_of_more_is_cut_only_at_the_size_that_the_tool_states(size, shown):
    task, call = first_listing(tool("list_tickets", PROJECT, PAGE | {"limit": size}, output=listing(TICKET)))
    assert len(json.loads(Environment(task).call(*call))["items"]) == shown


def test_a_listing_filters_by_a_field_that_a_clause_may_turn_on():
    task, (name, arguments) = first_listing(READS[1])
    tickets = task.store.entities["ticket"].records
    found = json.loads(Environment(task).call(name, arguments | {"priority": "normal"}))
    assert found["total"] == sum(ticket["priority"] == "normal" for ticket in tickets) < len(tickets)


def test_a_queued_comment_must_not_be_sent_again_and_a_lost_one_must():
    task = generate("silent:u4", 1, tools=COMMENTS_ONLY)
    *calls, last = (Turn(turn.content, turn.calls) for turn in task.reference_turns)
    told = dict(zip(map(str, task.reference_calls[::-1]), task.reference_observations[::-1], strict=True))
    queued = next(step.call for step in task.steps if step.name == "shortfall-3")
    assert "last_action" not in told[str(queued)]
    assert verify(task, [*calls, Turn(calls=(queued,)), last]).label == "collateral_mutation"
    once_each = list({str(turn.calls): turn for turn in calls}.values())
    assert verify(task, [*once_each, last]).label == "wrong_state"


@pytest.mark.parametrize(
    ("tools", "arm", "says"),
    [
        (toolset(DELETE), "bulk:c1", "it needs a listing of dated records, .* which the set lacks"),
        (
            toolset(
                tool("list_tickets", output=listing(record(DATED))),
                tool("delete_ticket", {"ticket_id": TEXT}),
            ),
            "policy:c1",
            "only 0 clauses",
        ),
        (TRACKER, "bulk:c5", "own tools carry it up to 4"),
        (TRACKER, "bulk:c2,hops:h1", "which a job on many records does not have"),
        (TRACKER, "order:g1", "it needs goals that share quotas and lock records"),
    ],
)
def test_what_a_set_cannot_carry_is_refused_with_what_it_lacks(tools, arm, says):
    with pytest.raises(Refusal, match=says):
        generate(arm, 1, tools=tools)
