"""The card for a spreadsheet: a row for each arm, with an empty cell for what was not measured."""

import csv
import io
from typing import Any

from poisson_tasks import hookimpl
from poisson_tasks.cards import Card, CardRenderer, Screen
from poisson_tasks.text import printable

#: A spreadsheet runs a cell that begins with one of these as a formula.
FORMULA_STARTS = ("=", "+", "-", "@")


class Csv(CardRenderer):
    name = "csv"
    suffixes = (".csv",)

    def render(self, card: Card, screen: Screen) -> str:
        run = {"run": card.name, "model": card.run.model, "scripted": card.run.scripted}
        rows = [
            level.row(card.run.attempts) | _changes(card, level.arm) | run | {"complete": card.complete}
            for level in card.arms
        ]
        out = io.StringIO()
        writer = csv.writer(out, lineterminator="\n")
        writer.writerows([list(rows[0]), *(map(_cell, row.values()) for row in rows)])
        return out.getvalue()


def _changes(card: Card, arm: str) -> dict[str, Any]:
    if card.comparison is None:
        return {}
    paired = next((paired for paired in card.comparison.arms if paired.arm == arm), None)
    columns = {
        "baseline": "before",
        "difference": "difference",
        "difference_low": "low",
        "difference_high": "high",
    }
    moved = paired and paired.change
    figures = {column: moved and getattr(moved, field) for column, field in columns.items()}
    return figures | {"answer": paired and paired.answer}


def _cell(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = printable(" ".join(value.split()))
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


@hookimpl
def poisson_card_renderers() -> list[CardRenderer]:
    return [Csv()]
