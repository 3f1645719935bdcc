"""Print requests drawn from domain files, for a person to read, and check that each carries every dial."""

import argparse
import sys
from pathlib import Path

from poisson_tasks import Refusal
from poisson_tasks.tasks import TaskSource, self_check

#: The arms that a built-in domain must carry, and how many requests of each are printed.
ARMS = {
    "hops:h1": 4,
    "hops:h2": 3,
    "hops:h3": 3,
    "base": 12,
    "depth:d5": 1,
    "landed:x2": 0,
    "haystack:n10": 0,
}
SEEDS = 40


def show(path, first_seed, scale):
    source = TaskSource(world_file=path)
    print(f"\n== {path.stem}")
    for arm, shown in ARMS.items():
        # Each arm has seeds of its own, or all would show the same job.
        start = first_seed + SEEDS * list(ARMS).index(arm)
        for number, seed in enumerate(range(start, start + SEEDS)):
            task = source.generate(arm, seed)
            if problems := self_check(task):
                raise Refusal(f"{arm}, seed {seed}: {problems[0]}")
            if number < shown * scale:
                print(f"{arm:9}", task.spans["goal"].replace("\n", " "))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--scale", type=float, default=1, help="print so many times the usual requests")
    options, failed = parser.parse_args(), False
    for file in options.files:
        try:
            show(file, options.seed, options.scale)
        except Refusal as refusal:
            failed = True
            print(f"ERROR {refusal}")
    sys.exit(failed)
