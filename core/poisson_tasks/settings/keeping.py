"""Carrying keys over from a settings file that is being replaced, and that may well be broken."""

import tomllib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from poisson_tasks.errors import Refusal
from poisson_tasks.settings.keys import Keys, meant
from poisson_tasks.settings.settings import Settings
from poisson_tasks.tomltext import TYPOGRAPHY

#: Other keys of these tables describe the model or the tools that these keys name, and no others.
_SUBJECTS = {"model": "name", "own": "file"}


def with_kept_keys(settings: Settings, old: Path, replaced: Collection[Keys]) -> tuple[Settings, list[str]]:
    """`settings` with the keys of the file `old` that are not among `replaced`, and notes on them."""
    values = dict(_values(old.read_bytes().decode("utf-8-sig", errors="replace")))
    kept, lost = [], []
    for keys, value in values.items():
        if keys in replaced or len(keys) != 2:
            continue
        table, key = keys
        subject = _SUBJECTS.get(table)
        try:
            if subject and values.get((table, subject)) != settings.data().get(table, {}).get(subject):
                raise Refusal("it is about something else")
            settings = settings.changed(**{table: {key: value}})
            kept.append(f"{table}.{key}")
        except (Refusal, TypeError):
            lost.append(f"{table}.{key}")
    if variants := values.get(("variant",)):
        try:
            settings = settings.with_variants(variants)
            kept.append("variant")
        except Refusal:
            lost.append("variant")
    notes = [f"kept from the old file: {', '.join(kept)}"] if kept else []
    return settings, notes + ([f"left out, as wrong or out of date: {', '.join(lost)}"] if lost else [])


def _values(text: str) -> Iterator[tuple[Keys, Any]]:
    """Each key of each table, in its right place if it can only mean one."""
    for name, held in _tables(text):
        for keys, value in (
            [((name, key), value) for key, value in held.items()]
            if isinstance(held, dict)
            else [((name,), held)]
        ):
            known = meant(Settings, keys)
            yield known[0] if len(known) == 1 else keys, value


def _tables(text: str) -> list[tuple[str, Any]]:
    """What is at the top of the file. If it is not TOML, each line that is, under its heading."""
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        return list(tomllib.loads(text).items())
    found: list[tuple[str, Any]] = []
    heading = ""
    for line in text.splitlines():
        if line.lstrip().startswith("["):
            heading = line
            continue
        for attempt in (f"{heading}\n{line}", f"{heading}\n{line}".translate(TYPOGRAPHY), line):
            with suppress(tomllib.TOMLDecodeError, RecursionError):
                found += tomllib.loads(attempt).items()
                break
    return found
