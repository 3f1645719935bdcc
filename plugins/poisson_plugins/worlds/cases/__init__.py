"""The cases world: requests in a team's own words, on its own tools, with what must and must not happen.

`reading` checks a file of cases against the tools, `world` makes a task of one, and `surroundings` supplies
what dials add to it. `drafting` writes such a file from the conversations that `logs` reads.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from poisson_tasks import hookimpl
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import CaseWorld, Drafts, World


class Cases(CaseWorld):
    """What every command knows of this world. The rest is imported when cases are used."""

    name = "cases"
    versions = ("2",)
    description = "your own requests on your own tools, from --own-cases"
    supplies = frozenset({"decoys", "reads", "writes"})

    @classmethod
    def for_task(cls, draws: Draws, given: Any) -> World:
        from poisson_plugins.worlds.cases.world import OneCase

        return OneCase(draws, given)

    @classmethod
    def read_cases(cls, path: Path, tools: Any) -> Any:
        from poisson_plugins.worlds.cases.reading import read_suite

        return read_suite(path, tools)

    @classmethod
    def seeds(cls, path: Path, rounds: int = 1) -> dict[str, Sequence[int]]:
        from poisson_plugins.worlds.cases.naming import named_entries, seeds_of

        return {name: seeds_of(name, rounds) for name in named_entries(path)}

    @classmethod
    def draft_cases(cls, logs: Sequence[Path], tools: Any) -> Drafts:
        from poisson_plugins.worlds.cases.drafting import draft_cases

        return draft_cases(logs, tools)


@hookimpl
def poisson_worlds() -> list[type[World]]:
    return [Cases]
