"""Rates and differences with 95% intervals, in which every task weighs the same.

An interval is a bootstrap over tasks, widened to hold a closed-form one, because a bootstrap alone is
too narrow on a small run and has no width at all when every task agrees. Resamples are read from a
hash and summed as integers, so the figures are the same on every platform.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any, Final, Literal

from msgspec import Struct

from poisson_tasks.draws import Draws
from poisson_tasks.errors import Refusal

#: The least gap between two levels that counts as a difference.
GAP: Final = 0.15

#: The standard errors that leave 2.5% above them, and 20%.
_Z = 1.959964
_Z_FOUR_TIMES_IN_FIVE = 0.841621
#: Counts are whole numbers, so a tail of 0.025 would call equal sides different just over 5% of the time.
_PAIRED_TAIL = 0.018
_RESAMPLES = 2000
#: A larger run is resampled this many tasks at a time and the spread scaled down, which bounds the work.
_LARGEST_RESAMPLE = 200
#: Rates are summed in these parts, which every count of attempts up to 16 divides.
_UNIT = 720_720

Direction = Literal["up", "down", "level", "unclear"]


class Rate(Struct, frozen=True):
    """A rate from 0 to 1, and its 95% interval."""

    rate: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.rate:.2f} [{self.low:.2f}, {self.high:.2f}]"


class Change(Struct, frozen=True):
    """How a rate differs between two sides, on the tasks that both have, with a 95% interval.

    It is `level` where the interval rules out the tolerance, and `unclear` where it rules out too little.
    """

    before: float
    after: float
    difference: float
    low: float
    high: float
    tasks: int
    direction: Direction
    #: About how many tasks would settle it.
    tasks_needed: int

    def __str__(self) -> str:
        return f"{self.difference:+.2f} [{self.low:+.2f}, {self.high:+.2f}]"


def pass_rate(passes: Sequence[int], attempts: Sequence[int]) -> Rate:
    """pass@1 and its 95% interval, from each task's count of passes and of attempts."""
    if len(passes) != len(attempts):
        raise Refusal(f"there are passes for {len(passes)} tasks and attempts for {len(attempts)}")
    if not all(
        0 <= passed <= tried and passed % 1 == 0 for passed, tried in zip(passes, attempts, strict=True)
    ):
        raise Refusal("a task's passes are a whole number from 0 to its attempts")
    counts = [(int(passed), int(tried)) for passed, tried in zip(passes, attempts, strict=True)]
    shares = [passed / tried for passed, tried in counts if tried]
    if not shares:
        raise Refusal("a pass rate needs at least one attempt")
    return mean_rate(shares, sum(tried for _, tried in counts))


def mean_rate(shares: Sequence[float], episodes: int) -> Rate:
    """The mean of independent `shares` and its 95% interval. `episodes` is how many they rest on in all."""
    rate = mean(shares)
    bounds = (*_bootstrap(shares), *_wilson(rate, _effective_size(shares, episodes)))
    return Rate(rounded(rate), rounded(max(min(bounds), 0)), rounded(min(max(bounds), 1)))


def change(
    pairs: Sequence[tuple[float, float]], gap: float = GAP, among: int = 1, tolerance: float = GAP
) -> Change:
    """The change over each independent task's pair of rates. It is up or down only by `gap` or more.

    It is level if it rules out `tolerance`. With `among`, it is widened so that that many hold together.
    """
    differences = [after - before for before, after in pairs]
    bounds = [*_bootstrap(differences), *_bonett_price(differences, _z(among))]
    difference = rounded(mean(differences))
    low, high = rounded(max(min(bounds), -1)), rounded(min(max(bounds), 1))
    direction: Direction = "level" if low > -tolerance and high < tolerance else "unclear"
    if abs(difference) >= gap and (low > 0 or high < 0):
        direction = "up" if difference > 0 else "down"
    before, after = (rounded(mean(side)) for side in zip(*pairs, strict=True))
    needed = _tasks_needed(differences, abs(difference), tolerance)
    return Change(before, after, difference, low, high, len(pairs), direction, needed)


def tasks_to_rule_out(pairs: Sequence[tuple[float, float]], drop: float) -> int:
    """About how many tasks like these would rule out a `drop`, or else show it."""
    differences = [after - before for before, after in pairs]
    return _tasks_needed(differences, max(rounded(-mean(differences)), 0), drop)


def by_seed(rows: Iterable[tuple[int, Sequence[float]]]) -> list[Any]:
    """The mean of each seed's rows of rates. Its tasks share a scenario, so they count as one."""
    groups = defaultdict(list)
    for seed, rates in rows:
        groups[seed].append(rates)
    return [tuple(map(mean, zip(*group, strict=True))) for group in groups.values()]


