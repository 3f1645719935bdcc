"""The rest of the set, around a target: decoys, filler, and harmless calls to the filler's reads."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from typing import Any

from poisson_plugins.worlds.own import requests
from poisson_plugins.worlds.own.catalog import Entry, ToolIndex
from poisson_plugins.worlds.values import Dice, Drawer
from poisson_tasks.bundle import Call
from poisson_tasks.draws import Draws
from poisson_tasks.engine import as_text, echoed
from poisson_tasks.jsontext import dumps, encode
from poisson_tasks.knobs import RESERVED_READS, Read

#: After this many calls in a row that were made before, the reads have run out.
_MOST_REPEATS = 60


def shuffled(draws: Draws, name: str, entries: Sequence[Entry]) -> Iterator[Entry]:
    """`entries` in a drawn order, at a cost that depends on how many are taken."""
    done = 0
    while done < len(entries):
        yield from draws.sample(name, entries, 4 * done + 24)[done:]
        done = 4 * done + 24


def filler_order(
    catalog: ToolIndex, draws: Draws, taken: set[Entry], last: Sequence[Entry]
) -> Iterator[Entry]:
    """The tools that are not `taken`: first the reads that dials may reserve, and `last` at the end."""
    varied = (e for e in shuffled(draws, "reads", catalog.reads) if e not in taken and e.is_varied)
    reads = list(islice(varied, RESERVED_READS))
    if len(reads) < RESERVED_READS:
        dull = [entry for entry in catalog.reads if entry not in taken and entry not in reads]
        reads += sorted(dull, key=lambda entry: (not entry.usable, not (entry.usable and entry.secrets)))
    yield from reads[:RESERVED_READS]
    placed = {*taken, *reads[:RESERVED_READS]}
    rest = shuffled(draws, "filler", list(catalog.entries.values()))
    postponed = placed.union(last)
    yield from (entry for entry in rest if entry not in postponed)
    yield from (entry for entry in last if entry not in placed)


def reads_of(entries: Sequence[Entry], dice: Dice) -> Iterator[Read]:
    """Distinct calls to `entries`, in turn, while there are any.

    All the calls to one tool give the same arguments. A read may add arguments, so one that gave only
    some of another's would be taken for it.
    """
    made: set[bytes] = set()
    repeats = 0
    for entry, names, varied in cycle([(entry, *_read_arguments(entry, dice)) for entry in entries]):
        # Once the plain values are used up, one argument is drawn from many more.
        given = {
            name: Drawer(dice).secret(entry.shape(name), name) for name in varied if repeats >= len(entries)
        }
        call = Call(entry.name, entry.call(names, dice, given))
        if (identity := encode(call)) in made:
            if (repeats := repeats + 1) > _MOST_REPEATS:
                return
            continue
        made.add(identity)
        repeats, manner = 0, dice.below(12)
        lines = [
            requests.stating(entry.labels[name], value, manner) for name, value in call.arguments.items()
        ]
        answer = echoed(entry.offered, call.arguments)
        request = " ".join([requests.asking(entry.intent, manner), *lines])
        yield Read(call, request, as_text(answer), partial(_showing, answer))


def _read_arguments(entry: Entry, dice: Dice) -> tuple[list[str], list[str]]:
    """The arguments to give, and the one of them that can take ever new values, if there is one."""
    names = entry.stated(dice)
    varied = sorted(entry.secrets, key=lambda name: name not in names)[:1]
    return list(dict.fromkeys(names + varied)), varied


def _showing(answer: Any, field: str, value: str) -> str:
    return dumps((answer if isinstance(answer, dict) else {"result": answer}) | {field: value})
