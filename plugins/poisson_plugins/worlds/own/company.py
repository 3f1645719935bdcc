"""The tools on offer beside the job's: filler and decoys, and harmless calls to the filler's reads."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, cycle, islice
from typing import Any

from poisson_plugins.worlds.jobs.english import filled, sentence
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.own.binding import Binding
from poisson_plugins.worlds.own.keys import as_taken
from poisson_plugins.worlds.own.phrases import in_one_line, phrase_for
from poisson_plugins.worlds.own.profile import Use
from poisson_plugins.worlds.own.rivals import are_rivals, likeness
from poisson_plugins.worlds.own.saying import said
from poisson_plugins.worlds.values import Dice, Drawer
from poisson_tasks.bundle import Call
from poisson_tasks.draws import Draws
from poisson_tasks.engine import as_text, echoed
from poisson_tasks.jsontext import dumps, encode
from poisson_tasks.knobs import RESERVED_READS, Read
from poisson_tasks.schemas import gist, is_identifier

#: So many of the tools that are most like the job's come before the others.
_CLOSEST = 6
#: After this many calls in a row that were made before, the reads have run out.
_MOST_REPEATS = 60


def _fair_company(doers: Sequence[Binding]) -> list[Binding]:
    """The tools that could neither fairly be used in place of `doers` nor mislead, the most alike first."""
    catalog = doers[0].catalog
    if (key := ("company", *doers)) not in catalog.kept:
        misleads = _misleading(doers)
        fair = [each for each in catalog.offered if not any(each is d or are_rivals(d, each) for d in doers)]
        fair = [each for each in fair if not misleads(each.use)]
        catalog.kept[key] = sorted(fair, key=lambda other: -likeness(doers[0], other))
    company: list[Binding] = catalog.kept[key]
    return company


def _misleading(doers: Sequence[Binding]) -> Callable[[Use], bool]:
    """Whether a read would contradict the request, so that a model which checks first would be right to stop.

    One that is not understood has a made-up answer, even about the job's own records. And a look-up of an id
    that the request only states finds no record.
    """
    writers = [doer for doer in doers if doer.use.writes]
    involved = {noun for doer in writers for noun in (doer.use.entity, *doer.refers.values()) if noun}
    stated = (s for doer in writers for s in (*doer.unexplained, *doer.options) if s not in doer.refers)
    missing = {word for slot in stated if is_identifier(slot.name) for word in gist(slot.name).split()[-2:-1]}

    def misleads(use: Use) -> bool:
        if use.entity in involved:
            return use.does == "read"
        return not use.writes and use.entity.rpartition(" ")[2] in missing

    return misleads


def decoys_for(doers: Sequence[Binding], most: int) -> list[Binding]:
    """The tools that are set aside as decoys. As many must be left as filler for them to stand in for."""
    kinds = {doer.catalog.kind(noun) for doer in doers for noun in (doer.kind.noun, *doer.refers.values())}
    finders = {kind.finder for kind in kinds}
    others = [other for other in _fair_company(doers) if other not in finders]
    return [other for other in others if other.use.writes == doers[0].use.writes][
        : min(most, len(others) // 2)
    ]


class Company:
    """The other tools of one task. None is among them that could fairly be used in place of the job's."""

    def __init__(self, doers: Sequence[Binding], route: set[Binding], draws: Draws, decoys: int) -> None:
        self._draws, self._involved = draws, {binding.kind for binding in route}
        self._others = [other for other in _fair_company(doers) if other not in route]
        self.decoys = decoys_for(doers, decoys) if decoys else []
        self._filler: list[Binding] = []
        self._unused = self._in_order([other for other in self._others if other not in self.decoys])

    def filler(self, count: int) -> list[Binding]:
        self._filler += islice(self._unused, max(count - len(self._filler), 0))
        return self._filler[:count]

    def _in_order(self, others: list[Binding]) -> Iterator[Binding]:
        """The reads that dials may reserve, then the closest tools, then the rest in a drawn order."""
        rest = self._draws.ranked("filler", others)
        readable = (each for each in rest if self._can_be_read(each))
        varied = (
            each for each in rest if self._can_be_read(each) and (each.key or each.refers or each.free_text)
        )
        placed = set()
        for binding in chain(
            islice(varied, RESERVED_READS), islice(readable, RESERVED_READS), others[:_CLOSEST], rest
        ):
            if binding not in placed:
                placed.add(binding)
                yield binding

    def _can_be_read(self, binding: Binding) -> bool:
        # A made-up answer about the job's own records could contradict the store.
        is_apart = binding.use.does == "read" or binding.kind not in self._involved
        return not binding.use.writes and is_apart and binding.obstacle is None

    def reads(self, name: str, tools: Sequence[Binding]) -> Iterator[Read]:
        """Distinct calls to `tools`, in turn, while there are any."""
        stream, made, repeats = Stream(self._draws, f"{name}-reads"), set[bytes](), 0
        dice = Dice(self._draws, f"{name}-values")
        for binding in cycle(filter(self._can_be_read, tools)):
            read = _read(binding, stream, dice if repeats else None)
            if (identity := encode(read.call)) not in made:
                made.add(identity)
                repeats = 0
                yield read
            elif (repeats := repeats + 1) > _MOST_REPEATS:
                return


def _read(binding: Binding, stream: Stream, dice: Dice | None) -> Read:
    """With `dice`, for when the plain values are used up, one is drawn from many more."""
    named = binding.refers | ({binding.key: binding.use.entity} if binding.key else {})
    values = {
        slot: as_taken(binding.catalog.kind(noun).keys.draw(stream), slot) for slot, noun in named.items()
    }
    values |= {s: stream.pick(list(binding.pool(s).values())) for s in binding.unexplained if s not in named}
    if dice and (free := binding.free_text):
        values[free] = Drawer(dice).secret(free.shape, free.name)
    arguments = binding.slots.call({slot.path: value for slot, value in (values | binding.given).items()})
    stated = {f"value{place}": slot for place, slot in enumerate(values) if slot is not binding.key}
    words = {name: said(values[slot]) for name, slot in stated.items()}
    words["it"] = f"{binding.kind.noun} {said(values[binding.key])}" if binding.key else ""
    request = sentence(in_one_line(filled(phrase_for(binding, stated, "it"), words))) + "."
    answer: Any = {binding.kind.key_field: values[binding.key]} if binding.key else {"results": []}
    if binding.offered.operation is None:
        answer = echoed(binding.offered, arguments)
    return Read(Call(binding.tool.name, arguments), request, as_text(answer), partial(_showing, answer))


def _showing(answer: Any, field: str, value: str) -> str:
    return dumps((answer if isinstance(answer, dict) else {"result": answer}) | {field: value})
