"""The card as GitHub-flavoured Markdown, for a pull request or a CI job's summary."""

import re
from collections.abc import Iterable, Iterator

from poisson_tasks import hookimpl
from poisson_tasks.cards import Card, CardRenderer, Comparison, Contrast, Ranking, Screen, tables
from poisson_tasks.text import printable

MOST_CAUSES = 20
MOST_FLIPS = 20

# Markup, and an underscore or a bracket wherever it could begin some.
_MARKUP = re.compile(r"[\\`*<>&|~#$]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])")
# GitHub makes links of these even when they are escaped, and only a code span stops it.
_LINKED = re.compile(r"://|www\.|(?<![\w)])@\w|@[\w-]+\.\w|#\d")


class Markdown(CardRenderer):
    name = "markdown"
    suffixes = (".md", ".markdown")

    def render(self, card: Card, screen: Screen) -> str:
        return "\n\n".join(block for block in _blocks(card) if block) + "\n"

    def render_ranking(self, ranking: Ranking, screen: Screen) -> str:
        blocks = (
            f"# {_text(ranking.says)}",
            _table(tables.places(ranking)),
            _list(tables.ties(ranking)),
            "## Each pair",
            _table(tables.matches(ranking)),
            "## Each arm",
            _table(tables.places_by_arm(ranking)),
            "## Notes",
            _list(tables.ranking_notes(ranking)),
        )
        return "\n\n".join(blocks) + "\n"


def _blocks(card: Card) -> Iterator[str]:
    yield f"# {_text(card.headline)}"
    yield tables.legend(card.run.strictness)
    yield from (f"**{_text(tables.gate(gate))}**" for gate in card.gates)
    if card.comparison:
        yield from _comparison(card.comparison)
    if costliest := _table(tables.costliest(card)):
        yield from (f"## {tables.DIALS_TITLE}", costliest)
    if card.causes:
        yield from _causes(card)
    if card.tools:
        yield f"## {card.row_noun.title()}s: {tables.tools_summary(card)}"
        yield _table(tables.tools(card))
        yield _list(tables.not_asked(card))
    for contrast in tables.by_cost(card):
        yield from _dial(card, contrast)
    yield "## Episodes"
    yield from (_table(table(card)) for table in (tables.counts, tables.label_counts, tables.costs))
    yield _list(f"{label}: {meaning}" for label, meaning in tables.meanings(card).items())
    if card.notes:
        yield "## Notes"
        yield _list(card.notes)
    yield "## What this rests on"
    yield _list(f"{name}: {value}" for name, value in tables.basis(card))
    yield _text(tables.limits(card))


def _causes(card: Card) -> Iterator[str]:
    yield f"## {tables.causes_title(card)}"
    # A cause quotes a model, so all of it is set as code.
    yield "\n".join(
        f"{rank}. {_code(tables.cause(card, cause))} ({cause.label}, as in {_code(cause.example)})"
        for rank, cause in enumerate(card.causes[:MOST_CAUSES], 1)
    )
    yield tables.rarer(card, MOST_CAUSES) or ""


def _dial(card: Card, contrast: Contrast) -> Iterator[str]:
    levels, controls = card.levels_of(contrast)
    yield f"## {_text(f'{contrast.title}: {contrast.varies}')}"
    yield f"**{_text(contrast.readings[0].says)}**"
    yield _table(tables.rates(levels, card.run.strictness))
    if controls:
        yield "Control arms:"
        yield _table(tables.rates(controls, card.run.strictness))
    yield _list(tables.remarks(card, contrast))
    yield _table(tables.gaps(contrast))


def _comparison(comparison: Comparison) -> Iterator[str]:
    yield "## Comparison"
    yield f"**{_text(comparison.says)}**"
    yield _table(tables.changes(comparison))
    yield _table(tables.tool_changes(comparison, MOST_FLIPS))
    yield _table(tables.cost_changes(comparison))
    yield _list(tables.flips(comparison, MOST_FLIPS))
    yield "### What differed"
    yield _list(comparison.differed or ("No setting did.",))


def _table(table: tables.Table) -> str:
    # A table splits its cells at a bar even inside a code span.
    head, *rows = (" | ".join(_text(cell, bar="\\|") for cell in row) for row in (table.head, *table.rows))
    return (
        "\n".join(f"| {line} |" for line in (head, " | ".join(["---"] * len(table.head)), *rows))
        if rows
        else ""
    )


def _list(items: Iterable[str]) -> str:
    return "\n".join(f"- {_text(item)}" for item in items)


def _text(text: str, bar: str = "|") -> str:
    words = printable(" ".join(text.split())).split(" ")
    return " ".join(
        _code(word).replace("|", bar) if _LINKED.search(word) else _MARKUP.sub(r"\\\g<0>", word)
        for word in words
    )


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


@hookimpl
def poisson_card_renderers() -> list[CardRenderer]:
    return [Markdown()]
