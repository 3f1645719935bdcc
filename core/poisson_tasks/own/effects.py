"""A team's tools with the effects that their own world takes them to have, for cases to agree with."""

from msgspec.structs import replace

from poisson_tasks.knobs.worlds import world_that_takes
from poisson_tasks.own.toolset import ToolSet
from poisson_tasks.registry import Registry


def with_effects(toolset: ToolSet, registry: Registry | None = None) -> ToolSet:
    """`toolset`, each tool a read or a write: as the settings or the world file say, or else as inferred."""
    coverage = world_that_takes("tools", registry).coverage(toolset)
    effects = coverage.effects if coverage else {}
    tools = (
        replace(tool, effect="read" if effects.get(tool.own_name, tool.effect) == "read" else "write")
        for tool in toolset.tools
    )
    return replace(toolset, tools=tuple(tools))
