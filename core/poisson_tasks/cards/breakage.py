"""Which of many groups of tasks, such as those of each tool, have fallen by more than chance explains.

Each group gets Fisher's exact test, and Westfall and Young's step-down method allows for their number.
That weighs each group by how often chance could make it look as bad, so tools that nearly always pass
cost the one that broke almost nothing.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Final

#: How often, at most, two equal runs have any group called worse.
FALSE_ALARMS: Final = 0.02
#: Chances that differ by less are the same, but for rounding.
_ROUNDING = 1 + 1e-9


def fallen(groups: Mapping[str, Sequence[tuple[float, float]]]) -> list[str]:
    """The groups that pass less than they did, from each independent task's rate before and after."""
    tails, seen = {}, {}
    for name, pairs in groups.items():
        before, after = (round(math.fsum(side)) for side in zip(*pairs, strict=True))
        tails[name] = _tails(len(pairs), before + after)
        seen[name] = tails[name][after]
    found = []
    for name in sorted(seen, key=seen.__getitem__):
        as_bad = (
            max((tail for tail in each.values() if tail <= seen[name] * _ROUNDING), default=0)
            for each in tails.values()
        )
        if 1 - math.prod(1 - chance for chance in as_bad) > FALSE_ALARMS:
            break
        found.append(name)
        del tails[name]
    return found


def _tails(tasks: int, passes: int) -> dict[int, float]:
    """By count, the chance that a run has no more than so many of the `passes` of two equal runs."""
    tails, total = {}, 0.0
    for ours in range(max(0, passes - tasks), min(tasks, passes) + 1):
        total += math.exp(
            _log_ways(tasks, ours) + _log_ways(tasks, passes - ours) - _log_ways(2 * tasks, passes)
        )
        tails[ours] = min(total, 1)
    return tails


def _log_ways(among: int, chosen: int) -> float:
    return math.lgamma(among + 1) - math.lgamma(chosen + 1) - math.lgamma(among - chosen + 1)
