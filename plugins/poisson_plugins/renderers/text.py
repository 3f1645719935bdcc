"""The card for a terminal: it fits 80 columns, and opens with the answer."""

from collections.abc import Iterator
from itertools import chain

from poisson_plugins.renderers.terminal import COLOURS, Terminal
from poisson_tasks import hookimpl
from poisson_tasks.cards import Card, CardRenderer, Comparison, Contrast, Ranking, Rate, Screen, tables

MOST_CAUSES = 6
MOST_FLIPS = 8
MOST_TOOLS = 12
#: A rate's bar takes what the figures leave, and is left out if that is too little.
SHORTEST_BAR, LONGEST_BAR = 7, 21


class Text(CardRenderer):
    name = "text"
    suffixes = (".txt",)
    default = True

    def render(self, card: Card, screen: Screen) -> str:
        return "\n".join(_Page(card, screen).lines()) + "\n"

    def render_ranking(self, ranking: Ranking, screen: Screen) -> str:
        return "\n".join(_ranking_lines(ranking, Terminal(screen))) + "\n"


def _ranking_lines(ranking: Ranking, page: Terminal) -> Iterator[str]:
    yield from (page.result(ranking.says), "")
    yield from page.table(tables.places(ranking))
    yield ""
    yield from page.bullets(tables.ties(ranking))
    yield from page.heading("Each pair")
    yield from page.table(tables.matches(ranking))
    yield from page.heading("Each arm")
    yield from page.table(tables.places_by_arm(ranking))
    yield from page.heading("Notes")
    yield from page.bullets(tables.ranking_notes(ranking))


class _Page(Terminal):
    def __init__(self, card: Card, screen: Screen) -> None:
        super().__init__(screen)
        self.card = card

    def lines(self) -> Iterator[str]:
        card, comparison = self.card, self.card.comparison
        yield self.result(comparison.says if comparison else card.headline)
        for gate in card.gates:
            yield from self.prose(tables.gate(gate), "", fg="green" if gate.passed else "red")
        if comparison:
            yield from self.comparison(comparison)
        else:
            yield from self.prose(tables.legend(card.run.strictness), "", dim=True)
            if (costliest := tables.costliest(card)).rows:
                yield from self.heading(tables.DIALS_TITLE, "its lowest level against its highest")
                yield from self.table(costliest)
            yield from self.causes()
            yield from self.tools()
            for contrast in tables.by_cost(card):
                yield from self.dial(contrast)
            yield from self.episodes()
        if card.notes:
            yield from self.heading("Notes")
            yield from self.bullets(card.notes)
        yield from self.heading("What this rests on")
        yield from self.facts(tables.basis(card))
        yield from self.prose(tables.limits(card), dim=True)

    def dial(self, contrast: Contrast) -> Iterator[str]:
        card = self.card
        levels = list(chain(*card.levels_of(contrast)))
        head, rows = tables.rates(levels, card.run.strictness)
        taken = sum(2 + max(map(len, column)) for column in [*zip(head, *rows, strict=True)][:-1])
        bar = min(self.width - taken - len("  ") - len("  *"), LONGEST_BAR)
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
        if bar < SHORTEST_BAR:
            drawn = tables.Table(head, [(name, *rest) for name, _, *rest in drawn_rows])
        yield from self.heading(contrast.title, contrast.varies)
        yield from self.table(drawn, apart=(len(contrast.arms), "controls"))
        if any(level.saturated for level in levels):
            yield self.paint("  * saturated: at or beyond 0.05 or 0.95", dim=True)
        yield ""
        first = contrast.readings[0]
        yield from self.prose(first.says, bold=True, fg=COLOURS.get(first.answer))
        yield from self.bullets(tables.remarks(card, contrast))

    def episodes(self) -> Iterator[str]:
        card = self.card
        yield from self.heading("Episodes")
        yield from self.table(tables.counts(card))
        yield ""
        yield from self.table(tables.costs(card))
        yield ""
        yield from self.facts([(level.arm, tables.labels(level)) for level in card.arms])
        if meanings := [pair for pair in tables.meanings(card).items() if pair[0] != "passed"]:
            yield ""
            yield from self.facts(meanings)

    def causes(self) -> Iterator[str]:
        card = self.card
        if not card.causes:
            return
        yield from self.heading(tables.causes_title(card))
        for rank, cause in enumerate(card.causes[:MOST_CAUSES], 1):
            yield from self.prose(tables.cause(card, cause), f"  {rank}. ")
            yield from self.prose(f"{cause.label}, as in {cause.example}", "     ", dim=True)
        if rarer := tables.rarer(card, MOST_CAUSES):
            yield from self.prose(rarer, dim=True)

    def tools(self) -> Iterator[str]:
        card = self.card
        if not card.tools:
            return
        asked = tables.asked_tools(card)
        failing = [row for row in asked if row.passed < row.asked]
        shown = asked if len(asked) <= MOST_TOOLS and not card.comparison else failing[:MOST_TOOLS]
        yield from self.heading(f"{card.row_noun.title()}s", tables.tools_summary(card))
        for row in shown:
            yield from self.prose(f"{row.name}: {row.passed:,} of {row.asked:,} passed", bold=row in failing)
            for part in tables.tool_story(row):
                yield from self.prose(part, "    - ")
        # The rest share a paragraph. Beside a comparison, only those that failed are of interest.
        if rest := (failing if card.comparison else asked)[len(shown) :]:
            counts = ", ".join(f"{row.name} {row.passed:,}/{row.asked:,}" for row in rest)
            yield from self.prose(f"Passed of asked: {counts}", dim=True)
        yield from self.bullets(tables.not_asked(card, MOST_TOOLS), fg="yellow")

    def comparison(self, comparison: Comparison) -> Iterator[str]:
        yield from self.prose(self.card.headline, "", dim=True)
        yield from self.heading("Pass rates", f"{self.card.run.strictness}, task by task")
        yield from self.table(tables.changes(comparison))
        for paired in comparison.arms:
            if paired.withheld:
                yield from self.prose(f"{paired.arm} is withheld: {paired.withheld}.", "  - ", fg="red")
        if (moved := tables.tool_changes(comparison, MOST_TOOLS)).rows:
            yield from self.heading(f"{self.card.row_noun.title()}s that moved", "the largest drops first")
            yield from self.table(moved)
        yield from self.heading("Tasks that flipped")
        yield from self.bullets(tables.flips(comparison, MOST_FLIPS))
        yield from self.heading("Cost")
        yield from self.table(tables.cost_changes(comparison))
        yield from self.heading("What differed")
        yield from self.bullets(comparison.differed or ("No setting did.",))
        yield from self.causes()
        yield from self.tools()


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
