"""Check `pass_rate` against the gpt-5-nano card that Poisson Labs published for their own implementation.

That is their measurement, on their tasks: it tests our arithmetic, and is no result of ours. The rates must
agree to the three places published, and the bounds within 0.02. Exits 1 if they do not.
"""

import argparse
import csv
from pathlib import Path

from poisson_tasks.cards import pass_rate

#: Their strict pass@1, and its bounds.
PUBLISHED = {
    "depth:d1": (0.547, 0.473, 0.617),
    "depth:d2": (0.397, 0.307, 0.483),
    "depth:d3": (0.237, 0.167, 0.307),
    "depth:d5": (0.177, 0.110, 0.247),
    "depth:d8": (0.870, 0.823, 0.913),
}
TOLERANCE = 0.02


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=Path, help="their counts: a CSV with arm_id, attempts and strict")
    with parser.parse_args().counts.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    agreed = True
    for arm, (rate, low, high) in PUBLISHED.items():
        tasks = [row for row in rows if row["arm_id"] == arm]
        ours = pass_rate([int(row["strict"]) for row in tasks], [int(row["attempts"]) for row in tasks])
        moved = max(abs(ours.low - low), abs(ours.high - high))
        agreed &= round(ours.rate, 3) == rate and moved <= TOLERANCE
        print(
            f"{arm}  ours {ours.rate:.3f} [{ours.low:.3f}, {ours.high:.3f}]  "
            f"theirs {rate:.3f} [{low:.3f}, {high:.3f}]  bounds within {moved:.3f}"
        )
    return 0 if agreed else 1


if __name__ == "__main__":
    raise SystemExit(main())
