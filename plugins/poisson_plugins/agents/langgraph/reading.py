"""What a graph can reach, found by following its nodes' closures, globals and attributes.

A node is any code, so this is a search and not a proof. What it misses is stopped when an episode meets it.
"""

import inspect
import sysconfig
from collections.abc import Iterator, Mapping
from functools import partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableBinding
from langchain_core.tools import BaseTool, StructuredTool, Tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.pregel import Pregel
from langgraph.types import Command

from poisson_plugins.agents import is_instance
from poisson_tasks import Refusal
from poisson_tasks.own import Definition
from poisson_tasks.serving import answer_schema

#: Modules whose tools only steer the graph or keep notes in its state, and so are part of the loop.
_LOOP_TOOLS = (
    "langchain.agents.middleware.todo",
    "langchain.agents.middleware.tool_search",
    "langgraph_supervisor.handoff",
    "langgraph_swarm.handoff",
)
#: Classes that act past any tool, by name.
_UNSIMULATED = {
    "RemoteGraph": "runs its tools on a server",
    "ShellToolMiddleware": "starts a real shell",
    "LLMToolEmulator": "answers tool calls itself",
    "AgentBase": "is an agent of the OpenAI Agents SDK, with tools of its own",
    "AbstractAgent": "is an agent of pydantic-ai, with tools of its own",
}
_LIBRARY_FOLDERS = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
_FRAMEWORKS = ("langchain", "langgraph", "deepagents")
_FUNCTION_TYPES = (None, "function")


def bodies_of(tool: Any) -> list[Any]:
    if isinstance(tool, StructuredTool | Tool):
        return [body for body in (tool.func, tool.coroutine) if body]
    own = (getattr(type(tool), name) for name in ("_run", "_arun"))
    return [body for body in own if not body.__module__.startswith("langchain_core")]


def is_simulated(tool: Any) -> bool:
    """A tool with no body stands for structured output."""
    return any(getattr(body, "__module__", "") not in _LOOP_TOOLS for body in bodies_of(tool))


def definition_of(tool: Any) -> Definition:
    function = convert_to_openai_tool(tool)["function"]
    output = answer_schema(next(iter(bodies_of(tool)), None)) if tool.response_format == "content" else None
    return Definition(tool.name, function.get("description", ""), function.get("parameters"), output)


def name_in(bound: Any) -> str | None:
    """The name of a function that is bound to a model, in any provider's spelling. None for a hosted tool."""
    if not isinstance(bound, Mapping) or bound.get("type") not in _FUNCTION_TYPES:
        return None
    name: str | None = bound.get("function", bound.get("toolSpec", bound)).get("name")
    return name


def is_hosted(bound: Any) -> bool:
    return name_in(bound) is None and "tool_search" not in str(
        isinstance(bound, Mapping) and bound.get("type")
    )


def hosted_refusal(bound: Any) -> str:
    kind = (
        (bound.get("type") or next(iter(bound), "")) if isinstance(bound, Mapping) else type(bound).__name__
    )
    return f"its model is given {kind}, which is no function tool and cannot be simulated; take that out"


def unknown_refusal(name: str) -> str:
    return f"its model is given {name}, for which no LangChain tool was found; define it with @tool, up front"


def model_name(model: Any) -> str:
    return str(getattr(model, "model_name", None) or getattr(model, "model", None) or type(model).__name__)


