"""Headings, tables and prose that fit a terminal, and are drawn in colour where there is any."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

import click

from poisson_tasks.cards import Screen, tables
from poisson_tasks.outcomes import LABELS
from poisson_tasks.text import printable

WIDEST = 100

# What is kept on one line: a difference with its interval, a count with its label, "in 7 of 20", "ship 5/6".
_UNBROKEN = re.compile(rf"\S{{5}} \[\S{{6}} \S{{5}}\]|\d (?:{'|'.join(LABELS)})|in [\d,]+ of \d|\w \d+/\d")
COLOURS = {
    "bites": "yellow",
    "runs the other way": "magenta",
    "better": "green",
    "worse": "red",
    "withheld": "red",
}


class Terminal:
    """Lays text out for one screen, a line at a time."""

    def __init__(self, screen: Screen) -> None:
        self.colour, self.width = screen.colour, max(min(screen.width, WIDEST), 40)

    def result(self, text: str) -> str:
        """The first line, which is never wrapped, for scripts that read only that."""
        return self.paint(" ".join(text.split()), bold=True)

    def bullets(self, items: Iterable[str], **style: Any) -> Iterator[str]:
        for item in items:
            yield from self.prose(item, "  - ", **style)

    def heading(self, title: str, aside: str = "") -> Iterator[str]:
        yield ""
        if len(title) + len(aside) + 2 > self.width:
            yield from self.prose(title, "", bold=True, fg="cyan")
            yield from self.prose(aside, dim=True)
        else:
            yield self.paint(title, bold=True, fg="cyan") + self.paint(aside and f": {aside}", dim=True)

    def table(self, table: tables.Table, apart: tuple[int, str] | None = None) -> Iterator[str]:
        """Figures to the right and words to the left. A name that does not fit gets a line of its own.

        `apart` is a number of rows, and a title for those that follow them.
        """
        first, *widths = (max(map(len, column)) for column in zip(table.head, *table.rows, strict=True))
        first = min(first, max(self.width - 2 - sum(widths) - 2 * len(widths), len(table.head[0])))
        for number, (name, *cells) in enumerate((table.head, *table.rows)):
            padded = [
                self.paint(cell.rjust(width) if title else cell, dim=not number, fg=COLOURS.get(cell))
                for cell, width, title in zip(cells, widths, table.head[1:], strict=True)
            ]
            if apart and number == apart[0] + 1:
                yield self.paint(f"  {apart[1]}", dim=True)
            if len(name) > first:
                yield self.paint(f"  {name}")
                name = ""
            yield f"  {self.paint(name.ljust(first), dim=not number)}  {'  '.join(padded)}".rstrip()

    def facts(self, facts: list[tuple[str, str]]) -> Iterator[str]:
        indent = min(max(len(name) for name, _ in facts), self.width // 3) + 4
        for name, value in facts:
            first, *rest = self.prose(value, " " * indent)
            label = self.paint(f"  {name}", dim=True)
            yield from (label, first) if len(name) + 4 > indent else (label + first[len(name) + 2 :],)
            yield from rest

    def prose(self, text: str, lead: str = "  ", **style: Any) -> Iterator[str]:
        text = _UNBROKEN.sub(lambda found: found[0].replace(" ", "\0"), printable(" ".join(text.split())))
        for number, line in enumerate(textwrap.wrap(text, self.width - len(lead), break_on_hyphens=False)):
            yield (" " * len(lead) if number else lead) + self.paint(line.replace("\0", " "), **style)

    def paint(self, text: str, **style: Any) -> str:
        style = {name: value for name, value in style.items() if value}
        return click.style(printable(text), **style) if self.colour and style and text else printable(text)
