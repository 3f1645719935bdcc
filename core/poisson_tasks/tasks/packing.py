"""Tasks that share their tools: each distinct tool is a line of its own, before its first task."""

from collections.abc import Callable
from hashlib import sha256

import msgspec
from msgspec import Raw

from poisson_tasks.bundle import FILLER
from poisson_tasks.jsontext import encode

_OPENING, _MIDDLE, _CLOSING = b'{"tool_id":"', b'","tool":', b"}\n"
_ID_LENGTH = 16
_TOOL_STARTS = len(_OPENING) + _ID_LENGTH + len(_MIDDLE)
#: How a task's list of tools begins if it only names them, as pairs of an id and a part.
_PACKED = b'"tools":[["'

_fields = msgspec.json.Decoder(dict[str, Raw]).decode
_tools = msgspec.json.Decoder(list[dict[str, Raw]]).decode
_pairs = msgspec.json.Decoder(list[tuple[str, str]]).decode


def packed(line: bytes) -> tuple[bytes, dict[str, bytes]]:
    """A task's line without its tools, and the line of each of those by its id."""
    task, lines, pairs = _fields(line), {}, []
    for tool in _tools(task["tools"]):
        part = tool.pop("part", FILLER)
        id = _id(text := encode(tool))
        lines[id] = b"".join((_OPENING, id.encode(), _MIDDLE, text, _CLOSING))
        pairs.append((id, part))
    return encode(task | {"tools": pairs}) + b"\n", lines


def unpacked(line: bytes, tool_line: Callable[[str], bytes | None]) -> bytes:
    """A task's line with its tools in it. One that is damaged, or lacks a tool, is left as it is."""
    if _PACKED not in line:
        return line
    try:
        task = _fields(line)
        found = [(tool_line(id), part) for id, part in _pairs(task["tools"])]
    except (msgspec.DecodeError, UnicodeError, KeyError):
        return line
    tools = [_with_part(text[_TOOL_STARTS : -len(_CLOSING)], part) for text, part in found if text]
    return encode(task | {"tools": tools}) + b"\n" if len(tools) == len(found) else line


def tool_id_in(line: bytes) -> str | None:
    """The id of the tool that a line holds, if it holds one that is whole."""
    if not line.startswith(_OPENING):
        return None
    id = _id(line[_TOOL_STARTS : -len(_CLOSING)])
    return id if line.startswith(_OPENING + id.encode() + _MIDDLE) and line.endswith(_CLOSING) else None


def _id(text: bytes) -> str:
    return sha256(text).hexdigest()[:_ID_LENGTH]


def _with_part(text: bytes, part: str) -> Raw:
    return Raw(text if part == FILLER else b'{"part":' + encode(part) + b"," + text[1:])
