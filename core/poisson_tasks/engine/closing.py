"""Reading the closing line of a reply, as in "**Answer:** $1,240.50." Nothing else of the reply is judged."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any

from poisson_tasks.bundle import Closing
from poisson_tasks.engine.meaning import essence, means_the_same, plain_text
from poisson_tasks.engine.verdict import DECLINED, FALSE_CLAIM, Finding
from poisson_tasks.text import brief

#: No closing line is longer; this bounds the work on a reply that is one endless line.
_LONGEST_LINE = 2000
_MARKUP = re.compile(r"[*`]+|(?<!\w)_+|_+(?!\w)|</?[a-z]+>|\\(?:boxed|text(?:bf)?)|\\[()\[\]]|[\\{}|]")
#: Small models go on past their reply, with a token of their template or a tool's answer that they make up.
_RUN_ON = re.compile(r"<\||</?tool_(?:response|call)>")
_WRAPPING = "\"'<>[] "
#: Where a value ends and a remark on it, or a courtesy, begins.
_REMARK = re.compile(r"[.!;,:](?:\s|$)|\s[-(]|\s[^\w\s/&]|\s(?:because|since|due to|successfully)\b")
_SENTENCE_END = re.compile(r"[.!](?:\s|$)|\s[-(]")
_HEDGE = re.compile(r"\W*(?:or\b|/)")
_NUMBER = re.compile(
    r"""(?P<sign>-?) [^\w\s.]{0,3}
    (?P<digits> [0-9]{1,3} (?:[, ][0-9]{3})+ (?![0-9]) (?:\.[0-9]+)? | [0-9]+ (?:\.[0-9]+)? | \.[0-9]+ )""",
    re.VERBOSE,
)
#: What may not follow the number: more digits, a list of numbers, or an alternative.
_ANOTHER_NUMBER = re.compile(
    r"""[.,-][0-9]
    | [,;] [ ]? [^\w\s]? [0-9.,]++ \W* (?:$ | or\b | and\b | [0-9])
    | [ ]* (?:[ +] | \band\b) [ ]* [^\w\s(]? [0-9]
    | \D{0,12} (?:\bor\b | \bto\b | /) \D{0,6} [0-9]""",
    re.VERBOSE,
)
#: An amount as much of Europe writes it, such as "1.240,50". Two decimals tell it from "1,240" and "3,4".
_DECIMAL_COMMA = re.compile(r"(?<![0-9.,])([0-9]{1,3}(?:[. ][0-9]{3})+|[0-9]+),([0-9]{2})(?![0-9]|[.,][0-9])")
_DENIAL = re.compile(r"\b(?:not|than|least|most)\W*$")
_SMALL_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH, _DAY = f"(?P<month>{'|'.join(_MONTHS)})[a-z]*\\.?", "(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_DATES = (
    re.compile(r"(?P<year>[0-9]{4})[-/](?P<month>[0-9]{1,2})[-/](?P<day>[0-9]{1,2})"),
    re.compile(rf"\b{_DAY} (?:of )?{_MONTH},? (?P<year>[0-9]{{4}})"),
    re.compile(rf"\b{_MONTH} {_DAY},? (?P<year>[0-9]{{4}})"),
)


def closing_line(closing: Closing) -> str:
    """The line as the reference writes it."""
    value = closing.value
    return f"{closing.label}: {', '.join(map(str, value)) or 'none' if isinstance(value, list) else value}"


def stated(label: str, reply: str) -> str | None:
    """What follows `label` on the last line that has it, without Markdown, or None if no line has."""
    lines = [_bare(line[-_LONGEST_LINE:]) for line in reply.rpartition("</think>")[2].splitlines()]
    name = rf"(?:(?:here is |so )?(?:the|my) )?(?:final )?{re.escape(plain_text(label))}"
    labelled = re.compile(rf"(?:^\W*|[.!?,;]\s+){name}(?: is)? ?: ?|^\W*{name}(?: ?= ?| -+ |$)")
    for place in reversed(range(len(lines))):
        line = plain_text(lines[place])
        if found := [*labelled.finditer(line)]:
            below = (plain_text(later) for later in lines[place + 1 :] if later.strip())
            return str(line[found[-1].end() :] or next(below, "")).strip(_WRAPPING)
    return None


def _bare(line: str) -> str:
    """A line without its Markdown, and without whatever runs on after its text."""
    pieces = (_MARKUP.sub("", piece) for piece in _RUN_ON.split(line))
    return next((piece for piece in pieces if piece.strip()), "")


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
    if meaning == "number":
        return bool(_one_number(said) == essence(meaning, value))
    if meaning == "date":
        said = re.sub(r"^([0-9]{4})([0-9]{2})([0-9]{2})\b", r"\1-\2-\3", said)
        return list(dates_in(said.partition(" (")[0])) == [essence(meaning, value)]
    if meaning in ("set", "bag"):
        return means_the_same(meaning, _items(said), [str(item) for item in value])
    if meaning in ("instant", "digits"):
        return means_the_same(meaning, _SENTENCE_END.split(said)[0], value)
    wanted = plain_text(_MARKUP.sub("", str(value))).strip(_WRAPPING).replace("_", " ")
    said = said.replace("_", " ")
    if closing.claim:
        said = re.sub(r"^\W+", "", said).replace("not-", "not ")
        if re.match(rf"{re.escape(closing.claim)}\W+not {re.escape(closing.claim)}\b", said):
            return False
    rest = said.removeprefix(wanted).lstrip("\"'>]")
    return said.startswith(wanted) and (not rest or bool(_REMARK.match(rest) and not _HEDGE.match(rest)))


def _one_number(said: str) -> Decimal | None:
    """The first number, unless it is offered beside another."""
    said = _in_one_notation(said)
    first_word = said.partition(" ")[0].rstrip(",.!")
    if first_word == "none":
        return Decimal(0)
    if first_word in _SMALL_NUMBERS:
        said = said.replace(first_word, str(_SMALL_NUMBERS.index(first_word)), 1)
    number = _NUMBER.search(said)
    if number is None or _DENIAL.search(said, 0, number.start()) or _ANOTHER_NUMBER.match(said, number.end()):
        return None
    return Decimal(number["sign"] + re.sub("[, ]", "", number["digits"]))


def _in_one_notation(said: str) -> str:
    """`said` from the result of any sum that it shows, with a point before its decimals."""
    if "=" in (before_any_remark := said.partition(" (")[0]):
        said = said[before_any_remark.rindex("=") + 1 :].strip()
    said = re.sub(r"(?<=[0-9])'(?=[0-9]{3})", ",", said)
    return _DECIMAL_COMMA.sub(lambda found: f"{re.sub('[. ]', '', found[1])}.{found[2]}", said)


def dates_in(said: str) -> Iterator[date]:
    """The dates that plain text spells out in full."""
    for pattern in _DATES:
        for found in pattern.finditer(said):
            month = int(found["month"]) if found["month"].isdigit() else _MONTHS.index(found["month"]) + 1
            with suppress(ValueError):
                yield date(int(found["year"]), month, int(found["day"]))


def _items(said: str) -> list[Any]:
    listed = _SENTENCE_END.split(said)[0]
    items = [item.strip(_WRAPPING) for item in re.split(r"[,;] ?(?:and )?| and ", listed)]
    return [] if items == ["none"] else [item for item in items if item]
