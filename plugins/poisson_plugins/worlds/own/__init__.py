"""The world of a team's own tools.

`inference` works out their `profile`, which `worldfile` keeps. From that and the schemas, the `catalog` has a
`kind` for each entity and a `binding` for each tool. A task `casts` one job as a domain, and the shared
generator does the rest.
"""

from typing import Any

from poisson_tasks import hookimpl
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import Coverage, World

#: The materials that make the job one on many records.
JOINS, CLAUSES, SHORTFALLS, DEPENDENTS = "joins", "clauses", "shortfalls", "dependents"
FRONTIER = frozenset({JOINS, CLAUSES, SHORTFALLS, DEPENDENTS})


class OwnTools(World):
    """What every command knows of this world. The rest is imported when it is needed."""

    name = "own"
    versions = ("3",)
    description = "your own tools, from --own-file"
    supplies = frozenset(
        "chain decoys hops key number pathways reads spare_arguments stages subject width writes".split()  # noqa: SIM905
    ) | {"condition", "hearsay", "points", "question", "revisions", *FRONTIER}
    takes = "tools"

    @classmethod
    def for_task(cls, draws: Draws, given: Any) -> World:
        from poisson_plugins.worlds.own.world import OwnWorld

        return OwnWorld(draws, given)

    @classmethod
    def flow_fault(cls, tools: Any, flow: Any) -> str | None:
        from poisson_plugins.worlds.own.amendments import flow_fault

        return flow_fault(tools, flow)

    @classmethod
    def coverage(cls, tools: Any) -> Coverage:
        from poisson_plugins.worlds.own.catalog import catalog_of

        return catalog_of(tools).coverage

    @classmethod
    def tools_file(cls, tools: Any) -> str:
        from poisson_plugins.worlds.own.catalog import catalog_of
        from poisson_plugins.worlds.own.worldfile import file_text

        return file_text(tools, catalog_of(tools).understood)

    @classmethod
    def review(cls, tools: Any) -> dict[str, list[str]]:
        from poisson_plugins.worlds.own.catalog import catalog_of
        from poisson_plugins.worlds.own.review import review

        return review(catalog_of(tools))


@hookimpl
def poisson_worlds() -> list[type[World]]:
    return [OwnTools]
