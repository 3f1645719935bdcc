"""What is inferred from a tool file, what world.toml makes of that, and the requests that follow."""

import json
import re
import tomllib

import pytest
from msgspec.structs import replace

from poisson_tasks import Refusal
from poisson_tasks.knobs.worlds import world_that_takes
from poisson_tasks.runs import RunFolder
from poisson_tasks.tasks import generate, read_bundles
from tests.own.world.sets import (
    DESK,
    DESK_TOOLS,
    TEXT,
    WHOLE,
    label,
    record,
    task_for,
    tasks_for,
    tool,
    toolset,
)

WORLD = world_that_takes("tools")
DESK_FILE = WORLD.tools_file(DESK)


def inferred(*tools):
    return tomllib.loads(WORLD.tools_file(toolset(*tools)))["tool"]


def requests(tools, rounds=2):
    tasks = (generate("base", seed, tools=tools) for seed in range(1, rounds * len(tools.tools) + 1))
    return {task.job: task.prompt for task in tasks}


@pytest.mark.parametrize(
    ("name", "says", "ask"),
    [
        ("ship_order", "Ships an order to the customer. Returns its id.", "ship {it} to the customer"),
        ("ship_order", "Use delete_order instead to get rid of one.", "ship {it}"),
        ("ship_order", "Lists the orders.", "ship {it}"),
        ("stop", "Cancel a pending order by its ID (no refund)", "cancel {it}"),
        ("stop_order", "Anula uma encomenda que ainda não saiu.", "Anula uma encomenda que ainda não saiu"),
    ],
)
def test_an_ask_says_what_the_tool_does(name, says, ask):
    assert inferred(tool(name, {"order_id": TEXT}, says=says))[name]["ask"] == ask


@pytest.mark.parametrize(
    ("name", "writes"),
    [
        ("get_order", False),
        ("orders_search", False),
        ("calculate", False),
        ("get_or_create_tag", True),
        ("zap", True),
    ],
)
def test_an_effect_is_guessed_from_the_name_and_said_to_be(name, writes):
    tools = toolset(tool(name, {"text": TEXT}))
    assert generate("base", 1, tools=tools).tools[0].writes == writes
    assert WORLD.coverage(tools).guessed_effects == {name: "write" if writes else "read"}


@pytest.mark.parametrize(
    ("schema", "prose", "values"),
    [
        (TEXT, "Mode: engage or release", {"engage", "release"}),
        (TEXT, "Either 'low beam' or 'high beam'.", {"low beam", "high beam"}),
        (TEXT, "The setting, e.g. eco, sport.", {"eco", "sport"}),
        (WHOLE, "Between 100 and 500.", {200, 300, 400}),
    ],
)
def test_values_follow_the_prose(schema, prose, values):
    tools = toolset(tool("set_brake", {"mode": schema | {"description": prose}}))
    assert {
        task.reference_calls[0].arguments["mode"] for task in tasks_for(tools, "set_brake", rounds=20)
    } == values


def test_a_write_that_only_previews_by_default_is_not_asked_for():
    def wiping(name, default):
        return tool(name, {"name": TEXT}, {"dryRun": {"type": "boolean", "default": default}})

    not_asked = WORLD.coverage(toolset(wiping("clear_queue", True), wiping("purge_cache", False))).not_asked
    assert list(not_asked) == ["clear_queue"] and "only previews" in not_asked["clear_queue"]


def test_two_arguments_with_one_example_get_different_values():
    item = TEXT | {"description": "The item id, such as '1008292230'."}
    tools = toolset(tool("swap_item", {"old_item": item, "new_item": item}))
    assert len(set(task_for(tools, "swap_item").reference_calls[-1].arguments.values())) == 2


def test_a_write_that_is_described_just_like_the_wanted_one_is_not_offered_beside_it():
    names = "rerun_ticket", "rerun_ticket_by_index"
    tools = toolset(
        *(tool(name, {"ticket_id": TEXT}, {"index": WHOLE}, says="Run it again.") for name in names)
    )
    assert [each.name for each in task_for(tools, names[0]).tools] == [names[0]]


