"""Which of a team's tools a plan leaves out, as its manifest records that and as a person reads it."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from poisson_tasks.knobs import Coverage
    from poisson_tasks.runs.records import Manifest

_NOT_IN_THE_PLAN = "no task of this plan is for it; the recipe coverage asks for every tool"
_MOST_NAMES = 12


def coverage_fields(coverage: "Coverage | None", asked: Collection[str]) -> dict[str, Any]:
    """The manifest's fields, for a plan whose tasks are for the tools `asked`."""
    if coverage is None:
        return {}
    passed_over = {name: _NOT_IN_THE_PLAN for name in coverage.asked if name not in asked}
    return {"not_asked": coverage.not_asked | passed_over, "guessed_effects": coverage.guessed_effects}


def coverage_lines(manifest: "Manifest") -> Iterator[tuple[str, str]]:
    """A label and a line for each reason why tools are not asked for."""
    by_reason: dict[str, list[str]] = {}
    for name, reason in (manifest.not_asked or {}).items():
        by_reason.setdefault(reason, []).append(name)
    for reason, names in by_reason.items():
        more = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
        yield "not asked", f"{', '.join(names[:_MOST_NAMES])}{more}: {reason}"
