"""Changing what providers would reject, in ways that can be undone.

A name keeps to letters, digits, "_" and "-" (and "." in a property), and to 64 of them. A union at the
root of the arguments is spelled out in the description, and calls are still checked against it.
"""

import re
import unicodedata
from collections.abc import Iterable
from hashlib import sha256
from typing import Any

from poisson_tasks.bundle import Schema
from poisson_tasks.jsontext import dumps
from poisson_tasks.own.shaping.walking import UNIONS, mapped, parts, unworded, without

TOOL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
PROPERTY_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")

_SIGNS = {"<=": "_lte", ">=": "_gte", "<": "_lt", ">": "_gt"}
_NOT_AT_ROOT = (*UNIONS, "allOf", "not", "enum", "const")


def safe_names(names: list[str], allowed: re.Pattern[str]) -> list[str]:
    """A distinct name for each of `names`. One that is `allowed` keeps it, the first time it occurs."""
    taken = {name for name in names if allowed.fullmatch(name)}
    unclaimed = taken.copy()
    numbers: dict[str, int] = {}
    safe = []
    for name in names:
        if name in unclaimed:
            unclaimed.remove(name)
        else:
            name = stem = name if allowed.fullmatch(name) else _plain(name)
            while name in taken:
                numbers[stem] = numbers.get(stem, 1) + 1
                name = f"{stem[:58]}_{numbers[stem]}"
            taken.add(name)
        safe.append(name)
    return safe


def _plain(name: str) -> str:
    spelled = re.sub("[<>]=?", lambda sign: _SIGNS[sign[0]], unicodedata.normalize("NFKD", name))
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", re.sub("[\u0300-\u036f]", "", spelled)).strip("_-")
    plain = f"_{plain}" if plain[:1].isdigit() else plain
    if 0 < len(plain) <= 64:
        return plain
    # Long names tend to differ at the end.
    digest = sha256(name.encode()).hexdigest()[:6]
    return f"{plain[:24]}_{digest}_{plain[-32:]}" if plain else f"name_{digest}"


def with_safe_properties(schema: Schema) -> tuple[Schema, dict[str, str]]:
    """`schema` with every property safely named, and the old spelling of each new name."""
    names = sorted({name for part in parts(schema) for name in part.get("properties", ())})
    new = {
        old: safe for old, safe in zip(names, safe_names(names, PROPERTY_NAME), strict=True) if old != safe
    }
    if not new:
        return schema, {}

    def listed(old: Iterable[str]) -> list[str]:
        return [new.get(name, name) for name in old]

    def value(held: Any) -> Any:
        if isinstance(held, dict):
            return {new.get(name, name): value(item) for name, item in held.items()}
        return list(map(value, held)) if isinstance(held, list) else held

    def renamed(part: Schema) -> Schema:
        part = mapped(part, renamed)
        for keyword, held in part.items():
            if keyword == "required":
                part[keyword] = listed(held)
            elif keyword == "dependentRequired":
                part[keyword] = dict(zip(listed(held), map(listed, held.values()), strict=True))
            elif keyword in ("properties", "dependentSchemas"):
                part[keyword] = {new.get(name, name): _explained(name, held[name], new) for name in held}
            elif keyword in ("const", "enum", "default", "examples"):
                part[keyword] = value(held)
        return part

    return renamed(schema), {safe: old for old, safe in new.items()}


def _explained(name: str, schema: Schema, new: dict[str, str]) -> Schema:
    """`schema`, described by its old name if the new one lost letters and nothing else describes it."""
    return {"description": name} | schema if name in new and not name.isascii() else schema


def with_plain_root(schema: Schema) -> tuple[Schema, str]:
    """What can be shown of `schema`, and a sentence that states the rest, or "" if all of it can."""
    rule = {keyword: schema[keyword] for keyword in _NOT_AT_ROOT if keyword in schema}
    if not rule:
        return schema, ""
    offered: dict[str, dict[str, Schema]] = {}
    waiting = [schema]
    for holder in waiting:
        for name, part in holder.get("properties", {}).items():
            if holder is schema or name not in schema["properties"]:
                offered.setdefault(name, {}).setdefault(dumps(unworded(part)), part)
        for branch in (branch for keyword in (*UNIONS, "allOf") for branch in holder.get(keyword, ())):
            branch = schema["$defs"][branch["$ref"].rpartition("/")[2]] if "$ref" in branch else branch
            if branch not in waiting:
                waiting.append(branch)
    choices = {name: list(found.values()) for name, found in offered.items()}
    properties = {name: found[0] if len(found) == 1 else {"anyOf": found} for name, found in choices.items()}
    shown = without(schema, *rule, "unevaluatedProperties") | {"properties": properties}
    return shown, f"The arguments must also fit this JSON Schema: {dumps(unworded(rule))}"
