"""How a request can use one tool: the arguments that it states, and valid values for them.

What is possible is settled once, on fixed draws, by finding a valid call. A task draws values of its
own and falls back on that call's, so a tool that works on one seed works on all.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from poisson_plugins.worlds.own.defaults import declared_defaults, defaults_within
from poisson_plugins.worlds.values import Dice, Drawer, Undrawable
from poisson_plugins.worlds.values.drawing import ATTEMPTS, is_settable, with_dependents
from poisson_tasks.bundle import Schema
from poisson_tasks.draws import Draws
from poisson_tasks.jsontext import encode
from poisson_tasks.own import OwnTool
from poisson_tasks.schemas import Form, Shape, checker, gist, is_identifier

#: For what is the same in every task.
FIXED = Draws("own tools", "eval", 0)

#: The keywords that can tie one argument to another.
_TYING = ("anyOf", "oneOf", "not", "if", "dependentRequired", "dependentSchemas")
_MOST_OPTIONS = 40
_LONGEST_OPTION = 120
_SHORTEST_KEY = 8
#: Arguments that say where to act, and arguments about the call itself. Neither says what to change.
_LOCATING = r"\b(owner|repo|name|namespace|username|org|path|key|token|channel|method)$"
_PLUMBING = (
    r"\b(dry run|pretty|page|cursor|offset|after|before|continue|token|mask|field|expand|include|stream"
    r"|timeout|idempotency|authorization|version|callback|fallback|method|x)\b"
)


class Calling:
    """The ways to call `tool`."""

    def __init__(self, tool: OwnTool) -> None:
        self.tool = tool

    @cached_property
    def _found(self) -> tuple[Form, dict[str, Any]] | None:
        """A form of the schema, and the least call of that form that is valid."""
        dice, forms = Dice(FIXED, "call"), Shape(self.tool.schema).forms
        for attempt in range(ATTEMPTS):
            for form in forms:
                with suppress(Undrawable):
                    drawer = Drawer(dice, bold=attempt > 1)
                    names = with_dependents(form, form.required)
                    least = {name: drawer.value(form.member(name), name, 1) for name in names}
                    call = drawer.of_form(form, "", 0) if attempt % 2 else least
                    if isinstance(call, dict) and self._is_valid(call):
                        return form, call
        return None

    @property
    def usable(self) -> bool:
        """Whether a valid call can be drawn. Nothing below may be asked of a tool that is not usable."""
        return self._found is not None

    @property
    def form(self) -> Form:
        assert self._found
        return self._found[0]

    @property
    def needed(self) -> dict[str, Any]:
        """The arguments that every request states, with values that are valid together."""
        assert self._found
        return self._found[1]

    @cached_property
    def options(self) -> dict[str, Any]:
        """Further arguments, with values that are valid together with all of these and the needed."""
        dice, call = Dice(FIXED, "options"), dict(self.needed)
        for name, shape in self.form.properties.items():
            # A name that the tool takes in two places, as in its path and its body, is stated once.
            stated = name in call or self.tool.own_properties.get(name) in self.needed
            if not stated and is_settable(shape) and len(call) - len(self.needed) < _MOST_OPTIONS:
                with suppress(Undrawable):
                    tries = (
                        call | {name: self._value(Drawer(dice, bold), name, ())} for bold in (False, True)
                    )
                    call = next((more for more in tries if self._holds(more)), call)
        return {name: value for name, value in call.items() if name not in self.needed}

    @cached_property
    def flat_options(self) -> list[str]:
        """The options whose values are scalars or lists of scalars."""
        return [name for name, value in self.options.items() if _is_flat_value(value)]

    @cached_property
    def secrets(self) -> list[str]:
        """The arguments that can hold a value that cannot be guessed, the likeliest subject first."""
        said = gist(self.tool.name).split()

        def rank(name: str) -> tuple[bool, ...]:
            nouns = gist(name).split()[:-1]
            return not is_identifier(name), name not in self.needed, bool(nouns), said[-1:] != nouns[-1:]

        return [name for name in sorted([*self.needed, *self.flat_options], key=rank) if self._secret(name)]

    @cached_property
    def keys(self) -> list[str]:
        """The secrets that are text, and long enough to cut into pieces."""
        drawn = ((name, self._secret(name)) for name in self.secrets)
        return [name for name, value in drawn if isinstance(value, str) and len(value) >= _SHORTEST_KEY]

    def shape(self, name: str) -> Shape:
        """The shape of an argument."""
        return self.form.member(name)

    def accepts(self, values: Mapping[str, Any]) -> bool:
        """Whether a valid call can hold `values`."""
        return self._is_valid({**self.needed, **values})

    def stated(self, dice: Dice) -> list[str]:
        """The arguments of a request: those needed and, if they leave it open what to do, some options."""
        return [*self.needed, *dice.sample(self._telling_options, 2 if self.tool.writes else 1)]

    def call(self, names: Sequence[str], dice: Dice, given: Mapping[str, Any]) -> dict[str, Any]:
        """A valid call with the arguments `names`, which has the `given` values and draws the others."""
        for attempt in range(ATTEMPTS):
            drawer, call = Drawer(dice, bold=attempt > 1), dict[str, Any]()
            with suppress(Undrawable):
                for name in names:
                    call[name] = given[name] if name in given else self._value(drawer, name, [*call.values()])
                if self._holds(call):
                    return call
        known = {**self.needed, **self.options, **given}
        return {name: known[name] for name in names}

    def defaults(self, call: dict[str, Any]) -> dict[str, Any]:
        """The schema's defaults for what could be set beside and inside the values of `call`, by path."""
        inside = (defaults_within(self.shape(name), value, name) for name, value in call.items())
        return self._own_defaults | {path: default for found in inside for path, default in found}

    @cached_property
    def _own_defaults(self) -> Schema:
        forms = (*Shape(self.tool.parameters).forms, self.form)
        return {name: default for form in forms for name, default in declared_defaults(form)}

    @cached_property
    def _telling_options(self) -> list[str]:
        located = all(is_identifier(name) or re.search(_LOCATING, gist(name)) for name in self.needed)
        if self.needed and not (located and self.tool.writes):
            return []
        telling = [name for name in self.options if not re.search(_PLUMBING, gist(name))]
        short = [name for name in telling if len(encode(self.options[name])) <= _LONGEST_OPTION]
        return short or telling[:1] or ([] if self.needed else list(self.options)[:1])

    def _holds(self, call: dict[str, Any]) -> bool:
        """Whether `call` is valid, and stays so with any one of its options or with none."""
        if not self._is_valid(call):
            return False
        fewer = ({key: call[key] for key in (*self.needed, name)} for name in call)
        return not self._is_tied or all(map(self._is_valid, fewer))

    @cached_property
    def _is_valid(self) -> Callable[[Any], bool]:
        return checker(self.tool.schema)

    @cached_property
    def _is_tied(self) -> bool:
        return any(map(self.form.said, _TYING))

    def _value(self, drawer: Drawer, name: str, taken: Sequence[Any]) -> Any:
        """A value that is not another argument's. An option's is never what leaving it out would mean."""
        default = self._own_defaults.get(name, False)
        for attempt in range(2 * ATTEMPTS):
            value = drawer.value(self.shape(name), name, 1)
            unsaid = name not in self.needed and (value == default or value in (None, [], {}))
            if not unsaid and not (attempt < 3 and isinstance(value, str) and value in taken):
                return value
        raise Undrawable(name)

    def _secret(self, name: str) -> Any:
        with suppress(Undrawable):
            value = Drawer(Dice(FIXED, "secret")).secret(self.shape(name), name)
            return value if self.accepts({name: value}) else None
        return None


def _is_flat_value(value: Any) -> bool:
    return not any(isinstance(item, dict | list) for item in (value if isinstance(value, list) else [value]))
