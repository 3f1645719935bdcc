"""A team's tools behave as one backend would, and what does no harm passes."""

import json

import pytest

from poisson_tasks.tasks import Environment, generate, self_check
from tests.own.world.sets import DESK, SHOP, TEXT, WHOLE, label, record, task_for, tasks_for, tool, toolset


def played(task, *calls):
    environment = Environment(task)
    return [json.loads(environment.call(*call)) for call in calls]


@pytest.mark.parametrize("tools", [DESK, SHOP], ids=["desk", "shop"])
def test_seeds_in_a_row_ask_for_every_tool_soundly(tools):
    tasks = [generate("base", seed, tools=tools) for seed in range(1, len(tools.tools) + 1)]
    assert sorted(task.asks_for for task in tasks) == sorted(tools.by_name)
    assert not any(map(self_check, tasks))


def test_a_record_is_found_through_the_teams_listing_and_its_id_is_not_given():
    task = task_for(DESK, "delete_ticket")
    lookup, write = task.reference_calls
    key = write.arguments["ticket_id"]
    assert lookup.name == "list_tickets" and key not in task.prompt and key in task.reference_observations[0]
    others = [row["ticket_id"] for row in played(task, lookup)[0]["tickets"] if row["ticket_id"] != key]
    assert {label(task, ("delete_ticket", {"ticket_id": other})) for other in others} == {"wrong_state"}


def test_reads_show_every_earlier_write():
    task = task_for(DESK, "delete_ticket")
    key = task.reference_calls[-1].arguments
    updated, got, _, listed, gone = played(
        task,
        ("update_ticket", key | {"title": "Jammed printer"}),
        ("get_ticket", key),
        ("delete_ticket", key),
        ("list_tickets", {}),
        ("get_ticket", key),
    )
    assert updated == got and (got["ticket_id"], got["title"]) == (key["ticket_id"], "Jammed printer")
    assert listed["tickets"] and key["ticket_id"] not in str(listed) and "not found" in str(gone)


def test_a_search_finds_words_whatever_its_syntax():
    task = task_for(DESK, "delete_ticket")
    title = played(task, ("get_ticket", task.reference_calls[-1].arguments))[0]["title"]
    for query in (title.upper(), f'is:open title:"{title}"', f"%{title}%"):
        assert [row["title"] for row in played(task, ("list_tickets", {"query": query}))[0]["tickets"]] == [
            title
        ]


def test_a_record_is_not_found_under_another_parent():
    task = task_for(DESK, "pin_comment")
    name, arguments = task.reference_calls[-1]
    assert arguments["ticket_id"] in task.prompt
    assert label(task, (name, arguments | {"ticket_id": "ticket_1"})) == "wrong_state"


def test_another_tool_that_reaches_the_same_state_passes():
    task = task_for(DESK, "close_ticket")
    key = task.reference_calls[-1].arguments
    assert label(task, ("update_ticket", key | {"status": "closed"})) == "passed"
    assert label(task, ("update_ticket", key | {"status": "waiting"})) == "wrong_state"


@pytest.mark.parametrize(
    ("more", "passes"),
    [({"fields": "id"}, True), ({"points": 1}, True), ({"pinned": False}, True), ({"points": 700}, False)],
)
def test_only_an_unasked_argument_that_changes_something_fails(more, passes):
    tasks = tasks_for(DESK, "update_ticket", rounds=6)
    task = next(task for task in tasks if more.keys().isdisjoint(task.reference_calls[-1].arguments))
    name, arguments = task.reference_calls[-1]
    assert (label(task, (name, arguments | more)) == "passed") == passes


def test_an_update_never_asks_for_what_the_record_has_already():
    kinds = [record({"kind": {"const": kind}}) for kind in ("van", "bike")]
    getter = tool("get_vehicle", {"id": TEXT}, output=record({"id": TEXT, "kind": {"const": "van"}}))
    tools = toolset(getter, tool("update_vehicle", {"id": TEXT, "vehicle": {"anyOf": kinds}}))
    assert label(task_for(tools, "update_vehicle")) == "wrong_state"


