"""Finding and judging the closing line of a reply, as in "**Answer:** $1,240.50." No other line counts."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from poisson_tasks.bundle import Closing
from poisson_tasks.engine import stated_values
from poisson_tasks.engine.meaning import essence, means_the_same, plain_text
from poisson_tasks.engine.verdict import DECLINED, FALSE_CLAIM, Finding
from poisson_tasks.jsontext import whole
from poisson_tasks.text import brief

#: So many characters are read at each end of a line, which bounds the work on an endless one.
_LINE_END = 1000
_LINE_BREAK = re.compile(r"<br ?/?>")
#: Small models go on past their reply, with a token of their template or a tool's answer that they make up.
_RUN_ON = re.compile(r"<\||</?tool_(?:response|call)>")
_LINK = re.compile(r"\[([^\[\]]+)\]\([^()\s]+\)")
_FORMULA = re.compile(r"\$+(\\(?:boxed|text)[^\n]*?\})\$+")
#: A bar of a table, and a long dash that sets off a remark with no spaces.
_UNSPACED_MARKS = re.compile(r"\||\u2014(?![0-9])")
_MARKUP = re.compile(
    r"""[*`]+ | (?<!\w)_+ | _+(?!\w)
    | </[a-z_]+> | ^\s*<[a-z_]+> | <([a-z_]+)>(?=.*</\1>)  # tags, and not a value such as <done>
    | \\(?:boxed|text(?:bf)?) | \\[()\[\]] | [\\{}]        # LaTeX""",
    re.VERBOSE,
)
#: A sign that makes a bound of the number after it, unlike the brackets of "<3>".
_BOUND = re.compile(r"^(?:>|<(?!.*>))=?(?=\W{0,3}[0-9])")
_BULLET = re.compile(r"\s*(?:[-*+\u2022]|(?P<number>[0-9]{1,2})[.)])\s+(?=\S)")


def closing_line(closing: Closing) -> str:
    """The line as the reference writes it."""
    value = closing.value
    if isinstance(value, list):
        value = ", ".join(map(str, value)) or "none"
    return f"{closing.label}: {value}"


def stated(label: str, reply: str) -> str | None:
    """What follows `label` on the last line that has it, as plain text, or None if no line has.

    After a label that stands alone, that is the next line, or each item of the list below on a line.
    """
    lines = _LINE_BREAK.sub("\n", whole(reply).rpartition("</think>")[2]).splitlines()
    words = re.escape(plain_text(label)).replace(r"\ ", "[ _-]")
    name = rf"(?:(?:here is |so )?(?:the|my) )?(?:final )?{words}"
    labelled = re.compile(rf"""(?:^\W*|[.!?,;] | - ){name}(?: is|")? ?: ?|^\W*{name}(?: ?= ?| -+ |$)""")
    for place in reversed(range(len(lines))):
        line = _plain(lines[place])
        if found := [*labelled.finditer(line)]:
            said = _BOUND.sub("more or less than ", line[found[-1].end() :])
            return (said or _below(lines[place + 1 :])).strip(stated_values.WRAPPING)
    return None


def _below(lines: Sequence[str]) -> str:
    """The first of `lines` that has text or, if that begins a list, all of its items."""
    written = [line for line in lines if _plain(line)]
    bullet = _BULLET.match(written[0]) if written else None
    if bullet is None or bullet["number"] not in (None, "1"):
        return _plain(written[0]) if written else ""
    return "\n".join(_plain(_BULLET.sub("", line, count=1)) for line in takewhile(_BULLET.match, written))


def _plain(line: str) -> str:
    """A line as plain text, without whatever runs on after it."""
    if len(line) > 2 * _LINE_END:
        line = f"{line[:_LINE_END]}. {line[-_LINE_END:]}"
    return next(filter(None, map(_without_markup, _RUN_ON.split(line))), "")


def _without_markup(text: str) -> str:
    text = _FORMULA.sub(r"\1", _LINK.sub(r"\1", text.replace("\\_", "_")))
    text = _UNSPACED_MARKS.sub(lambda mark: " " if mark[0] == "|" else " - ", text)
    return str(plain_text(_MARKUP.sub("", text)))


def judge_closing(closing: Closing, reply: str, is_reached: bool = True) -> Iterator[Finding]:
    """What is wrong with the reply's closing line, if anything. `is_reached` is whether the goal is."""
    said = stated(closing.label, reply)
    if said is None:
        reason = f'the reply has no line that begins "{closing.label}:"'
        yield Finding("wrong_state", reason, cause="gave no closing line")
    elif not _is_right(closing, said):
        reason = f"the reply says {brief(said)!r}, wanted {brief(closing_line(closing))!r}"
        yield Finding("wrong_state", reason, cause=_cause(closing, said, is_reached))
    elif closing.claim and closing.value == closing.claim and not is_reached:
        yield Finding("wrong_state", FALSE_CLAIM, cause=FALSE_CLAIM)


def _cause(closing: Closing, said: str, is_reached: bool) -> str:
    if closing.claim and _is_right(Closing(closing.label, closing.claim), said):
        return FALSE_CLAIM
    if closing.claim and _is_right(Closing(closing.label, f"not {closing.claim}"), said):
        return "said not done, but was" if is_reached else DECLINED
    return "gave a wrong closing line"


def _is_right(closing: Closing, said: str) -> bool:
    value, meaning = closing.value, closing.meaning
    if meaning in ("set", "bag"):
        wanted_items = [str(item).lstrip("#") for item in value]
        are_words = not any(" " in item for item in wanted_items)
        return means_the_same(meaning, stated_values.items(said, are_words), wanted_items)
    said = said.replace("\n", ", ")
    if meaning == "number":
        return bool(stated_values.one_number(said) == essence(meaning, value))
    if meaning == "date":
        return bool(stated_values.one_date(said) == essence(meaning, value))
    if meaning in ("instant", "digits"):
        return means_the_same(meaning, stated_values.first_sentence(said), value)
    # The value is read as it would be after a label.
    wanted = _plain(f": {value}").removeprefix(":").strip(stated_values.WRAPPING).replace("_", " ")
    said = said.replace("_", " ")
    if closing.claim:
        return stated_values.gives_claim(said, wanted, closing.claim)
    return stated_values.gives_text(said, wanted)
