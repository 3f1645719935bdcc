"""For each row of the pin ledger, a change to a task that the row must catch."""

from msgspec.structs import replace

from poisson_tasks.bundle import Answer, Closing, Cue, Exchange, Idiom, Matcher, Operation, Tool
from poisson_tasks.knobs import ArmSpec, Knob, check_pins, strings
from poisson_tasks.tasks import generate
from poisson_tasks.testing import registry_with


class Leaky(Knob):
    """Declares that it moves its own line alone, and does `leak` too at level 1."""

    name, prefix, varies, levels, moves = "leaky", "z", "nothing", (0, 1), ("request.leaky",)
    only_distracts = True

    def __init__(self, leak):
        self.leak = leak

    def context(self, draft, level):
        draft.say("Thanks" + "!" * level)
        if level:
            self.leak(draft)

    def read_level(self, bundle):
        return bundle.spans["leaky"].count("!")


def put(field, value):
    return lambda draft: setattr(draft, field, value(getattr(draft, field)))


def tool(part, **changes):
    """Changes the last tool of a part."""

    def leak(draft):
        place = max(place for place, tool in enumerate(draft.block) if tool.part == part)
        draft.block[place] = replace(draft.block[place], **changes)

    return leak


def neighbour(**changes):
    return lambda draft: draft.change(list(draft.steps.values())[-1], **changes)


def fail(draft):
    draft.fail(draft.route[0], Answer("later", "unavailable", lands=False))


def rekey(draft):
    draft.change(draft.route[0], arguments=draft.route[0].arguments | {"token": "E1"})


def edited(task, field, part, /, **changes):
    """`task` with changes to the last tool or step of a part."""
    items = list(getattr(task, field))
    place = max(place for place, item in enumerate(items) if item.part == part)
    items[place] = replace(items[place], **changes)
    return replace(task, **{field: tuple(items)})


def editing(field, part, /, **changes):
    return lambda task: edited(task, field, part, **changes)


EXTRA = Tool("extra", "", strings(), False, part="leaky")
LEAKS = {
    "scenario.world": lambda draft: setattr(draft.world, "scenario", "elsewhere"),
    "system-prompt": put("system_prompt", lambda text: text + " "),
    "request.*": lambda draft: draft.say("Stop at sample.", "goal"),
    "request-order": put("spans", lambda spans: dict(reversed(spans.items()))),
    "history.*": lambda draft: draft.history.append(Exchange("leaky", "Hi", "Hi")),
    "block.size": lambda draft: draft.block.append(EXTRA),
    "block.order": lambda draft: draft.block.reverse(),
    "block.positions": lambda draft: draft.block.insert(0, EXTRA),
    "block.tokens": tool("filler", description="Longer. " * 9),
    "block.overlap": tool("filler", name="get_entry_code"),
    "route.tools": lambda draft: draft.block.append(replace(EXTRA, part="route")),
    "route.descriptions": tool("route", description="Do this one."),
    "route.schemas": tool("route", parameters={"type": "object"}),
    "route.behaviour": tool("route", sample="fine"),
    "filler.tools": tool("filler", name="other"),
    "filler.descriptions": tool("filler", description="Never call this."),
    "filler.schemas": tool("filler", parameters=strings("key")),
    "filler.behaviour": tool("filler", writes=True),
    "tools.*": lambda draft: draft.block.append(EXTRA),
    "route.steps": lambda draft: draft.steps.popitem(),
    "route.arguments": rekey,
    "route.needs": neighbour(needs=()),
    "route.roles": neighbour(role="beyond"),
    "route.answers": neighbour(answers=(Answer("a hint"),)),
    "route.matching": neighbour(loose=True),
    "failures.answers": fail,
    "failures.places": fail,
    "steps.*": lambda draft: draft.mimic(draft.route, "copy"),
    "answers.idiom": put("idiom", lambda idiom: replace(idiom, failure="$text")),
    "answers.width": put("idiom", lambda idiom: Idiom(width=60)),
    "reference.length": put("solution", lambda names: names * 2),
    "reference.calls": rekey,
    "reference.answers": fail,
    "wrong-answers": rekey,
    "step-order": put("steps", lambda steps: dict(reversed(steps.items()))),
    "level.*": lambda draft: draft.say("Thanks!!"),
}
SWAPPED = strings("token", "record_id") | {"required": ["record_id", "token"]}
DEPTH, ARGUMENTS, BLOCK = (
    ("depth:d1", "depth:d2"),
    ("arguments:a2", "arguments:a4"),
    ("block:k32", "block:k64"),
)
#: A row, a contrast whose declared moves are in the same field of the task, and a leak into its higher arm.
HIDDEN = [
    ("route.schemas", BLOCK, editing("tools", "route", parameters=SWAPPED)),
    ("route.matching", DEPTH, editing("steps", "route", once=True)),
    ("held.tools", ARGUMENTS, editing("tools", "distractor", name="never_call_this")),
    ("held.descriptions", ARGUMENTS, editing("tools", "distractor", description="Never call this.")),
    ("held.schemas", BLOCK, editing("tools", "distractor", parameters=strings())),
    ("held.behaviour", ARGUMENTS, editing("tools", "distractor", writes=False)),
    ("held.steps", DEPTH, editing("steps", "distractor", part="filler")),
    ("held.arguments", DEPTH, editing("steps", "distractor", arguments={})),
    ("held.needs", DEPTH, editing("steps", "distractor", needs=())),
    ("held.roles", DEPTH, editing("steps", "distractor", role="aid")),
    ("held.answers", DEPTH, editing("steps", "distractor", answers=(Answer("wrong ledger"),))),
    ("held.matching", DEPTH, editing("steps", "distractor", loose=True)),
    (
        "history.route",
        ("history:t0", "history:t300"),
        lambda task: replace(task, history=(*task.history, Exchange("route", "A hint?", "Stop early."))),
    ),
]
OTHER_SCENARIOS = {
    "scenario.seed": (ArmSpec("depth", 2), 2),
    "scenario.split": (ArmSpec("depth", 2, split="train"), 1),
    "scenario.generator": (ArmSpec("depth", 2, generator_version="0"), 1),
    "scenario.strictness": (ArmSpec("depth", 2, strictness="leaky"), 1),
    "contrast": (ArmSpec("depth", 2, held={"faults": 1}), 1),
}


