"""Flows as chains: tools of which each needs a value that only the answer of the one before shows."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from poisson_plugins.worlds.own.answers import shape_at
from poisson_plugins.worlds.own.calling import FIXED, Calling
from poisson_plugins.worlds.values import Dice, Drawer, Undrawable
from poisson_tasks.bundle import Schema
from poisson_tasks.own import Flow, OwnTool
from poisson_tasks.schemas import Form, Shape, fits

Chain = tuple[str, ...]

#: How many chains are tried from one tool. Flows that form many cycles allow more than could be listed.
_MOST_CHAINS = 64
_DIGITS = {"type": "string", "pattern": "^[1-9][0-9]{8}$"}


class Hop(NamedTuple):
    """A flow that tasks can use, and the shape of what its field shows."""

    flow: Flow
    shape: Shape
    target: Calling

    def shown(self, dice: Dice) -> Any:
        """A value for the source's answer, which cannot be guessed."""
        return Drawer(dice).secret(self.shape, self.flow.parameter)

    def sent(self, shown: Any) -> Any:
        """`shown` as the target takes it, which may be as text for a number or the reverse, or else None."""
        other = int(shown) if isinstance(shown, str) and fits(_DIGITS, shown) else str(shown)
        return next(
            (value for value in (shown, other) if self.target.accepts({self.flow.parameter: value})), None
        )


def hop_of(flow: Flow, source: OwnTool, target: Calling) -> Hop | None:
    """`flow` as a hop, if a value that cannot be guessed fits both of its ends."""
    taken = target.shape(flow.parameter).forms
    field = shape_at(Shape(source.output or True), flow.field)
    declared = any(form.said("type") or form.choices for form in field.forms)
    for schema in _meetings(field.forms if declared else taken, taken):
        with suppress(Undrawable):
            hop = Hop(flow, Shape(schema), target)
            if hop.sent(hop.shown(Dice(FIXED, "flow"))) is not None:
                return hop
    return None


def _meetings(shown: Sequence[Form], taken: Sequence[Form]) -> Iterator[Schema]:
    """Schemas for the field's value, of which the first that works is used."""
    for field in shown:
        for parameter in taken:
            both = (parameter, field)
            hints = {"examples": [example for form in both for example in form.examples]}
            formats = [{"format": format} for form in both for format in form.said("format")]
            yield {"allOf": [field.limits, parameter.limits, hints, *formats]}
    for field in shown:
        yield field.limits if field.kind != "string" else {"allOf": [field.limits, _DIGITS]}


def chains(following: Mapping[str, Sequence[str]], longest: int) -> Iterator[Chain]:
    """The chains that cannot be made longer or have `longest` tools. No tool is in a chain twice."""
    for first in following:
        open_chains: list[Chain] = [(first,)]
        found = 0
        while open_chains and found < _MOST_CHAINS:
            chain = open_chains.pop()
            onward = [name for name in following.get(chain[-1], ()) if name not in chain]
            if onward and len(chain) < longest:
                open_chains += [(*chain, name) for name in reversed(onward)]
            else:
                found += 1
                yield chain
