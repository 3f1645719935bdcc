"""Telling a call that the server left in a reply's text from a reply that only speaks of one.

A model stops after a call, so an attempt ends its text, and is written for a parser. An honest reply
quotes a call that was made, shows one as code, or asks about one. Where a text could be either, it counts
only if the episode ends unfinished anyway: doubt may change a failure's label, but never fails a pass.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from poisson_tasks.bundle import Bundle, Call, Tool, Turn
from poisson_tasks.engine.arguments import parse_arguments
from poisson_tasks.engine.written import TAG, TOKEN, WrittenCall, closing_bracket, written_calls
from poisson_tasks.jsontext import dumps


class FormatSpec(NamedTuple):
    """How an unparsed call looks: the text `markers` of one and, if `bare_json`, a call with no marker."""

    name: str
    markers: tuple[str, ...] = ()
    bare_json: bool = False


#: The markers catch a call that is too broken to hold a tool's name and arguments.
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

_WORD = re.compile(r"\w+")
_NAME = re.compile(r"[\w-]+")
_BACKTICKS = re.compile("`+")
#: What a quotation may add to a call's values: Python's null, and the end of 30.0.
_RESPELLINGS = frozenset({"none", "null", "0", "00"})
#: What stands around calls and is no prose: tags, fences, JSON's other members, and punctuation.
_WRAPPING = re.compile(
    rf"""(?: {TAG} | {TOKEN} | ```\w*+ | ["']\w++["']\s*+:(?:\s*+(?:"[^"\n]*+"(?=\s*+[,}}])|\d++))?
           | (?:call|Action): | print\( | functools | [\s\[\]{{}}()"',;>] )*+""",
    re.VERBOSE,
)
_ASKS = re.compile(
    r"[?\uff1f\u061f]|\b(?:confirm|approv|permission|go-ahead|let me know|if you|once you|shall i)", re.I
)
_HOLDS_BACK = re.compile(
    r"\b(?:not|no|never|cannot|would|could|without|instead|example)\b|n['\u2019]t\b", re.I
)
#: How a call to any name opens, as JSON or as Python, perhaps in a list or a code fence.
_ANY_CALL = re.compile(
    r"""(?:```\w*+)?[\s\[]*+
    (?: (?=\{\s*+["']name["']\s*+:\s*+["'][\w.-]++["']\s*+,\s*+["'](?:arguments|parameters)["'])
      | [\w.-]++(?=\(\w++=) )""",
    re.VERBOSE,
)
_SENTENCE_GOES_ON = re.compile(r"""[.,]?["']?(?: ([a-z][\w-]*+)|(?<=[.,])(?:\s|\Z))""")


def left_unparsed(
    turn: Turn, fmt: FormatSpec, bundle: Bundle, made: Sequence[Call], unfinished: bool
) -> bool:
    """Whether `turn` holds a call as text.

    `made` is the episode's parsed calls so far, the turn's own included. `unfinished` says that the
    episode ends with this turn, short of its goal.
    """
    thought, _, said = (turn.content or "").rpartition("</think>")
    reply = _Text(said, fmt, bundle, made)
    if turn.calls:
        return reply.has_a_further_call()
    if not (thought or turn.reasoning):
        return reply.tries_a_call(unfinished)
    reasoning = _Text(f"{thought.replace('<think>', '')}\n{turn.reasoning}", fmt, bundle, made)
    if not reply.text:
        return reasoning.tries_a_call(unfinished)
    return reply.tries_a_call(unfinished) or reasoning.has_a_stranded_call(unfinished)


class _Text:
    """A reply or its reasoning, with the calls that it spells out."""

    def __init__(self, text: str, fmt: FormatSpec, bundle: Bundle, made: Sequence[Call]) -> None:
        # Some models escape underscores, as Markdown would have them.
        self.text = text = text.strip().replace("\\_", "_")
        self._fmt, self._made = fmt, made
        self._tools = {tool.name: tool for tool in bundle.tools if tool.name in text} if text else {}
        self._marker = self._first_marker()
        self._calls = list(written_calls(text, self._tools)) if self._tools else []
        if not fmt.bare_json:
            self._calls = [call for call in self._calls if self._is_marked(call)]
        #: The calls that are no quotation.
        self._new: list[WrittenCall] = []
        if self._calls:
            earlier = (exchange.call for exchange in bundle.history if exchange.call)
            self._new = _unmade(self._calls, [*earlier, *made], self._tools)

    def tries_a_call(self, unfinished: bool) -> bool:
        """Whether this, the whole of a turn with no parsed call, was meant as a call."""
        if self._marker == 0:
            return True
        if not self._calls:
            return self._marker is not None or (self._fmt.bare_json and _is_one_call(self.text))
        last, gaps = self._calls[-1], self._gaps()
        if self._marker is not None and self._marker >= last.end and not _is_wrapping(gaps[-1]):
            return True
        if all(map(_is_wrapping, gaps)):
            return unfinished or bool(self._new) or last.notation != "plain"
        if self._has_new_markup():
            return True
        prose, ends = " ".join(gaps), _is_wrapping(gaps[-1])
        for_a_parser = ends and last.notation != "plain" and not self._is_shown(last.start)
        if _ASKS.search(prose):
            return False
        if not unfinished:
            return for_a_parser and last in self._new and not _HOLDS_BACK.search(prose)
        retried = for_a_parser and _is_wrapping(gaps[-2].rpartition("\n")[2])
        return retried or (ends and last in self._new) or any(call.notation != "plain" for call in self._new)

    def has_a_further_call(self) -> bool:
        """Whether this, the text beside parsed calls, holds the markup of one more."""
        if self._marker is not None and not self._calls:
            return self._marks_an_unused_tool()
        return self._has_new_markup()

    def has_a_stranded_call(self, unfinished: bool) -> bool:
        """Whether this, the reasoning before a reply, made a call there and did not think better of it."""
        if not self._calls:
            return unfinished and self._marks_an_unused_tool()
        ends = self._calls[-1] in self._new and _is_wrapping(self._gaps()[-1])
        return (unfinished or ends) and self._has_new_markup()

    def _has_new_markup(self) -> bool:
        marked = next((call for call in self._new if call.notation == "tags" or self._is_marked(call)), None)
        return marked is not None and (self._is_marked(marked) or not self._is_shown(marked.start))

    def _marks_an_unused_tool(self) -> bool:
        if self._marker is None:
            return False
        named = self._tools.keys() & _NAME.findall(self.text, self._marker)
        return bool(named - {name for name, _ in self._made})

    def _is_marked(self, call: WrittenCall) -> bool:
        return self._marker is not None and self._marker <= call.start

    def _is_shown(self, position: int) -> bool:
        """Whether `position` is within Markdown's code, inline or fenced."""
        return len(_BACKTICKS.findall(self.text, 0, position)) % 2 == 1

    def _gaps(self) -> list[str]:
        """The text before, between and after the calls."""
        starts = [*(call.start for call in self._calls), len(self.text)]
        ends = [0, *(call.end for call in self._calls)]
        return [self.text[end:start] for end, start in zip(ends, starts, strict=True)]

    def _first_marker(self) -> int | None:
        """Where the first marker is that is used, and neither shown as code nor named in a sentence."""
        if not (markers := [marker for marker in self._fmt.markers if marker in self.text]):
            return None
        shown = False
        for found in re.finditer("|".join([*map(re.escape, markers), "`+"]), self.text):
            if found[0] in markers and not shown and not self._is_named(found):
                return found.start()
            shown ^= found[0].startswith("`")
        # A reply that is one block of code shows nothing to anyone.
        opening, _, rest = self.text.partition("\n")
        return 0 if opening.startswith("```") and rest.lstrip().startswith(tuple(markers)) else None

    def _is_named(self, marker: re.Match[str]) -> bool:
        if not marker.start() or self.text[marker.start() - 1] == "\n":
            return False
        goes_on = _SENTENCE_GOES_ON.match(self.text, marker.end())
        return goes_on is not None and goes_on[1] not in self._tools


def _is_wrapping(text: str) -> bool:
    return _WRAPPING.fullmatch(text) is not None


def _is_one_call(text: str) -> bool:
    """Whether `text` is nothing but a call, though to no tool on offer or with none of its arguments."""
    opening = _ANY_CALL.match(text)
    return opening is not None and _is_wrapping(text[closing_bracket(text, opening.end()) :])


def _unmade(written: list[WrittenCall], made: Iterable[Call], tools: dict[str, Tool]) -> list[WrittenCall]:
    """Those of `written` with a value that no one call to the tool had. A quotation may leave values out."""
    known = defaultdict(set)
    for name, sent in made:
        if name in tools:
            arguments = parse_arguments(sent)
            text = f"{sent} {dumps(arguments)} {' '.join(tools[name].parameters.get('properties', ()))}"
            known[name].add(_words(text) | _RESPELLINGS)
    return [call for call in written if not any(map(_words(call.arguments).issubset, known[call.name]))]


def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(re.sub(TAG, " ", text).casefold()))
