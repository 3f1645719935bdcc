"""How an episode ended beside how it had to: the store's records, the scripted steps and the closing line."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from poisson_tasks.bundle import Bundle, Record, Step, Turn
from poisson_tasks.engine import RecordState, Rollout, closing_line, states
from poisson_tasks.engine.closing import judge_closing, stated
from poisson_tasks.engine.matchers import spelled
from poisson_tasks.jsontext import dumps


class Outcome(NamedTuple):
    """One thing that had to be so at the end, or that had to be left alone."""

    what: str
    wanted: str
    got: str
    right: bool


def outcomes(task: Bundle, turns: Sequence[Turn]) -> Iterator[Outcome]:
    """The end of an episode with these `turns`."""
    rollout = Rollout(task, sys.maxsize)
    for turn in turns:
        rollout.play(turn)
    yield from map(_of_record, rollout.environment.records())
    yield from _of_steps(task, rollout.environment.landed())
    reply = turns[-1].content if rollout.ended_with_reply else ""
    for statement in task.statements or ():
        holds = states(statement, reply)
        yield Outcome(
            f"reply {dumps(spelled(statement))}", "stated", "stated" if holds else "not stated", holds
        )
    if task.closing:
        said = stated(task.closing.label, reply)
        got = "no such line" if said is None else f"{task.closing.label}: {said}"
        yield Outcome(
            "closing line", closing_line(task.closing), got, not any(judge_closing(task.closing, reply))
        )


def _of_record(state: RecordState) -> Outcome:
    change, before, now = state.wanted, state.before, state.now
    asked = change.values if change else {}
    if change is None:
        wanted = "left alone" if before else "no such record"
    else:
        wanted = "deleted" if change.verb == "delete" else _values(asked, asked)
    if now is None:
        got = "deleted" if before else "never created"
    elif now == before:
        got = f"unchanged, {_values(now, asked)}" if asked else "unchanged"
    else:
        changed = [field for field in (before or {}) | now if now.get(field) != (before or {}).get(field)]
        got = _values(now, dict.fromkeys([*asked, *changed]), before)
    what = f"{state.entity} {state.key}" if before else f"new {state.entity}"
    return Outcome(what, wanted, got, state.right)


def _values(record: Record, fields: Iterable[str], before: Record | None = None) -> str:
    def one(field: str) -> str:
        value, old = record.get(field), (before or {}).get(field)
        return f"{field} {dumps(value)}" + ("" if old in (None, value) else f" (was {dumps(old)})")

    return ", ".join(map(one, fields)) or "to exist"


def _of_steps(task: Bundle, landed: list[Step]) -> Iterator[Outcome]:
    writes = {tool.name for tool in task.tools if tool.writes}
    for step in (step for step in task.goal if not step.live):
        yield Outcome(_call(step), "done", "done" if step in landed else "not done", step in landed)
    for step in landed:
        if step.role == "beyond" or (step.role == "stray" and step.tool in writes):
            yield Outcome(_call(step), "not done", "done", False)


def _call(step: Step) -> str:
    """The step by its tool and what it acts on, or by all that its matcher asks."""
    if step.matcher:
        return f"{step.tool} {dumps(spelled(step.matcher))}"
    return " ".join([step.tool, *(dumps(value) for value in list(step.arguments.values())[:1])])
