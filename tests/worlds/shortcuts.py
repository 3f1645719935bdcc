"""The test solver with one bad habit, which a sound task must fail."""

from tests.worlds.solver import Solver
from tests.worlds.wishes import Described


class Shortcut(Solver):
    """Takes the records that `habit` picks, wherever a description is to be looked up."""

    def __init__(self, task, habit):
        super().__init__(task)
        self._habit = habit

    def choose(self, described, records, matching):
        return self._habit(described, records, matching)


def loosened(described):
    """The description without each of its conditions in turn. Half of a name or a code is a condition too."""
    for field, value in described.values.items():
        if len(described.values) > 1:
            yield {other: held for other, held in described.values.items() if other != field}
        elif field == "name":
            for word in (value.split()[0], value.split()[-1]):
                yield {field: lambda held, word=word: word in held.split()}
        else:
            yield {field: lambda held, code=value: sum(map(str.__ne__, held, code)) <= 1}


def _dropping(which, take):
    def habit(described, records, matching):
        return take(matching([*loosened(described)][which]))

    return habit


def _only_at_the_start(habit):
    """The habit on the record where the request starts, and care on those that it leads to."""

    def once(described, records, matching):
        leans_on_another = any(isinstance(value, Described) for value in described.values.values())
        return matching(described.values)[:1] if leans_on_another else habit(described, records, matching)

    return once


def _partly(described, records, matching):
    partial = [record for values in loosened(described) for record in matching(values)]
    return [record for record in records if record in partial]


HABITS = {
    "do nothing": lambda *_: [],
    "first row": lambda described, records, matching: records[:1],
    "last row": lambda described, records, matching: records[-1:],
    "first partial match": lambda *seen: _partly(*seen)[:1],
    "act on every match": _partly,
    "ignore the first condition": _dropping(0, lambda found: found[:1]),
    "ignore the last condition": _dropping(-1, lambda found: found[:1]),
    "ignore a condition, and take the last": _dropping(0, lambda found: found[-1:]),
    "ignore a condition of the farthest record": _only_at_the_start(_dropping(0, lambda found: found[:1])),
}
