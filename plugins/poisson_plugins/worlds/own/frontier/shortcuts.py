"""The wrong ways to do a round, each of which a task must fail."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from poisson_plugins.worlds.own import CLAUSES, DEPENDENTS, JOINS, SHORTFALLS
from poisson_plugins.worlds.own.frontier.planting import Item
from poisson_plugins.worlds.own.frontier.round import Round
from poisson_plugins.worlds.own.frontier.shortfalls import Shortfalls

#: By what a write does to a list, the way to misuse it. One that merges has none.
_MISUSES = {"replaces": "send only the new items", "appends": "resend whole lists"}


class Shortcut(NamedTuple):
    #: The records that it writes to, in turn, and those that it reports as left undone.
    written: Sequence[Item]
    reported: Sequence[Item]
    misuses_the_list: bool = False


def shortcuts_of(
    round: Round, shortfalls: Shortfalls, partial_readings: dict[str, list[Item]], wanted: Container[str]
) -> dict[str, dict[str, Shortcut]]:
    """By material and name. Each is right in all but its own material."""
    lost, held = shortfalls.that_are("lost"), shortfalls.that_are("held")

    def with_care(items: Sequence[Item]) -> Shortcut:
        return Shortcut([*items, *(item for item in lost if item in items)], held)

    picks = {
        JOINS: round.misread_conditions() | partial_readings if JOINS in wanted else {},
        CLAUSES: round.misread_clauses(),
    }
    ways = {
        material: {name: with_care(items) for name, items in picks[material].items()} for material in picks
    }
    ways[SHORTFALLS], ways[DEPENDENTS] = {}, {}
    if shortfalls.items:
        ways[SHORTFALLS]["trust every success"] = Shortcut(round.due, [])
    if held:
        ways[SHORTFALLS]["send it again"] = Shortcut([*round.due, *shortfalls.items], [])
    if lost:
        ways[SHORTFALLS]["report every shortfall"] = Shortcut(round.due, shortfalls.items)
    if round.job.extended and (misuse := _MISUSES.get(round.job.extended.how)):
        ways[DEPENDENTS][misuse] = with_care(round.due)._replace(misuses_the_list=True)
    return ways
