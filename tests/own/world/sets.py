"""Small tool sets, and ways to play their tasks."""

import json
from pathlib import Path

from msgspec.structs import replace

from poisson_tasks.own import Flow, read_tools
from poisson_tasks.tasks import Environment, generate

ROOT = Path(__file__).parents[3]
SHOP = read_tools(ROOT / "examples" / "shop.yaml", name="shop").toolset
BASE = "faults:f0"
TEXT, WHOLE = {"type": "string"}, {"type": "integer"}


def record(required=(), optional=(), **more):
    """An object's schema, from two mappings of names to schemas."""
    return {
        "type": "object",
        "properties": dict(required) | dict(optional),
        "required": list(required),
        **more,
    }


def tool(name, required=(), optional=(), *, says="", reads=False, output=None, **more):
    listed = {"name": name, "description": says, "inputSchema": record(required, optional, **more)}
    return listed | {"annotations": {"readOnlyHint": reads}} | ({"outputSchema": output} if output else {})


def flow(text):
    (source, *field), (target, parameter) = (end.split(".") for end in text.split(":"))
    return Flow(source, tuple(int(key) if key.isdigit() else key for key in field), target, parameter)


def toolset(*tools, flows=()):
    found = read_tools(json.dumps({"tools": tools}).encode(), name="test").toolset
    return replace(found, flows=tuple(map(flow, flows)))


def tasks(tools, arm=BASE, seeds=range(12)):
    return [generate(arm, seed, tools=tools) for seed in seeds]


def task_for(tools, name, arm=BASE):
    return next(task for task in tasks(tools, arm, range(len(tools.tools))) if task.goal[0].tool == name)


def label(task, *calls):
    environment = Environment(task)
    for call in calls:
        environment.call(*call)
    return environment.verdict().label
