"""The search itself: which level to try next, when to stop, and what can then be said of the dial."""

import math
from collections.abc import Awaitable, Callable, Sequence
from itertools import combinations
from typing import Literal

from msgspec import Struct

from poisson_tasks.cards.statistics import GAP, Rate, pass_rate

#: Episodes asked for at once, so that a few run side by side.
BATCH = 6
#: The search ends once it is this sure of the level give or take one, and `_EXACT` sure of the level.
_ROUGHLY, _EXACT = 0.97, 0.55
#: How many standard errors make a rise real, given the many pairs of levels that are compared.
_REAL_RISE = 3.0
#: So many make a gap between two levels worth a closer look, or show that the dial is not flat.
_LIKELY_GAP = 2.0
#: An answer that is less sure than this, give or take one level, is called unsettled.
_UNSETTLED_BELOW = 0.8

Caveat = Literal["cut off", "no calls", "not monotonic", "flat", "out of range", "unsettled"]
#: Plays so many fresh tasks at a level, and gives whether each scored episode passed.
Trial = Callable[[int, int], Awaitable[Sequence[bool]]]


class Probe(Struct):
    """All the episodes played at one level."""

    level: int
    passes: int = 0
    episodes: int = 0

    @property
    def rate(self) -> Rate:
        return _rate(self.passes, self.episodes)


class Found(Struct, frozen=True):
    """The level nearest the target. Its `rate` is from fresh tasks alone, so the search cannot flatter it."""

    level: int
    rate: Rate
    caveats: tuple[Caveat, ...]
    probes: tuple[Probe, ...]
    search_episodes: int
    confirming_episodes: int


def most_episodes(budget: int, confirm: int) -> int:
    """The search, the confirmation, and half as many again at each end and in the middle."""
    return budget + confirm + 3 * (confirm // 2)


async def search(levels: Sequence[int], target: float, trial: Trial, budget: int, confirm: int) -> Found:
    """Search `levels`, easiest first, in at most `budget` episodes; confirm on `confirm` more."""
    from poisson_tasks.search.belief import Belief

    belief, probes = Belief(len(levels), target), [Probe(level) for level in levels]

    async def play(place: int, count: int) -> Sequence[bool]:
        passed = await trial(levels[place], count)
        probes[place].passes += sum(passed)
        probes[place].episodes += len(passed)
        belief.learn(place, sum(passed), len(passed) - sum(passed))
        return passed

    # The ends come first: a falling curve would never send the search to an end that rises.
    last, spent, settled = len(levels) - 1, 0, False
    ends = [0, last]
    while spent < budget and not settled:
        count = min(BATCH, budget - spent)
        await play(ends.pop(0) if ends else belief.most_telling(), count)
        spent += count
        best, roughly = belief.answer()
        settled = not ends and roughly >= _ROUGHLY and belief.chance_of(best) >= _EXACT

    fresh = await play(best, confirm)
    rate = _rate(sum(fresh), len(fresh))
    if (
        best in (0, last)
        or not settled
        or not rate.low <= target <= rate.high
        or _has_rise(probes, _LIKELY_GAP)
    ):
        for place in sorted({0, last // 2, last}):
            if (missing := confirm // 2 - probes[place].episodes) > 0:
                await play(place, missing)
    tried = tuple(probe for probe in probes if probe.episodes)
    caveats = _caveats(tried, target) or (("unsettled",) if roughly < _UNSETTLED_BELOW else ())
    return Found(levels[best], rate, caveats, tried, spent, len(fresh))


def _rate(passes: int, episodes: int) -> Rate:
    return pass_rate([1] * passes + [0] * (episodes - passes), [1] * episodes)


def _rise(before: Probe, after: Probe) -> tuple[float, float]:
    """How much more often `after` passes: as a gap, and in standard errors."""
    pooled = (before.passes + after.passes) / (before.episodes + after.episodes)
    error = math.sqrt(pooled * (1 - pooled) * (1 / before.episodes + 1 / after.episodes))
    gap = after.passes / after.episodes - before.passes / before.episodes
    return gap, gap / error if error else 0.0


def _has_rise(probes: Sequence[Probe], errors: float) -> bool:
    rises = (_rise(*pair) for pair in combinations([probe for probe in probes if probe.episodes], 2))
    return any(gap >= GAP and size >= errors for gap, size in rises)


def _caveats(probes: Sequence[Probe], target: float) -> tuple[Caveat, ...]:
    if _has_rise(probes, _REAL_RISE):
        return ("not monotonic",)
    easiest, hardest = probes[0], probes[-1]
    drop, size = _rise(hardest, easiest)
    found: dict[Caveat, bool] = {
        "flat": (drop < GAP or size < _LIKELY_GAP) and not _has_rise(probes[::-1], _REAL_RISE),
        "out of range": easiest.rate.high < target or hardest.rate.low > target,
    }
    return tuple(caveat for caveat, holds in found.items() if holds)
