"""Simulate runs whose true rates are known, and print how often the card's statistics are right.

Each task has its own chance of passing, drawn about the true rate: all alike, spread out, or nearly all or
nothing. Each figure is the worst over those spreads and the true rates. Exits 1 if a target is missed.
"""

import argparse
import random
from functools import cache
from itertools import product
from typing import NamedTuple

from poisson_tasks.cards import change, pass_rate
from poisson_tasks.cards.statistics import GAP

SIZES = ((10, 1), (10, 5), (20, 1), (20, 2), (30, 3), (60, 1), (60, 5))
RATES = (0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97)
#: The correlation between two attempts at one task.
SPREADS = (0.0, 0.3, 0.7)
DROP = 0.3
LEAST_COVERAGE, MOST_FALSE_ALARMS = 0.92, 0.05


class Shares(NamedTuple):
    """The share of simulated runs in which each thing happened."""

    rate_covered: float
    difference_covered: float
    levels_differ: float
    runs_differ: float
    drop_seen: float


# Small runs repeat themselves, and neither result depends on the order of tasks.
@cache
def _rate(passes, attempts):
    return pass_rate(passes, [attempts] * len(passes))


@cache
def _change(differences, attempts):
    return change([(max(-each, 0) / attempts, max(each, 0) / attempts) for each in differences], gap=0)


def simulate(tasks, attempts, rate, spread, runs):
    """The shares for one size of run, true rate and spread."""
    draw = random.Random(f"{tasks} {attempts} {rate} {spread}")

    def chances():
        size = 1 / spread - 1 if spread else 0
        return [draw.betavariate(rate * size, (1 - rate) * size) if size else rate for _ in range(tasks)]

    def play(odds):
        return [sum(draw.random() < chance for _ in range(attempts)) for chance in odds]

    def against(passes, odds):
        return _change(
            tuple(sorted(new - old for old, new in zip(passes, play(odds), strict=True))), attempts
        )

    drop, outcomes = min(DROP, rate), []
    for _ in range(runs):
        passes = play(odds := chances())
        found = _rate(tuple(sorted(passes)), attempts)
        # The two sides are equal on average but not task by task, which is the harder case.
        equal = against(passes, chances())
        lower = against(passes, [chance * (1 - drop / rate) for chance in odds])
        differs = equal.direction in ("up", "down")
        covered = found.low <= rate <= found.high, lower.low <= -drop <= lower.high
        seen = lower.direction == "down" and lower.difference <= -GAP
        outcomes.append((*covered, differs and abs(equal.difference) >= GAP, differs, seen))
    return Shares(*(sum(column) / runs for column in zip(*outcomes, strict=True)))


def worst(tasks, attempts, runs, rates=RATES, spreads=SPREADS):
    """The worst shares for one size of run. A drop is looked for from the rate of 0.9."""
    cases = product(rates, spreads if attempts > 1 else spreads[:1])
    found = {case: simulate(tasks, attempts, *case, runs) for case in cases}
    covered, paired, levels, whole, _ = zip(*found.values(), strict=True)
    seen = min(shares.drop_seen for (rate, _), shares in found.items() if rate == 0.9)
    return Shares(min(covered), min(paired), max(levels), max(whole), seen)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="simulated runs for each case (default 2000)")
    runs, met = parser.parse_args().runs, True
    print(
        "| tasks x attempts | rate covered | difference covered | equal levels called different "
        "| equal runs called different | 0.9 to 0.6 seen |\n|---|---|---|---|---|---|"
    )
    for tasks, attempts in SIZES:
        shares = worst(tasks, attempts, runs)
        print(f"| {tasks} x {attempts} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)
        met &= min(shares[:2]) >= LEAST_COVERAGE and shares.runs_differ <= MOST_FALSE_ALARMS
    return 0 if met else 1


if __name__ == "__main__":
    raise SystemExit(main())
