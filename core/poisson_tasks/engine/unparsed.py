"""Noticing a call that the server left in a reply's text instead of parsing it."""

import re
from collections.abc import Set
from typing import NamedTuple

from poisson_tasks.bundle import Turn
from poisson_tasks.engine.environment import Environment


class FormatSpec(NamedTuple):
    """How an unparsed call looks: the text `markers` of one and, if `bare_json`, a call with no marker."""

    name: str
    markers: tuple[str, ...] = ()
    bare_json: bool = False


DEFAULT_FORMAT = FormatSpec(
    "common",
    (
        "<tool_call>",
        "<tool_calls>",
        "<|tool_call",
        "<function=",
        "<function_call",
        "<invoke name=",
        "[TOOL_CALLS]",
        "<|python_tag|>",
        "<\uff5ctool\u2581call",
        "to=functions.",
        "```tool_code",
    ),
    bare_json=True,
)

_JSON_NAME = re.compile(r"""["'](?:name|tool|function)["']\s*:\s*["']([\w.-]+)["']""")
_JSON_ARGUMENTS = re.compile(r"""["'](?:arguments|parameters|args|input)["']\s*:""")
_NAME = re.compile(r"[\w-]+")
#: A reply that is nothing but a call, as JSON or as Python, perhaps in a code fence.
_ONLY_A_CALL = re.compile(
    r"""(?:```\w*+)?[\s\[]*+
    (?: \{\s*["']name["']\s*:\s*["'][\w.-]+["']\s*,\s*["'](?:arguments|parameters)["'].*\}
      | [\w.-]++\(\w+=.*\) )
    [\s\]]*+(?:```)?""",
    re.VERBOSE | re.DOTALL,
)


def left_unparsed(turn: Turn, fmt: FormatSpec, environment: Environment) -> bool:
    """Whether `turn`, whose parsed calls have been played, holds a further call as text.

    A model may quote a call that it has made, or draft one in its reasoning and then make it or think
    better of it. So a closing reply is proof alone if it has a marker or is only a call; anything else
    must name a tool that is not used yet.
    """
    thought, _, said = (turn.content or "").rpartition("</think>")
    if turn.calls:
        return _names_unused(_after_marker(said, fmt), environment, environment.called)
    said, thought = said.strip(), f"{thought}\n{turn.reasoning}"
    text = said or thought
    if _after_marker(text, fmt) or (fmt.bare_json and _ONLY_A_CALL.fullmatch(said)):
        return True
    named = _after_marker(thought, fmt)
    if fmt.bare_json and "{" in text and _JSON_ARGUMENTS.search(text):
        named += " ".join(["", *_JSON_NAME.findall(text)])
    return bool(named) and _names_unused(
        named, environment, environment.called - {s.tool for s in environment.missing}
    )


def _after_marker(text: str, fmt: FormatSpec) -> str:
    """`text` from its first marker on, or nothing."""
    starts = [text.find(marker) for marker in fmt.markers if marker in text]
    return text[min(starts) :] if starts else ""


def _names_unused(text: str, environment: Environment, used: Set[str]) -> bool:
    """Whether `text` names a tool on offer that is not among `used`."""
    words = set(_NAME.findall(text)) - used
    return any(tool.name in words for tool in environment.bundle.tools)
