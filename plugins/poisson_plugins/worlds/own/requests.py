"""The sentences of a request. Every value is written as JSON, so that its type and its ends are plain."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from poisson_plugins.worlds.own import phrases
from poisson_plugins.worlds.own.sentences import is_command
from poisson_tasks.own import FieldPath
from poisson_tasks.schemas import words

written = json.JSONEncoder(ensure_ascii=False).encode


def labels(names: Iterable[str]) -> dict[str, str]:
    """What to call each of one tool's arguments: its words, or its very name where they would not do."""
    spoken = {name: " ".join(words(name)) for name in names}
    taken = Counter(spoken.values())

    def reads_well(label: str) -> bool:
        return len(label) > 1 and taken[label] == 1 and label.rpartition(" ")[2] not in phrases.NOT_NOUNS

    return {name: label if reads_well(label) else f'"{name}" value' for name, label in spoken.items()}


def asking(intent: str, manner: int) -> str:
    """A sentence that asks for `intent`, in one of several manners."""
    lines = phrases.COMMAND_LINES if is_command(intent) else (phrases.WISH_LINE,)
    return lines[manner % len(lines)].format(intent)


def stating(label: str, value: Any, manner: int) -> str:
    """A sentence that gives a value, in one of several manners."""
    if isinstance(value, bool):
        return phrases.SWITCH_LINE.format(label=label.removesuffix(" value").strip('"'), value=written(value))
    lines = phrases.VALUE_LINES
    be = "are" if label.endswith("s") and isinstance(value, list | dict) else "is"
    return lines[manner % len(lines)].format(label=label, be=be, value=written(value))


def field_name(field: FieldPath) -> str:
    """As in "items[0].id"."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in field).removeprefix(".")
