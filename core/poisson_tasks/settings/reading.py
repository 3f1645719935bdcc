"""Reading tasks.toml, so that whatever is wrong in it is refused with its line."""

import re
import tomllib
from pathlib import Path
from typing import Any

from poisson_tasks.errors import Refusal
from poisson_tasks.files import read_text
from poisson_tasks.settings.settings import Keys, Settings

_HEADING = re.compile(r"\s*\[\[?([^\]=,]+)\]")
_ASSIGNMENT = re.compile(r"\s*([^#=]+?)\s*=")
#: What word processors put in place of quotes and spaces.
TYPOGRAPHY = str.maketrans("\u201c\u201d\u201e\u2018\u2019\u00a0", '"""\'\' ')


def load_settings(path: Path | str = "tasks.toml", *, required: bool = True) -> Settings:
    """The settings in `path`. If there is no such file and it is not `required`, the defaults."""
    path = Path(path)
    if path.exists():
        return parse_settings(read_text(path), path)
    if required:
        raise Refusal(f"there is no {path}; write one with `poisson-tasks init`")
    return Settings.parse({}, path.parent)


def parse_settings(text: str, path: Path) -> Settings:
    """The settings that `text` would give if it were saved at `path`."""

    def place(keys: Keys) -> str:
        line = _line_of(keys, text)
        return f"{path}{f', line {line}' if line else ''}: {'.'.join(keys)}"

    return Settings.parse(_parsed(text, path), path.parent, place)


def _parsed(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise Refusal(f"{path} is nested too deeply to be settings") from None
    except tomllib.TOMLDecodeError as error:
        said, _, where = str(error).partition(" (at ")
        lines = text.rstrip().split("\n")
        number = min(int(found[0]), len(lines)) if (found := re.search(r"\d+", where)) else len(lines)
        cure = _cure(said, lines[number - 1])
        raise Refusal(f"{path}, line {number}: not TOML ({said[0].lower()}{said[1:]}); {cure}") from None


def _cure(said: str, line: str) -> str:
    if line != line.translate(TYPOGRAPHY):
        return "it has curly quotes or no-break spaces, which `poisson-tasks doctor --fix` makes plain"
    if line.startswith("```"):
        return "remove the lines of backticks that were copied with it"
    if "\\" in line:
        return "write a path with / or in 'single quotes'"
    if said.startswith("Cannot"):
        return "give each key and each table once"
    return 'write key = "text", a number such as 0.5, true or false, or a [list]'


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
