"""The `[own]` settings put to work: a tool file, and what the user says of its tools."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from poisson_tasks.errors import Refusal
from poisson_tasks.files import back_up, read_text, replacing
from poisson_tasks.jsontext import encode
from poisson_tasks.own.flows import apply_flows
from poisson_tasks.own.reader import ToolSource
from poisson_tasks.own.reading import Reading, read_tools
from poisson_tasks.own.toolset import Effect, Flow, ToolSet
from poisson_tasks.registry import Registry, installed
from poisson_tasks.text import brief


def load_reading(
    file: Path,
    *,
    name: str | None = None,
    format: str = "auto",
    read: Iterable[str] = (),
    write: Iterable[str] = (),
    intents: Mapping[str, str] | None = None,
    flows: Iterable[str | Flow] = (),
    world: Path | None = None,
    project: Path | None = None,
    registry: Registry | None = None,
) -> Reading:
    """Read `file` and apply effects, intents, flows and a world file. The set is named after `file`."""
    reading = read_tools(
        file, name=name or Path(file).stem, format=format, project=project, registry=registry
    )
    toolset = apply_intents(apply_effects(reading.toolset, read, write), intents or {})
    if world is not None and Path(world).exists():
        toolset = replace(toolset, world_text=read_text(Path(world)), world_path=str(world))
    return reading._replace(toolset=apply_flows(toolset, flows))


def load_toolset(file: Path, **settings: Any) -> ToolSet:
    """The tool set alone. It takes what `load_reading` takes."""
    return load_reading(file, **settings).toolset


def apply_effects(toolset: ToolSet, read: Iterable[str] = (), write: Iterable[str] = ()) -> ToolSet:
    """`toolset` with these tools marked as reads and as writes, whatever the file says.

    Each is a tool's name or a pattern such as "get_*". A name wins over a pattern.
    """
    said: dict[tuple[bool, str], Effect] = {}
    lists: dict[Effect, Iterable[str]] = {"read": read, "write": write}
    for effect, entries in lists.items():
        for entry in [entries] if isinstance(entries, str) else entries:
            exact = entry in toolset.spellings or not set(entry) & set("*?[")
            for name in [toolset.need(entry).name] if exact else _matching(toolset, entry):
                if said.setdefault((exact, name), effect) != effect:
                    raise Refusal(f"{name} is given as both a read and a write; name it once")
    effects = {name: effect for (_, name), effect in sorted(said.items())}
    tools = (
        replace(tool, effect=effects[tool.name], is_marked=True) if tool.name in effects else tool
        for tool in toolset.tools
    )
    return replace(toolset, tools=tuple(tools))


def _matching(toolset: ToolSet, pattern: str) -> list[str]:
    names = [
        tool.name
        for tool in toolset.tools
        if fnmatchcase(tool.name, pattern) or fnmatchcase(tool.own_name, pattern)
    ]
    if not names:
        raise Refusal(f"no tool of {toolset.name} matches {brief(pattern)!r}; mend the pattern or remove it")
    return names


def apply_intents(toolset: ToolSet, intents: Mapping[str, str]) -> ToolSet:
    """`toolset` with the words that a request uses for each tool named, in place of its description."""
    said = {toolset.need(name).name: " ".join(text.split()) for name, text in intents.items()}
    users: dict[str, str] = {}
    for name, text in said.items():
        if not text:
            raise Refusal(f"the intent of {name} is empty; say what a person would ask for")
        if (other := users.setdefault(text.lower(), name)) != name:
            raise Refusal(f"{other} and {name} have the same intent; say what tells them apart")
    tools = (replace(tool, intent=said.get(tool.name, tool.intent)) for tool in toolset.tools)
    return replace(toolset, tools=tuple(tools))


def save_listing(
    command: str, path: Path, *, format: str = "auto", timeout: float = 60, registry: Registry | None = None
) -> None:
    """Start a server, save its list of tools as the tool file `path`, and stop it.

    This runs `command`, so ask the user first. No tool is called. Another listing at `path` is backed up.
    """
    write_listing(server_reader(format, registry).list_server(command, timeout), path)


def server_reader(format: str = "auto", registry: Registry | None = None) -> ToolSource:
    """The reader that can ask a server for its tools."""
    sources = (registry or installed()).sources
    named = sources.values() if format == "auto" else [sources.need(format)]
    able = [source for source in named if source.lists_servers]
    if not able:
        which = "no installed reader can" if format == "auto" else f"the format {format} cannot"
        raise Refusal(f"{which} list a server's tools; give a tool file")
    if able[1:]:
        names = " or ".join(source.name for source in able)
        raise Refusal(f"the server could speak {names}; say which with --own-format")
    return able[0]


def write_listing(tools: Any, path: Path) -> None:
    """Write a list of tools as the tool file `path`. Another listing there is backed up."""
    listing = msgspec.json.format(encode(tools), indent=2) + b"\n"
    if path.is_file() and path.read_bytes() != listing:
        back_up(path)
    with replacing(path) as file:
        file.write(listing)
