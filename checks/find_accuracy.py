"""How often `find` lands on the right level or its neighbour, and how an even sweep compares.

The agents are S-curves with a drawn midpoint, so the right level is known. The sweep gets twice the
search's episodes.
"""

import argparse
import asyncio
import math
import random
from statistics import mean

from poisson_tasks.search import DEFAULT_BUDGET
from poisson_tasks.search.belief import Belief
from poisson_tasks.search.strategy import search

#: Levels, the curve's width in levels, its ceiling and the target.
CASES = [
    (5, 0.7, 1, 0.5),
    (8, 1.2, 0.95, 0.5),
    (16, 1, 1, 0.5),
    (16, 1.5, 0.95, 0.5),
    (16, 1.5, 1, 0.25),
    (32, 1.5, 0.9, 0.5),
    (32, 2.5, 1, 0.5),
    (64, 2, 1, 0.7),
]


def curve(rng, levels, width, ceiling):
    midpoint = rng.uniform(0.2, 0.8) * (levels - 1)
    return [ceiling / (1 + math.exp((level - midpoint) / width)) for level in range(levels)]


def searched(rng, rates, target, budget=DEFAULT_BUDGET):
    async def trial(level, count):
        return [rng.random() < rates[level] for _ in range(count)]

    return asyncio.run(search(range(len(rates)), target, trial, budget, confirm=40))


def swept(rng, rates, target, episodes):
    """An even sweep's answer: by the nearest observed rate, and by the search's own curve fit."""
    belief, observed = Belief(len(rates), target), []
    for level, rate in enumerate(rates):
        each = int(episodes * (level + 1) / len(rates)) - int(episodes * level / len(rates))
        passes = sum(rng.random() < rate for _ in range(each))
        belief.learn(level, passes, each - passes)
        observed.append((abs(passes / each - target), rng.random(), level))
    return min(observed)[-1], belief.answer()[0]


def compare(levels, width, ceiling, target, trials):
    """The search's share of hits and mean episodes, and the hits of a sweep with twice the episodes."""
    rng = random.Random(f"{levels} {width} {target}")
    curves = [curve(rng, levels, width, ceiling) for _ in range(trials)]
    right = [min(range(levels), key=lambda level: abs(rates[level] - target)) for rates in curves]
    found = [searched(rng, rates, target) for rates in curves]
    episodes = mean(result.search_episodes for result in found)

    def hits(answers):
        return mean(abs(answer - level) <= 1 for answer, level in zip(answers, right, strict=True))

    sweeps = [swept(rng, rates, target, 2 * episodes) for rates in curves]
    return hits(result.level for result in found), episodes, *map(hits, zip(*sweeps, strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400)
    trials = parser.parse_args().trials
    print("| levels | width | target | search | its episodes | sweep | sweep with the curve fit |")
    print("|---|---|---|---|---|---|---|")
    for levels, width, ceiling, target in CASES:
        hit, episodes, *sweeps = compare(levels, width, ceiling, target, trials)
        cells = [levels, width, target, f"{hit:.0%}", round(episodes), *(f"{sweep:.0%}" for sweep in sweeps)]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
