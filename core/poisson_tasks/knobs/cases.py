"""A world of cases: tasks that a team has written by hand on its own tools, each under a name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from poisson_tasks.knobs.world import Coverage, World


class Drafts(NamedTuple):
    """Cases drafted from logs: the text of their file, their names, and what a person should know."""

    text: str
    names: list[str]
    notes: list[str]


class CaseWorld(World):
    """A world that plays a file of cases. Each of its routes names its `case`."""

    takes = "cases"

    @classmethod
    def coverage(cls, tools: Any) -> Coverage | None:
        """Cases ask for no tool as such, but their scores rest on the same guesses as any on own tools."""
        from poisson_tasks.knobs.worlds import world_that_takes

        own = world_that_takes("tools").coverage(tools)
        return own and own._replace(asked=(), not_asked={})

    @classmethod
    def read_cases(cls, path: Path, tools: Any) -> Any:
        """What the world is `given`: the cases, checked against a `ToolSet` with no unknown effect."""
        raise NotImplementedError

    @classmethod
    def seeds(cls, path: Path, rounds: int = 1) -> dict[str, Sequence[int]]:
        """By name and in the file's order, so many seeds that play each case, whatever the others are."""
        raise NotImplementedError

    @classmethod
    def draft_cases(cls, logs: Sequence[Path], tools: Any) -> Drafts:
        """A case for each logged conversation. `tools` is the team's `ToolSet`, or None."""
        raise NotImplementedError
