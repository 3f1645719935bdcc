"""One value as text or as an object, with or without a caller's annotations."""

import pytest

from tests.own.world.sets import TEXT, TICKET, label, record, task_for, tasks_for, tool, toolset

FLAG = {"type": "boolean"}
NOTES = {"rationale": TEXT, "confidence": TEXT | {"enum": ["LOW", "HIGH"]}}
SURE = {"rationale": "The user asked for it.", "confidence": "HIGH"}
WRAPPER = record({"name": TEXT}, NOTES | {"is_suggestion": FLAG, "notify": FLAG | {"default": True}})
TEXT_FIRST, OBJECT_FIRST = {"oneOf": [TEXT, WRAPPER]}, {"oneOf": [WRAPPER, TEXT]}


def desk(required, optional=()):
    return toolset(tool("list_tickets"), tool("update_ticket", TICKET | required, optional))


def outcome(task, **changed):
    name, arguments = task.reference_calls[-1]
    return label(task, (name, arguments | changed))


@pytest.mark.parametrize("item", [TEXT_FIRST, OBJECT_FIRST])
def test_a_lists_items_may_be_wrapped_and_annotated_but_not_only_suggested(item):
    for task in tasks_for(desk({"labels": {"type": "array", "items": item}}), "update_ticket", rounds=8):
        first, *others = task.reference_calls[-1].arguments["labels"]
        assert "rationale" not in task.prompt
        for more in ({}, SURE, {"is_suggestion": False, "notify": True}):
            assert outcome(task, labels=[*others, {"name": first} | more]) == "passed"
        for more in ({"is_suggestion": True}, {"notify": False}, {"name": "another"}):
            assert outcome(task, labels=[*others, {"name": first} | SURE | more]) == "wrong_state"


@pytest.mark.parametrize("queue", [TEXT_FIRST, OBJECT_FIRST])
def test_a_single_value_may_be_bare_or_wrapped(queue):
    task = task_for(desk({"queue": queue}), "update_ticket")
    sent = task.reference_calls[-1].arguments["queue"]
    text = sent if isinstance(sent, str) else sent["name"]
    assert outcome(task, queue=text) == outcome(task, queue={"name": text} | SURE) == "passed"
    assert outcome(task, queue={"name": text, "is_suggestion": True}) != "passed"
    assert outcome(task, queue="another") == "wrong_state"


def test_a_mode_is_not_the_object_that_has_its_name():
    task = task_for(
        desk({"routing": {"oneOf": [TEXT | {"enum": ["auto", "off"]}, WRAPPER]}}), "update_ticket"
    )
    assert outcome(task, routing={"name": task.reference_calls[-1].arguments["routing"]}) == "wrong_state"


def test_an_update_may_be_annotated_unless_the_request_says_how():
    tools = desk({"state": TEXT | {"enum": ["open", "closed"]}}, NOTES | {"is_suggestion": FLAG})
    task = task_for(tools, "update_ticket")
    assert outcome(task, **SURE) == "passed"
    assert outcome(task, **SURE, is_suggestion=True) == "collateral_mutation"
    asked = task_for(desk({}, {"rationale": TEXT}), "update_ticket")
    assert outcome(asked, rationale="Something else.") == "wrong_state"


def test_a_records_own_rationale_is_no_annotation():
    row = record({"id": TEXT, "title": TEXT, "rationale": TEXT})
    tools = toolset(
        tool("list_tickets", output=record({"items": {"type": "array", "items": row}})),
        tool("update_ticket", TICKET | {"title": TEXT}, {"rationale": TEXT}),
    )
    assert outcome(task_for(tools, "update_ticket"), rationale="Mine.") == "collateral_mutation"
