"""A `discriminator` spelled out: a union of subtypes, each pinned to the values that pick it.

JSON Schema has no such keyword, so without this a task could send one subtype's value with another's
fields. The unions and pinned subtypes are made-up definitions, read like any other when first wanted.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from poisson_tasks.bundle import Schema
from poisson_tasks.errors import Refusal
from poisson_tasks.own.shaping.walking import UNIONS

#: Where a mapping's bare names are looked up, and after that beside the parent.
_NAMED = ("#/components/schemas", "#/definitions", "#/$defs")
#: How Swagger files, which have no mapping, give a subtype a value other than its name.
_OWN_VALUE = ("x-discriminator-value", "x-ms-discriminator-value")
_MOST_ANCESTORS = 50


class Variants:
    """The made-up definitions for the schemas that `find` looks up by reference."""

    def __init__(self, find: Callable[[str], Any]) -> None:
        self._find = find
        #: By made-up reference, the definition, and the real reference that it stands for.
        self.definitions: dict[str, Schema] = {}
        self._origins: dict[str, str] = {}
        self._uses: dict[str, str] = {}
        self._lineages: dict[str, dict[str, Schema]] = {}

    def origin(self, reference: str) -> str:
        """The real reference behind one that may be made up."""
        return self._origins.get(reference, reference)

    def used(self, reference: str) -> str:
        """What `reference` means as the type of a value: for a parent, any of its subtypes."""
        if reference not in self._uses:
            branches = [] if reference in self.definitions else self._subtypes(reference)
            plain = branches in ([], [{"$ref": reference}])
            self._uses[reference] = (
                reference if plain else self._define(reference, "kinds", {"anyOf": branches})
            )
        return self._uses[reference]

    def with_pinned_branches(self, raw: Schema) -> Schema:
        """`raw`, which has a discriminator, with each branch of its union pinned."""
        if not (discriminator := _discriminator(raw)):
            return raw
        values = self._mapped(discriminator)

        def pinned(branch: Any) -> Any:
            reference = _reference(branch)
            return branch | self._pinned(reference, discriminator, values) if reference else branch

        return raw | {key: list(map(pinned, raw[key])) for key in UNIONS if isinstance(raw.get(key), list)}

    def _subtypes(self, reference: str) -> list[Schema]:
        lineage = self._lineage(reference)
        found = ((name, _discriminator(piece)) for name, raw in lineage.items() for piece in _pieces(raw))
        parent, discriminator = next((pair for pair in found if pair[1]), ("", None))
        if not discriminator or _is_a_union(lineage[reference]):
            return []
        folder = reference.rpartition("/")[0]
        values = self._mapped(discriminator, folder)
        known = values or [name for key in self._raw(folder) if (name := f"{folder}/{key}") != parent]
        heirs = [name for name in known if reference in self._lineage(name)]
        related = any(self._lineage(name).keys() & lineage for name in values if name != parent)
        if parent == reference and not related:
            heirs = list(values) or heirs  # A mapping may name schemas that do not inherit.
        return [self._pinned(name, discriminator, values) for name in heirs]

    def _mapped(self, discriminator: Schema, folder: str = "#") -> dict[str, list[str]]:
        """By reference, the values that the mapping gives it. The default subtype may have none."""
        values: dict[str, list[str]] = {}
        mapping = discriminator.get("mapping")
        for value, target in mapping.items() if isinstance(mapping, dict) else ():
            if reference := self._located(target, folder):
                values.setdefault(reference, []).append(value)
        if default := self._located(discriminator.get("defaultMapping"), folder):
            values[default] = []
        return values

    def _located(self, target: Any, folder: str) -> str | None:
        if not isinstance(target, str):
            return None
        named = [] if "#" in target or "/" in target else [f"{place}/{target}" for place in (*_NAMED, folder)]
        return next(filter(self._raw, [*named, target]), None)

    def _pinned(self, reference: str, discriminator: Schema, values: dict[str, list[str]]) -> Schema:
        """A `$ref` to the subtype that admits only its own values, unless it sees to that itself."""
        name, raw = discriminator["propertyName"], self._raw(reference)
        listed, is_text = self._declared(reference, name)
        own = next((raw[key] for key in _OWN_VALUE if key in raw), reference.rpartition("/")[2])
        # A branch that is a union itself leaves the values to its own branches.
        goes_by_name = "#" in reference and not _is_a_union(raw)
        picking = values.get(reference, [own] if goes_by_name else None)
        if listed and picking:
            fitting = [value for value in picking if value in listed]
            if reference in values and len(listed) > 1:
                fitting = fitting or picking[:1]  # The parent's enum has fallen behind its mapping.
            picking = fitting if 0 < len(fitting) < len(listed) else None
        if picking is None or not is_text:
            return {"$ref": reference}
        pin: Schema = {"properties": {name: {"type": "string", "enum": picking}}, "required": [name]}
        if not picking:
            others = [value for mapped in values.values() if mapped != values[reference] for value in mapped]
            pin = {"properties": {name: {"not": {"enum": others}} if others else {}}}
        label = str(picking[0]) if picking else "default"
        return {"$ref": self._define(reference, label, {"allOf": [{"$ref": reference}, pin]})}

    def _declared(self, reference: str, name: str) -> tuple[list[Any], bool]:
        """The values that a subtype lists for the property `name`, and whether it is text."""
        said: list[Schema] = []
        for piece in (piece for raw in self._lineage(reference).values() for piece in _pieces(raw)):
            if isinstance(held := piece.get("properties"), dict) and isinstance(held.get(name), dict):
                for part in _pieces(held[name], ("allOf", *UNIONS)):
                    said += [part, *self._lineage(_reference(part)).values()]
        lists = ([part["const"]] if "const" in part else part.get("enum") for part in said)
        first = next((one for one in lists if isinstance(one, list) and one), [])
        listed = [value for value in first if value is not None]
        typed = any(part.get("type") in ("integer", "number", "boolean") for part in said)
        return listed, not typed and all(isinstance(one, str) for one in listed)

    def _define(self, origin: str, label: str, definition: Schema) -> str:
        reference = f"{origin} {label}"
        while self.definitions.setdefault(reference, definition) != definition:
            reference += "_"
        self._origins[reference] = origin
        return reference

    def _lineage(self, reference: str) -> dict[str, Schema]:
        """The schema and those that it inherits from, the nearest first."""
        if reference not in self._lineages:
            lineage = self._lineages[reference] = {}
            waiting = [reference]
            for name in waiting:
                if name and name not in lineage and len(lineage) < _MOST_ANCESTORS:
                    lineage[name] = self._raw(name)
                    waiting += map(_reference, _pieces(lineage[name])[1:])
        return self._lineages[reference]

    def _raw(self, reference: str) -> Schema:
        """A broken reference is refused where it is used, and not here."""
        with suppress(Refusal):
            if isinstance(found := self._find(reference), dict):
                return found
        return {}


def _discriminator(raw: Schema) -> Schema | None:
    given = raw.get("discriminator")
    given = {"propertyName": given} if isinstance(given, str) else given
    return given if isinstance(given, dict) and isinstance(given.get("propertyName"), str) else None


def _pieces(raw: Schema, keywords: tuple[str, ...] = ("allOf",)) -> list[Schema]:
    """`raw` and the schemas that it lists under `keywords`."""
    lists = [raw[keyword] for keyword in keywords if isinstance(raw.get(keyword), list)]
    return [raw, *(part for parts in lists for part in parts if isinstance(part, dict))]


def _is_a_union(raw: Schema) -> bool:
    return any(keyword in piece for piece in _pieces(raw) for keyword in UNIONS)


def _reference(raw: Any) -> str:
    return raw["$ref"] if isinstance(raw, dict) and isinstance(raw.get("$ref"), str) else ""