def test_a_body_that_is_a_list_is_stated_though_it_may_be_null():
    body = {"type": ["array", "null"], "items": record({"name": TEXT})}
    tools = toolset(tool("set_guild_commands", {"guild_id": TEXT, "locale": TEXT, "body": body}))
    assert task_for(tools, "set_guild_commands").reference_calls[-1].arguments["body"]


@pytest.mark.parametrize("verb", ["update", "edit", "modify", "patch", "change"])
def test_a_request_to_change_a_record_says_what_to_change(verb):
    tools = toolset(tool("change_ticket", {"ticket_id": TEXT}, {"note": TEXT}))
    world = re.sub(r'ask = ".*"', f'ask = "{verb} {{it}}"', WORLD.tools_file(tools))
    tools = replace(tools, world_text=world.replace('does = "update"', 'does = "act"'))
    assert "note" in task_for(tools, "change_ticket").reference_calls[-1].arguments


def test_a_value_of_a_special_form_is_left_out_or_needs_an_example():
    tools = tool("describe_resource", {"kind": TEXT}), tool("create_job", {"name": TEXT}, {"selector": TEXT})
    assert WORLD.coverage(toolset(*tools)).not_asked == {
        "describe_resource": "it needs an example of kind in world.toml"
    }
    assert not any("selector" in request for request in requests(toolset(*tools), 8).values())
    edited = WORLD.tools_file(toolset(*tools)).replace("examples.kind = []", 'examples.kind = ["Pod"]')
    assert task_for(toolset(*tools, world=edited), "describe_resource").reference_calls[0].arguments == {
        "kind": "Pod"
    }


def test_the_file_gives_the_tasks_that_inference_gives():
    assert requests(toolset(*DESK_TOOLS, world=DESK_FILE)) == requests(DESK)


def test_a_job_keeps_its_request_through_new_descriptions_names_tools_and_options():
    changed = [each | {"description": "Deletes everything."} for each in DESK_TOOLS]
    changed[4] = changed[4] | {"name": "remove_ticket"}
    changed[6] = tool("escalate_ticket", {"ticket_id": TEXT, "reason": TEXT}, {"note": TEXT})
    tools = toolset(*changed, tool("archive_ticket", {"ticket_id": TEXT}), world=DESK_FILE)
    after = requests(tools)
    assert requests(DESK).items() <= after.items() and "archive_ticket#2" in after
    assert task_for(tools, "remove_ticket").job == "delete_ticket#1"


def test_fixing_the_file_adds_new_tools_and_keeps_edits():
    edited = DESK_FILE.replace('"close {it}"', '"wrap up {it}"  # as support says')
    changed = [*DESK_TOOLS[:4], DESK_TOOLS[4] | {"name": "remove_ticket"}, *DESK_TOOLS[5:], tool("ping")]
    assert len(WORLD.review(toolset(*changed, world=edited))["changed"]) == 2
    fixed = WORLD.tools_file(toolset(*changed, world=edited))
    assert set(edited.splitlines()) < set(fixed.splitlines())
    assert "changed" not in WORLD.review(toolset(*changed, world=fixed))
    assert "wrap up" in task_for(toolset(*changed, world=fixed), "close_ticket").prompt.lower()


def test_tools_can_be_left_out_and_arguments_fixed():
    tools = [tool(f"{verb}_user", {"app_id": TEXT, "user_id": TEXT}) for verb in ("ban", "mute", "wipe")]
    text = WORLD.tools_file(toolset(*tools)).replace("[tool.wipe_user]", "[tool.wipe_user]\nhide = true")
    text = text.replace("[tool.mute_user]", "[tool.mute_user]\nskip = true").replace(
        '"A123"\n', '"A123"\napp_id = "A7"\n'
    )
    task = generate("base", 2, tools=toolset(*tools, world=text))
    name, arguments = task.reference_calls[0]
    assert {each.name for each in task.tools} == {"ban_user", "mute_user"}
    assert (name, arguments["app_id"]) == ("ban_user", "A7") and '"A7"' in task.prompt
    assert label(task, (name, arguments | {"app_id": "A8"})) == "wrong_state"


