"""Points that a request leaves open: which record is meant, and a value.

A description is as short where it fits one record as where it fits several, so only a look-up tells which.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from poisson_plugins.worlds.jobs.domain import NAME
from poisson_plugins.worlds.jobs.everyday.labels import label
from poisson_plugins.worlds.jobs.everyday.telling import Telling
from poisson_plugins.worlds.jobs.everyday.working import Working
from poisson_plugins.worlds.jobs.planting import Row, Stop
from poisson_plugins.worlds.jobs.scenario import Scenario
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.values import draw_name, draw_value, name_parts
from poisson_tasks import Refusal
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import Point

_AGREED = (
    "the {} we agreed",
    "the {} we talked about",
    "the {} we decided on",
    "the {} we settled on",
)
_MEANT = ("To be clear, I mean {}.", "Sorry, I should have said: it's {}.", "The one I mean is {}.")
_GIVEN = ("To be clear, the {} should be {}.", "Sorry, I left out the {}: it's {}.", "For the {}, use {}.")


class _Description(NamedTuple):
    words: str
    #: The values by which a listing can be narrowed.
    values: dict[str, Any]


class Points:
    """The two points of one task. Making it gives each record on the path a short description of its own."""

    def __init__(self, job: Scenario, value: str, halvable: Sequence[Stop], draws: Draws) -> None:
        self._job, self._value, self._stream = job, value, Stream(draws, "points")
        self._halvable = halvable
        self._record_first = draws.below("first-point", 2) == 0
        #: The part of a name that several records share.
        self._shared = draws.below("shared-part", 2)
        rows = job.tables[job.subject.entity.key]
        if any(row not in rows for row in job.subject.near_misses):
            raise Refusal("its listing is too short for a description to fit several records; use more rows")
        self._shortened = [stop for stop in halvable if self._can_be_set_apart(stop)]
        for stop in self._shortened:
            self._set_apart(stop, Stream(draws, f"apart-{stop.entity.key}"))

    def leave_open(self, count: int, hops: int, telling: Telling, working: Working) -> list[Point]:
        """Word the request so that it leaves `count` points open, and return them."""
        left_open = (("record", "value") if self._record_first else ("value", "record"))[:count]
        points = [
            self._which_record("record" in left_open, hops, telling, working),
            self._which_value("value" in left_open, telling),
        ]
        return [point for point in points if point]

    def _which_value(self, is_open: bool, telling: Telling) -> Point | None:
        write, name, stream = self._job.writes[0], self._value, self._stream
        entity = write.chore.entity
        agreed = stream.pick(_AGREED).format(telling.kind_word(write.chore, name))
        said, called = telling.said(entity, name, write.values[name]), label(entity, name)
        telling.instead[name] = agreed if is_open else f"{agreed} ({said})"
        question = f"I don't have a note of that. What should the {called} be?"
        return Point(question, stream.pick(_GIVEN).format(called, said)) if is_open else None

    def _which_record(self, is_open: bool, hops: int, telling: Telling, working: Working) -> Point | None:
        stop, meant = telling.start, self._stream.pick(_MEANT)
        entity = stop.entity
        if not is_open:
            if hops and stop in self._shortened:
                telling.start_words, working.told[stop.wanted] = self._short(stop, telling, is_shared=False)
            return None
        telling.start_words, reads = f"the {entity.noun}", []
        if hops and stop in self._halvable:
            telling.start_words, values = self._short(stop, telling, is_shared=True)
            reads = working.pages(entity, stop.wanted, values)
        question = f"More than one {entity.noun} fits that. Which do you mean?"
        return Point(question, meant.format(telling.described(entity, stop.wanted)), reads, True)

    def _short(self, stop: Stop, telling: Telling, is_shared: bool) -> _Description:
        """Half of the description: the half that near misses share, or the one that no other record has."""
        entity, row = stop.entity, stop.wanted
        if entity.name:
            part = self._shared if is_shared else 1 - self._shared
            word = row.values[NAME][part]
            forms = ("the {} whose first name is {}", "the {} with the surname {}")
            form = forms[part] if entity.name == "person" else 'the {} with "{}" in the name'
            return _Description(form.format(entity.noun, word), {NAME: (word,)})
        if entity.label:
            return _Description(self._by_half_a_code(stop, is_shared) or telling.described(entity, row), {})
        name = stop.own[0 if is_shared else 1]
        return _Description(telling.described(entity, row, (name,)), {name: row.values[name]})

    def _by_half_a_code(self, stop: Stop, is_shared: bool) -> str:
        """By a half that a near miss has too, or that no other record has, or "" if there is none."""
        entity, name = stop.entity, stop.entity.label
        rows = stop.near_misses if is_shared else self._job.tables[entity.key]
        others = [row for row in rows if row is not stop.wanted]
        for part in (self._shared, 1 - self._shared):
            half = _halves(stop.wanted.values[name])[part].strip()
            if is_shared == any(_halves(row.values[name])[part].strip() == half for row in others):
                verb = "ends" if part else "starts"
                return f'the {entity.noun} whose {label(entity, name)} {verb} with "{half}"'
        return f"the {entity.noun}" if is_shared else ""

    def _can_be_set_apart(self, stop: Stop) -> bool:
        job = self._job
        named = [given for write in job.writes for given in (write.row, *write.values.values())]
        # Another record that the request names must keep the values by which it does.
        if any(row in named for row in job.tables[stop.entity.key] if row is not stop.wanted):
            return False
        # "Lab" tells nothing apart if the other names are "Wet Lab" and "Dry Lab".
        return not stop.entity.name or all(self._parts_without_the_word(stop))

    def _set_apart(self, stop: Stop, stream: Stream) -> None:
        """Take one half of the wanted record's description from every other record that has it."""
        others = [row for row in self._job.tables[stop.entity.key] if row is not stop.wanted]
        if stop.entity.name:
            self._rename(stop, others, stream)
        elif stop.entity.label:
            self._recode(stop, others, stream)
        else:
            trait = stop.own[1]
            own = stop.wanted.values[trait]
            spare = [row.values[trait] for row in stop.near_misses if row.values[trait] != own]
            for row in others:
                if row.values[trait] == own:
                    row.values[trait] = stream.pick(spare)

    def _rename(self, stop: Stop, others: list[Row], stream: Stream) -> None:
        """Give a new name, and addresses to match, to each record whose name has the wanted one's word."""
        word, parts = self._own_word(stop), self._parts_without_the_word(stop)
        for row in others:
            if word in " ".join(row.values[NAME]).lower():
                row.values[NAME] = name = draw_name(parts, stream, [other.values[NAME] for other in others])
                for key, field in stop.entity.fields.items():
                    if field.contact == "email" and row.values[key]:
                        row.values[key] = draw_value(field, stream, (), name)

    def _own_word(self, stop: Stop) -> str:
        """The part of the wanted record's name that is to be its alone, in lower case."""
        return str(stop.wanted.values[NAME][1 - self._shared]).lower()

    def _parts_without_the_word(self, stop: Stop) -> tuple[list[str], list[str]]:
        """What other names can be drawn from. A search finds a word within a longer one, too."""
        word = self._own_word(stop)
        first, second = ([each for each in of if word not in each.lower()] for of in name_parts(stop.entity))
        return first, second

    def _recode(self, stop: Stop, others: list[Row], stream: Stream) -> None:
        """Have each near miss's code share one half with the wanted one's, and draw its other half."""
        name = stop.entity.label
        kept = _halves(stop.wanted.values[name])
        for row in stop.near_misses:
            drawn = _halves(draw_value(stop.entity.fields[name], stream))
            code = kept[0] + drawn[1] if self._shared == 0 else drawn[0] + kept[1]
            if all(code != other.values[name] for other in (stop.wanted, *others)):
                row.values[name] = code


def _halves(code: str) -> tuple[str, str]:
    return code[: len(code) // 2], code[len(code) // 2 :]
