import json
from collections import Counter

import pytest
from msgspec.structs import replace

from poisson_tasks import Refusal

from .sets import SHOP, TEXT, WHOLE, record, task_for, tasks, tool, toolset

ID = {"id": TEXT}


def asks(tools, name):
    return task_for(tools, name).spans["intent"]


@pytest.mark.parametrize(
    ("says", "asked"),
    [
        ("Cancels a pending order. Refunds take a week.", " cancel a pending order"),
        ("Opens or resumes a chat", " open or resume a chat"),
        ("Create a New SSH Key", " create a new SSH key"),
        ("Use this tool to **archive** a [page](https://example.com).", " archive a page"),
        ("To resize a disk, send a PUT request to `/disks`.", " resize a disk"),
        (
            "Weigh a parcel for the\nPost Office, e.g. A box.\n\nArgs: id",
            " weigh a parcel for the Post Office, e.g. A box",
        ),
        ("The final answer", "I need: The final answer"),
        ("Run zap_thing on {id}", " run zap thing on {id}"),
        ("注文を取り消します。返金します。", ": 注文を取り消します"),
        ("", ": zap thing"),
    ],
)
def test_a_request_says_what_the_description_opens_with(says, asked):
    assert asks(toolset(tool("zap_thing", ID, says=says)), "zap_thing")[:-1].endswith(asked)


def test_an_intent_from_the_settings_wins():
    tools = toolset(tool("zap", ID, says="Delete a row."))
    told = replace(tools, tools=(replace(tools.tools[0], intent="Remove my booking."),))
    assert " remove my booking" in asks(told, "zap")


def test_boilerplate_is_passed_over():
    verbs = ("Copy", "Move", "Sort", "Print")
    tools = toolset(
        *(tool(f"t{n}", ID, says=f"Part of Files. {verb} a file.") for n, verb in enumerate(verbs))
    )
    assert " move a file" in asks(tools, "t1")


def test_tools_that_are_described_alike_are_told_apart():
    tools = toolset(
        tool("delete_call_recording", ID, says="Deletes a recording. It must be of a call."),
        tool("delete_room_recording", ID, says="Delete the recording."),
        tool("delete_recording", ID, says="Delete a recording."),
        tool("update_key", ID, says="Update a key."),
        tool("patch_key", ID, says="Updates the key."),
        tool("addUser", ID),
        tool("add_user", ID),
    )
    assert 'recording (the "call" one)' in asks(tools, "delete_call_recording")
    assert 'recording (the "room" one)' in asks(tools, "delete_room_recording")
    assert 'recording (not the "call" or "room" one)' in asks(tools, "delete_recording")
    assert '(the "update" one, not the "patch" one)' in asks(tools, "update_key")
    assert "(addUser)" in asks(tools, "addUser")


def test_a_title_that_begins_the_description_is_not_cut_from_it():
    titled = tool("allow_allow_post", ID, says="Allow a network.") | {"title": "Allow"}
    assert asks(toolset(titled), "allow_allow_post")[:-1].endswith(" allow a network")


def test_a_request_that_another_tools_title_would_fit_gets_a_clue():
    old = tool("old_update_sweep", ID, says="Update sweep.")
    new = tool("new_api_update_sweep", ID, says="Cancel the running sweep.") | {"title": "Update Sweep"}
    assert 'update sweep (the "old" one)' in asks(toolset(old, new), "old_update_sweep")


def test_a_request_that_another_tools_later_sentence_would_fit_gets_a_clue():
    old = tool("old_halt", ID, says="This is deprecated. Prefer the other. Stops a job.")
    assert '(the "now" one)' in asks(toolset(old, tool("halt_now", ID, says="Stop a job.")), "halt_now")


def test_every_value_is_stated_as_json_under_a_label_of_its_own():
    arguments = {"user_id": WHOLE, "userId": TEXT, "to": TEXT, "homeAddress": record({"city": TEXT})}
    task = task_for(toolset(tool("send", arguments)), "send")
    labels = {"user_id": '"user_id"', "userId": '"userId"', "to": '"to"', "homeAddress": "home address"}
    for name, value in task.reference_calls[0].arguments.items():
        assert labels[name] in task.spans[f"value.{name}"]
        assert json.dumps(value) in task.spans[f"value.{name}"]


def test_seeds_in_a_row_cover_the_writes_evenly():
    asked = Counter(task.goal[0].tool for task in tasks(SHOP, seeds=range(5, 26)))
    assert asked == {tool.name: 3 for tool in SHOP.tools if tool.writes}


def test_a_tool_that_no_call_fits_is_never_asked_for():
    impossible = tool("never", {"n": WHOLE | {"minimum": 2, "maximum": 1}})
    assert {task.goal[0].tool for task in tasks(toolset(impossible, tool("ping")))} == {"ping"}
    with pytest.raises(Refusal, match="no valid call can be drawn"):
        tasks(toolset(impossible))


@pytest.mark.parametrize("arm", ["depth:d3", "distractor:r2", "spread:p2", "history:t300", "arguments:a2"])
def test_a_reworded_set_keeps_its_targets_values_and_block(arm):
    reworded = (
        replace(tool, description=f"Does thing {n}.", summary="") for n, tool in enumerate(SHOP.tools)
    )
    other = replace(SHOP, tools=tuple(reworded)[::-1], flows=SHOP.flows[::-1])
    for one, two in zip(tasks(SHOP, arm), tasks(other, arm), strict=True):
        assert one.prompt != two.prompt
        assert one.reference_calls == two.reference_calls
        assert [tool.name for tool in one.tools] == [tool.name for tool in two.tools]
