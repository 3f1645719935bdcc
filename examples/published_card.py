"""Build each published card again from its records, and say what it found."""

import argparse

from poisson_tasks.cards import published, recompute


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    rebuilt = [recompute(card) for card in published()]
    for card, identical, current, records in rebuilt:
        print(f"{card.name}: {records} records, identical: {identical}, current: {current}")
        for level in card.arms:
            print(f"  {level.arm}: {level.strict or level.withheld}")
        for dial in card.dials:
            print(f"  {dial.readings[0].says}")
    return 0 if all(found.identical for found in rebuilt) else 1


if __name__ == "__main__":
    raise SystemExit(main())
