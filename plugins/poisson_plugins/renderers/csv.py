"""The card for a spreadsheet: a row for each arm and each own tool. An empty cell was not measured."""

import csv
import io
from typing import Any

from poisson_tasks import hookimpl
from poisson_tasks.cards import Card, CardRenderer, Change, Ranking, Screen, ToolRow, tables
from poisson_tasks.text import printable

#: A spreadsheet runs a cell that begins with one of these as a formula.
FORMULA_STARTS = ("=", "+", "-", "@")


class Csv(CardRenderer):
    name = "csv"
    suffixes = (".csv",)

    def render(self, card: Card, screen: Screen) -> str:
        run = {"run": card.name, "model": card.run.model, "scripted": card.run.scripted}
        run |= {"complete": card.complete}
        rows = [
            level.row(card.run.attempts) | _changes(card, level.arm) | run | _answer(card, level.arm)
            for level in card.arms
        ]
        return _sheet([*rows, *(run | _tool(row) for row in card.tools or ())])

    def render_ranking(self, ranking: Ranking, screen: Screen) -> str:
        rows = [
            {"rank": place.rank, "run": place.run, "model": place.model, "tasks": ranking.tasks}
            | {"rate": place.rate.rate, "rate_low": place.rate.low, "rate_high": place.rate.high}
            | _figures("difference", place.behind)
            | {"dollars_per_pass": place.dollars_per_pass, "seconds_per_episode": place.seconds_per_episode}
            | {"tied_with": ", ".join(place.tied_with)}
            for place in ranking.places
        ]
        return _sheet(rows)


def _sheet(rows: list[dict[str, Any]]) -> str:
    out = io.StringIO()
    columns = dict.fromkeys(column for row in rows for column in row)
    writer = csv.DictWriter(out, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows({column: _cell(value) for column, value in row.items()} for row in rows)
    return out.getvalue()


def _answer(card: Card, arm: str) -> dict[str, Any]:
    """What the arm's dial costs, and the arm's commonest cause."""
    gaps = next((dial.readings[0].gaps for dial in card.dials if arm in dial.arms), ())
    causes = [cause for cause in card.causes if arm in cause.arms]
    commonest = max(causes, key=lambda cause: cause.arms[arm], default=None)
    cause = {"cause": commonest and commonest.text, "cause_count": commonest and commonest.arms[arm]}
    return _figures("dial_change", gaps[-1].change if gaps else None) | cause


def _tool(row: ToolRow) -> dict[str, Any]:
    plain = ("tool", "asked", "passed", "argument", "argument_wrong", "look_at", "not_asked")
    case = {"case": row.case, "cause": row.cause or None} if row.case else {}
    return case | {name: getattr(row, name) for name in plain} | {"called_instead": tables.instead(row)}


def _figures(name: str, moved: Change | None) -> dict[str, Any]:
    figures = (moved.difference, moved.low, moved.high) if moved else (None, None, None)
    return dict(zip((name, f"{name}_low", f"{name}_high"), figures, strict=True))


def _changes(card: Card, arm: str) -> dict[str, Any]:
    if card.comparison is None:
        return {}
    paired = next((paired for paired in card.comparison.arms if paired.arm == arm), None)
    moved = paired.change if paired else None
    answer = {"answer": paired and paired.answer}
    return {"baseline": moved and moved.before} | _figures("difference", moved) | answer


def _cell(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = printable(" ".join(value.split()))
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


@hookimpl
def poisson_card_renderers() -> list[CardRenderer]:
    return [Csv()]
