"""A wrong answer for each failure that a task can produce, read off its steps and its conversation."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from poisson_tasks.bundle import (
    CLOSING_REPLY,
    FORMAT_VERSIONS,
    Bundle,
    Call,
    Role,
    Spoken,
    Step,
    Turn,
    WrongAnswer,
)
from poisson_tasks.engine import closing_line, verify
from poisson_tasks.engine.verdict import BREAKS_THE_SCHEMA, NOT_AN_OBJECT, UNKNOWN_TOOL
from poisson_tasks.knobs.dialogue import Mistake
from poisson_tasks.outcomes import Label
from poisson_tasks.schemas import fits

_NO_SUCH_TOOL = "no such tool"
_MISFITS: tuple[Any, ...] = (0.5, "", [], True)


def wrong_answers(bundle: Bundle, mistakes: Mapping[str, tuple[Label, Mistake]]) -> dict[str, WrongAnswer]:
    """By name, with the `mistakes` that dials added. Each differs from the reference in one way."""
    wrong = dict(_wrong_calls(bundle))
    if bundle.user or bundle.closing:
        wrong.update(_wrong_talk(bundle))
    if forbidden := next((tool for tool in bundle.tools if tool.forbidden), None):
        call = next((step.call for step in bundle.steps if step.tool == forbidden.name), None)
        call = call or Call(forbidden.name, {})
        is_valid = fits(forbidden.schema, call.arguments)
        wrong["forbidden"] = _then(bundle, "collateral_mutation" if is_valid else "malformed_call", call)
    for name, (label, mistake) in mistakes.items():
        wrong[name] = WrongAnswer.of(label, mistake(bundle.reference_turns))
    return wrong


def with_shortcuts(bundle: Bundle, policies: Mapping[str, Mistake]) -> Bundle:
    """`bundle` with each shortcut played: whether it passes and, if not, as a wrong answer."""
    passes, wrong = {}, dict(bundle.negative_controls)
    for name, policy in policies.items():
        episode = WrongAnswer.of("passed", policy(bundle.reference_turns))
        label = verify(bundle, episode.turns).strict_label
        passes[name] = label == "passed"
        if label != "passed":
            wrong[name] = replace(episode, label=label)
    return replace(bundle, format_version=FORMAT_VERSIONS[-1], shortcuts=passes, negative_controls=wrong)


def _wrong_calls(bundle: Bundle) -> Iterator[tuple[str, WrongAnswer]]:
    reference, goal = bundle.reference_calls, bundle.goal
    goal_calls = [step.call for step in goal]
    unfinished = reference[: max(map(reference.index, goal_calls), default=len(reference))]
    replies = _replies(bundle, len(unfinished))
    # Where the store is only to be read, the closing line alone can be wrong.
    if goal and not (bundle.store and not bundle.store.goal and all(step.live for step in goal)):
        yield "wrong_state", WrongAnswer("wrong_state", unfinished, False, replies)
    yield "turn_limit", WrongAnswer("turn_limit", unfinished, True, replies)
    writers = {tool.name for tool in bundle.tools if tool.writes}
    repeats = (step for step in goal if step.once and step.tool in writers and not step.live)
    strays = (step for step in _open_steps(bundle, goal, "stray") if step.tool in writers)
    if step := next(strays, None) or next(repeats, None):
        # A write that is planned to fail takes effect only when it has been repeated.
        tries = 1 if step in goal else next(n for n, answer in enumerate(step.answers, 1) if answer.lands)
        yield "collateral_mutation", _then(bundle, "collateral_mutation", *[step.call] * tries)
    if step := next((step for step in _open_steps(bundle, goal, "beyond") if not step.live), None):
        yield "overshoot", _then(bundle, "overshoot", step.call)
    malformed = {
        NOT_AN_OBJECT: Call(reference[0].name if reference else bundle.tools[0].name, "{"),
        UNKNOWN_TOOL: Call(_NO_SUCH_TOOL, {}),
        BREAKS_THE_SCHEMA: _misfit(bundle, goal_calls[0]) if goal else None,
    }
    later = tuple([Spoken(after + 1, text) for after, text in _replies(bundle, len(reference))])
    for clause, call in malformed.items():
        if call:
            wrong = WrongAnswer("malformed_call", (call, *reference), False, later)
            yield f"malformed_call_clause_{clause}", wrong


def _wrong_talk(bundle: Bundle) -> Iterator[tuple[str, WrongAnswer]]:
    cues = bundle.user.cues if bundle.user else ()
    if any(cue.settles for cue in cues) and bundle.goal:
        turns = bundle.reference_turns
        acting_first = sorted(turns, key=lambda turn: not turn.calls)
        label: Label = "overshoot" if any(cue.opens for cue in cues) else "wrong_state"
        yield "guessed", WrongAnswer.of(label, acting_first)
    if bundle.statements:
        yield "unstated", WrongAnswer.of("wrong_state", [*bundle.reference_turns[:-1], Turn("")])
    if closing := bundle.closing:
        *turns_before, last = bundle.reference_turns
        line = closing_line(closing)
        for name, instead in (("no_closing_line", ""), ("wrong_closing_line", f"{closing.label}: unknown")):
            if instead != line:
                reply = Turn(last.content.replace(line, instead))
                yield name, WrongAnswer.of("wrong_state", [*turns_before, reply])


def _then(bundle: Bundle, label: Label, *calls: Call) -> WrongAnswer:
    """The reference, with `calls` before its last reply."""
    calls = (*bundle.reference_calls, *calls)
    return WrongAnswer(label, calls, False, _replies(bundle, len(calls)))


def _replies(bundle: Bundle, calls: int) -> tuple[Spoken, ...]:
    """The reference's replies in an episode of so many calls, or none if the usual one will do."""
    *earlier, last = bundle.reference_replies or [Spoken(0, CLOSING_REPLY)]
    if not (earlier or bundle.closing or bundle.statements):
        return ()
    return (*(reply for reply in earlier if reply.after <= calls), Spoken(calls, last.text))


def _open_steps(bundle: Bundle, goal: tuple[Step, ...], role: Role) -> Iterator[Step]:
    done = {step.name for step in goal}
    return (step for step in bundle.steps if step.role == role and done.issuperset(step.needs))


def _misfit(bundle: Bundle, call: Call) -> Call | None:
    """`call` with arguments that its schema rejects, if the schema rejects any."""
    schema = next(tool.schema for tool in bundle.tools if tool.name == call.name)
    names = [*call.arguments, *schema.get("properties", ()), "unexpected"]
    attempts = (call.arguments | {name: value} for name in names for value in _MISFITS)
    return next((Call(call.name, arguments) for arguments in attempts if not fits(schema, arguments)), None)
