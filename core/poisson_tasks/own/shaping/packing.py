"""One tool's schema, standing alone and as small as it can be.

A definition is written where it is used. Only one that is used more than once and is not tiny, or that
lies very deep, goes under `$defs`. A cycle always has such a definition.
"""

import re
from collections import Counter
from typing import NamedTuple

from poisson_tasks.bundle import Schema
from poisson_tasks.errors import Refusal
from poisson_tasks.own.limits import MAX_PARTS
from poisson_tasks.own.shaping.normalising import TOO_LARGE, Normaliser
from poisson_tasks.own.shaping.walking import UNIONS, mapped, types_of, without

_TINY = 3
_DEEPEST = 24
#: An answer's schema with more parts than this is narrowed. Some APIs' objects all reach each other.
_ROOMY_ANSWER = 3000
_FIRST = {
    keyword: place for place, keyword in enumerate(("$ref", "type", "description", "properties", "required"))
}


class _Piece(NamedTuple):
    """A schema ready to pack, how often it refers to each definition, and its size less its wording."""

    schema: Schema
    references: Counter[str]
    size: int


class Packer:
    """Packs arguments, which have no read-only properties, or answers, which have no write-only ones."""

    def __init__(self, normaliser: Normaliser, *, answers: bool) -> None:
        self.normaliser, self.answers = normaliser, answers
        self._absent = "writeOnly" if answers else "readOnly"
        self._dropped = {"readOnly", "writeOnly", *(["description"] if answers else [])}
        self._pieces: dict[tuple[str, bool], _Piece] = {}

    def pack(self, schema: Schema) -> Schema:
        """The normalised `schema` with all that it reaches."""
        root = self._piece(self.normaliser.resolved(schema), narrow=False)
        reached = self._reached(root, _ROOMY_ANSWER if self.answers else MAX_PARTS, narrow=False)
        if reached is None and self.answers:
            reached = self._reached(root, MAX_PARTS, narrow=True)
        if reached is None:
            raise Refusal(TOO_LARGE)
        return _assembled(root, reached)

    def _reached(self, root: _Piece, room: int, *, narrow: bool) -> dict[str, _Piece] | None:
        reached: dict[str, _Piece] = {}
        waiting = [root]
        for piece in waiting:
            if (room := room - piece.size) < 0:
                return None
            for reference in piece.references:
                if reference not in reached:
                    if (reference, narrow) not in self._pieces:
                        self._pieces[reference, narrow] = self._piece(
                            self.normaliser.target(reference), narrow=narrow
                        )
                    reached[reference] = self._pieces[reference, narrow]
                    waiting.append(reached[reference])
        return reached

    def _piece(self, whole: Schema, *, narrow: bool) -> _Piece:
        references: Counter[str] = Counter()
        size = 0

        def finished(schema: Schema) -> Schema:
            nonlocal size
            size += 1 + len(schema.get("enum", ())) // 8
            if size > MAX_PARTS:
                raise Refusal(TOO_LARGE)
            if "$ref" in schema:
                references[schema["$ref"]] += 1
            if "properties" in schema:
                schema = self._with_settled_properties(schema)
            if "array" in types_of(schema):
                schema = _with_items(schema)
            schema = mapped(_narrowed(schema) if narrow else schema, finished)
            return _ordered(schema, self._dropped)

        return _Piece(finished(whole), references, size)

    def _with_settled_properties(self, schema: Schema) -> Schema:
        """`schema` with the required properties first, each of them declared, and the absent ones gone."""
        properties, required = schema["properties"], schema.get("required", [])
        absent = {
            name for name, part in properties.items() if self.normaliser.resolved(part).get(self._absent)
        }
        other = {} if "patternProperties" in schema else schema.get("additionalProperties", {})
        required = [
            name for name in required if name not in absent and (name in properties or other is not False)
        ]
        names = dict.fromkeys([*required, *sorted(properties.keys() - absent)])
        settled = schema | {"properties": {name: properties.get(name, other) for name in names}}
        return settled | {"required": required} if required else without(settled, "required")


def _with_items(schema: Schema) -> Schema:
    """The same array with a schema for `items`, which providers insist on."""
    if schema.get("items") is False:
        longest = len(schema.get("prefixItems", ()))
        return schema | {"items": {}, "maxItems": min(longest, schema.get("maxItems", longest))}
    return schema if "items" in schema else schema | {"items": {}}


def _narrowed(schema: Schema) -> Schema:
    """`schema` without the properties and branches that lead on and that a value can do without."""
    for keyword in UNIONS:
        if plain := [branch for branch in schema.get(keyword, ()) if _plain(branch)]:
            schema = schema | {keyword: plain}
    if "properties" in schema and "minProperties" not in schema:
        required = schema.get("required", ())
        kept = {name: part for name, part in schema["properties"].items() if name in required or _plain(part)}
        schema = schema | {"properties": kept}
    return schema


def _plain(schema: Schema) -> bool:
    return schema.keys().isdisjoint(("$ref", "properties", "items", "allOf", *UNIONS))


def _ordered(schema: Schema, dropped: set[str]) -> Schema:
    keywords = sorted(
        schema.keys() - dropped, key=lambda keyword: (_FIRST.get(keyword, len(_FIRST)), keyword)
    )
    return {keyword: schema[keyword] for keyword in keywords}


def _assembled(root: _Piece, reached: dict[str, _Piece]) -> Schema:
    uses = root.references.copy()
    for piece in reached.values():
        uses.update(piece.references)
    names: dict[str, str] = {}
    kept: list[str] = []

    def written(schema: Schema, depth: int = 0) -> Schema:
        if "$ref" not in schema:
            return mapped(schema, lambda part: written(part, depth + 1))
        reference = schema["$ref"]
        piece = reached[reference]
        if (uses[reference] == 1 and depth < _DEEPEST) or (piece.size <= _TINY and not piece.references):
            whole = written(piece.schema, depth) if piece.references else piece.schema
            return whole if len(schema) == 1 else _ordered(whole | schema, {"$ref"})
        if reference not in names:
            name = re.sub(
                r"\W+", "_", re.sub(r"\.(json|ya?ml)#?$", "", reference).rpartition("/")[2], flags=re.ASCII
            )
            name = name.strip("_") or "root"
            names[reference] = f"{name}_{len(names)}" if name in names.values() else name
            kept.append(reference)
        return schema | {"$ref": f"#/$defs/{names[reference]}"}

    whole = written(root.schema) if reached else root.schema
    # Writing one definition can add others to `kept`.
    definitions = {names[reference]: written(reached[reference].schema) for reference in kept}
    return whole | {"$defs": definitions} if definitions else whole
