"""The card for a terminal: it fits 80 columns, and is drawn in colour where there is any."""

import re
import textwrap
from collections.abc import Iterator
from itertools import chain
from typing import Any

import click

from poisson_tasks import hookimpl
from poisson_tasks.cards import Card, CardRenderer, Comparison, Contrast, Rate, Screen, tables
from poisson_tasks.outcomes import LABELS
from poisson_tasks.text import counted, printable

WIDEST = 100
MOST_CAUSES = 6
MOST_FLIPS = 8
#: The columns that a dial's table takes, but for its names and its bars.
FIGURES = 56

# What is kept on one line: a difference with its interval, a count with its label, and "in 7 of 20".
_UNBROKEN = re.compile(rf"\S{{5}} \[\S{{6}} \S{{5}}\]|\d (?:{'|'.join(LABELS)})|in [\d,]+ of \d")
_COLOURS = {
    "bites": "yellow",
    "runs the other way": "magenta",
    "better": "green",
    "worse": "red",
    "withheld": "red",
}


class Text(CardRenderer):
    name = "text"
    suffixes = (".txt",)
    default = True

    def render(self, card: Card, screen: Screen) -> str:
        return "\n".join(_Page(card, screen).lines()) + "\n"


class _Page:
    def __init__(self, card: Card, screen: Screen) -> None:
        self.card, self.colour = card, screen.colour
        self.width = max(min(screen.width, WIDEST), 40)

    def lines(self) -> Iterator[str]:
        card, comparison = self.card, self.card.comparison
        # The result is one line, however long, for scripts that read only that.
        yield self.paint(" ".join((comparison.says if comparison else card.headline).split()), bold=True)
        for gate in card.gates:
            yield from self.prose(tables.gate(gate), "", fg="green" if gate.passed else "red")
        if comparison:
            yield from self.comparison(comparison)
        else:
            yield from self.prose(tables.LEGEND, "", dim=True)
            for contrast in card.dials:
                yield from self.dial(contrast)
            yield from self.episodes()
            yield from self.causes()
        if card.notes:
            yield from self.heading("Notes")
            for note in card.notes:
                yield from self.prose(note, "  - ")
        yield from self.heading("What this rests on")
        yield from self.facts(tables.basis(card))
        yield from self.prose(tables.limits(card), dim=True)

    def dial(self, contrast: Contrast) -> Iterator[str]:
        card = self.card
        levels = list(chain(*card.levels_of(contrast)))
        head, rows = tables.rates(levels)
        bar = min(max(self.width - FIGURES - max(len(row[0]) for row in (head, *rows)), 11), 21)
        drawn_rows = [
            (
                name,
                _bar(level.rate(card.run.strictness), bar, self.colour),
                *figures,
                "*" if saturated else "",
            )
            for level, (name, *figures, saturated) in zip(levels, rows, strict=True)
        ]
        drawn = tables.Table((head[0], "0".ljust(bar - 1) + "1", *head[1:]), drawn_rows)
        yield from self.heading(contrast.title, contrast.varies)
        yield from self.table(drawn, apart=(len(contrast.arms), "controls"))
        if any(level.saturated for level in levels):
            yield self.paint("  * saturated: at or beyond 0.05 or 0.95", dim=True)
        yield ""
        first = contrast.readings[0]
        yield from self.prose(first.says, bold=True, fg=_COLOURS.get(first.answer))
        for remark in tables.remarks(card, contrast):
            yield from self.prose(remark, "  - ")

    def episodes(self) -> Iterator[str]:
        card = self.card
        yield from self.heading("Episodes")
        yield from self.table(tables.counts(card))
        yield ""
        yield from self.table(tables.costs(card))
        yield ""
        yield from self.facts([(level.arm, tables.labels(level)) for level in card.arms])

    def causes(self) -> Iterator[str]:
        card = self.card
        if not card.causes:
            return
        yield from self.heading(tables.causes_title(card))
        for rank, cause in enumerate(card.causes[:MOST_CAUSES], 1):
            yield from self.prose(tables.cause(card, cause), f"  {rank}. ")
            yield from self.prose(f"{cause.label}, as in {cause.example}", "     ", dim=True)
        if rest := card.causes[MOST_CAUSES:]:
            yield from self.prose(f"and {counted(len(rest), 'rarer cause')}, which --json lists", dim=True)
        yield ""
        yield from self.facts([pair for pair in tables.meanings(card).items() if pair[0] != "passed"])

    def comparison(self, comparison: Comparison) -> Iterator[str]:
        yield from self.prose(self.card.headline, "", dim=True)
        yield from self.heading("Pass rates", f"{self.card.run.strictness}, paired by arm and seed")
        yield from self.table(tables.changes(comparison))
        for paired in comparison.arms:
            if paired.withheld:
                yield from self.prose(f"{paired.arm} is withheld: {paired.withheld}.", "  - ", fg="red")
        yield from self.heading("Tasks that flipped")
        for line in tables.flips(comparison, MOST_FLIPS):
            yield from self.prose(line, "  - ")
        yield from self.heading("Cost")
        yield from self.table(tables.cost_changes(comparison))
        yield from self.heading("What differed")
        for line in comparison.differed or ("No setting did.",):
            yield from self.prose(line, "  - ")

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
                self.paint(cell.rjust(width) if title else cell, dim=not number, fg=_COLOURS.get(cell))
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


def _bar(rate: Rate | None, size: int, fancy: bool) -> str:
    """The rate as a dot on its interval, on a scale from 0 to 1."""
    if rate is None:
        return " " * size
    outside, inside, dot = "\u00b7\u2501\u25cf" if fancy else ".-o"
    low, at, high = (round(value * (size - 1)) for value in (rate.low, rate.rate, rate.high))
    return "".join(
        dot if place == at else inside if low <= place <= high else outside for place in range(size)
    )


@hookimpl
def poisson_card_renderers() -> list[CardRenderer]:
    return [Text()]
