"""The records world over many seeds: whether its tasks can be solved, and how often each shortcut passes.

Run it from the project's root, as `python -m checks.records`.
"""

import argparse
import statistics
import sys
from collections import Counter

from poisson_tasks.tasks import Environment, generate, task_tokens
from tests.worlds.shortcuts import HABITS, Shortcut
from tests.worlds.solver import Solver
from tests.worlds.wishes import meaning_of

HOPS = ("hops:h1", "hops:h2", "hops:h3")
OTHERS = ("hops:h0", "depth:d8", "landed:x2", "haystack:n100", "arguments:a4", "distractor:r8", "faults:f2")


def shortcuts_that_pass(task, wishes, another):
    yield from (name for name, habit in HABITS.items() if Shortcut(task, habit).solve(wishes).strict_pass)
    environment = Environment(task)
    for call in another.reference_calls:
        environment.call(*call)
    if environment.verdict().strict_pass:
        yield "repeat another task's calls"


def check(arm, seeds):
    tasks = [generate(arm, seed, world="records") for seed in seeds]
    unsolved, passes = [], Counter()
    for task, another in zip(tasks, [*tasks[1:], tasks[0]], strict=True):
        wishes = meaning_of(task)
        unsolved += [] if Solver(task).solve(wishes).strict_pass else [task.seed]
        passes.update(shortcuts_that_pass(task, wishes, another) if arm in HOPS else ())
    sequences = len({tuple(call.name for call in task.reference_calls) for task in tasks[:1000]})
    tokens = statistics.median(map(task_tokens, tasks))
    print(
        f"{arm}: {len(tasks) - len(unsolved):,} of {len(tasks):,} solved; a median of {tokens:,.0f} tokens;",
        end=" ",
    )
    print(f"{sequences} sequences of tools in the first 1,000")
    for name, count in passes.most_common():
        print(f"  {name} passes {count / len(tasks):.1%}")
    if unsolved:
        print(f"  not solved: seeds {unsolved[:10]}")
    return not unsolved


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=2000, help="seeds for each arm")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    results = [check(arm, seeds) for arm in (*HOPS, *OTHERS)]
    sys.exit(not all(results))
