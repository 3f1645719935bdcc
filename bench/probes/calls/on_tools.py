"""The calls on a team's tools, its cases and its agent."""

import json
from typing import TypedDict

from bench.probes.calls import new_path, repeated
from bench.toolfiles import SHOP
from bench.verbs import shop_cases
from poisson_tasks import own, runs, serving, testing
from poisson_tasks.jsontext import encode


def on_tool_sets(size):
    """On a chain of tools, in which each returns what the next one takes."""

    def holding(number):
        return {
            "type": "object",
            "properties": {f"part{number}_id": {"type": "string"}},
            "required": [f"part{number}_id"],
        }

    names, file = [f"make_part{number}" for number in range(size)], new_path().with_suffix(".json")
    tools = [
        {
            "name": name,
            "description": "Make a part.",
            "inputSchema": holding(n),
            "outputSchema": holding(n + 1),
        }
        for n, name in enumerate(names)
    ]
    file.write_bytes(encode({"tools": tools}))
    reading = own.read_tools(file, name="parts")
    flows = [f"{names[n - 1]}.part{n}_id:{names[n]}.part{n}_id" for n in range(1, size)]
    return {
        "read_tools": lambda: own.read_tools(file, name="parts"),
        "load_reading": lambda: own.load_reading(file),
        "load_toolset": lambda: own.load_toolset(file),
        "summary": lambda: own.summary(reading),
        "apply_effects": lambda: own.apply_effects(reading.toolset, read=names[::2]),
        "apply_intents": lambda: own.apply_intents(reading.toolset, {name: f"do {name}" for name in names}),
        "apply_flows": lambda: own.apply_flows(reading.toolset, flows),
    }


def on_cases(size):
    file = new_path().with_suffix(".json")
    file.write_text(json.dumps(shop_cases(size)))
    model = {"provider": "scripted", "name": "reference"}
    settings = runs.Settings().changed(model=model, own={"file": SHOP, "cases": file})
    return {
        "case_names": lambda: testing.case_names(settings),
        # Its run is played once for the same settings, so each call is given others.
        "assert_passes": lambda: testing.assert_passes(settings.changed(output={"runs": new_path()})),
    }


class Order(TypedDict):
    status: str


def get_order(order_id: str) -> Order:
    """Get an order by its id."""
    return {"status": "open"}


def idle_agent(messages, tools):
    return "Done."


def on_agents(size):
    settings = runs.Settings().changed(measure={"arms": ["depth:d1"], "tasks_per_level": size})

    def play(player):
        return runs.run(runs.make_plan(settings, player=player), again=True)

    small = {
        "answer_schema": lambda: serving.answer_schema(get_order),
        "python_tools": lambda: serving.python_tools([get_order]),
    }
    return repeated(small, size) | {
        "python_player": lambda: play(serving.python_player(idle_agent, settings)),
        "agent_player": lambda: play(serving.agent_player(["true"])),
    }
