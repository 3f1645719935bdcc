"""Schemas in one dialect, with `allOf` merged and plain unions shortened.

A `$ref` stays a `$ref`, and its target is normalised when it is first wanted, once for all the tools
that share it. So a cycle needs no special care, and an unused definition costs nothing.
"""

from functools import cached_property, lru_cache
from typing import Any

from poisson_tasks.bundle import Schema
from poisson_tasks.errors import Refusal
from poisson_tasks.jsontext import dumps
from poisson_tasks.own.limits import MAX_PARTS
from poisson_tasks.own.parsing.document import Document, pointed
from poisson_tasks.own.shaping.dialects import respelled
from poisson_tasks.own.shaping.merging import merged, or_null
from poisson_tasks.own.shaping.variants import Variants
from poisson_tasks.own.shaping.walking import ANNOTATIONS, SINGLES, UNIONS, mapped, without
from poisson_tasks.schemas import fits
from poisson_tasks.text import brief

TOO_LARGE = f"its schema has more than {MAX_PARTS:,} parts; simplify it"

#: These hold no schema, yet documents that are meant to be bundled give them by `$ref` too.
_VALUES = frozenset({"properties", "required", "enum"})
_CLOSABLE = ("additionalProperties", "unevaluatedProperties", "unevaluatedItems", "items")


