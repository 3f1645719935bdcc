"""Turning an answer into the text that the model reads."""

import textwrap
from collections.abc import Iterable
from functools import reduce
from operator import getitem
from string import Template
from typing import Any, Final

from poisson_tasks.bundle import Answer, Idiom, Status, Tool
from poisson_tasks.engine.matching import same
from poisson_tasks.engine.meaning import sorted_json
from poisson_tasks.jsontext import dumps, encode, loads
from poisson_tasks.schemas import fits

#: In `Tool.echoes`, the name of an object that repeats each argument with no echo of its own.
EVERY_ARGUMENT: Final = "*"

_LONGEST_ECHO = 400
_STATUS_WIDTH = len("unavailable")
_HTTP_CODES: dict[Status, int] = {
    "invalid": 400,
    "not_found": 404,
    "refused": 409,
    "unavailable": 503,
    "timed_out": 504,
}


def word(idiom: Idiom, number: int, answer: Answer) -> str:
    """The answer to the `number`th call. With a width, a long answer takes several whole lines."""
    text, status, width = answer.text, answer.status, idiom.width
    if width:
        start = f"{str(number % 10_000).zfill(4)} {status.ljust(_STATUS_WIDTH)} "
        if len(text) <= width and "\n" not in text:
            return f"{start}{text.ljust(width)}|"
        return "\n".join([f"{start}{line.ljust(width)}|" for line in _lines(text, width)])
    if status == "ok":
        return text
    fields = {"code": _HTTP_CODES[status], "status": status, "text": text, "message": dumps(text)}
    return Template(idiom.failure).safe_substitute(fields)


def _lines(text: str, width: int) -> Iterable[str]:
    for line in text.split("\n"):
        yield from (line,) if len(line) <= width else textwrap.wrap(line, width, break_on_hyphens=False)


def sample_text(tool: Tool, arguments: dict[str, Any], writes: Iterable[dict[str, Any]] = ()) -> str:
    """The tool's sample answer as the model reads it."""
    return as_text(echoed(tool, arguments, writes))


def as_text(answer: Any) -> str:
    """An answer that is text as it is, and any other as JSON."""
    return answer if isinstance(answer, str) else dumps(answer)


def echoed(tool: Tool, arguments: dict[str, Any], writes: Iterable[dict[str, Any]] = ()) -> Any:
    """A copy of the tool's sample answer that repeats `arguments` and any earlier write to the same thing."""
    if isinstance(tool.sample, str):
        return tool.sample
    sample = loads(encode(tool.sample))
    for given in (*(written for written in writes if _bears_on(written, tool, arguments)), arguments):
        for name, value in sorted(given.items()):
            echo = tool.echoes.get(name) or tool.echoes.get(EVERY_ARGUMENT)
            if echo is None or value is None or len(text := sorted_json(value)) > _LONGEST_ECHO:
                continue
            if not echo.schema or fits(echo.schema, value):
                *way, last = echo.path if name in tool.echoes else (*echo.path, name)
                reduce(getitem, way, sample)[last] = loads(text)
    return sample


def _bears_on(written: dict[str, Any], tool: Tool, arguments: dict[str, Any]) -> bool:
    """Whether an earlier write agrees with a call on all that they share. A read needs to share nothing."""
    shared = written.keys() & arguments.keys()
    return all(same(written[name], arguments[name]) for name in shared) and bool(shared or not tool.writes)
