"""What dials put around a case: further tools, lookalikes of its own, and earlier reads.

Where a team has too few tools of its own, the rest are made up. They are about things that no request is
likely to be about, and a lookalike says plainly that it does not reach the real data.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count, cycle, product
from typing import Any

from msgspec.structs import replace

from poisson_plugins.worlds.values import Dice, Drawer, Undrawable, draw
from poisson_tasks.bundle import FILLER, Call, Schema, Tool
from poisson_tasks.draws import Draws
from poisson_tasks.jsontext import dumps
from poisson_tasks.knobs import Read, strings, variant
from poisson_tasks.schemas import Shape, fits, words

#: What a tool answers where the case does not say. Neither adds a fact that could contradict the case.
DONE = '{"ok":true}'
NOTHING_TO_ADD = '{"ok":true,"note":"no further details"}'

_THINGS = """kiln sundial barometer aquarium telescope greenhouse beehive windmill lighthouse fountain
    harpsichord weathervane seismograph birdbath loom anvil""".split()  # noqa: SIM905
_MADE_UP = (
    ("get", "Look up one {} by its id.", False),
    ("inspect", "Show the latest inspection of one {}.", False),
    ("polish", "Put one {} on the list to be polished.", True),
    ("repaint", "Put one {} on the list to be repainted.", True),
)
_COPIES = "sandbox staging training demo rehearsal preview scratch trial".split()  # noqa: SIM905
_CONDITIONS = ("in good order", "due for a check", "recently serviced", "in storage")
#: After this many calls in a row that were made before, the reads have run out.
_MOST_REPEATS = 60


def made_up_tools(avoid: str) -> Iterator[Tool]:
    """Endless tools about none of the things in the text `avoid`. The first is a read."""
    things = [thing for thing in _THINGS if thing not in avoid.lower()] or _THINGS
    for lot in count(1):
        for (verb, description, writes), thing in product(_MADE_UP, things):
            name, site = (
                (f"{verb}_{thing}", "") if lot == 1 else (f"{verb}_{thing}_{lot}", f" At site {lot}.")
            )
            sample = DONE if writes else NOTHING_TO_ADD
            yield Tool(
                name, description.format(thing) + site, strings(f"{thing}_id"), writes, name, sample=sample
            )


def lookalikes(models: Sequence[Tool]) -> Iterator[Tool]:
    """Endless tools that take what `models` take, and work on a copy with made-up data."""
    for lot in count(1):
        for copy, model in product(_COPIES, models):
            note = (
                f"This one works only on the {copy} copy, whose data is made up, and never on real records."
            )
            plain = Tool(model.name, model.description, model.parameters, model.writes, checked=model.checked)
            tool = variant(plain, copy if lot == 1 else f"{copy}{lot}", note)
            sample = dumps({"ok": True, "copy": copy})
            yield replace(tool, family=tool.name, part=FILLER, sample=sample)


def fresh_call(tool: Tool, draws: Draws, name: str) -> dict[str, Any] | None:
    """Valid arguments, one of which is unlikely to have come up before; None if the tool has no such one."""
    with suppress(Undrawable):
        arguments: dict[str, Any] = draw(tool.schema, draws, name)
        members = [item for form in Shape(tool.schema).forms[:1] for item in form.properties.items()]
        for key, shape in sorted(members, key=lambda member: member[0] not in arguments):
            with suppress(Undrawable):
                call = arguments | {key: Drawer(Dice(draws, f"{name}.{key}")).secret(shape, key)}
                if fits(tool.schema, call):
                    return call
    return None


def earlier_reads(
    tools: Sequence[Tool], outputs: dict[str, Schema], draws: Draws, name: str
) -> Iterator[Read]:
    """Distinct calls to `tools` in turn, each answered in the shape that `outputs` has for its tool."""
    made: set[str] = set()
    repeats = 0
    for number, tool in enumerate(cycle(tools)):
        arguments = fresh_call(tool, draws, f"{name}#{number}")
        if arguments is None or (identity := dumps((tool.name, arguments))) in made:
            if (repeats := repeats + 1) > _MOST_REPEATS:
                return
            continue
        made.add(identity)
        repeats = 0
        answer = arguments | {"state": draws.pick(f"{name}#{number}.state", _CONDITIONS)}
        with suppress(Undrawable, KeyError):
            drawn = draw(outputs[tool.name], draws, f"{name}#{number}.answer")
            answer = arguments | (drawn | arguments if isinstance(drawn, dict) else {"result": drawn})
        values = " and ".join(f"{' '.join(words(key))} {dumps(value)}" for key, value in arguments.items())
        request = f"Please {' '.join(words(tool.name))}, with {values}."
        yield Read(Call(tool.name, arguments), request, dumps(answer), partial(_showing, answer))


def _showing(answer: dict[str, Any], field: str, value: str) -> str:
    return dumps(answer | {field: value})
