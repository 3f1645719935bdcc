"""Reading a domain's file. A mistake in it gets one line, with the place and the cure."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from poisson_plugins.worlds.jobs.domain import (
    DOMAIN_FORMAT_VERSION,
    Action,
    Domain,
    Entity,
    Field,
    Part,
    Phrases,
)
from poisson_plugins.worlds.records.rules import Mistake, mistakes
from poisson_tasks import Refusal
from poisson_tasks.draws import Draws
from poisson_tasks.errors import suggest
from poisson_tasks.files import read_text
from poisson_tasks.tomltext import parse_toml, place_in

P = TypeVar("P", bound=Part)

_FOLDER = Path(__file__).with_name("domains")
#: The folders of built-in domains that each split draws on.
_SPLIT_FOLDERS = {"train": ("shared",), "eval": ("shared", "eval")}
_LARGEST_FILE = 1 << 20

_FORMS = {
    "ref": 'an entity\'s key, as in "doctor"',
    "number": "the least and the most, as in [1, 40]",
    "money": "the least and the most, as in [20, 400]",
    "date": "the first and last day counted from today, as in [1, 30]",
    "time": "the first and last hour, as in [8, 17]",
    "contact": '"email" or "phone"',
    "on_delete": '"refuse", "cascade" or "clear"',
    "name": '"person", "company", or two lists of words',
}


def read_domain(path: Path) -> Domain:
    """The domain in a user's file, checked."""
    if path.is_file() and path.stat().st_size > _LARGEST_FILE:
        raise Refusal(f"{path} is over {_LARGEST_FILE >> 20} MB, and so is no domain; name another file")
    text = read_text(path)
    try:
        domain = _domain(parse_toml(text, path), path.stem)
        for mistake in mistakes(domain):
            raise mistake
    except Mistake as mistake:
        raise Refusal(f"{place_in(path, text, mistake.keys).removesuffix(': ')}: {mistake.cure}") from None
    return domain


def built_in_files(split: str = "eval") -> list[Path]:
    """The files of the built-in domains that a split draws on, by name."""
    paths = (path for folder in _SPLIT_FOLDERS[split] for path in (_FOLDER / folder).glob("*.toml"))
    return sorted(paths, key=lambda path: path.name)


_files = cache(built_in_files)


@cache
def built_in(path: Path) -> Domain:
    """A built-in domain. The tests check its rules, so that generating need not."""
    return _domain(parse_toml(read_text(path), path), path.stem)


def dealt_domain(draws: Draws) -> Domain:
    """The domain of a task. Seeds in a row go through all of a split's before any comes again."""
    files = _files(draws.split)
    return built_in(files[draws.deal("domain", len(files))])


def domains_in_turn(draws: Draws) -> Iterator[Domain]:
    """The domain of a task, and then each that could stand in for it."""
    yield dealt_domain(draws)
    yield from map(built_in, draws.ranked("stand-ins", _files(draws.split)))


def _domain(document: dict[str, Any], key: str) -> Domain:
    if document.get("version", DOMAIN_FORMAT_VERSION) != DOMAIN_FORMAT_VERSION:
        cure = f"this release reads version {DOMAIN_FORMAT_VERSION}; write that with no quotes, or upgrade"
        raise Mistake(("version",), cure)
    entities = {name: _entity(table, name) for name, table in _tables(document, "entity", ()).items()}
    return _part(Domain, document, (), key=key, entity=entities)


def _entity(table: dict[str, Any], key: str) -> Entity:
    at = ("entity", key)
    fields = {n: _part(Field, t, (*at, "fields", n)) for n, t in _tables(table, "fields", at).items()}
    actions = {n: _part(Action, t, (*at, "actions", n)) for n, t in _tables(table, "actions", at).items()}
    return _part(Entity, table, at, key=key, fields=fields, actions=actions)


def _tables(holder: dict[str, Any], key: str, above: tuple[str, ...]) -> dict[str, dict[str, Any]]:
    tables = holder.get(key, {})
    if not isinstance(tables, dict):
        raise Mistake((*above, key), f"give each under a heading, as in [{'.'.join((*above, key))}.NAME]")
    for name, table in tables.items():
        if not isinstance(table, dict):
            raise Mistake((*above, key, name), "should be a table, in braces or under a heading of its own")
    return tables


def _part(kind: type[P], table: dict[str, Any], at: tuple[str, ...], **made: Any) -> P:
    """A table as its struct. `made` has the members that are structs already."""
    fields = _fields(kind)
    known = fields.keys() - {"key"}
    for key in table:
        if key not in known:
            raise Mistake((*at, key), f"unknown key; {suggest(key, known)}")
    # One phrase is often typed without its brackets.
    listed = {k: [v] for k, v in table.items() if isinstance(v, str) and _is_a_list(fields[k].type)}
    try:
        return msgspec.convert(table | listed | made, kind)
    except msgspec.ValidationError as error:
        found = re.search(r"(?:at `\$\.|required field `)(\w+)", str(error))
        assert found, error
        if (key := found[1]) not in table:
            raise Mistake(at, f"it has no {key}; add that") from None
        raise Mistake((*at, key), f"should be {_form(key, fields[key].type)}") from None


@cache
def _fields(kind: type[Part]) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.encode_name: field for field in msgspec.structs.fields(kind)}


def _is_a_list(annotation: Any) -> bool:
    return bool(annotation == Phrases)


def _form(key: str, annotation: Any) -> str:
    if key in _FORMS:
        return _FORMS[key]
    if annotation is bool:
        return "true or false, with no quotes"
    return (
        "a list of up to 200 texts in quotes, none empty" if _is_a_list(annotation) else "a text, in quotes"
    )