def any_and_all(counts: Sequence[tuple[int, int]], k: int) -> tuple[float, float] | None:
    """pass@k and pass^k, from the passes and attempts of the tasks that have `k` attempts or more."""
    chances = [
        (1 - math.comb(tried - passed, k) / math.comb(tried, k), math.comb(passed, k) / math.comb(tried, k))
        for passed, tried in counts
        if tried >= k
    ]
    if not chances:
        return None
    once, always = (rounded(mean(side)) for side in zip(*chances, strict=True))
    return once, always


def mean(values: Sequence[float]) -> float:
    """The mean, whatever the order of `values`."""
    return math.fsum(values) / len(values)


def rounded(value: float) -> float:
    """`value` as it is stored: to nine places, and never as minus zero."""
    return round(value, 9) + 0.0


def _variance(values: Sequence[float]) -> float:
    centre = mean(values)
    squares = math.fsum(
        (value - centre) * (value - centre) * times for value, times in Counter(values).items()
    )
    return rounded(squares / max(len(values) - 1, 1))


def _effective_size(shares: Sequence[float], episodes: int) -> float:
    """How many independent episodes would measure the rate as well: from the tasks to the episodes."""
    tasks, rate, variance = len(shares), mean(shares), _variance(shares)
    return min(max(rate * (1 - rate) * tasks / variance, tasks), episodes) if variance else tasks


def _wilson(rate: float, size: float) -> tuple[float, float]:
    pull = _Z * _Z / size
    reach = math.sqrt(pull * (rate * (1 - rate) + pull / 4))
    return (rate + pull / 2 - reach) / (1 + pull), (rate + pull / 2 + reach) / (1 + pull)


def _bonett_price(differences: Sequence[float], z: float) -> tuple[float, float]:
    """The paired counterpart of Wilson's interval: as if one more task had gone each way."""
    padded = [*differences, -1.0, 1.0]
    centre, size = mean(padded), len(padded)
    reach = z * math.sqrt(_variance(padded) * (size - 1)) / size
    return centre - reach, centre + reach


@lru_cache
def _z(among: int) -> float:
    from statistics import NormalDist

    return round(NormalDist().inv_cdf(1 - _PAIRED_TAIL / among), 6)


def _tasks_needed(differences: Sequence[float], seen: float, tolerance: float) -> int:
    """Enough tasks to see the gap `seen` four times in five, or else to rule out one of `tolerance`."""
    gap = seen if seen >= tolerance else max(tolerance - seen, tolerance / 2)
    z = _z(1)
    reach = z + _Z_FOUR_TIMES_IN_FIVE
    spread = reach * reach * _variance(differences)
    needed = (spread + math.sqrt(spread * spread + 8 * z * z * gap * gap)) / (2 * gap * gap)
    return 10 * math.ceil(max(needed, 1.5 * len(differences)) / 10)


def _bootstrap(values: Sequence[float]) -> tuple[float, float]:
    """The 2.5th and 97.5th percentiles of the mean of `values`, resampled."""
    centre = mean(values)
    if min(values) == max(values):
        return centre, centre
    counts = tuple(sorted(Counter(round(value * _UNIT) for value in values).items()))
    size = min(len(values), _LARGEST_RESAMPLE)
    shrink = math.sqrt(size / len(values))
    low, high = (centre + (total / size / _UNIT - centre) * shrink for total in _extreme_sums(counts))
    return low, high


# A run of one arm asks for the same interval three times, and dials share their levels.
@lru_cache(maxsize=1024)
def _extreme_sums(counts: tuple[tuple[int, int], ...]) -> tuple[int, int]:
    """The two percentiles of a resample's sum, from each value and how often it occurs."""
    units = [unit for unit, times in counts for _ in range(times)]
    sums, tail = sorted([sum(resample(units)) for resample in _resamples(len(units))]), _RESAMPLES // 40
    return sums[tail - 1], sums[-tail]


@lru_cache(maxsize=8)
def _resamples(tasks: int) -> list[Callable[[list[int]], tuple[int, ...]]]:
    size = min(tasks, _LARGEST_RESAMPLE)
    shared = list(range(tasks))  # One integer for all the resamples that draw it saves much memory.
    places = [
        shared[number % tasks] for number in Draws("", "eval", 0).numbers("bootstrap", _RESAMPLES * size)
    ]
    return [itemgetter(*places[start : start + size]) for start in range(0, len(places), size)]
