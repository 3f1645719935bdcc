"""Tools as each kind of server is shown them, so that the model sees all that its calls are judged by.

What a server would refuse or drop is sent in an equivalent form. Where there is none, it is stated in a
description instead, as JSON Schema. No rule is ever just left out.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, Literal

from poisson_plugins.providers.patterns import for_a_grammar, python_reads
from poisson_tasks.bundle import Schema, Tool
from poisson_tasks.jsontext import dumps, encode, loads
from poisson_tasks.own import mapped

#: The part of JSON Schema that a server takes.
Subset = Literal["all", "openai", "grammar", "anthropic", "bedrock", "gemini", "basic"]
#: Tools as Chat Completions takes them.
Tools = list[dict[str, Any]]

#: Holds the keywords of a schema that are still to be put into its description.
_IN_WORDS = "$inWords"
_BASIC = frozenset({"type", "description", "enum", "anyOf", "items", "properties", "required"})
_ANTHROPIC_ROOT = frozenset({"type", "properties", "required", "additionalProperties", "$defs"})
_BESIDE_A_GEMINI_REFERENCE = frozenset({"$ref", "description", "default", _IN_WORDS})
_TOOLS_NAMED = 3


def shown(tools: Tools, subset: Subset, as_json: bytes = b"") -> Tools:
    """`tools` for a server that takes `subset`: the same list, if nothing has to change.

    `as_json` spares encoding them, where that has been done.
    """
    if subset == "all" or (subset in ("openai", "grammar") and b'"pattern' not in (as_json or encode(tools))):
        return tools
    return [tool | {"function": _fitted(encode(tool["function"]), subset)[0]} for tool in tools]


def notes_on(tools: Sequence[Tool], subset: Subset) -> list[str]:
    """A sentence on the keywords of `tools` that `subset` has no equivalent of, if there are any."""
    stated = {}
    for tool in tools:
        if keywords := _fitted(encode(tool.definition()["function"]), subset)[1]:
            stated[tool.family or tool.name] = keywords
    if not stated:
        return []
    names, others = sorted(stated)[:_TOOLS_NAMED], len(stated) - _TOOLS_NAMED
    where = ", ".join(names) + (f" and {others} more" if others > 0 else "")
    what = ", ".join(sorted(frozenset().union(*stated.values())))
    return [f"this server cannot take {what} as used in {where}, so the model is told in descriptions"]


@lru_cache(maxsize=2048)
def _fitted(encoded: bytes, subset: Subset) -> tuple[dict[str, Any], frozenset[str]]:
    """A tool's name, description and parameters as they are sent, and the keywords put into words."""
    function, stated = loads(encoded), set()

    def worded(holder: dict[str, Any], subject: str) -> dict[str, Any]:
        if not (rules := holder.pop(_IN_WORDS, None)):
            return holder
        stated.update(rules)
        sentence = f"{subject} must also fit this JSON Schema: {dumps(rules)}"
        return holder | {"description": f"{holder.get('description', '')}\n\n{sentence}".lstrip()}

    schema = function["parameters"]
    for change in _CHANGES[subset]:
        schema = change(schema)
    function[_IN_WORDS] = schema.pop(_IN_WORDS, None)
    function["parameters"] = _everywhere(lambda part: worded(part, "The value"))(schema)
    return worded(function, "The arguments"), frozenset(stated)


def _everywhere(change: Callable[[Schema], Schema]) -> Callable[[Schema], Schema]:
    def changed(schema: Schema) -> Schema:
        return mapped(change(schema), changed) if isinstance(schema, dict) else schema

    return changed


def _in_words(schema: Schema, keywords: Iterable[str]) -> Schema:
    """`schema` with those of `keywords` that it has set aside for its description."""
    chosen = set(keywords) - {_IN_WORDS}
    if "patternProperties" in chosen & schema.keys():
        chosen.add("additionalProperties")  # It would refuse the properties that the patterns allow.
    if not (rules := {keyword: held for keyword, held in schema.items() if keyword in chosen}):
        return schema
    rest = {keyword: held for keyword, held in schema.items() if keyword not in rules}
    return rest | {_IN_WORDS: schema.get(_IN_WORDS, {}) | rules}


