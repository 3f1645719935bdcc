"""Values suit their tool, and the simulated API answers and filters as a backend would."""

import json
import re
from datetime import date

import pytest

from poisson_tasks.tasks import Environment, self_check
from tests.own.world.sets import STATUS, TEXT, WHOLE, label, record, task_for, tasks_for, tool, toolset

INSTANT = TEXT | {"format": "date-time"}


def sent(one, *others, rounds=4):
    """The arguments with which the first tool is asked for."""
    tasks = tasks_for(toolset(one, *others), one["name"], rounds=rounds)
    assert tasks
    return [task.reference_calls[-1].arguments for task in tasks]


def answer(task, *calls):
    environment = Environment(task)
    return [json.loads(environment.call(*call)) for call in calls][-1]


@pytest.mark.parametrize(
    ("name", "argument", "schema", "looks"),
    [
        ("send_sms", "to", TEXT, r"\+1\d{3}55501\d\d"),
        ("send_email", "from", TEXT, r"[a-z.]+@example\.com"),
        ("git_commit", "message", TEXT, r"(Fix|Handle|Remove|Update) .*"),
        ("create_transcription", "file", TEXT | {"format": "binary"}, r".*\.mp3"),
        ("create_cron_job", "schedule", TEXT, r"0 \d \* \* \*"),
        ("create_domain", "name", TEXT, r"[a-z.]+\.example\.(com|org|net)"),
        ("create_channel", "name", TEXT, r"[a-z]+-[a-z]+"),
        ("notify", "watcher", TEXT | {"description": "The email address to copy."}, r".*@example\.com"),
        ("tag_run", "metadata", {"type": "object"}, r"\{'(department|environment|owner|region)': .*"),
        ("plan_trip", "day", TEXT | {"examples": ["2015-11-09"]}, r"2027-\d\d-\d\d"),
        ("plan_trip", "day", TEXT | {"description": "Such as '2015-11-09'."}, r"2027-\d\d-\d\d"),
        ("ban_user", "day", TEXT | {"examples": ["2121-02-22"]}, r"2027-\d\d-\d\d"),
        ("add_pet", "birth_date", TEXT | {"format": "date"}, r"20(1\d|2[0-6])-\d\d-\d\d"),
        ("open_pull", "base", TEXT | {"description": "A reference (e.g., branch)."}, r"(?!branch$|tag$).*"),
        ("move_data", "bucket", TEXT | {"examples": ["example string"]}, r"[a-z]+-[a-z]+"),
    ],
)
def test_a_value_suits_its_tool(name, argument, schema, looks):
    for arguments in sent(tool(name, {argument: schema})):
        assert re.fullmatch(looks, str(arguments[argument]))


def test_a_tool_whose_object_could_only_hold_filler_needs_an_example():
    vague = tool("link_service", {"links": {"type": "array", "items": record({"flavour": TEXT})}})
    assert not tasks_for(toolset(vague, tool("ping")), "link_service")


def test_a_text_that_must_be_json_needs_an_example():
    signal = tool("signal_call", {"content": TEXT | {"description": "A URL-encoded JSON string."}})
    assert not tasks_for(toolset(signal, tool("ping")), "signal_call")


@pytest.mark.parametrize(("name", "is_ahead"), [("book_room", True), ("create_backfill", False)])
def test_a_period_is_in_order_and_on_the_right_side_of_today(name, is_ahead):
    for task in tasks_for(toolset(tool(name, {"start_time": INSTANT, "end_time": INSTANT})), name, rounds=8):
        period = task.reference_calls[-1].arguments
        assert period["start_time"] < period["end_time"] and "February" in task.spans["today"]
        assert all((moment > "2027-03") if is_ahead else (moment < "2027-02") for moment in period.values())


def test_no_record_predates_the_one_that_it_lies_within():
    within = {"project_id": TEXT}
    tools = toolset(
        tool("list_projects"), tool("list_builds", within), tool("retry_build", within | {"build_id": TEXT})
    )
    for task in tasks_for(tools, "retry_build", rounds=4):
        projects, builds = (
            [date.fromisoformat(each["created_at"]) for each in task.store.entities[noun].records]
            for noun in ("project", "build")
        )
        assert max(projects) < min(builds)


