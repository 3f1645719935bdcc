"""Calls that are written out in a text, found by an offered tool's name and its arguments.

Every family of models has its own markup, but all put the name beside the arguments in one of two ways:
in brackets, as JSON or Python does, or in a tag each. The text is read once, and each pattern looks only
a bounded way around a name, so the time is linear whatever the text holds.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from poisson_tasks.bundle import Tool

#: `tags` and `wire` are meant for a parser. `plain` is also how a person writes of a call: `find(id=1)`.
Notation = Literal["tags", "wire", "plain"]

#: The most characters of markup between a name and its first argument.
_REACH = 200
TAG = r"<[^<>\n]{1,200}+>"
#: A special token in square brackets, as in `[ARGS]`.
TOKEN = r"\[/?[A-Z_]{2,40}+\]"
_ARGUMENTS_WORD = r"(?i:(?:tool_|action[ _])?(?:arguments|parameters|params|args|input))\b"

_WORD = re.compile(r"[\w.-]++")
#: All that may stand between a name and the brace that opens its arguments.
_UP_TO_BRACE = re.compile(
    rf"""(?: \[CALL_ID\]\w++ | {TAG} | {TOKEN} | {_ARGUMENTS_WORD} | json\b | :\d++
           | "(?:id|type)"\s*+:\s*+"[^"]*+" | [\s"'`:,=\\] )*+ (?=\{{)""",
    re.VERBOSE,
)
#: What only a parser's notation has there.
_FOR_A_PARSER = re.compile(rf"{_ARGUMENTS_WORD}|{TOKEN}")
_NAME_AFTERWARDS = re.compile(r"""["']?\s*+,\s*+["'](?:tool_)?name["']\s*+:\s*+["']([\w.-]++)["']""")
#: An argument's name, from its first character, with the colon or equals sign after it.
_KEY = re.compile(r"""(?<![\w.$@-])([\w.$@-]++)\\?["']?\s*+[:=]""")
#: A bracket, or else an escape or a quoted text, in which brackets do not count.
_BRACKET_OR_TEXT = re.compile(
    r"""[\[\]{}()] | \\. | "(?:[^"\\]|\\.)*+"? | (?<!\w)'(?:[^'\\]|\\.)*+'?""", re.VERBOSE | re.DOTALL
)
#: The text before a name, as in `<invoke name="`.
_IN_AN_ATTRIBUTE = re.compile(r"""<[^<>\n]*+(?:(?<==)|(?<==["']))\Z""")
_MARKUP_FOLLOWS = re.compile(r"""\s*+<|["'][^<>\n]{0,40}+[<>]|>""")
#: An argument's name, as in `<parameter name="id">` or `<id>`.
_KEY_IN_A_TAG = re.compile(r"""(?:param|arg|key)[^\n]{0,30}?[="'>]([\w.-]++)["'<>]|<(?=([\w.-]++)>)""")
_TAG = re.compile(TAG)
_LIST_ENDS = re.compile(r"\}?\s*+\]")


class WrittenCall(NamedTuple):
    """A call that takes up `text[start:end]`. `arguments` is their text, in whatever notation."""

    name: str
    arguments: str
    notation: Notation
    start: int
    end: int


def written_calls(text: str, tools: Mapping[str, Tool]) -> Iterator[WrittenCall]:
    """Each call to one of `tools` that `text` spells out, in order. A name alone is no call."""
    position = 0
    while word := _WORD.search(text, position):
        position, call = word.end(), None
        if tool := _named(word[0], tools):
            call, position = _in_brackets(text, word, tool)
            call = call or _in_tags(text, word, tool, tools)
        elif word[0] in ("arguments", "parameters"):
            call, position = _with_name_last(text, word, tools)
        if call:
            # Never back over brackets that have been read, which would take quadratic time.
            position = max(position, call.end)
            yield call


def closing_bracket(text: str, opening: int) -> int:
    """Just past the bracket that closes the one at `opening`, or the end of `text` if none does."""
    depth = 0
    for piece in _BRACKET_OR_TEXT.finditer(text, opening):
        depth += (piece[0] in "[{(") - (piece[0] in "]})")
        if not depth:
            return piece.end()
    return len(text)


def _named(word: str, tools: Mapping[str, Tool]) -> Tool | None:
    """The tool that `word` names, perhaps within a namespace, as in `functions.find`."""
    return tools.get(word) or tools.get(word.rpartition(".")[2])


def _in_brackets(text: str, name: re.Match[str], tool: Tool) -> tuple[WrittenCall | None, int]:
    """The call, if brackets with the tool's arguments follow its name, and where to read on."""
    if text.startswith("(", name.end()):
        between = ""
    elif found := _UP_TO_BRACE.match(text, name.end(), name.end() + _REACH):
        between = found[0]
    else:
        return None, name.end()
    opening = name.end() + len(between)
    end = closing_bracket(text, opening)
    arguments = text[opening:end]
    notation: Notation = "plain"
    if "<" in between or text.endswith((">", ">call:"), 0, name.start()):
        notation = "tags"
    elif _FOR_A_PARSER.search(between) or between == "\n" or _LIST_ENDS.match(text, end, end + _REACH):
        notation = "wire"
    keys = set(_KEY.findall(arguments))
    is_call = not keys or not keys.isdisjoint(_parameters(tool)) or _FOR_A_PARSER.search(between)
    return WrittenCall(tool.name, arguments, notation, name.start(), end) if is_call else None, end


def _with_name_last(
    text: str, word: re.Match[str], tools: Mapping[str, Tool]
) -> tuple[WrittenCall | None, int]:
    """As `_in_brackets`, for `{"arguments": {...}, "name": "find"}`."""
    between = _UP_TO_BRACE.match(text, word.end(), word.end() + _REACH)
    if not between or not between[0].startswith(('"', "'")):
        return None, word.end()
    end = closing_bracket(text, between.end())
    name = _NAME_AFTERWARDS.match(text, end, end + _REACH)
    if not name or not (tool := _named(name[1], tools)):
        return None, end
    return WrittenCall(tool.name, text[between.end() : end], "wire", word.start(), name.end()), end


def _in_tags(text: str, name: re.Match[str], tool: Tool, tools: Mapping[str, Tool]) -> WrittenCall | None:
    """The call, if the name is in markup that goes on to its arguments. It ends with the last tag."""
    start, reach = name.start(), name.end() + _REACH
    if not _MARKUP_FOLLOWS.match(text, name.end(), reach):
        return None
    keys = {key[1] or key[2] for key in _KEY_IN_A_TAG.finditer(text, name.end(), reach)}
    has_an_argument = not keys.isdisjoint(_parameters(tool))
    if not has_an_argument and not _IN_AN_ATTRIBUTE.search(text, max(start - _REACH, 0), start):
        return None
    others = (word.start() for word in _WORD.finditer(text, name.end()) if _named(word[0], tools))
    end = max(text.rfind(">", start, next(others, len(text))) + 1, name.end())
    arguments = _TAG.sub(" ", text[name.end() : end].partition(">")[2])
    return WrittenCall(tool.name, arguments, "tags", start, end)


def _parameters(tool: Tool) -> Mapping[str, object]:
    return tool.parameters.get("properties") or {}
