"""Second thoughts: a request changes three records, and later turns take back, amend, copy or swap values."""

from collections.abc import Iterator
from typing import Any

from poisson_plugins.worlds.jobs.api import Api
from poisson_plugins.worlds.jobs.domain import NAME, STATE
from poisson_plugins.worlds.jobs.everyday.labels import label
from poisson_plugins.worlds.jobs.everyday.needs import PERSONAL
from poisson_plugins.worlds.jobs.everyday.telling import Telling
from poisson_plugins.worlds.jobs.everyday.working import Working
from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.scenario import Scenario, Write
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.values import draw_value
from poisson_tasks import Refusal
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import Revision

_PLACES = ("first", "second", "third")
#: {one} and {other} are places in the request's list. By kind, the ways to say it.
_WORDS = {
    "take back": (
        "Actually, not the {one} one after all. Put it back as it was before I wrote.",
        "Sorry, the {one} one shouldn't have been on my list. Please restore the {label} it had originally.",
        "I was wrong about the {one} one: it should keep the {label} it had before any of this.",
    ),
    "amend": (
        "Sorry, for the {one} one, make that {value}.",
        "Change of plan: the {one} one on my list should have {value} instead.",
        "One correction: use {value} for the {one} one.",
    ),
    "copy": (
        "On second thoughts, give the {one} one the {label} that I first asked for on the {other}.",
        "Actually, the {one} one should get the {label} that my first message gave for the {other} one.",
    ),
    "inherit": ("Actually, give the {one} one the {label} that the {other} one had before I first wrote.",),
    "swap": (
        "I've mixed up the {one} and the {other} on my list. Please swap what they have now.",
        "Oops: the {one} one should have the {label} that the {other} one has now, and the other way round.",
    ),
    "reinstate": (
        "I've checked again, and my first message was right about the {one} one. Go with that after all.",
        "Sorry to mess you about: do the {one} one as I first asked.",
    ),
    "undo": (
        "Scratch that last message: undo just what you did for it.",
        "No, wait. Undo what my last message asked for, and only that.",
    ),
}


class Revisions:
    """The three records of one task, and what the user later says of them. Making it adds them to the job."""

    def __init__(self, job: Scenario, name: str, is_listing_fixed: bool, draws: Draws) -> None:
        self._job, self._stream = job, Stream(draws, "revisions")
        first, subject, stream = job.writes[0], job.subject, self._stream
        self._chore, self._name = first.chore, name
        first.values = {self._name: first.values[self._name]}
        table = job.tables[subject.entity.key]
        described = [[row.values[name] for name in subject.own] for row in table]
        alone = [row for row, own in zip(table, described, strict=True) if described.count(own) == 1]
        others = [row for row in alone if not row.is_candidate and _is_open(row, first) and is_listing_fixed]
        near = [row for row in reversed(subject.near_misses) if row in alone]
        self._rows = [first.row, *stream.shuffled(others), *near][: len(_PLACES)]
        if len(self._rows) < len(_PLACES) or any(row.values[self._name] is None for row in self._rows):
            raise Refusal(f"it needs three {subject.entity.nouns} that can be told apart; use more rows")
        subject.near_misses = [row for row in subject.near_misses if row not in self._rows]
        #: By place in the list, the value that each record had. `_asked` has those of the first message.
        self._old = [row.values[self._name] for row in self._rows]
        # Once changed, the first record must not fit the description of a later one.
        if name in subject.own and first.values[name] in self._old:
            first.values = {name: self._new_value(0, [])}
        self._asked = [first.values[self._name]]
        for place in range(1, len(_PLACES)):
            self._asked.append(self._new_value(place, self._asked))
            job.writes.append(self._write(place, self._asked[place]))

    def word(self, hops: int, api: Api, telling: Telling) -> None:
        """Have the request state each old value that finding the record would not show."""
        entity = self._chore.entity
        listing = api.tool((entity.key, "list")).operation if hops else None
        names = api.layouts[entity.key].names
        is_shown = listing and (not listing.shows or names[self._name] in listing.shows)
        # Where the next record on the path holds the first one's key, no listing need show it.
        link = self._job.subject.link
        is_listed = not (hops > 1 and link and link.backward)
        for place, (row, old) in enumerate(zip(self._rows, self._old, strict=True)):
            is_seen = is_shown and (place or is_listed)
            telling.remarks[row] = "" if is_seen else f" (currently {telling.said(entity, self._name, old)})"

    def draw(self, count: int, telling: Telling, working: Working) -> Iterator[Revision]:
        """The user's later turns, whose writes are added to the solution."""
        entity, stream = self._chore.entity, self._stream
        states, last_kind = [list(self._asked)], ""
        for number in range(1, count + 1):
            now = states[-1]
            changes: dict[int, Any] = {}
            while not changes:
                kind = stream.pick(self._kinds(last_kind))
                one, other, _ = stream.shuffled(range(len(_PLACES)))
                wanted = self._wanted(kind, one, other, states)
                changes = wanted if all(now[place] != value for place, value in wanted.items()) else {}
            value = telling.said(entity, self._name, next(iter(changes.values())))
            called = label(entity, self._name)
            words = stream.pick(_WORDS[kind]).format(
                one=_PLACES[one], other=_PLACES[other], label=called, value=value
            )
            after, writes = working.goal, [self._write(place, value) for place, value in changes.items()]
            steps = [working.write_more(f"revision{number}.{n}", write) for n, write in enumerate(writes, 1)]
            records = " and ".join(telling.by_id(entity, write.row) for write in writes)
            yield Revision(words, steps, after, f"I've changed the {called} of {records}.")
            states.append([changes.get(place, value) for place, value in enumerate(now)])
            last_kind = kind

    def _kinds(self, last: str) -> list[str]:
        """The kinds of turn that can follow one of the kind `last`. One that stands twice is the likelier."""
        kinds = ["take back", "take back", "amend", "swap"]
        kinds += [] if self._chore.entity.fields[self._name].kind in PERSONAL else ["copy", "inherit"]
        kinds += ["reinstate", "reinstate", "undo"] if last else []
        return [kind for kind in kinds if kind != last]

    def _wanted(self, kind: str, one: int, other: int, states: list[list[Any]]) -> dict[int, Any]:
        """By place in the list, the values that a turn of this kind asks for."""
        now = states[-1]
        if kind == "undo":
            return {place: value for place, value in enumerate(states[-2]) if value != now[place]}
        if kind == "swap":
            return {one: now[other], other: now[one]}
        if kind == "amend":
            return {one: self._new_value(one, now)}
        values = self._old if kind in ("take back", "inherit") else self._asked
        return {one: values[other if kind in ("copy", "inherit") else one]}

    def _new_value(self, place: int, besides: list[Any]) -> Any:
        """One that this record does not have and, if there are enough, that none of the three has had."""
        field, name = self._chore.entity.fields[self._name], self._rows[place].values.get(NAME)
        value = draw_value(field, self._stream, [*besides, *self._old], name)
        return value if value != self._old[place] else draw_value(field, self._stream, [value], name)

    def _write(self, place: int, value: Any) -> Write:
        return Write(self._chore, self._rows[place], {self._name: value})


def _is_open(row: Row, write: Write) -> bool:
    entity = write.chore.entity
    return not entity.states or row.values[STATE] in entity.open_states
