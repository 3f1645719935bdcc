"""Runs on a tool file of the test's own, and what each API was shown of it."""

import json
from pathlib import Path

from poisson_tasks.runs import make_plan, run
from tests.runs.support import settings_for
from tests.standin import StandIn

TEXT = {"type": "string"}


def tool(name, properties, **more):
    """A tool that takes a `name`, and may be given `properties`."""
    parameters = {"type": "object", "properties": {"name": TEXT} | properties, "required": ["name"]} | more
    return {"name": name, "description": f"Does {name}.", "parameters": parameters}


def model(provider, name):
    return {"provider": provider, "name": name, "api_key_env": "TEST_KEY"}


def run_on(tools, model, script=None, arms=("faults:f0",), **options):
    """The plan, the labels and the server of a run in which the model is always right."""
    Path("tools.json").write_text(json.dumps(tools))

    def settings(server):
        return settings_for(server, arms, model=model, **options).changed(own={"file": "tools.json"})

    with StandIn() as unused:
        known = settings(unused)
    tasks = [known.task_source().generate(arm, seed) for arm in known.arms() for seed in known.seeds()]
    with StandIn(script, tasks=tasks) as server:
        outcome = run(plan := make_plan(settings(server)), again=True)
    return plan, {episode.label for episode in outcome.folder}, server


def declared(request):
    """The first tool of `request`: its description and its schema."""
    first = request.body["tools"][0]
    first = first["function_declarations"][0] if request.api == "gemini" else first.get("function", first)
    (schema,) = (first[key] for key in ("parameters", "input_schema", "parametersJsonSchema") if key in first)
    return first["description"], schema