FILTERS = {"status": STATUS | {"enum": [*STATUS["enum"], "all"]}, "created_after": TEXT, "limit": WHOLE}
FILTERED = toolset(
    tool("list_tickets", {}, FILTERS),
    tool("update_ticket", {"ticket_id": TEXT, "status": STATUS}),
    tool("delete_ticket", {"ticket_id": TEXT}),
    tool("reopen_ticket", {"ticket_id": TEXT}),
)


def listed(task, **filters):
    return answer(task, ("list_tickets", filters))["tickets"]


def test_a_listing_honours_its_filters_and_its_size():
    statuses = set()
    for task in tasks_for(FILTERED, "delete_ticket", rounds=4):
        every = listed(task)
        statuses |= {row["status"] for row in every}
        for status in STATUS["enum"]:
            assert listed(task, status=status) == [row for row in every if row["status"] == status]
        latest = max(row["created_at"] for row in every)
        assert listed(task, created_after=latest) == [row for row in every if row["created_at"] == latest]
        assert (listed(task, status="all"), listed(task, limit=2)) == (every, every[:2])
        assert task.reference_calls[-1].arguments["ticket_id"] in str(listed(task, status="open"))
    assert len(statuses) > 1


def test_a_state_never_shows_a_job_as_done_already():
    for task in tasks_for(FILTERED, "update_ticket", rounds=6):
        assert task.reference_calls[-1].arguments["status"] != "open" and label(task) == "wrong_state"
    assert "status" not in listed(task_for(FILTERED, "reopen_ticket"))[0]


def test_a_listing_goes_on_after_the_last_record_shown():
    page = record({"data": {"type": "array", "items": record({"id": TEXT, "name": TEXT})}})
    page["properties"]["has_more"] = {"type": "boolean"}
    listing = tool("list_bots", {}, {"limit": WHOLE, "after": TEXT}, output=page)
    task = task_for(toolset(listing, tool("delete_bot", {"bot_id": TEXT})), "delete_bot")
    every, first = (answer(task, ("list_bots", arguments)) for arguments in ({}, {"limit": 3}))
    rest = answer(task, ("list_bots", {"after": first["data"][-1]["id"]}))
    assert (first["has_more"], rest["has_more"], first["data"] + rest["data"]) == (True, False, every["data"])


def test_an_answer_shows_an_act_in_plain_fields_and_never_a_password():
    reset = tool("reset_user", {"user_id": TEXT, "new_password": TEXT, "reason": TEXT})
    task = task_for(toolset(reset, tool("list_users")), "reset_user")
    name, arguments = call = task.reference_calls[-1]
    shown = answer(task, call)
    assert (shown["reason"], shown["last_action"]) == (arguments["reason"], name) and "events" not in shown
    assert arguments["new_password"] not in str([shown, answer(task, call, ("list_users", {}))])
    assert label(task, (name, arguments | {"new_password": "another"})) == "wrong_state"


def test_a_teams_own_events_are_not_taken_for_the_stores():
    events = {"events": {"type": "array", "items": TEXT | {"enum": ["sent", "bounced"]}}}
    tools = toolset(tool("update_hook", {"hook_id": TEXT} | events), tool("list_hooks"))
    task = task_for(tools, "update_hook")
    call = task.reference_calls[-1]
    assert answer(task, call)["events"] == call.arguments["events"] and not self_check(task)


def test_no_read_is_offered_that_would_not_find_what_the_request_states():
    ids = {"rack_id": TEXT, "server_ids": {"type": "array", "items": WHOLE}}
    tools = toolset(tool("drain_rack", ids), tool("list_racks"), tool("list_servers"), tool("list_sites"))
    task = task_for(tools, "drain_rack")
    (server, *_) = task.reference_calls[-1].arguments["server_ids"]
    offered = {each.name for each in task.tools}
    assert "list_sites" in offered
    assert "list_servers" not in offered or str(server) in str(answer(task, ("list_servers", {})))


def test_a_list_of_ids_is_not_taken_for_a_new_records_key():
    ids = {"ids": {"type": "array", "items": TEXT}}
    tools = toolset(tool("create_album", ids), tool("get_album", {"id": TEXT}))
    assert not self_check(task_for(tools, "create_album"))
