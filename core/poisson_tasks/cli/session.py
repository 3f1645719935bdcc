"""One command's dealings with the terminal. All that is printed passes through here, and stays text."""

import json
import os
import re
import shlex
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import click

from poisson_tasks.text import printable

#: A command to copy, as opposed to one that a sentence mentions in backticks.
_COMMAND = re.compile(r"(^|\s)(poisson-tasks|vf-eval) ")


class Session:
    """The common options of a command, and its ways to print."""

    def __init__(
        self, config: Path | None = None, as_json: bool = False, plain: bool = False, debug: bool = False
    ) -> None:
        self.config = config or Path("tasks.toml")
        #: Whether `--config` named the file, so that its absence is an error.
        self.config_named = config is not None
        self.as_json = bool(as_json)
        self.debug = bool(debug)
        self.plain = bool(plain or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb")
        self.colour = not self.plain and is_terminal(sys.stdout)
        self.interactive = not self.as_json and is_terminal(sys.stdin) and is_terminal(sys.stdout)
        #: Applied to all that is printed; a verb that holds a key sets it.
        self.scrub: Callable[[str], str] = str
        self._has_result = False

    def command(self, verb: str, *words: str) -> str:
        """A command for the user to copy, on the same settings file."""
        config = ["--config", str(self.config)] if self.config_named else []
        return shlex.join(["poisson-tasks", verb, *words, *config])

    def result(self, line: str, data: Any) -> None:
        """Print the result line or, under `--json`, the object `data` in place of all other output."""
        self._has_result = True
        if self.as_json:
            import msgspec

            click.echo(self.scrub(json.dumps(msgspec.to_builtins(data, enc_hook=str), indent=2)))
        else:
            self.say(line, bold=True)

    def say(self, text: str = "", **style: Any) -> None:
        """Print detail for a person, in a style of `click.style`. Under `--json` it is left out."""
        if not self.as_json:
            click.echo(self.styled(_fitted(self.scrub(text), sys.stdout), **style))

    def styled(self, text: str, **style: Any) -> str:
        """`text` made safe to print, and styled if there is colour."""
        safe = printable(self.scrub(text))
        return click.style(safe, **style) if self.colour and style else safe

    def note(self, text: str) -> None:
        """Print an aside on standard error."""
        click.echo(printable(_fitted(self.scrub(text), sys.stderr)), err=True)

    def error(self, message: str) -> None:
        """Print an `error:` line. Under `--json` it is also the result, unless there has been one."""
        line = " ".join(message.splitlines())
        self.note(f"error: {line}")
        if self.as_json and not self._has_result:
            self.result(line, {"error": line})

    @contextmanager
    def progress(self, label: str, total: int, done: int = 0) -> Iterator[Callable[[int], None]]:
        """A progress bar on a terminal, and nothing elsewhere. Yields the function that advances it."""
        if self.plain or not is_terminal(sys.stderr):
            yield lambda count: None
            return
        from rich import progress
        from rich.console import Console

        columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
        with progress.Progress(label, *columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(label, total=total, completed=done)
            yield lambda count: bar.advance(task, count)


def is_terminal(stream: TextIO | None) -> bool:
    """Whether a standard stream is one. It is None if the command was started with it closed."""
    return stream is not None and stream.isatty()


def wrapped(text: str, width: int = 79, first: str = "", rest: str | None = None) -> str:
    """`text` broken only at spaces, so that ids stay whole. `first` opens it, and `rest` its other lines."""
    rest = " " * len(first) if rest is None else rest
    return textwrap.TextWrapper(width, first, rest, break_long_words=False, break_on_hyphens=False).fill(text)


def _fitted(text: str, stream: TextIO) -> str:
    """On a terminal, `text` with long lines broken between words. One that holds a command stays whole."""
    if not is_terminal(stream):
        return text
    width = shutil.get_terminal_size().columns

    def fit(line: str) -> str:
        if len(line) <= width or _COMMAND.search(line):
            return line
        return wrapped(line, width, rest=" " * (len(line) - len(line.lstrip()) + 2))

    return "\n".join(map(fit, text.split("\n")))
