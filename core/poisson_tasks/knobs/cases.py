"""A world of cases: tasks that a team has written by hand on its own tools, each under a name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from poisson_tasks.knobs.world import World


class Drafts(NamedTuple):
    """Cases drafted from logs: the text of their file, their names, and what a person should know."""

    text: str
    names: list[str]
    notes: list[str]


class CaseWorld(World):
    """A world that plays a file of cases. Each of its routes names its `case`."""

    takes = "cases"

    @classmethod
    def read_cases(cls, path: Path, tools: Any) -> Any:
        """What the world is `given`: the cases, checked against the team's `ToolSet`. It must pickle."""
        raise NotImplementedError

    @classmethod
    def seeds(cls, path: Path, rounds: int = 1) -> dict[str, Sequence[int]]:
        """By name and in the file's order, so many seeds that play each case, whatever the others are."""
        raise NotImplementedError

    @classmethod
    def draft_cases(cls, logs: Sequence[Path], tools: Any) -> Drafts:
        """A case for each logged conversation. `tools` is the team's `ToolSet`, or None."""
        raise NotImplementedError
