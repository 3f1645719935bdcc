"""The tools of a pydantic-ai agent, as its model is shown them, and a refusal for any that would run."""

import inspect
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.messages import ModelRequest, ModelResponse, TextPart, UserPromptPart
from pydantic_ai.models.test import TestModel
from pydantic_ai.toolsets import FunctionToolset

from poisson_plugins.agents import HOSTED_KEYS
from poisson_tasks import Refusal
from poisson_tasks.own import Definition
from poisson_tasks.serving import answer_schema


def definition_of(tool: Any) -> Definition:
    return defined(tool.tool_def)._replace(output=answer_schema(tool.function))


def defined(tool_def: Any) -> Definition:
    output = tool_def.return_schema or {}
    is_known = output and output.get("type") not in ("string", "null")
    description = tool_def.description or ""
    return Definition(
        tool_def.name, description, tool_def.parameters_json_schema, output if is_known else None
    )


def is_simulated(tool_def: Any) -> bool:
    """The framework's own tools, which search for tools and load capabilities, are part of the loop."""
    return tool_def.tool_kind is None


def obstacle(native_tools: Iterable[Any], settings: Any) -> str | None:
    """Why the provider would really run a tool, with the cure."""
    settings = settings if isinstance(settings, dict) else {}
    extra = settings.get("extra_body")
    hosted = [type(tool).__name__ for tool in native_tools if tool.kind != "tool_search"]
    hosted += [
        key for key, value in settings.items() if value and key.endswith(("native_tools", "builtin_tools"))
    ]
    hosted += [key for key in HOSTED_KEYS if isinstance(extra, dict) and key in extra]
    cure = "name an agent without it"
    return f"it has {hosted[0]}, which the provider runs and nothing can simulate; {cure}" if hosted else None


def check(agent: Any) -> None:
    """Refuse an agent with a tool that would really run."""
    if why := obstacle(agent.root_capability.get_native_tools(), getattr(agent, "model_settings", None)):
        raise Refusal(why)
    for function in _output_functions(agent.output_type):
        cure = "make it a tool, or name an agent whose output_type is a type"
        raise Refusal(f"the model calls its output function {function.__name__}, which would run; {cure}")
    if agent.model is None and agent.root_capability.get_model() is None:
        raise Refusal("it has no model; give it one, as in Agent(model)")


def _output_functions(spec: Any) -> Iterator[Any]:
    if inspect.isroutine(spec):
        yield spec
    elif isinstance(spec, list | tuple):
        for each in spec:
            yield from _output_functions(each)
    elif not isinstance(spec, type) and (inner := getattr(spec, "output", getattr(spec, "outputs", None))):
        yield from _output_functions(inner)


def bodies_of(agent: Any) -> list[Any]:
    """The functions behind its tools, and the methods that would run those of an agent that a hook starts."""
    leaves: list[Any] = []
    for toolset in agent.toolsets:
        toolset.apply(leaves.append)
    tools = (tool for leaf in leaves if isinstance(leaf, FunctionToolset) for tool in leaf.tools.values())
    kinds = FunctionToolset, getattr(sys.modules.get("pydantic_ai.mcp"), "MCPToolset", FunctionToolset)
    return [*(tool.function for tool in tools), *(kind.call_tool for kind in kinds)]


class _Listed(Exception):
    """Ends a run that has come as far as knowing its tools."""


class _Lister(AbstractCapability):
    def get_ordering(self) -> Any:
        return CapabilityOrdering(position="innermost")

    async def prepare_tools(self, ctx: Any, tool_defs: list[Any]) -> list[Any]:
        raise _Listed(tool_defs)


async def tools_of(agent: Any, deps: Any) -> list[Any]:
    """Begin a run, and end it before the model is asked. That names and prepares tools as a real run does."""
    # With a history, no function is asked for a system prompt, which may need deps that listing does not.
    history = [ModelRequest([UserPromptPart("Hello.")]), ModelResponse([TextPart("Hello.")])]
    try:
        await agent.run(
            "Hello.",
            message_history=history,
            model=TestModel(call_tools=[]),
            deps=deps,
            capabilities=[_Lister()],
        )
    except _Listed as listed:
        return list(filter(is_simulated, listed.args[0]))
    return []