class Normaliser:
    """Normalises the schemas whose "#" is `root`, or the document where that is None."""

    def __init__(self, document: Document, root: Any = None) -> None:
        self.document, self.root = document, root
        #: The patterns that were left out because they are not regular expressions.
        self.bad_patterns: list[str] = []
        self._targets: dict[str, Schema] = {}
        self._open: list[str] = []
        self._merges = 0
        self._variants = Variants(self._find)

    def normal(self, raw: Any, *, inherits: bool = False) -> Schema:
        """`raw` normalised. If it `inherits`, or adds properties, a parent that it names is no union."""
        if isinstance(raw, dict):
            raw = raw | {keyword: self._value(raw[keyword]) for keyword in _VALUES.intersection(raw)}
            if raw.get("$recursiveRef") == "#":
                raw["$ref"] = self._open[-1] if self._open else "#"
            if "discriminator" in raw:
                raw = self._variants.with_pinned_branches(raw)
        schema = respelled(raw)
        for keyword in SINGLES.intersection(schema):
            if schema[keyword] is True or (schema[keyword] is False and keyword not in _CLOSABLE):
                schema[keyword] = respelled(schema[keyword])
        if "pattern" in schema and not _compiles(schema["pattern"]):
            self.bad_patterns.append(schema.pop("pattern"))
        nullable = schema.pop("nullable", False)
        schema = mapped(schema, self.normal)
        pieces = [{"$ref": self._variants.used(schema.pop("$ref"))}] if "$ref" in schema else []
        pieces += schema.pop("allOf", ())
        if pieces and (inherits or _extends([*pieces, schema])):
            pieces = [self._as_written(piece) for piece in pieces]
        for keyword in UNIONS:
            if keyword in schema and (short := _shortened(schema[keyword])) is not None:
                pieces.append(short)
                del schema[keyword]
        if pieces:
            self._merges = 0
            schema = self._combined([*pieces, schema])
        return or_null(schema) if nullable else schema

    def target(self, reference: str) -> Schema:
        """The normalised schema that `reference` names, which is never itself a `$ref`."""
        if reference not in self._targets:
            self._open.append(reference)
            try:
                raw = self._variants.definitions.get(reference) or self._find(reference)
                schema = self.normal(raw, inherits=isinstance(raw, dict) and "allOf" in raw)
                schema = {"allOf": [schema]} if schema.get("$ref") in self._open else self.resolved(schema)
            finally:
                self._open.pop()
            if _lists(schema, "allOf", reference):
                raise Refusal(f"$ref {brief(reference, 100)} leads back to itself")
            # A parent that lists its children does not pass that list on to them.
            branches = {key: list(map(self._as_written, schema.get(key, ()))) for key in UNIONS}
            inherited = [keyword for keyword in UNIONS if _lists(branches, keyword, reference)]
            self._targets[reference] = without(schema, *inherited)
        return self._targets[reference]

    def resolved(self, schema: Schema) -> Schema:
        """A normalised schema with its outermost `$ref` written out."""
        return self.target(schema["$ref"]) | without(schema, "$ref") if "$ref" in schema else schema

    def _as_written(self, schema: Schema) -> Schema:
        return schema | {"$ref": self._variants.origin(schema["$ref"])} if "$ref" in schema else schema

    def _combined(self, pieces: list[Schema]) -> Schema:
        self._merges += 1
        if self._merges > MAX_PARTS:
            raise Refusal(TOO_LARGE)
        notes = {key: value for piece in pieces for key, value in piece.items() if key in ANNOTATIONS}
        rules = [piece for piece in pieces if not ANNOTATIONS.issuperset(piece)]
        if len(rules) <= 1 or len({piece.get("$ref", place) for place, piece in enumerate(rules)}) == 1:
            return (rules[0] if rules else {}) | notes
        # Writing out a definition within itself would never end.
        endless = [piece for piece in rules if piece.get("$ref") in self._open]
        references = [piece["$ref"] for piece in rules if "$ref" in piece and piece not in endless]
        whole: Schema = {"allOf": endless} if endless else {}
        written = [self.resolved(piece) for piece in rules if piece not in endless]
        self._open += references
        try:
            for piece in written:
                whole = merged(whole, piece, self._combined)
        finally:
            del self._open[len(self._open) - len(references) :]
        return whole | notes

    def _value(self, given: Any) -> Any:
        refers = isinstance(given, dict) and isinstance(given.get("$ref"), str)
        return self._find(given["$ref"]) if refers else given

    def _find(self, reference: str) -> Any:
        if self.root is not None and reference.startswith("#"):
            try:
                return pointed(self.root, reference[1:])
            except LookupError:
                pass
        try:
            return self.document.find(reference)
        except Refusal:
            if reference not in self._named:
                raise
            return self._named[reference]

    @cached_property
    def _named(self) -> dict[str, Any]:
        """What `$id` and `$anchor` name, and the definitions that were left below the root."""
        named: dict[str, Any] = {}
        waiting = [self.document.data if self.root is None else self.root]
        for value in waiting:
            if isinstance(value, dict):
                for keyword, prefix in (("$id", ""), ("$anchor", "#"), ("$dynamicAnchor", "#")):
                    if isinstance(value.get(keyword), str):
                        named.setdefault(prefix + value[keyword], value)
                for keyword in ("$defs", "definitions"):
                    if isinstance(value.get(keyword), dict):
                        for name, definition in value[keyword].items():
                            named.setdefault(f"#/{keyword}/{name}", definition)
                waiting += value.values()
            elif isinstance(value, list):
                waiting += value
        return named


def _extends(pieces: list[Schema]) -> bool:
    return any("properties" in piece for piece in pieces) or sum("$ref" in piece for piece in pieces) > 1


def _lists(schema: Schema, keyword: str, reference: str) -> bool:
    return any(branch.get("$ref") == reference for branch in schema.get(keyword, ()))


def _shortened(branches: list[Schema]) -> Schema | None:
    """A union of one schema, of one and null, or of constants, written without the union."""
    others = [branch for branch in branches if without(branch, *ANNOTATIONS) != {"type": "null"}]
    if len(others) == 1:
        return others[0] if len(branches) == 1 else or_null(others[0])
    if others and all(without(branch, "description").keys() == {"const"} for branch in branches):
        meanings = [
            f"{dumps(one['const'])}: {one['description']}" for one in branches if "description" in one
        ]
        words = {"description": "\n".join(meanings)} if meanings else {}
        return {"enum": [branch["const"] for branch in branches]} | words
    return None


@lru_cache(maxsize=4096)
def _compiles(pattern: str) -> bool:
    try:
        fits({"pattern": pattern}, "")
    except ValueError:
        return False
    return True
