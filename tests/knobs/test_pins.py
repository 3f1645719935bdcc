"""Every row of the pin ledger catches a leak."""

import random
from fnmatch import fnmatch

import msgspec
import pytest
from msgspec.structs import replace

from poisson_tasks import Refusal
from poisson_tasks.arms import describe_pins
from poisson_tasks.bundle import Answer, Bundle, Cue, Step, Tool
from poisson_tasks.jsontext import encode
from poisson_tasks.knobs import ArmSpec, check_pins
from poisson_tasks.knobs.pins import OTHER_ROWS
from poisson_tasks.knobs.rows import ROWS
from poisson_tasks.tasks import TaskSource, checked_tasks, generate
from poisson_tasks.testing import check_knob, registry_with
from tests.knobs.leaks import (
    DEPTH,
    HIDDEN,
    LEAKS,
    ON_A_STORE,
    OTHER_SCENARIOS,
    Leaky,
    broken_rows,
    edited,
    leaked,
    talking,
)


@pytest.mark.parametrize("row", ON_A_STORE)
def test_a_leak_on_a_store_is_caught_in_its_row(row):
    arms = (f"history:t{level},distractor:r2,block:k32" for level in (0, 300))
    low, high = (talking(Cue("B", "one"), Cue("A", "two"))(generate(a, 1, world="records")) for a in arms)
    assert broken_rows(low, high) == []
    assert any(fnmatch(found, row) for found in broken_rows(low, ON_A_STORE[row](high)))


def test_every_row_has_a_test():
    alone = ("scenario.job", "control.gap", "history-order", "everything-else")
    tested = {*LEAKS, *ON_A_STORE, *OTHER_SCENARIOS, *alone, *(row for row, _, _ in HIDDEN)}
    assert {row.name for row in ROWS} | set(OTHER_ROWS) <= tested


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


def test_arms_that_pose_different_jobs_are_caught():
    other_job = replace(generate("depth:d2", 1), job="cancel_order#2")
    assert broken_rows(generate("depth:d1", 1), other_job) == ["scenario.job"]


def test_a_control_of_the_wrong_length_is_caught():
    control, others = generate("depth:d1+h8", 1), [generate(f"depth:d{depth}", 1) for depth in (1, 8)]
    assert broken_rows(control, *others) == []
    for history in (control.history[1:], control.history * 2):
        assert broken_rows(replace(control, history=history), *others) == ["control.gap"]
        assert broken_rows(replace(control, history=history)) == ["control.gap"]


@pytest.mark.parametrize(("extra", "rows"), [(2, []), (3, ["control.gap"])])
def test_a_control_is_held_to_two_tokens_of_the_task_itself_whatever_it_claims(extra, rows):
    control, others = generate("depth:d1+h8", 1), [generate(f"depth:d{depth}", 1) for depth in (1, 8)]
    *earlier, last = control.history
    longer = (*earlier, replace(last, reply=last.reply + " the" * extra))
    claimed = control.matched_tokens + extra
    assert broken_rows(replace(control, history=longer, matched_tokens=claimed), *others) == rows


def test_every_level_is_compared_and_every_held_dial_read_back():
    *lower, top = (generate(f"depth:d{depth}", 1) for depth in (1, 2, 3))
    assert broken_rows(*lower, replace(top, system_prompt="")) == ["system-prompt"]
    assert broken_rows(replace(top, arm_id="depth:d3,faults:f1")) == ["level.faults"]


@pytest.mark.parametrize(("field", "struct"), [("tools", Tool), ("steps", Step)])
def test_every_field_of_a_tool_and_a_step_is_in_a_row(field, struct):
    task = generate("depth:d2,distractor:r2", 1)
    for part in {item.part for item in getattr(task, field)}:
        for name in struct.__struct_fields__:
            other = edited(task, field, part, **{name: (Answer("?"),) if name == "answers" else "?"})
            rows = broken_rows(task, replace(other, arm_id=f" {task.arm_id}"))
            assert set(rows) - {"everything-else", "block.tokens", "block.overlap"}, (part, name)


def test_a_control_may_differ_from_its_own_level_only_in_its_padding():
    control = replace(generate("depth:d1+h8", 1), spans=generate("depth:d2", 1).spans)
    assert "request.goal" in broken_rows(generate("depth:d1", 1), control)


@pytest.mark.parametrize(("row", "arms", "leak"), HIDDEN, ids=[row for row, _, _ in HIDDEN])
def test_a_leak_beside_a_declared_move_is_caught(row, arms, leak):
    low, high = (generate(f"{arm},distractor:r2", 1) for arm in arms)
    assert broken_rows(low, high) == []
    assert broken_rows(low, leak(high)) == [row]


def test_a_held_fault_may_fall_elsewhere_but_not_say_something_else():
    low, high = (generate(f"{arm},faults:f1", 1) for arm in DEPTH)
    hint = Answer("try again; then stop", "unavailable", lands=False)
    steps = [
        replace(step, answers=(hint, step.answers[1])) if step.answers[1:] else step for step in high.steps
    ]
    assert "failures.answers" in broken_rows(low, replace(high, steps=tuple(steps)))


def test_padding_may_not_change_places_with_a_held_history():
    one, other = (generate(f"depth:d1+h{depth},history:t300", 1) for depth in (5, 8))
    swapped = sorted(other.history, key=lambda exchange: exchange.part)
    assert broken_rows(one, replace(other, history=tuple(swapped))) == ["history-order"]


def test_a_byte_that_no_row_reads_is_caught_by_the_catch_all(monkeypatch):
    monkeypatch.setattr("poisson_tasks.knobs.pins.ROWS", [row for row in ROWS if row.name != "system-prompt"])
    assert leaked(LEAKS["system-prompt"], Leaky.moves) == ["everything-else"]


def nudges(value, path=()):
    """Each place in a stored task, and the task with that one value, or the order of its keys, changed."""
    if isinstance(value, dict):
        yield path, dict(reversed(value.items()))
        for key, inner in value.items():
            yield from ((place, value | {key: new}) for place, new in nudges(inner, (*path, key)))
    elif isinstance(value, list | tuple):
        for at, inner in enumerate(value):
            kind = inner.get("part") if isinstance(inner, dict) else min(at, 1)
            for place, new in nudges(inner, (*path, kind)):
                yield place, [*value[:at], new, *value[at + 1 :]]
    elif value is not None:
        other = {"goal": "aid", "unavailable": "refused", "stray": "aid", "beyond": "aid"}.get(value)
        yield path, other or (not value if isinstance(value, bool) else value + type(value)(1))


def test_every_byte_of_a_task_is_in_a_named_row():
    task = generate("distractor:r2,faults:f1,history:t60,landed:x1,spread:p1", 1)
    stored, checked = msgspec.to_builtins(task), 0
    for place, changed in dict(nudges(stored)).items():
        try:
            other = msgspec.convert(changed, Bundle)
        except msgspec.ValidationError:
            continue
        if (
            place
            and place[0] not in ("task_id", "arm_id", "format_version")
            and encode(other) != encode(task)
        ):
            rows = {
                found.row for found in check_pins({task.arm_id: task, f" {task.arm_id}": other}).violations
            }
            assert rows - {"everything-else", "block.tokens", "block.overlap", "answers.width"}, place
            checked += 1
    assert checked > 150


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
