"""Targets and tables, as Markdown."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

NOT_RUN = "not run"
#: Ten times the work may take this many times as long, and this many times the memory, given the noise.
LINEAR, FLAT = 13, 1.25
#: A command that is no slower than another may be timed at this many times as long, given the noise.
NO_SLOWER = 1.05

_MARKED = re.compile(r"(?<=<!-- bench -->\n).*?(?=<!-- /bench -->)", re.DOTALL)


def figure(number: float | None, unit: str = "") -> str:
    """Three digits, or all of a whole number's."""
    if number is None:
        return NOT_RUN
    places = max(0, 2 - math.floor(math.log10(abs(number)))) if number else 0
    return f"{number:,.{places}f} {unit}".strip()


def ratio(above: float | None, below: float | None) -> float | None:
    return None if above is None or below is None else above / below


class Report:
    """All the figures. Those that a user would act on are marked `on_page`, and also go into the manual."""

    def __init__(self) -> None:
        self._targets: list[tuple[Sequence[str], bool]] = []
        self._tables: list[tuple[str, bool]] = []

    def target(
        self,
        what: str,
        measured: float | dict[str, float | None] | None,
        unit: str,
        *,
        most: float = math.inf,
        least: float = -math.inf,
        on_page: bool = False,
    ) -> None:
        """Judge a figure against one bound. Of several named figures the worst counts."""
        named = measured if isinstance(measured, dict) else {"": measured}
        bound = f"at most {most:,g} {unit}" if most < math.inf else f"at least {least:,g} {unit}"
        if not named or None in named.values():
            self._targets.append(((what, bound, "", NOT_RUN), on_page))
            return
        worst = (max if most < math.inf else min)(named, key=named.get)
        missed = [name for name, value in named.items() if not least <= value <= most]
        verdict = "**missed**" if missed else "met"
        if missed and len(named) > 1:
            verdict += f" on {len(missed)} of {len(named)}"
        where = f", at worst ({worst})" if len(named) > 1 else ""
        self._targets.append(((what, bound, figure(named[worst], unit) + where, verdict), on_page))

    def table(
        self,
        title: str,
        about: str,
        head: Sequence[str],
        rows: Iterable[Sequence[object]],
        *,
        on_page: bool = False,
    ) -> None:
        self._tables.append((f"## {title}\n\n{about}\n\n{_table(head, rows)}", on_page))

    def markdown(self, preface: str, *, for_page: bool = False) -> str:
        rows = [row for row, on_page in self._targets if on_page or not for_page]
        tables = [table for table, on_page in self._tables if on_page or not for_page]
        targets = _table(("what", "target", "measured", "verdict"), rows)
        return "\n\n".join([preface, f"## Targets\n\n{targets}", *tables]) + "\n"


def write_into(page: Path, markdown: str) -> None:
    """Replace what stands between the page's markers."""
    text, count = _MARKED.subn(lambda _: markdown, page.read_text())
    if count != 1:
        raise SystemExit(f"{page} needs one <!-- bench --> and one <!-- /bench -->")
    page.write_text(text)


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def cell(value: object) -> str:
        return value if isinstance(value, str) else figure(value)

    return "\n".join(f"| {' | '.join(map(cell, row))} |" for row in (head, ["---"] * len(head), *rows))
