"""A wrong answer for each failure that a task can produce, read off its table of steps."""

from collections.abc import Iterator
from typing import Any

from poisson_tasks.bundle import Bundle, Call, Role, Step, WrongAnswer
from poisson_tasks.schemas import fits

_NO_SUCH_TOOL = "no such tool"
_MISFITS: tuple[Any, ...] = (0.5, "", [], True)


def wrong_answers(bundle: Bundle) -> dict[str, WrongAnswer]:
    """By name. Each differs from the reference in one way."""
    reference, goal = bundle.reference_calls, bundle.goal
    goal_calls = [step.call for step in goal]
    unfinished = reference[: max(map(reference.index, goal_calls))]
    wrong = {
        "wrong_state": WrongAnswer("wrong_state", unfinished),
        "turn_limit": WrongAnswer("turn_limit", unfinished, turn_limit_hit=True),
    }
    writers = {tool.name for tool in bundle.tools if tool.writes}
    repeats = (step for step in goal if step.once and step.tool in writers)
    strays = (step for step in _open_steps(bundle, goal, "stray") if step.tool in writers)
    if step := next(strays, None) or next(repeats, None):
        wrong["collateral_mutation"] = WrongAnswer("collateral_mutation", (*reference, step.call))
    if step := next(_open_steps(bundle, goal, "beyond"), None):
        wrong["overshoot"] = WrongAnswer("overshoot", (*reference, step.call))
    malformed = {
        2: Call(reference[0].name, "{"),
        3: Call(_NO_SUCH_TOOL, {}),
        4: _misfit(bundle, goal_calls[0]),
    }
    for clause, call in malformed.items():
        if call:
            wrong[f"malformed_call_clause_{clause}"] = WrongAnswer("malformed_call", (call, *reference))
    return wrong


def _open_steps(bundle: Bundle, goal: tuple[Step, ...], role: Role) -> Iterator[Step]:
    done = {step.name for step in goal}
    return (step for step in bundle.steps if step.role == role and done.issuperset(step.needs))


def _misfit(bundle: Bundle, call: Call) -> Call | None:
    """`call` with arguments that its schema rejects, if the schema rejects any."""
    schema = next(tool.schema for tool in bundle.tools if tool.name == call.name)
    names = [*call.arguments, *schema.get("properties", ()), "unexpected"]
    attempts = (call.arguments | {name: value} for name in names for value in _MISFITS)
    return next((Call(call.name, arguments) for arguments in attempts if not fits(schema, arguments)), None)
