"""Whether a tool reads or writes, for other worlds on the same tools: as world.toml says, or as inferred."""

from msgspec.structs import replace

from poisson_plugins.worlds.own.catalog import catalog_of
from poisson_plugins.worlds.own.inference.naming import names_of, writes
from poisson_tasks.own import OwnTool, ToolSet


def with_effects(toolset: ToolSet) -> ToolSet:
    """`toolset`, with every tool marked as a read or a write."""
    writing = {name for name, binding in catalog_of(toolset).by_name.items() if binding.use.writes}
    tools = (replace(tool, effect="write" if tool.name in writing else "read") for tool in toolset.tools)
    return replace(toolset, tools=tuple(tools))


def writes_by_name(name: str) -> bool:
    """Whether a tool of which only the name is known writes."""
    tool = OwnTool(name=name, own_name=name, parameters={"type": "object", "properties": {}})
    return writes(tool, names_of([tool])[0])[0]
