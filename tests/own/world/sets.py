"""Small tool sets, and ways to play their tasks."""

import json
from pathlib import Path

from msgspec.structs import replace

from poisson_tasks.own import apply_flows, read_tools
from poisson_tasks.tasks import Environment, generate

ROOT = Path(__file__).parents[3]
SHOP = read_tools(ROOT / "examples" / "shop.yaml", name="shop").toolset
TEXT, WHOLE = {"type": "string"}, {"type": "integer"}


def record(required=(), optional=(), **more):
    """An object's schema, from two mappings of names to schemas."""
    properties = dict(required) | dict(optional)
    return {"type": "object", "properties": properties, "required": list(required), **more}


def tool(name, required=(), optional=(), *, says="", output=None, reads=None):
    listed = {"name": name, "description": says, "inputSchema": record(required, optional)}
    listed |= {} if reads is None else {"annotations": {"readOnlyHint": reads}}
    return listed | ({"outputSchema": output} if output else {})


def toolset(*tools, flows=(), world=""):
    found = apply_flows(read_tools(json.dumps({"tools": tools}).encode(), name="test").toolset, flows)
    return replace(found, world_text=world, world_path="world.toml")


TICKET = {"ticket_id": TEXT}
STATUS = TEXT | {"enum": ["open", "closed", "waiting"]}
TICKET_OPTIONS = {
    "title": TEXT,
    "status": STATUS,
    "pinned": {"type": "boolean"},
    "points": WHOLE | {"default": 1},
}
DESK_TOOLS = (
    tool("list_tickets", {}, {"query": TEXT, "page": WHOLE}),
    tool("get_ticket", TICKET),
    tool("create_ticket", {"title": TEXT}, {"points": WHOLE | {"default": 1}, "description": TEXT}),
    tool("update_ticket", TICKET, TICKET_OPTIONS | {"fields": TEXT}),
    tool("delete_ticket", TICKET),
    tool("close_ticket", TICKET, says="Close a ticket."),
    tool("escalate_ticket", TICKET | {"reason": TEXT}, says="Escalate a ticket."),
    tool("create_comment", TICKET | {"text": TEXT}, says="Add a comment to a ticket."),
    tool("list_comments", TICKET),
    tool("pin_comment", TICKET | {"comment_id": TEXT}, says="Pin a comment."),
    tool("get_weather", {"place": TEXT}, says="Get the weather."),
    tool("get_agent", {"agent_id": TEXT}),
)
DESK = toolset(*DESK_TOOLS)


def tasks_for(tools, name, arm="base", rounds=1):
    tasks = (generate(arm, seed, tools=tools) for seed in range(1, rounds * len(tools.tools) + 1))
    return [task for task in tasks if task.asks_for == name]


def task_for(tools, name, arm="base"):
    return tasks_for(tools, name, arm)[0]


def label(task, *calls):
    environment = Environment(task)
    for call in calls:
        environment.call(*call)
    return environment.verdict().label
