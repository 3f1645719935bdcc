"""Published cards, and what they say about each dial.

A published card is a run folder with its `card.json` beside the records. A checkout keeps them under
calibration/cards/, and the wheel in this package's `published` folder.
"""

import re
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from poisson_tasks.cards.build import build_card
from poisson_tasks.cards.card import Card, read_card
from poisson_tasks.cards.pairing import unpairable
from poisson_tasks.errors import Refusal, suggest
from poisson_tasks.files import read_text, replacing
from poisson_tasks.jsontext import encode
from poisson_tasks.registry import Registry, installed
from poisson_tasks.runs import RunFolder
from poisson_tasks.runs.folder import EPISODES, MANIFEST, TASKS
from poisson_tasks.tasks import TaskSource

CARD = "card.json"
NOT_MEASURED = "not measured"

_HERE = Path(__file__).parent
PLACES = (_HERE / "published", _HERE.parent.parent.parent / "calibration" / "cards")


class Recomputed(NamedTuple):
    """A published card, built again."""

    card: Card
    #: Whether its records give the stored card, byte for byte.
    identical: bool
    #: Whether generating its tasks today gives the same ids.
    current: bool
    #: How many episodes it was built from.
    records: int


def published() -> list[Card]:
    """The cards that ship with this release, in the order of their names."""
    folder = next((place for place in PLACES if place.is_dir()), PLACES[0])
    return [read_card(path).at(path.parent) for path in sorted(folder.glob(f"*/{CARD}"))]


def find_published(name: str) -> Card:
    """The published card called `name`."""
    cards = {card.name: card for card in published()}
    if name not in cards:
        raise Refusal(f"no published card is called {name!r}; {suggest(name, cards)}")
    return cards[name]


def nearest_published(card: Card) -> Card:
    """The published card that shares most tasks with `card`."""

    def overlap(other: Card) -> tuple[bool, int]:
        arms, seeds = set(card.run.arms) & set(other.run.arms), set(card.run.seeds) & set(other.run.seeds)
        return unpairable(card, other) is None, len(arms) * len(seeds)

    if not (cards := published()):
        raise Refusal("this release has no published card; compare with a run of your own")
    return max(cards, key=overlap)


def recompute(card: Card) -> Recomputed:
    """Build a published card again from its records, and generate its tasks again."""
    if card.folder is None:
        raise Refusal(f"the card {card.name} has no records; take it from published()")
    rebuilt = build_card(card.folder)
    identical = rebuilt.to_json() == read_text(card.folder / CARD)
    return Recomputed(rebuilt, identical, _is_current(rebuilt), rebuilt.scored + rebuilt.instrument_failures)


def _is_current(card: Card) -> bool:
    source = TaskSource(world=card.run.world_name)
    try:
        return all(
            source.generate(spec, task.seed).task_id == task.task_id
            for spec, level in zip(card.run.specs, card.arms, strict=True)
            for task in level.tasks
        )
    except Refusal:
        return False


def publish(run: Path | str, folder: Path, name: str | None = None) -> Card:
    """Copy a model's finished run to `folder`/`name` with its card, replacing one of that name."""
    source = RunFolder.find(run)
    card = build_card(source)
    name = name or card.name
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise Refusal(f"{name!r} cannot name a published card; use letters, digits, dots and dashes")
    if card.run.scripted or not card.complete or not _is_current(card):
        raise Refusal(f"{run} cannot be published: that takes a model's complete run on public tasks")
    target = folder / name
    files = {file: (source.path / file).read_bytes() for file in (TASKS, EPISODES)}
    for file, content in (files | {MANIFEST: encode(replace(card.run, name=name)) + b"\n"}).items():
        _write(target / file, content)
    card = build_card(target)
    _write(target / CARD, card.to_json().encode())
    return card


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def knob_status(registry: Registry | None = None) -> dict[str, Any]:
    """What the published cards show, by installed dial.

    `["knobs"][name]` has `says`, the cards' sentences or "not measured"; `levels`, those with a published
    rate; and `answers`, each card's answer by its name.
    """
    cards, knobs = published(), {}
    for name in (registry or installed()).knobs:
        read = [(card, dial) for card in cards for dial in card.dials if dial.knob == name]
        arms = [card.arm(arm) for card, dial in read for arm in dial.arms]
        says = " ".join(f"{card.run.model}: {dial.readings[0].says}" for card, dial in read)
        levels = sorted({arm.level for arm in arms if not arm.withheld})
        answers = {card.name: dial.readings[0].answer for card, dial in read}
        knobs[name] = {"says": says if levels else NOT_MEASURED, "levels": levels, "answers": answers}
    return {"cards": [card.name for card in cards], "knobs": knobs}


def shipped_knobs(registry: Registry | None = None) -> tuple[str, ...]:
    """The dials that a published card has shown to bite."""
    knobs = knob_status(registry)["knobs"]
    return tuple(name for name, status in knobs.items() if "bites" in status["answers"].values())