@pytest.mark.parametrize(
    ("old", "new", "cure"),
    [
        ('does = "get"', 'does = "got"', r"line \d+: tool.get_agent.does: should be list, get"),
        ('key = "agent_id"', 'kye = "agent_id"', "tool.get_agent.kye: unknown key"),
        ("close {it}", "close {ticket}", "only {it} may stand in braces"),
        ("close {it}", "close {it} and file {it}", "in braces, and once"),
        ('entity = "ticket"', 'entity = "Ticket"', "write both alike"),
        ("version = 1", "version = 9", "reads version 1"),
    ],
)
def test_a_slip_in_the_file_gets_its_place_and_cure(old, new, cure):
    with pytest.raises(Refusal, match=cure):
        generate("base", 1, tools=toolset(*DESK_TOOLS, world=DESK_FILE.replace(old, new, 1)))


def test_an_id_in_a_nested_body_makes_a_chain_and_so_does_a_declared_flow():
    pay = tool("create_payment", {"body": record({"order": record({"id": TEXT})})})
    mail = tool("send_mail", {"body": record({"about": TEXT})})
    for tools in (
        toolset(tool("create_order", {"title": TEXT}), pay),
        toolset(
            tool("create_order", {"title": TEXT}), mail, flows=["create_order.meta.ref:send_mail.body.about"]
        ),
    ):
        task = generate("depth:d2", 1, tools=tools)
        made = json.loads(task.reference_observations[0])
        key = made.get("meta", {}).get("ref") or made["id"]
        assert key in str(task.reference_calls[1].arguments["body"]) and key not in task.prompt


def test_a_tools_only_id_is_not_taken_for_that_of_its_object():
    uses = inferred(tool("open_ticket", {"customer_id": TEXT}), tool("close_ticket", {"ticket_id": TEXT}))
    assert (uses["open_ticket"]["does"], uses["open_ticket"]["refers"]) == (
        "create",
        {"customer_id": "customer"},
    )


def test_no_flow_leads_into_code():
    with pytest.raises(Refusal, match="is run as code"):
        toolset(
            tool("create_note", {"text": TEXT}),
            tool("run", {"command": TEXT}),
            flows=["create_note.text:run.command"],
        )


def test_init_writes_the_file_and_a_run_covers_every_tool_and_stores_each_once(cli, tmp_path):
    long = tool("ping", says="Check the line. " + "A long description. " * 5000)
    (tmp_path / "tools.json").write_text(
        json.dumps({"tools": [*DESK_TOOLS, long, tool("scale", {"kind": TEXT})]})
    )
    cli("init", "--yes", "--provider", "scripted", "--own-file", "tools.json")
    assert "[tool.ping]" in (tmp_path / "world.toml").read_text()
    assert "scale: it needs an example of kind" in " ".join(cli("run", "--yes", "--run", "r").output.split())
    run, file = RunFolder(tmp_path / "runs/r"), tmp_path / "runs/r/tasks.jsonl"
    tasks = [run.task(episode) for episode in run]
    assert len({task.asks_for for task in tasks}) == 13 and list(run.manifest.not_asked) == ["scale"]
    assert file.read_text().count(long["description"].strip()) == 1
    assert {task.task_id for task in read_bundles(file)} == {task.task_id for task in tasks}

    file.write_text(file.read_text().replace("Check the line", "Check the lane"))
    cli("run", "--yes", "--run", "r")
    assert [RunFolder(run.path).task(episode) for episode in list(run)[:3]] == tasks[:3]
