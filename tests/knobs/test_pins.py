"""Every row of the pin ledger catches a leak."""

import random

import pytest
from msgspec.structs import replace

from poisson_tasks import Refusal
from poisson_tasks.arms import describe_pins
from poisson_tasks.bundle import Answer, Exchange, Idiom, Tool
from poisson_tasks.knobs import ArmSpec, Knob, check_pins, strings
from poisson_tasks.knobs.pins import OTHER_ROWS
from poisson_tasks.knobs.rows import ROWS
from poisson_tasks.tasks import TaskSource, checked_tasks, generate
from poisson_tasks.testing import check_knob, registry_with


class Leaky(Knob):
    """Declares that it moves its own line alone, and does `leak` too at level 1."""

    name, prefix, varies, levels, moves = "leaky", "z", "nothing", (0, 1), ("request.leaky",)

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


def rebuild_arguments(draft):
    step = list(draft.steps.values())[-1]
    draft.change(step, arguments=dict(reversed(step.arguments.items())))


EXTRA = Tool("extra", "", strings(), part="leaky")
LEAKS = {
    "scenario.world": lambda draft: setattr(draft.world, "name", "elsewhere"),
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
    "failures.count": fail,
    "failures.places": fail,
    "steps.*": lambda draft: draft.mimic(draft.route, "copy"),
    "answers.idiom": put("idiom", lambda idiom: replace(idiom, failure="$text")),
    "answers.width": put("idiom", lambda idiom: Idiom(width=60)),
    "reference.length": put("solution", lambda names: names * 2),
    "reference.calls": rekey,
    "reference.answers": fail,
    "wrong-answers": rekey,
    "everything-else": rebuild_arguments,
    "level.*": lambda draft: draft.say("Thanks!!"),
}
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


def test_every_row_has_a_test():
    assert {row.name for row in ROWS} | set(OTHER_ROWS) == {*LEAKS, *OTHER_SCENARIOS, "control.gap"}


def test_a_dial_that_moves_only_what_it_declares_is_let_through():
    assert leaked(lambda draft: None, Leaky.moves) == []
    assert leaked(lambda draft: None) == ["request.leaky"]
    check_knob(Leaky(lambda draft: None))


@pytest.mark.parametrize("row", LEAKS)
def test_a_leaky_dial_is_caught_by_the_row(row):
    moves = () if row == "block.overlap" else Leaky.moves  # A line that may move drags the overlap along.
    assert any(name.startswith(row.removesuffix("*")) for name in leaked(LEAKS[row], moves))


@pytest.mark.parametrize("row", OTHER_SCENARIOS)
def test_arms_of_another_scenario_are_caught_by_the_row(row):
    assert row in broken_rows(generate("depth:d1", 1), generate(*OTHER_SCENARIOS[row]))


def test_a_control_of_the_wrong_length_is_caught():
    control, others = generate("depth:d1+h8", 1), [generate(f"depth:d{depth}", 1) for depth in (1, 8)]
    assert broken_rows(control, *others) == []
    for history in (control.history[1:], control.history * 2):
        assert broken_rows(replace(control, history=history), *others) == ["control.gap"]
        assert broken_rows(replace(control, history=history)) == ["control.gap"]


def test_a_control_may_differ_from_its_own_level_only_in_its_padding():
    control = replace(generate("depth:d1+h8", 1), spans=generate("depth:d2", 1).spans)
    assert "request.goal" in broken_rows(generate("depth:d1", 1), control)


def test_a_leak_beside_a_declared_move_is_caught():
    low, high = generate("depth:d1", 1), generate("depth:d2", 1)
    *steps, last = high.steps
    assert broken_rows(low, replace(high, steps=(*steps, replace(last, once=True)))) == ["route.matching"]


def test_what_the_dial_cannot_help_moving_is_reported():
    report = check_pins({id: generate(id, 2) for id in ("depth:d1,faults:f4", "depth:d8,faults:f4")})
    assert not report.refused
    assert "failures.places" in [found.row for found in report.reported]
    assert describe_pins(report).startswith("Every pin holds")


def test_a_contrast_is_checked_on_every_seed():
    def on_some_seeds(draft):
        draft.system_prompt += "!" * (draft.draws.below("leak", 10) == 0)

    source = TaskSource(registry=registry_with(Leaky(on_some_seeds)))
    with pytest.raises(Refusal, match=r"on seed [1-9]\d*: The contrast is refused.*system-prompt"):
        list(checked_tasks(source, [ArmSpec("leaky", 0), ArmSpec("leaky", 1)], range(100)))


@pytest.mark.parametrize(
    ("leak", "problem"),
    [
        (lambda draft: draft.say(f"Thanks! {random.random()}"), "differs when generated again"),
        (lambda draft: draft.solution.pop(), "its reference fails"),
        (LEAKS["system-prompt"], "a pin is broken: system-prompt"),
        (LEAKS["level.*"], "reads back as 2, not 1"),
        (lambda draft: draft.say("Thanks"), "give the same tasks"),
    ],
)
def test_the_conformance_check_names_what_is_wrong(leak, problem):
    with pytest.raises(AssertionError, match=problem):
        check_knob(Leaky(leak))