class Survey:
    """The tools and models that a graph can reach. A tool's body is not searched, since it never runs."""

    def __init__(self, graph: Any) -> None:
        self.tools: list[Any] = []
        self.models: list[Any] = []
        #: The names of the tools that a ToolNode holds.
        self.in_tool_nodes: set[str] = set()
        #: Whether it may pause, which takes a checkpointer.
        self.pauses = False
        bound: list[Any] = []
        seen, waiting = {}, [graph]
        while waiting:
            value = waiting.pop()
            if id(value) not in seen:
                seen[id(value)] = value
                bound += self._note(value)
                waiting += reversed(list(_reached_by(value)))
        names = {tool.name for tool in self.tools}
        for each in bound:
            if is_hosted(each):
                raise Refusal(hosted_refusal(each))
            if (name := name_in(each)) and name not in names:
                raise Refusal(unknown_refusal(name))

    def _note(self, value: Any) -> list[Any]:
        """Keep or refuse one object. Returns the tools that it binds to a model."""
        for kind in type(value).__mro__:
            if does := _UNSIMULATED.get(kind.__name__):
                raise Refusal(f"its {type(value).__name__} {does}, which cannot be simulated; take that out")
        if isinstance(value, BaseTool):
            _check(value)
            self.tools.append(value)
        elif isinstance(value, BaseChatModel):
            self.models.append(value)
            return list(getattr(value, "model_kwargs", {}).get("tools", ()))
        elif is_instance(value, "langgraph.prebuilt", "ToolNode"):
            self.in_tool_nodes.update(value.tools_by_name)
        elif isinstance(value, RunnableBinding) and "ls_structured_output_format" not in value.kwargs:
            return list(value.kwargs.get("tools") or ())
        elif isinstance(value, Pregel):
            self.pauses |= bool(value.interrupt_before_nodes or value.interrupt_after_nodes)
        elif isinstance(value, FunctionType):
            self.pauses |= (value.__module__, value.__name__) == ("langgraph.types", "interrupt")
            if (
                value.__qualname__.startswith("create_agent.")
                and "default_tools" in value.__code__.co_freevars
            ):
                given = inspect.getclosurevars(value).nonlocals["default_tools"]
                return [tool for tool in given if isinstance(tool, dict)]
        self.pauses |= type(value).__name__ == "HumanInTheLoopMiddleware"
        return []


def _check(tool: Any) -> None:
    for method in ("invoke", "ainvoke", "run", "arun"):
        owner = next(kind for kind in type(tool).__mro__ if method in vars(kind))
        if not owner.__module__.startswith("langchain_core"):
            raise Refusal(f"the tool {tool.name} overrides {method}, so it would run; put its work in _run")
    for body in map(inspect.unwrap, bodies_of(tool)) if is_simulated(tool) else ():
        if isinstance(body, FunctionType) and any(value is Command for value in _used_by(body)):
            cure = "route with an edge, or return a plain value"
            raise Refusal(
                f"the tool {tool.name} steers the graph with a Command, as no simulation can; {cure}"
            )


def _reached_by(value: Any) -> Iterator[Any]:
    if isinstance(value, BaseTool | BaseChatModel | str | bytes | int | float | ModuleType):
        return
    if isinstance(value, Pregel):
        yield value.nodes
    elif isinstance(value, Mapping):
        yield from value.values() if isinstance(value, dict) else ()
    elif isinstance(value, list | tuple | set | frozenset):
        yield from value
    elif isinstance(value, partial):
        yield from (value.func, value.args, value.keywords)
    elif inspect.ismethod(value):
        yield from (value.__self__, value.__func__)
    elif isinstance(value, FunctionType):
        yield from _used_by(value)
    elif isinstance(value, type):
        yield from vars(value).values() if _is_users(value) else ()
    elif _is_users(type(value)) or type(value).__module__.startswith(_FRAMEWORKS):
        slots = (name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ()))
        yield from (getattr(value, name, None) for name in slots if not name.startswith("__"))
        yield from (type(value), *getattr(value, "__dict__", {}).values())


def _is_users(kind: type) -> bool:
    file = getattr(inspect.getmodule(kind), "__file__", None)
    return bool(file) and not str(file).startswith(_LIBRARY_FOLDERS)


def _used_by(function: FunctionType) -> Iterator[Any]:
    """A function's closure and defaults and, unless it is a library's, the globals that it names."""
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:
            continue
    yield from (function.__defaults__, function.__kwdefaults__, getattr(function, "__wrapped__", None))
    is_library = function.__code__.co_filename.startswith((*_LIBRARY_FOLDERS, "<frozen"))
    if is_library and (function.__module__ or "").startswith(
        (*_FRAMEWORKS, "langsmith", "pydantic", "typing")
    ):
        return
    names = dict.fromkeys(_names(function.__code__))
    for value in (function.__globals__[name] for name in names if name in function.__globals__):
        found = [vars(value).get(name) for name in names] if isinstance(value, ModuleType) else [value]
        # An installed agent may hold tools in globals, but following all of a library would never end.
        yield from (each for each in found if not (is_library and inspect.isroutine(each)))


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
