"""A team changes its tool file, and gates the change under the default plan."""

import json
from pathlib import Path

import pytest

TEXT = {"type": "string"}


def write_tools(**changed):
    """Three tools on orders. `changed` has, by a tool's verb, the fields in which it differs or is new."""
    tools = [
        {
            "name": f"{verb}_order",
            "description": f"{verb.title()} an order.",
            "parameters": {"type": "object", "properties": {"order_id": TEXT}, "required": ["order_id"]},
        }
        | changed.get(verb, {})
        for verb in dict.fromkeys(("ship", "cancel", "archive", *changed))
    ]
    Path("tools.json").write_text(json.dumps(tools))


@pytest.fixture
def gate(cli):
    """Plays the baseline, and gives the function that plays the tools as they then are and gates that."""
    write_tools()
    cli("init", "--yes", "--provider", "scripted", "--model", "reference", "--own-file", "tools.json")
    cli("run", "--yes", "--run", "before")

    def gated():
        cli("run", "--yes", "--run", "after")
        result = cli("card", "after", "--compare", "before", "--fail-on-regression", "--json")
        return result.exit_code, json.loads(result.stdout)

    return gated


def test_a_rename_a_new_tool_and_a_wider_schema_pair_by_the_job_and_pass(gate):
    wider = {"type": "object", "properties": {"order_id": TEXT, "dry": TEXT}, "required": ["order_id"]}
    write_tools(ship={"name": "dispatch_order"}, cancel={"parameters": wider}, approve={})
    world = Path("world.toml")
    world.write_text(
        world.read_text().replace("[tool.ship_order]", '[tool.ship_order]\nname = "dispatch_order"')
    )
    code, card = gate()
    assert (code, card["comparison"]["paired_tasks"]) == (0, 75)
    named = {"tools renamed: ship_order to dispatch_order", "tools added: approve_order"}
    assert named | {"schemas changed: cancel_order"} <= set(card["comparison"]["differed"])
    assert [(row["asked"], row["passed"]) for row in card["tools"]] == [(25, 25)] * 4


def test_a_request_that_is_worded_anew_fails_the_gate(gate):
    world = Path("world.toml")
    world.write_text(world.read_text().replace('ask = "ship', 'ask = "send off'))
    code, card = gate()
    assert code == 4 and len(card["comparison"]["reworded"]) == 34
