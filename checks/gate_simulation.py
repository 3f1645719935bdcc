"""Put simulated runs of the default plan on own tools through the regression gate, and print how it does.

Each pair of runs is two cards, which go through `compare` and `gated` as real ones do. The two models
are equal on average. They are either alike on every task, or each has hard tasks of its own, or both
have the same weak tools. Exits 1 if a target is missed.
"""

import argparse
import random
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from poisson_tasks.cards import compare, gated, published
from poisson_tasks.cards.results import TaskResult
from poisson_tasks.settings.sizing import rounds_for

TOOLS = (2, 10, 40)
RATES = (0.05, 0.3, 0.5, 0.7, 0.9, 0.95, 0.99)
GOOD = 0.95
LEAST_CAUGHT, MOST_FALSE_ALARMS, LEAST_PASSED = 0.95, 0.05, 0.95


class Shares(NamedTuple):
    """The share of simulated pairs of runs in which each thing happened."""

    #: The gate named every broken tool.
    named: float
    #: It called the run, an arm or a tool worse.
    worse: float
    passed: float


@cache
def _template():
    return published()[0]


def _card(chances, attempts, arms, draw):
    """A card whose tasks pass by chance. `chances` has the tool and the chance of each seed."""
    template, levels = _template(), []
    for arm in range(arms):
        tasks = []
        for seed, (tool, chance) in enumerate(chances):
            passes = sum(draw.random() < chance for _ in range(attempts))
            tasks.append(
                TaskResult(seed, "", attempts, passes, passes, request="same", tool=tool, job=str(seed))
            )
        levels.append(replace(template.arms[0], arm=f"arm{arm}", tasks=tuple(tasks)))
    run = replace(template.run, arms=tuple(level.arm for level in levels))
    return template.at(None, arms=tuple(levels), run=run)


def simulate(tools, rate, runs, broken=0, uneven=None, attempts=1, arms=1):
    """The shares where `broken` tools never pass in the second run. "tasks" or "tools" may be `uneven`."""
    draw, outcomes = random.Random(f"{tools} {rate} {broken} {uneven}"), []
    names = [f"tool{number}" for number in range(tools)]

    def chance(varied):
        return draw.betavariate(rate, 1 - rate) if uneven == varied else rate

    for _ in range(runs):
        by_tool = {name: chance("tools") for name in names}
        before, after = (
            [
                (name, chance("tasks") if uneven == "tasks" else by_tool[name])
                for name in names * rounds_for(tools)
            ]
            for _ in range(2)
        )
        after = [(name, 0 if name in names[:broken] else odds) for name, odds in after]
        new, old = (_card(chances, attempts, arms, draw) for chances in (after, before))
        checked = gated(compare(new, old), fail_on_regression=True)
        found, (gate,) = checked.comparison, checked.gates
        named = all(f"tool {name}" in gate.failures for name in names[:broken])
        outcomes.append(
            (named, bool(found.answer == "worse" or found.regressed or found.broken), gate.passed)
        )
    return Shares(*(sum(column) / runs for column in zip(*outcomes, strict=True)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="pairs of runs for each case (default 1000)")
    parser.add_argument("--tools", type=int, nargs="+", default=TOOLS, help="the sizes of tool set")
    options, met = parser.parse_args(), True
    print("| tools | tasks | one broken tool named | equal runs called worse | a good model passes |")
    print("|---|---|---|---|---|")
    for tools in options.tools:
        equal = [(rate, uneven, 1, 1) for rate in RATES for uneven in (None, "tools")]
        equal += [(0.5, "tasks", 3, 1), (0.5, None, 1, 3)]
        alarms = max(simulate(tools, rate, options.runs, 0, *case).worse for rate, *case in equal)
        named = simulate(tools, GOOD, options.runs, broken=1).named
        passed = simulate(tools, GOOD, options.runs).passed
        print(
            f"| {tools} | {tools * rounds_for(tools):,} | {named:.1%} | {alarms:.1%} | {passed:.1%} |",
            flush=True,
        )
        met &= named >= LEAST_CAUGHT and alarms <= MOST_FALSE_ALARMS and passed >= LEAST_PASSED
    return 0 if met else 1


if __name__ == "__main__":
    raise SystemExit(main())
