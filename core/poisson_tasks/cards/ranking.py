"""Several runs ranked on the tasks that all of them scored, with what a pass costs in each."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

import msgspec
from msgspec import UNSET, Struct

from poisson_tasks.cards.card import CARD_FORMAT_VERSION, Card
from poisson_tasks.cards.levels import Level
from poisson_tasks.cards.pairing import shared_arms, unpairable
from poisson_tasks.cards.results import TaskResult
from poisson_tasks.cards.statistics import Change, Rate, by_seed, change, mean, mean_rate, rounded
from poisson_tasks.errors import Refusal
from poisson_tasks.text import counted, listed

#: One run's results on the common tasks, under the arm and seed that the first run has each on.
_Results = dict[tuple[str, int], tuple[Level, TaskResult]]


class Place(Struct, frozen=True, kw_only=True):
    """One run in a ranking. A cost that was not measured is None, and so is that of a pass if none passed."""

    #: From 1; runs with the same rate share one.
    rank: int
    run: str
    model: str
    rate: Rate
    #: Its rate less that of the first run, task by task; None for that run.
    behind: Change | None
    dollars_per_pass: float | None
    seconds_per_episode: float | None
    #: The runs that it cannot be told apart from.
    tied_with: tuple[str, ...]
    #: Its rate on each arm.
    arms: dict[str, float]


class Match(Struct, frozen=True):
    """Two runs of a ranking. The `change` is the `lower` one's rate less the `higher` one's."""

    higher: str
    lower: str
    change: Change
    apart: bool


class Ranking(Struct, frozen=True, kw_only=True):
    """Runs from best to worst. The intervals of their differences all hold together."""

    format_version: int = CARD_FORMAT_VERSION
    says: str
    strictness: str
    #: The tasks that every run scored, and the seeds among them, each of which counts once.
    tasks: int
    seeds: int
    places: tuple[Place, ...]
    matches: tuple[Match, ...]
    notes: tuple[str, ...]

    def to_json(self) -> str:
        """The ranking as `card A B C --json` prints it."""
        return json.dumps(msgspec.to_builtins(self), indent=2) + "\n"


def rank(cards: Sequence[Card]) -> Ranking:
    """The `cards` of two or more runs, ranked on the tasks that all scored, by the first one's strictness."""
    if len(cards) < 2:
        raise Refusal("a ranking takes two runs or more")
    strictness, named = cards[0].run.strictness, _by_name(cards)
    results = dict(zip(named, _common(cards), strict=True))
    shares = {
        name: [
            share
            for (share,) in by_seed((key[1], (task.share(strictness),)) for key, (_, task) in own.items())
        ]
        for name, own in results.items()
    }
    rates = {name: rounded(mean(shares[name])) for name in named}
    order = sorted(named, key=lambda name: -rates[name])
    pairs, matches = list(combinations(order, 2)), []
    for higher, lower in pairs:
        moved = change(list(zip(shares[higher], shares[lower], strict=True)), gap=0, among=len(pairs))
        matches.append(Match(higher, lower, moved, moved.direction in ("up", "down")))
    ties = {frozenset((match.higher, match.lower)) for match in matches if not match.apart}
    places = tuple(
        Place(
            rank=1 + sum(rate > rates[name] for rate in rates.values()),
            run=name,
            model=named[name].run.model,
            rate=mean_rate(shares[name], sum(task.attempts for _, task in results[name].values())),
            behind=next((m.change for m in matches if (m.higher, m.lower) == (order[0], name)), None),
            dollars_per_pass=_dollars_per_pass(results[name], strictness),
            seconds_per_episode=_mean_cost(results[name], "seconds"),
            tied_with=tuple(other for other in order if {name, other} in ties),
            arms=_by_arm(results[name], strictness),
        )
        for name in order
    )
    tasks, seeds = len(results[order[0]]), len(shares[order[0]])
    return Ranking(
        says=_sentence(places, tasks, seeds),
        strictness=strictness,
        tasks=tasks,
        seeds=seeds,
        places=places,
        matches=tuple(matches),
        notes=tuple(_notes(named, tasks, strictness)),
    )


def _by_name(cards: Sequence[Card]) -> dict[str, Card]:
    """Runs of one name, as from two folders, are told apart by their place in the list."""
    names = Counter(card.name for card in cards)
    return {
        card.name if names[card.name] == 1 else f"{card.name} ({place})": card
        for place, card in enumerate(cards, 1)
    }


def _common(cards: Sequence[Card]) -> list[_Results]:
    first, found = cards[0], []
    for card in cards:
        if reason := unpairable(card, first):
            cure = "run all on the same tasks"
            raise Refusal(f"{card.name} and {first.name} cannot be ranked together: {reason}; {cure}")
        arms = shared_arms(card, first)
        if all(arm.withheld for arm in arms):
            raise Refusal(f"{card.name} cannot be ranked: {arms[0].withheld}; resume it, or leave it out")
        usable = (arm for arm in arms if not arm.withheld)
        found.append({(arm.arm, old.seed): (arm.after, new) for arm in usable for old, new in arm.pairs})
    if not (keys := [key for key in found[0] if all(key in results for results in found)]):
        raise Refusal("no task was scored in all of these runs; run them on the same tasks")
    return [{key: results[key] for key in keys} for results in found]


def _mean_cost(results: _Results, name: str) -> float | None:
    # A card of format 1 has only each arm's average.
    costs = [
        getattr(level.per_episode if task.request is UNSET else task, name)
        for level, task in results.values()
    ]
    return None if None in costs or UNSET in costs else rounded(mean(costs))


def _dollars_per_pass(results: _Results, strictness: str) -> float | None:
    dollars = _mean_cost(results, "dollars")
    passed = mean([task.share(strictness) for _, task in results.values()])
    return rounded(dollars / passed) if dollars is not None and passed else None


def _by_arm(results: _Results, strictness: str) -> dict[str, float]:
    shares: dict[str, list[float]] = {}
    for (arm, _), (_, task) in results.items():
        shares.setdefault(arm, []).append(task.share(strictness))
    return {arm: rounded(mean(each)) for arm, each in shares.items()}


def _sentence(places: Sequence[Place], tasks: int, seeds: int) -> str:
    best = places[0]
    evidence = counted(tasks, "shared task") + ("" if seeds == tasks else f" of {counted(seeds, 'seed')}")
    if best.tied_with:
        level = f"cannot be told apart from {listed(best.tied_with)}"
        return f"On {evidence}, {best.run} passes {best.rate}, and {level}."
    return f"On {evidence}, {best.run} is best: it passes {best.rate}, ahead of every other run."


def _notes(named: dict[str, Card], tasks: int, strictness: str) -> Iterator[str]:
    if scripts := [name for name, card in named.items() if card.run.scripted]:
        yield f"A script played, and no model ran, in {listed(scripts)}."
    for name, card in named.items():
        if not card.complete:
            yield f"{name} is incomplete."
        if card.run.strictness != strictness:
            yield f"{name} was run {card.run.strictness}, and is scored {strictness} here."
        if more := sum(len(level.tasks) for level in card.arms) - tasks:
            yield f"{name} has {counted(more, 'task')} more, which not every run could be scored on."
        yield from (f"In {name} on {level.arm}, {level.withheld}." for level in card.arms if level.withheld)
