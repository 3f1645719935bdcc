"""Judging an episode by playing its turns again."""

import sys
from collections.abc import Iterable

from poisson_tasks.bundle import Bundle, Turn
from poisson_tasks.engine.rollout import NO_CLOSING_REPLY, OUT_OF_CALLS, Rollout
from poisson_tasks.engine.unparsed import DEFAULT_FORMAT, FormatSpec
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

    An episode that did not end with a reply was cut off, and earns `turn_limit`. `failure` is whatever
    else ended the episode, such as an `api_error`.
    """
    try:
        rollout = Rollout(bundle, sys.maxsize, fmt)
        for turn in turns:
            rollout.play(turn)
        cut_short = OUT_OF_CALLS if turn_limit_hit else None if ended_with_reply else NO_CLOSING_REPLY
        return rollout.verdict_if_it_stops(failure or cut_short)
    except Exception as error:
        finding = Finding("verifier_error", brief(f"{type(error).__name__}: {error}", 200))
        return Verdict("verifier_error", "verifier_error", False, (finding,))
