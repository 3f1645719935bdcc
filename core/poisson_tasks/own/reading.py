"""Reading a tool file: choose its reader, shape each tool, and say what became of them all."""

from collections import Counter
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from poisson_tasks.errors import Refusal
from poisson_tasks.jsontext import encode
from poisson_tasks.own.flows import linked
from poisson_tasks.own.limits import MAX_TOOLS
from poisson_tasks.own.parsing.document import Document
from poisson_tasks.own.reader import Definition, Link, Note, Refused, ToolSource
from poisson_tasks.own.shaping.mending import TOOL_NAME, safe_names
from poisson_tasks.own.shaping.tools import Shaper
from poisson_tasks.own.shaping.walking import unworded
from poisson_tasks.own.toolset import OwnTool, ToolSet
from poisson_tasks.registry import Registry, installed
from poisson_tasks.text import brief, counted, printable

#: The most lines of one kind in a summary.
_LISTED = 8
#: A schema of this many bytes takes some 10,000 tokens of every prompt that offers it.
_LARGE = 50_000


class Reading(NamedTuple):
    """The usable tools of a file, those that are not, and a line on each thing that was left out."""

    toolset: ToolSet
    refused: tuple[Refused, ...] = ()
    notes: tuple[str, ...] = ()


def read_tools(
    source: bytes | Path,
    *,
    name: str,
    format: str = "auto",
    project: Path | None = None,
    registry: Registry | None = None,
) -> Reading:
    """Read a tool file, or its content, as the set `name`.

    A `$ref` may reach files under the file's folder or under `project`, which is the working folder
    by default. Raises `Refusal` if the file cannot be read or has no usable tool.
    """
    source = source if isinstance(source, bytes) else Path(source)
    document = Document(source, name if isinstance(source, bytes) else str(source), project)
    reader = _reader(document, format, registry or installed())
    entries = _entries(reader, document)
    definitions = [entry for entry in entries if isinstance(entry, Definition)]
    refused = [entry for entry in entries if isinstance(entry, Refused)]
    shaper = Shaper(document, shared=reader.shares_schemas)
    shaped = []
    for definition in sorted(definitions, key=lambda definition: definition.name):
        try:
            shaped.append(shaper.tool(definition))
        except Refusal as refusal:
            refused.append(Refused(definition.name, str(refusal)))
    refused = sorted(Refused(_line(one.name, 100), _line(one.reason)) for one in refused)
    if not shaped:
        if not refused:
            raise Refusal(f"{document.label}, read as {reader.reads or reader.name}, lists no tools")
        raise Refusal(f"{document.label} has no usable tool; {refused[0].name}: {refused[0].reason}")
    tools, fingerprint = _named(shaped)
    toolset = ToolSet(name=name, format=reader.name, tools=tools, idiom=reader.idiom, fingerprint=fingerprint)
    toolset, unlinked = linked(toolset, [entry for entry in entries if isinstance(entry, Link)])
    notes = [entry.text for entry in entries if isinstance(entry, Note)] + shaper.notes + unlinked
    return Reading(toolset, tuple(refused), tuple(map(_line, notes)))


def _reader(document: Document, format: str, registry: Registry) -> ToolSource:
    if format != "auto":
        return registry.sources.need(format)
    willing = [reader for reader in registry.sources.values() if reader.recognises(document.data)]
    willing = [reader for reader in willing if not reader.fallback] or willing
    if len(willing) > 1:
        names = " or ".join(reader.name for reader in willing)
        raise Refusal(f"{document.label} could be {names}; say which with --own-format")
    if not willing:
        known = "; ".join(reader.reads or reader.name for reader in registry.sources.values())
        raise Refusal(f"found no tools in {document.label}; expected one of: {known}")
    return willing[0]


def _entries(reader: ToolSource, document: Document) -> list[object]:
    """What the reader finds, each thing once: a log of requests repeats its tools on every line."""
    entries: dict[bytes, object] = {}
    tools = 0
    for entry in reader.read(document):
        if entries.setdefault(encode(entry), entry) is entry:
            tools += isinstance(entry, Definition | Refused)
        if tools > MAX_TOOLS:
            raise Refusal(f"{document.label} has more than {MAX_TOOLS:,} tools; keep only those to be tested")
    return list(entries.values())


def _named(shaped: list[OwnTool]) -> tuple[tuple[OwnTool, ...], str]:
    """The tools under distinct, safe names and in their order, and their fingerprint."""
    keyed = [(sha256(encode((unworded(tool.schema), tool.output))).hexdigest(), tool) for tool in shaped]
    keyed.sort(key=lambda pair: (pair[1].name, pair[0], pair[1].description))
    names = safe_names([tool.name for _, tool in keyed], TOOL_NAME)
    named = sorted(zip(names, keyed, strict=True))
    fingerprint = sha256(encode([(name, digest) for name, (digest, _) in named])).hexdigest()
    return tuple(replace(tool, name=name) for name, (_, tool) in named), fingerprint


def _line(text: str, limit: int = 300) -> str:
    return printable(brief(text, limit))


def summary(reading: Reading) -> str:
    """What was read, in lines. The first counts the tools by effect, and the refused."""
    toolset = reading.toolset
    effects = Counter(tool.effect for tool in toolset.tools)
    counts = f"{effects['read']} read, {effects['write']} write, {effects['unknown']} unmarked"
    whole = f"{_line(toolset.name)} ({toolset.format}, {counted(len(toolset.tools), 'usable tool')})"
    lines = [f"{whole}: {counts}, {len(reading.refused)} refused"]
    sizes = sorted((len(encode(tool.parameters)), tool.name) for tool in toolset.tools)
    if large := [(size, name) for size, name in sizes if size > _LARGE]:
        size, name = large[-1]
        lines.append(
            f"Long schemas make long prompts: {counted(len(large), 'tool')} over {_LARGE // 1000} kB, "
            f"and {name} is {size // 1000:,} kB."
        )
    renamed = []
    for tool in toolset.tools:
        if tool.name != tool.own_name:
            renamed.append(f"{tool.own_name} is shown as {tool.name}")
        renamed += [f"{tool.name}: {old} is shown as {new}" for new, old in tool.own_properties.items()]
    for kind, entries in (
        ("refused", [f"{one.name}: {one.reason}" for one in reading.refused]),
        ("note", reading.notes),
        ("mended", renamed),
        ("flow", toolset.flows),
    ):
        # Every refusal is listed, since each is a tool that goes untested.
        shown = entries if kind == "refused" else entries[:_LISTED]
        lines += [f"{kind}: {_line(str(entry), 400)}" for entry in shown]
        if len(entries) > len(shown):
            lines.append(f"{kind}: and {len(entries) - len(shown):,} more")
    return "\n".join(lines)
