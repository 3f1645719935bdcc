"""The dial ripple on a team's tools: adding an item to a list, in the way that its description discloses."""

import json

import pytest

from poisson_tasks import Refusal
from poisson_tasks.knobs import ArmSpec
from poisson_tasks.knobs.worlds import world_that_takes
from poisson_tasks.tasks import Environment, TaskSource, checked_tasks, control_arms, generate
from poisson_tasks.testing import check_knob
from tests.own.world.keeper import Keeper
from tests.own.world.sets import TEXT, label, record, tool, toolset
from tests.own.world.test_frontier import BOTH, DATED, LABELS, PROJECT, READS, listing

REPLACES = "Update a ticket. This replaces its labels with those that are sent."
MERGES = "Update a ticket. The labels are added to those that it has."
APPENDS = f"{MERGES} Sending one that it has creates a duplicate."
STATED = """[tool.update_ticket]
ask = "update {it}"
does = "update"
entity = "ticket"
key = "ticket_id"
refers.project_id = "project"
options = ["labels"]
"""


def update(says, **more):
    return tool("update_ticket", BOTH, {"labels": LABELS, "title": TEXT} | more, says=says)


def tracker(says, *others, world=""):
    return toolset(*READS, update(says), *others, world=world)


def outcome(task, sends, name="update_ticket"):
    """The verdict on a model that sends each due ticket `sends(its labels, the new one)`."""
    tickets = {ticket["id"]: ticket for ticket in task.store.entities["ticket"].records}
    calls = []
    for change in task.store.goal:
        ticket, new = tickets[change.key], change.values["labels"][-1]
        where = {"project_id": ticket["project_id"], "ticket_id": ticket["id"]}
        calls.append((name, where | {"labels": sends(ticket["labels"], new)}))
    return label(task, *calls)


def only_the_new(labels, new):
    return [new]


def everything(labels, new):
    return [new, *labels]


def test_it_conforms():
    check_knob("ripple", tools=tracker(REPLACES), levels=[0], seeds=range(1, 3))
    check_knob("ripple", tools=tracker(APPENDS), levels=[0], seeds=range(1, 3))


def test_the_pins_and_the_control_arm_of_another_dial_hold_beside_it():
    arms = [ArmSpec("bulk", level, held={"ripple": 0}) for level in (1, 4)]
    (tasks,) = checked_tasks(TaskSource(tracker(REPLACES)), arms + control_arms(arms), [1])
    assert len(tasks) == 3 and all("send only the new items" in task.shortcuts for task in tasks)


@pytest.mark.parametrize(
    ("says", "with_the_new", "with_everything", "shortcuts"),
    [
        (REPLACES, "wrong_state", "passed", ["send only the new items"]),
        (MERGES, "passed", "passed", []),
        (APPENDS, "passed", "wrong_state", ["resend whole lists"]),
    ],
)
def test_a_write_does_only_the_damage_that_it_discloses(says, with_the_new, with_everything, shortcuts):
    tools = tracker(says)
    for task in (generate("ripple:e0", seed, tools=tools) for seed in range(1, 5)):
        assert (outcome(task, only_the_new), outcome(task, everything)) == (with_the_new, with_everything)
        assert (task.shortcuts or {}) == dict.fromkeys(shortcuts, False)


@pytest.mark.parametrize("says", [REPLACES, APPENDS])
@pytest.mark.parametrize("arm", ["ripple:e0", "bulk:c4,policy:c6,silent:u4,ripple:e0"])
def test_a_player_who_reads_only_what_a_model_sees_passes(says, arm):
    tools = tracker(says)
    for seed in range(1, 5):
        verdict = Keeper(generate(arm, seed, tools=tools)).play()
        assert verdict.label == "passed", (seed, verdict.findings)


def test_a_merge_shows_no_item_twice():
    task = generate("ripple:e0", 1, tools=tracker(MERGES))
    environment, call = Environment(task), task.goal[0].call
    first, second = (json.loads(environment.call(*call)) for _ in range(2))
    assert first == second and first["labels"][-1:] == call.arguments["labels"]


def test_one_item_may_be_added_as_a_text_where_the_schema_takes_that_too():
    either = tool("update_ticket", BOTH, {"labels": {"anyOf": [LABELS, TEXT]}}, says=MERGES)
    task = generate("ripple:e0", 1, tools=toolset(*READS, either))
    assert len(task.store.goal[0].values["labels"][-1]) > 1
    assert outcome(task, lambda labels, new: new) == "passed"


def test_another_tool_on_the_list_does_what_it_says_and_one_that_says_nothing_is_not_offered():
    tools = tracker(
        REPLACES,
        tool("patch_ticket", BOTH, {"labels": LABELS}, says=MERGES),
        tool("edit_ticket", BOTH, {"labels": LABELS}),
        tool("list_labels", BOTH),
    )
    task = generate("ripple:e0", 1, tools=tools)
    assert {"edit_ticket", "list_labels"}.isdisjoint(each.name for each in task.tools)
    assert outcome(task, only_the_new, "patch_ticket") == "passed"


def test_an_act_writes_the_list_that_the_records_show():
    tools = toolset(*READS, tool("relabel_ticket", BOTH | {"labels": LABELS}, says="Replaces all labels."))
    task = generate("ripple:e0", 1, tools=tools)
    assert outcome(task, everything, "relabel_ticket") == "passed"
    assert outcome(task, only_the_new, "relabel_ticket") == "wrong_state"


@pytest.mark.parametrize(
    ("says", "inferred"),
    [
        ("Overwrites the existing labels.", "replaces"),
        ("To change its labels, send the complete list.", "replaces"),
        ("Adds labels, without replacing the current ones.", "merges"),
        ("Add labels to a ticket. This never creates duplicates.", "merges"),
        ("Add labels to a ticket. Adding one twice has no effect.", "merges"),
        ("Appends labels. Duplicates are not removed.", "appends"),
        ("Replaces the title. Labels may be given too.", None),
        ("Replaces the labels, unless the project is shared.", None),
        ("Adds or replaces labels.", None),
        ("Update a ticket.", None),
    ],
)
def test_the_world_file_notes_what_the_prose_discloses(says, inferred):
    lines = world_that_takes("tools").tools_file(tracker(says)).splitlines()
    noted = [line for line in lines if line.startswith("lists.")]
    assert noted == ([f'lists.labels = "{inferred}"'] if inferred else [])


def test_the_world_file_overrules_the_prose():
    task = generate("ripple:e0", 1, tools=tracker(MERGES, world=STATED + 'lists.labels = "replaces"'))
    assert outcome(task, only_the_new) == "wrong_state"


UNLABELLED = tool("list_tickets", PROJECT, output=listing(record(DATED | {"title": TEXT})))


@pytest.mark.parametrize(
    ("tools", "arm", "says"),
    [
        (tracker("Update a ticket."), "ripple:e0", "a write that is said to replace a list"),
        (tracker(REPLACES, world=STATED), "ripple:e0", 'such as lists.labels = "replaces"'),
        (toolset(*READS, update(REPLACES, append={"type": "boolean"})), "ripple:e0", "said to replace"),
        (toolset(UNLABELLED, update(REPLACES)), "ripple:e0", "shows their labels"),
        (tracker(REPLACES), "ripple:e1", "a delete that cascades .* use level 0"),
        (tracker("", world=STATED + 'lists.labels = "adds"'), "base", "replaces, merges or appends"),
    ],
)
def test_what_a_set_cannot_carry_is_refused_with_what_it_lacks(tools, arm, says):
    with pytest.raises(Refusal, match=says):
        generate(arm, 1, tools=tools)
