"""Turning an answer into the text that the model reads."""

import copy
import textwrap
from collections.abc import Iterable
from string import Template
from typing import Any

from poisson_tasks.bundle import Answer, Idiom, Status, Tool
from poisson_tasks.engine.matching import same
from poisson_tasks.jsontext import dumps
from poisson_tasks.schemas import fits

_HTTP_CODES: dict[Status, int] = {"invalid": 400, "refused": 409, "unavailable": 503, "timed_out": 504}


def word(idiom: Idiom, number: int, answer: Answer) -> str:
    """The answer to the `number`th call. With a width, a long answer takes several whole lines."""
    text, status, width = answer.text, answer.status, idiom.width
    if width:
        start = f"{number % 10_000:04} {status:<11} "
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
    """The tool's sample answer, echoing `arguments` and any earlier write to the same thing."""
    if isinstance(tool.sample, str):
        return tool.sample
    known: dict[str, Any] = {}
    for written in writes:
        shared = written.keys() & arguments.keys()
        if all(same(written[name], arguments[name]) for name in shared) and (shared or not tool.writes):
            known |= written
    known |= arguments
    sample = copy.deepcopy(tool.sample)
    for name, echo in tool.echoes.items():
        if known.get(name) is not None and fits(echo.schema, known[name]):
            holder = sample
            for key in echo.path[:-1]:
                holder = holder[key]
            holder[echo.path[-1]] = known[name]
    return dumps(sample)
