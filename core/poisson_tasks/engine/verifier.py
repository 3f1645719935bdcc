"""Judging an episode by playing its calls again."""

from collections.abc import Iterable

from poisson_tasks.bundle import Bundle, Call, Turn
from poisson_tasks.engine.environment import Environment
from poisson_tasks.engine.unparsed import DEFAULT_FORMAT, FormatSpec, left_unparsed
from poisson_tasks.engine.verdict import Finding, Verdict
from poisson_tasks.text import brief


def verify(
    bundle: Bundle,
    turns: Iterable[Turn],
    ended_with_reply: bool = True,
    turn_limit_hit: bool = False,
    fmt: FormatSpec = DEFAULT_FORMAT,
    *,
    failure: Finding | None = None,
) -> Verdict:
    """The verdict on `turns`. It depends on nothing but the arguments, and never raises.

    An episode that did not end with a reply was cut off, and earns `turn_limit`. `failure` is the
    `api_error` or `wall_timeout` that ended the episode, if one did.
    """
    try:
        environment = Environment(bundle)
        findings = _replay(environment, tuple(turns), fmt)
        if failure:
            findings.append(failure)
        elif turn_limit_hit:
            findings.append(Finding("turn_limit", "had not stopped when its allowance ran out"))
        elif not ended_with_reply:
            findings.append(Finding("turn_limit", "the episode ends without a closing reply"))
        return environment.verdict(findings)
    except Exception as error:
        finding = Finding("verifier_error", brief(f"{type(error).__name__}: {error}", 200))
        return Verdict("verifier_error", "verifier_error", False, (finding,))


def _replay(environment: Environment, turns: tuple[Turn, ...], fmt: FormatSpec) -> list[Finding]:
    findings = []
    made: list[Call] = []
    for number, turn in enumerate(turns, 1):
        made += turn.calls
        for place, (name, arguments) in enumerate(turn.calls):
            answer = environment.call(name, arguments)
            if place < len(turn.answers) and turn.answers[place] != answer:
                reason = f"call {environment.calls} was told {brief(turn.answers[place])!r}"
                findings.append(Finding("replay_mismatch", f"{reason}, not {brief(answer)!r}"))
        unfinished = number == len(turns) and bool(environment.missing)
        if (turn.content or turn.reasoning) and left_unparsed(
            turn, fmt, environment.bundle, made, unfinished
        ):
            findings.append(Finding("malformed_call", "left a tool call unparsed in its text", clause=1))
        if turn.finish_reason == "length":
            findings.append(Finding("cut_off", "a reply was cut off at the token limit"))
    return findings
