"""Runs on a small set of own tools, whose tasks are written out here so that a test can change any part."""

from msgspec.structs import replace

from poisson_tasks.bundle import Answer, Call, Change, Entity, Idiom, Operation, Step, Store, Tool
from poisson_tasks.engine import Environment
from tests.cards.stored import card_of

ROUNDS = 6
JOBS = ("ship_order", "cancel_order", "hold_order", "refund_order")
ORDERS = Entity("id", ({"id": "A1", "state": "new"}, {"id": "A2", "state": "new"}))
KEY = {"order_id": {"type": "string"}}
NOTE = {"comment": {"type": "string", "description": "Any text."}}


def _write(job):
    schema = {"type": "object", "properties": KEY | NOTE, "required": ["order_id", "comment"]}
    operation = Operation("act", "order", "order_id", {"note": ("comment",)}, {"state": job})
    return Tool(job, f"{job.partition('_')[0].title()} an order.", schema, True, operation=operation)


def _task(template, jobs, changes):
    """The task of a seed: the jobs take turns. `changes` gives a tool's changed fields, by its job."""
    round, turn = divmod(template.seed - 1, len(jobs))
    job = jobs[turn]
    tools = {each: replace(_write(each), **changes.get(each, {})) for each in jobs}
    read = Tool("get_order", "", {"properties": KEY}, False, operation=Operation("get", "order", "order_id"))
    call = Call(tools[job].name, {"order_id": "A1", "comment": f"note {round}"})
    task = replace(
        template,
        format_version=2,
        spans={"request": f"Please {job.partition('_')[0]} order A1, noting: note {round}"},
        tools=(*tools.values(), read),
        idiom=Idiom(),
        steps=(Step("do", call.name, call.arguments, (Answer(""),), live=True),),
        store=Store(
            {"order": ORDERS}, (Change("update", "order", "A1", {"state": job, "note": f"note {round}"}),)
        ),
        reference_calls=(call,),
        negative_controls={},
        asks_for=call.name,
        job=f"{job}#{round}",
    )
    return replace(task, reference_observations=(Environment(task).call(*call),))


def _with(task, name=None, **arguments):
    (call,) = task.reference_calls
    return Call(name or call.name, call.arguments | arguments)


WAYS = {
    "rival": lambda task: [Call("get_order", {"order_id": "A1"}), _with(task, "cancel_order")],
    "wrong comment": lambda task: [_with(task, comment="other")],
    "wrong order": lambda task: [_with(task, order_id="A9")],
    "looks first": lambda task: [Call("get_order", {"order_id": "A1"}), _with(task)],
    "holds too": lambda task: [_with(task), _with(task, "hold_order", order_id="A2")],
}


def card_on_tools(path, ways=(), jobs=JOBS, changes=(), **manifest):
    """A card of `ROUNDS` tasks for each of `jobs`. Each passes, unless `ways` says how its job goes."""
    hows = [WAYS.get(way := dict(ways).get(job, "passed"), way) for job in jobs] * ROUNDS
    manifest = {"tool_set": "shop", "tool_set_id": str((jobs, changes))} | manifest
    return card_of(path, {"faults:f0": hows}, edit=lambda task: _task(task, jobs, dict(changes)), **manifest)