def test_a_record_may_be_sent_back_whole():
    tools = toolset(
        tool("get_note", {"id": TEXT}), tool("update_note", {"id": TEXT, "note": record({"title": TEXT})})
    )
    task = task_for(tools, "update_note")
    name, arguments = task.reference_calls[-1]
    whole = played(task, ("get_note", {"id": arguments["id"]}))[0] | arguments["note"]
    assert len(whole) > 2 and label(task, (name, arguments | {"note": whole})) == "passed"


def test_a_set_passes_in_any_order_and_a_command_line_does_not():
    items = {"type": "array", "items": TEXT, "minItems": 2}
    tools = toolset(tool("start_job", {"labels": items, "args": items}))
    task = task_for(tools, "start_job")
    name, arguments = task.reference_calls[-1]
    assert label(task, (name, arguments | {"labels": arguments["labels"][::-1]})) == "passed"
    assert label(task, (name, arguments | {"args": arguments["args"][::-1]})) == "wrong_state"


def test_what_makes_something_is_checked_and_counted_though_it_is_marked_as_a_read():
    charts = [
        tool(f"generate_{kind}_chart", {"title": TEXT}, {"caption": TEXT}, reads=True)
        for kind in ("bar", "pie")
    ]
    task = next(
        t for t in tasks_for(toolset(*charts), "generate_bar_chart", rounds=4) if "caption" not in t.prompt
    )
    call = name, arguments = task.reference_calls[-1]
    assert label(task, (name, arguments | {"caption": "By month"})) == "passed"
    assert label(task, (name, {"title": "Another"})) == "wrong_state"
    assert (
        label(task, call, call)
        == label(task, call, ("generate_pie_chart", arguments))
        == "collateral_mutation"
    )


def test_only_a_write_that_does_more_the_second_time_must_not_be_repeated():
    for name, earns in (("close_ticket", "passed"), ("escalate_ticket", "collateral_mutation")):
        task = task_for(DESK, name)
        assert label(task, *task.reference_calls, task.reference_calls[-1]) == earns


def test_tools_with_the_same_arguments_do_not_stand_in_for_each_other():
    address = {"user_id": TEXT, "street": TEXT}
    task = task_for(
        toolset(tool("set_billing_address", address), tool("set_home_address", address)), "set_home_address"
    )
    assert label(task, ("set_billing_address", task.reference_calls[-1].arguments)) == "wrong_state"


def test_a_tool_that_might_fairly_do_the_job_unseen_is_not_offered():
    general = tool("ticket_write", {"method": TEXT | {"enum": ["create", "lock"]}}, {"ticket_id": TEXT})
    tools = toolset(general, tool("lock_ticket", {"ticket_id": TEXT}), tool("lock_door", {"door_id": TEXT}))
    assert {each.name for each in task_for(tools, "lock_ticket").tools} == {"lock_ticket", "lock_door"}


def test_an_answer_has_the_tools_own_shape():
    pet = record({"id": WHOLE, "object": {"const": "pet"}, "metadata": record({"name": TEXT})})
    listing = tool(
        "list_pets", output=record({"data": {"type": "array", "items": pet}, "has_more": {"type": "boolean"}})
    )
    task = task_for(toolset(listing, tool("feed_pet", {"pet_id": WHOLE})), "feed_pet")
    answer = json.loads(task.reference_observations[0])
    wanted = next(row for row in answer["data"] if row["metadata"]["name"] in task.prompt)
    assert (answer["has_more"], wanted["object"]) == (False, "pet")
    assert task.reference_calls[-1].arguments == {"pet_id": wanted["id"]}


def test_a_read_is_asked_for_as_a_question_or_must_be_made():
    question, weather = task_for(DESK, "get_ticket"), task_for(DESK, "get_weather")
    assert question.closing.value in question.reference_observations[0]
    assert question.closing.value not in question.prompt
    assert label(weather, ("get_weather", {"place": "Nowhere"})) == "wrong_state"
    assert label(weather, ("get_weather", {"place": "Nowhere"}), *weather.reference_calls) == "passed"


def test_a_question_before_any_write_gets_a_yes():
    assert task_for(DESK, "delete_ticket").user.yes.startswith("Yes")
