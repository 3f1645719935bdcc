"""A small shop's tools as a plain list of functions, and short ways to write and play cases on them."""

import json
from contextlib import asynccontextmanager

from poisson_tasks.bundle import Turn
from poisson_tasks.own import load_toolset
from poisson_tasks.runs import Played, Player
from poisson_tasks.tasks import Rollout, TaskSource

TEXT = {"type": "string"}


def function(name, required, **properties):
    parameters = {"type": "object", "properties": properties, "required": required}
    return {"type": "function", "function": {"name": name, "description": name, "parameters": parameters}}


TOOLS = [
    function("get_order", ["order_id"], order_id=TEXT),
    function("get_customer", ["customer_id"], customer_id=TEXT),
    function("cancel_order", ["order_id"], order_id=TEXT),
    function("add_note", ["text"], text=TEXT),
    function(
        "refund_order",
        ["order_id", "amount"],
        order_id=TEXT,
        amount={"type": "number", "minimum": 0},
        reason=TEXT,
        method={"enum": ["card", "credit", "cash"], "default": "card"},
        at={"type": "string", "format": "date-time"},
        tags={"type": "array", "items": TEXT, "uniqueItems": True},
        skus={"type": "array", "items": TEXT},
        address={"type": "object", "properties": {"city": TEXT, "zip": TEXT}, "required": ["city", "zip"]},
        span={"type": "object", "properties": {"range": {"type": "integer"}}},
    ),
]

LATE = """\
- name: late order
  user: ["Order 1042 came late. Can I have my money back?", "Yes, all of it."]
  answers: {get_order: {id: "1042", total: 30}}
  expect: [{tool: refund_order, arguments: {order_id: "1042", amount: 30}}]
  forbid: [cancel_order]
  reply: ["30"]
"""
TOTAL = """\
- name: total
  user: What did order 7 cost?
  answers: {get_order: {total: 12.5}}
  reply: 12.5
"""
HELLO = "- {name: hello, user: Hello}\n"

LOOK = "get_order", {"order_id": "1042"}
REFUND = "refund_order", {"order_id": "1042", "amount": 30}


def write(folder, cases, name="cases.yaml"):
    (folder / "tools.json").write_text(json.dumps(TOOLS))
    (folder / name).write_text(cases if isinstance(cases, str) else json.dumps(cases))
    return folder / name


def source_of(folder, cases, name="cases.yaml"):
    file = write(folder, cases, name)
    return TaskSource(load_toolset(folder / "tools.json"), cases=file)


def task_of(folder, cases, arm="base"):
    """The task of a file that has one case. A dictionary is that case, less its name and its user."""
    cases = [{"name": "a case", "user": "Help me."} | cases] if isinstance(cases, dict) else cases
    return source_of(folder, cases).generate(arm, 1)


def play(task, *turns):
    """A finished episode. A text is a reply, and a pair a call."""
    rollout = Rollout(task)
    for turn in turns:
        if isinstance(turn, str):
            rollout.step({"content": turn})
        else:
            rollout.step({"tool_calls": [{"function": {"name": turn[0], "arguments": turn[1]}}]})
    assert rollout.done
    return rollout


def label(task, *turns):
    return play(task, *turns).verdict().label


def init(cli, folder, cases, *options, model="reference"):
    write(folder, cases)
    own = "--own-file", "tools.json", "--own-cases", "cases.yaml"
    return cli("init", "--yes", "--force", "--provider", "scripted", "--model", model, *own, *options)


def forgetting(*cases):
    """A player that solves every case, but whose last reply in `cases` states nothing."""

    async def play(task, job):
        *turns, last = task.reference_turns
        return Played((*turns, Turn("Done.") if task.case in cases else last))

    @asynccontextmanager
    async def connect(plan):
        yield play

    return Player("test", "forgetful", connect)
