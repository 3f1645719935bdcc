"""Noticing a call that the server left in a reply's text instead of parsing it."""

import re
from typing import NamedTuple

from poisson_tasks.bundle import Turn
from poisson_tasks.engine.environment import Environment


class FormatSpec(NamedTuple):
    """How an unparsed call looks: the text `markers` of one and, if `bare_json`, a call as plain JSON."""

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


def left_unparsed(turn: Turn, fmt: FormatSpec, environment: Environment) -> bool:
    """Whether `turn`, whose parsed calls have been played, holds a further call as text.

    A model may quote a call that it has made, or draft one in its reasoning and then make it. So
    only a marker in a closing reply is proof alone; anything else must name a tool not yet used.
    """
    text = turn.content if turn.calls else f"{turn.content}\n{turn.reasoning}"
    if not text:
        return False
    if any(map(text.__contains__, fmt.markers)):
        if not turn.calls and (not turn.content.strip() or any(map(turn.content.__contains__, fmt.markers))):
            return True
        start = min(text.find(marker) for marker in fmt.markers if marker in text)
        named = _NAME.findall(text, start)
    elif fmt.bare_json and not turn.calls and "{" in text and _JSON_ARGUMENTS.search(text):
        named = _JSON_NAME.findall(text)
    else:
        return False
    bundle = environment.bundle
    used = {step.tool for step in environment.landed.values()} | {name for name, _ in turn.calls}
    used -= {step.tool for step in bundle.goal if step.name not in environment.landed and not turn.calls}
    return any(tool.name in named for tool in bundle.tools if tool.name not in used)