def broken_rows(*tasks, registry=None):
    report = check_pins({task.arm_id: task for task in tasks}, registry)
    assert report.refused == bool(report.violations)
    return [violation.row for violation in report.violations]


def leaked(leak, moves=()):
    knob = Leaky(leak)
    knob.moves = moves
    registry = registry_with(knob)
    return broken_rows(
        *(generate(f"leaky:z{level}", 1, registry=registry) for level in (0, 1)), registry=registry
    )


def storing(**changes):
    return lambda task: replace(task, store=replace(task.store, **changes))


def first_entity(task, **changes):
    name, entity = next(iter(task.store.entities.items()))
    return storing(entities=task.store.entities | {name: replace(entity, **changes)})(task)


def talking(*cues):
    return lambda task: replace(task, user=replace(task.user, cues=cues))


ELSEWHERE = Operation("get", "nothing")
#: Leaks into the higher arm of a contrast on a store, in which the user talks back.
ON_A_STORE = {
    "route.operations": editing("tools", "route", operation=ELSEWHERE),
    "filler.operations": editing("tools", "filler", operation=ELSEWHERE),
    "held.operations": editing("tools", "distractor", operation=ELSEWHERE),
    "job.writes": lambda task: replace(task, steps=tuple(s for s in task.steps if s.role != "goal")),
    "job.lookups": lambda task: replace(task, steps=tuple(s for s in task.steps if s.role != "aid")),
    "store.records": lambda task: first_entity(task, records=()),
    "store.entities": lambda task: first_entity(task, new_key="#"),
    "store.goal": storing(goal=()),
    "user.*": talking(Cue("A hint.", "two"), Cue("B", "one"), Cue("C", "three")),
    "user-order": talking(Cue("A", "two"), Cue("B", "one")),
    "user-yes": lambda task: replace(task, user=replace(task.user, yes="Yes, the second one.")),
    "shortcuts": lambda task: replace(task, shortcuts={"guess": True}),
    "closing-line": lambda task: replace(task, closing=Closing("Answer", 1)),
    "statements": lambda task: replace(task, statements=(Matcher("is", "30"),)),
    "scenario.case": lambda task: replace(task, case="late order"),
    "reference.replies": lambda task: replace(task, reference_replies=()),
}