def _with_python_patterns(schema: Schema) -> Schema:
    patterns = {
        "pattern": [schema.get("pattern", "")],
        "patternProperties": schema.get("patternProperties", ()),
    }
    return _in_words(schema, (name for name, held in patterns.items() if not all(map(python_reads, held))))


def _with_a_grammars_pattern(schema: Schema) -> Schema:
    if "pattern" not in schema:
        return schema
    pattern = for_a_grammar(schema["pattern"])
    return schema | {"pattern": pattern} if pattern else _in_words(schema, ["pattern"])


def _with_a_simple_root(schema: Schema) -> Schema:
    return _in_words(schema, schema.keys() - _ANTHROPIC_ROOT)


def _basic(schema: Schema) -> Schema:
    if "const" in schema and "enum" not in schema:
        schema = {name: held for name, held in schema.items() if name != "const"} | {
            "enum": [schema["const"]]
        }
    # Having only the listed properties goes without saying, and most objects would have to say it.
    unsaid = {"additionalProperties"} if isinstance(schema.get("additionalProperties"), bool) else set()
    return _in_words(schema, schema.keys() - _BASIC - unsaid)


def _for_gemini(schema: Schema) -> Schema:
    """Gemini wants each required property declared, and a reference to stand nearly alone."""
    declared = schema.get("properties", {})
    if undeclared := [name for name in schema.get("required", ()) if name not in declared]:
        if "patternProperties" in schema:
            schema = _in_words(schema, ["required"])
        else:
            other = schema.get("additionalProperties", True)
            schema = schema | {
                "properties": declared | dict.fromkeys(undeclared, {} if other is True else other)
            }
    if "$ref" in schema and not _BESIDE_A_GEMINI_REFERENCE.issuperset(schema):
        rest = {keyword: held for keyword, held in schema.items() if keyword != "$ref"}
        return rest | {"allOf": [{"$ref": schema["$ref"]}, *schema.get("allOf", ())]}
    return schema


def _without_required_loops(root: Schema) -> Schema:
    """Gemini takes a loop of references only through an optional property, or a list that may be empty."""
    definitions = {f"#/$defs/{name}": schema for name, schema in root.get("$defs", {}).items()}

    def reached(start: str) -> set[str]:
        found, waiting = {start}, [start]

        def note(schema: Schema) -> Schema:
            if (reference := schema.get("$ref")) and reference not in found:
                found.add(reference)
                waiting.append(reference)
            return schema

        while waiting:
            _where_required(definitions.get(waiting.pop(), {}), note)
        return found

    def opened(name: str) -> Schema:
        def cut(schema: Schema) -> Schema:
            loops = "$ref" in schema and f"#/$defs/{name}" in reach.get(schema["$ref"], ())
            return _in_words(schema, ["$ref"]) if loops else schema

        return _where_required(root["$defs"][name], cut)

    reach = {reference: reached(reference) for reference in definitions}
    return root | {"$defs": {name: opened(name) for name in root["$defs"]}} if definitions else root


def _where_required(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """`schema` with `change` made to each part of it that Gemini does not count as optional."""
    if not isinstance(schema, dict):
        return schema
    properties, required = schema.get("properties", {}), schema.get("required", ())
    optional = [part for name, part in properties.items() if name not in required]
    if schema.get("type") == "array" and not schema.get("minItems"):
        optional.append(schema.get("items"))
    skipped = set(map(id, optional))
    return mapped(change(schema), lambda part: part if id(part) in skipped else _where_required(part, change))


_CHANGES: dict[Subset, tuple[Callable[[Schema], Schema], ...]] = {
    "all": (),
    "openai": (_everywhere(_with_python_patterns),),
    "grammar": (_everywhere(_with_a_grammars_pattern),),
    "anthropic": (_with_a_simple_root,),
    "bedrock": (_with_a_simple_root, _everywhere(_with_a_grammars_pattern)),
    "gemini": (_without_required_loops, _everywhere(_for_gemini)),
    "basic": (_everywhere(_basic),),
}
