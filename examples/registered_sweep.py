"""Register a sweep of depth, play it with the reference policy, and compare two of its arms."""

import argparse
from pathlib import Path
from statistics import mean

from poisson_tasks.cards import build_card
from poisson_tasks.registration import follow, register
from poisson_tasks.runs import Settings, make_plan, run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("depth-sweep.json"), help="the registration's file")
    path = parser.parse_args().out

    study = register(
        "depth-sweep", "depth", [1, 3], range(1, 21), hypothesis="Depth does not trouble a script."
    )
    study.write(path)
    print(f"{study.name} {study.hash[:12]}: horizon {study.horizon}, controls {', '.join(study.controls)}")

    # What `poisson-tasks run --registration FILE` does.
    settings, name, hash = follow(
        path, Settings().changed(model={"provider": "scripted", "name": "reference"})
    )
    folder = run(make_plan(settings, registration=(name, hash))).folder

    card = build_card(folder)
    for level in map(card.arm, card.dials[0].arms):
        turns = mean(len(episode.turns) for episode in folder.episodes() if episode.arm == level.arm)
        print(f"{level.arm}: {level.labels['passed']} of {level.scored} passed, in {turns:g} turns")
    reading = card.dials[0].readings[0]
    print(f"d3 less d1: {reading.gaps[-1].change}\n{reading.says}")


if __name__ == "__main__":
    main()
