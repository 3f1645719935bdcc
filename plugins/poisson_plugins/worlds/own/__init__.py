"""The world of a team's own tools: which to ask for, in which words, and what they answer."""

from typing import Any

from poisson_tasks import hookimpl
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import World


class OwnTools(World):
    """What every command knows of this world. The rest is imported when a task is generated."""

    name = "own"
    # Version 0 draws the same tasks as version 1, under ids of its own.
    versions = ("0", "1")
    description = "your own tools, from --own-file"
    supplies = frozenset({"chain", "decoys", "key", "number", "pathways", "reads"}) | {
        "spare_arguments",
        "stages",
        "subject",
        "width",
        "writes",
    }
    takes = "tools"

    @classmethod
    def for_task(cls, draws: Draws, given: Any) -> World:
        from poisson_plugins.worlds.own.world import OwnWorld

        return OwnWorld(draws, given)

    @classmethod
    def flow_fault(cls, tools: Any, flow: Any) -> str | None:
        from poisson_plugins.worlds.own.catalog import flow_fault

        return flow_fault(tools, flow)


@hookimpl
def poisson_worlds() -> list[type[World]]:
    return [OwnTools]
