"""Reading a TOML file that a person wrote, so that whatever is wrong in it is refused with its line."""

import re
import tomllib
from pathlib import Path
from typing import Any

from poisson_tasks.errors import Refusal

__all__ = ["parse_toml", "place_in"]

#: The path to a key, as in ("model", "price", "input").
Keys = tuple[str, ...]

_HEADING = re.compile(r"\s*\[\[?([^\]=,]+)\]")
_ASSIGNMENT = re.compile(r"\s*([^#=]+?)\s*=")
#: What word processors put in place of quotes and spaces.
TYPOGRAPHY = str.maketrans("\u201c\u201d\u201e\u2018\u2019\u00a0", '"""\'\' ')


def parse_toml(text: str, path: Path, curly_cure: str = "so type plain ones") -> dict[str, Any]:
    """The document in `text`, or a refusal with the line and the cure."""
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise Refusal(f"{path} is nested too deeply to be read") from None
    except tomllib.TOMLDecodeError as error:
        said, _, where = str(error).partition(" (at ")
        lines = text.rstrip().split("\n")
        number = min(int(found[0]), len(lines)) if (found := re.search(r"\d+", where)) else len(lines)
        cure = _cure(said, lines[number - 1], curly_cure)
        raise Refusal(f"{path}, line {number}: not TOML ({said[0].lower()}{said[1:]}); {cure}") from None


def _cure(said: str, line: str, curly_cure: str) -> str:
    if line != line.translate(TYPOGRAPHY):
        return f"it has curly quotes or no-break spaces, {curly_cure}"
    if line.startswith("```"):
        return "remove the lines of backticks that were copied with it"
    if "\\" in line:
        return "write a path with / or in 'single quotes'"
    if said.startswith("Cannot"):
        return "give each key and each table once"
    return 'write key = "text", a number such as 0.5, true or false, or a [list]'


def place_in(path: Path, text: str, keys: Keys) -> str:
    """Where a key is, as in "tasks.toml, line 4: model.name"."""
    line = _line_of(keys, text)
    return f"{path}{f', line {line}' if line else ''}: {'.'.join(keys)}"


def _line_of(keys: Keys, text: str) -> int | None:
    """The line that sets `keys`, or else the line of the nearest table or key that holds them."""
    table: Keys = ()
    best: tuple[int, int | None] = (0, None)
    for number, line in enumerate(text.split("\n"), 1):
        if heading := _HEADING.match(line):
            found = table = _dotted(heading[1])
        elif assignment := _ASSIGNMENT.match(line):
            found = table + _dotted(assignment[1])
        else:
            continue
        shared = min(len(found), len(keys))
        if found[:shared] == keys[:shared] and shared > best[0]:
            best = shared, number
    return best[1]


def _dotted(name: str) -> Keys:
    return tuple(key.strip(" \t\"'") for key in name.split("."))
