"""Drawing a small, plausible value for any schema.

A value depends on the draws, the schema's rules and examples, and the names of its properties. It
never depends on a description or on the order of keys, and is the same on every platform.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from poisson_plugins.worlds.values import vocabulary
from poisson_plugins.worlds.values.dice import Dice
from poisson_plugins.worlds.values.scalars import Wanted, by_ending, ends_with, is_filler, numbers, texts
from poisson_tasks.bundle import Schema
from poisson_tasks.draws import Draws
from poisson_tasks.schemas import SCALARS, Form, Shape, fits, is_identifier

#: The fewest values that a secret is drawn from.
SECRET_ODDS = 2**24
#: How often a value that the validator rejects is drawn again.
ATTEMPTS = 12

#: From this depth on, a value is as small as its schema allows, which ends a cycle.
_SPARING_DEPTH = 6
_MOST_DEPTH = 48
_MOST_VALUES = 2000


class Undrawable(ValueError):
    """No value was found. The schema allows none, or only very large or very particular ones."""


class Drawer:
    """Proposes values. Each scalar fits its own rules; the whole must still be checked.

    A `bold` drawer, for when the plainest values were rejected, takes any branch and more properties.
    `about` is the gist of what the tool is about, such as "create commit", which its text should suit.
    """

    def __init__(self, dice: Dice, bold: bool = False, about: str = "") -> None:
        self.dice, self._bold, self._about, self._budget = dice, bold, about, _MOST_VALUES
        #: Whether it has made up text or keys of which nothing is known.
        self.has_drawn_filler = False

    def value(self, shape: Shape, name: str = "", depth: int = 0) -> Any:
        """A value for a property called `name`. It is null only if it can be nothing else."""
        self._budget -= 1
        forms = shape.forms if self._budget > 0 and depth < _MOST_DEPTH else []
        while forms:
            best = forms if len(forms) == 1 else self._plainest(forms, depth)
            form = self.dice.pick(best) if len(best) > 1 else best[0]
            try:
                return self.of_form(form, name, depth)
            except Undrawable:
                forms = [other for other in forms if other is not form and self._budget > 0]
        raise Undrawable(name)

    def secret(self, shape: Shape, name: str) -> str | int | float:
        """Text or a whole number that cannot be guessed."""
        for form in shape.forms:
            if (
                form.kind in ("string", "integer", "number")
                and form.choices is None
                and form.least_size <= _MOST_VALUES
            ):
                self.dice.odds = 1
                for value in self._scalars(form, Wanted(name, secret=True)):
                    if self.dice.odds >= SECRET_ODDS and form.admits(value):
                        return value
                    self.dice.odds = 1
        raise Undrawable(name)

    def of_form(self, form: Form, name: str, depth: int) -> Any:
        """A value of one form."""
        if form.least_size > _MOST_VALUES:
            raise Undrawable(name)
        if form.choices:
            return self.dice.pick([choice for choice in form.choices if choice != ""] or form.choices)
        if form.kind == "object":
            return self._object(form, name, depth + 1)
        if form.kind == "array":
            return self._array(form, name, depth + 1)
        if form.kind in ("boolean", "null"):
            return self.dice.below(2) == 0 if form.kind == "boolean" else None
        self.has_drawn_filler |= is_filler(form, name, self._about) and not form.examples
        for value in self._scalars(form, Wanted(name, self._about)):
            if form.admits(value):
                return value
        raise Undrawable(name)

    def _scalars(self, form: Form, wanted: Wanted) -> Iterator[str | int | float]:
        return (texts if form.kind == "string" else numbers)(form, wanted, self.dice)

    def extras(self, form: Form, optional: Sequence[str], depth: int) -> Sequence[str]:
        """The `optional` properties that an object gets: enough for it to say something."""
        if self._bold and depth < _SPARING_DEPTH:
            return self.dice.sample(optional, self.dice.below(4))
        settable = [name for name in optional if is_settable(form.properties[name])]
        # A constant says which branch of a union this is, so a caller would give it even unasked.
        tags = [name for name in settable if _is_constant(form.properties[name])]
        if form.required and depth <= _SPARING_DEPTH and all(map(is_identifier, form.required)):
            # An id alone gives no value to what it names, as in {"field_id": ..., "text_value": ...}.
            return tags + [name for name in settable if ends_with("^(text )?value", name)][:1]
        if form.required or depth > _SPARING_DEPTH:
            return tags
        others = [name for name in settable if name not in tags]
        others = [name for name in others if not ends_with(vocabulary.PLUMBING, name)] or others
        plain = [name for name in others if is_flat(form.properties[name])]
        known = [name for name in plain if not is_filler(form.properties[name].forms[0], name, self._about)]
        return tags + (self.dice.sample(known or plain, 2) or self.dice.sample(others, 1))

    def usual_items(self, form: Form, name: str, depth: int) -> int:
        """How many items a list gets, if its schema allows."""
        if depth > _SPARING_DEPTH:
            return 0
        # A set gets one item, so that no order has to be kept.
        is_plain = is_flat(form.item) and form.item.forms[0].kind != "object"
        return self.dice.between(1, 2) if is_plain and not any(form.said("uniqueItems")) else 1

    def _plainest(self, forms: list[Form], depth: int) -> list[Form]:
        def rank(form: Form) -> float:
            if form.kind == "null" or form.choices == [""]:
                return -1 if depth > _SPARING_DEPTH else 4
            if self._bold and depth <= _SPARING_DEPTH:
                return 0
            if form is not forms[0] and form.limits == {"type": "string"} and forms[0].kind != "null":
                return 3.5  # Any text at all, offered after something else, is meant as a last resort.
            if form.kind == "object" and not form.properties:
                return 3.2  # Nothing says what belongs in it.
            if form.choices or form.kind in SCALARS:
                return 0 if form.choices else 1
            return (
                2
                if all(is_flat(form.properties[key]) for key in form.properties.keys() & form.required)
                else 3
            )

        best = min(map(rank, forms))
        return [form for form in forms if rank(form) == best]

    def _object(self, form: Form, name: str, depth: int) -> dict[str, Any]:
        optional = [key for key in form.properties if key not in form.required]
        value = {key: self._property(form, key, depth) for key in with_dependents(form, form.required)}
        for key in self.extras(form, optional, depth):
            self._add(value, form, key, depth)
        # A map gets one entry.
        least = form.count("Properties", 0 if form.properties or value or depth > _SPARING_DEPTH else 1)
        for turn in range(len(optional) + 2 * least + 2):
            if len(value) >= least:
                break
            key = optional[turn] if turn < len(optional) else self._key(form, name, turn)
            self._add(value, form, key, depth)
        return value

    def _property(self, form: Form, key: str, depth: int) -> Any:
        shape = form.member(key)
        # A strict schema requires every property, and null is how an inner object is left out.
        spared = depth > 1 and not self._bold and key in form.required
        if spared and [inner.kind for inner in shape.forms] == ["object", "null"]:
            return None
        return self.value(shape, key, depth)

    def _add(self, value: dict[str, Any], form: Form, key: str, depth: int) -> None:
        """Give `value` a property that it can do without, if one can be drawn."""
        keys = [new for new in with_dependents(form, [key]) if new not in value]
        if form.count("Properties", len(value) + len(keys)) >= len(value) + len(keys):
            with suppress(Undrawable):
                value |= {new: self._property(form, new, depth) for new in keys}

    def _key(self, form: Form, name: str, turn: int) -> str:
        """A key for the map called `name`: a usual one while those last, if it may be."""
        self.has_drawn_filler |= not ends_with(vocabulary.OPEN_MAPS, name)
        patterns = sorted(pattern for some in form.said("patternProperties") for pattern in some)
        matching = [{"pattern": self.dice.pick(patterns)}] if patterns else []
        shape = form.within({"type": "string"}, *form.said("propertyNames"), *matching)
        usual = by_ending(vocabulary.MAP_KEYS, name) or vocabulary.USUAL_KEYS
        key = self.dice.pick(usual)
        if turn < len(usual) and any(each.admits(key) for each in shape.forms):
            return key
        return str(self.value(shape, "key"))

    def _array(self, form: Form, name: str, depth: int) -> list[Any]:
        fixed = max(map(len, form.said("prefixItems")), default=0)
        items = [self.value(form.member(place), name, depth) for place in range(fixed)]
        for contained in form.said("contains"):
            shape = form.within(*form.item.schemas, contained)
            items += [self.value(shape, name, depth) for _ in range(form.count("Contains", 1))]
        least = form.count("Items", 0)
        wanted = form.count("Items", len(items) or self.usual_items(form, name, depth))
        for turn in range(4 * wanted + 8):
            if len(items) >= wanted:
                break
            try:
                item = self.value(form.item, name, depth)
            except Undrawable:
                break
            if item not in items or (
                turn > wanted and len(items) < least and not any(form.said("uniqueItems"))
            ):
                items.append(item)
        if len(items) < least:
            raise Undrawable(name)
        return items[:wanted]


def with_dependents(form: Form, names: Sequence[str]) -> list[str]:
    """`names`, and the properties that an object with them must have too."""
    needed = list(names)
    for name in needed:  # The list grows as it is read.
        for dependents in form.said("dependentRequired"):
            needed += [other for other in dependents.get(name, ()) if other not in needed]
    return needed


def is_flat(shape: Shape) -> bool:
    """Whether a value can be a scalar, or a list of scalars."""
    items = (inner for form in shape.forms for inner in (form.item.forms if form.kind == "array" else [form]))
    return any(form.kind in SCALARS for form in items)


def _is_constant(shape: Shape) -> bool:
    return len(shape.forms) == 1 and len(shape.forms[0].choices or ()) == 1


def is_settable(shape: Shape) -> bool:
    """Whether a caller is meant to give a property of this shape."""
    return not shape.note("readOnly") and not shape.note("deprecated")


def draw(schema: Schema, draws: Draws, name: str = "") -> Any:
    """A value that fits `schema`, for a property called `name`. Raises `Undrawable` if none is found."""
    shape, dice = Shape(schema), Dice(draws, name)
    for attempt in range(4 * ATTEMPTS):
        if fits(schema, value := Drawer(dice, bold=attempt > 1).value(shape, name)):
            return value
    raise Undrawable(name)
