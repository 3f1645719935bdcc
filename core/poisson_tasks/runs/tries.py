"""What becomes of a try at an episode that ends in an instrument failure.

It stays unscored for as long as it may yet go on, even if the model has already failed. Scoring those
that have, while those that might pass wait, would lower the rate with every outage.
"""

from collections.abc import Iterable

from poisson_tasks.bundle import Bundle, Turn
from poisson_tasks.engine import Rollout
from poisson_tasks.outcomes import INSTRUMENT_FAILURES
from poisson_tasks.runs.jobs import Job, Play, Played
from poisson_tasks.runs.records import DroppedTry, Episode

#: A conversation that the server has failed in so many runs, at the same turn, will never go on.
_TRIES_AT_ONE_TURN = 3


def has_failed(bundle: Bundle, turns: Iterable[Turn]) -> bool:
    """Whether an episode that begins with `turns` cannot pass strictly, however it goes on."""
    rollout = Rollout(bundle)
    for turn in turns:
        rollout.play(turn)
    return rollout.has_failed


async def next_try(
    play: Play, bundle: Bundle, job: Job, earlier: Episode | None, goes_on: bool
) -> tuple[Played, tuple[DroppedTry, ...]]:
    """Play a job whose `earlier` try, if it had one, was not scored. Also gives the tries that are dropped.

    `goes_on` says whether `play` takes up that try's transcript. If not, it starts afresh, which only a
    player that had not yet failed may do.
    """
    dropped = earlier.dropped if earlier else ()
    if earlier:
        # A leaky pass is still to be had after any mistake.
        if not goes_on and bundle.strictness == "strict" and (failed := _scored(bundle, Played.of(earlier))):
            return failed, dropped
        reason = earlier.failure.reason if earlier.failure else earlier.label
        dropped += (DroppedTry(reason, len(earlier.turns)),)
    played = await play(bundle, job)
    if played.failure:
        tries_here = 1 + sum(each.turns == len(played.turns) for each in dropped)
        if played.for_good or (goes_on and tries_here >= _TRIES_AT_ONE_TURN):
            played = _scored(bundle, played) or played
    return played, dropped


def _scored(bundle: Bundle, played: Played) -> Played | None:
    """An interrupted try, to be scored as it stands, if it had already failed."""
    failure = played.failure
    if failure and failure.kind in INSTRUMENT_FAILURES and has_failed(bundle, played.turns):
        return played._replace(failure=None, interrupted=failure.reason)
    return None
