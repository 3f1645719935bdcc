"""Reading the value that a closing line gives: a number, a date, a list or a text.

Each reader takes what follows the label, in lower case and without Markdown. It passes over a remark on the
value, and takes no value that is denied or is offered beside another.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal

#: The quotes and brackets that a value may stand in.
WRAPPING = "\"'<>[]\u00ab\u00bb "

ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
NUMBER_WORDS = {word: number for number, word in enumerate(ONES)} | {
    f"{tens}-{ONES[ones]}" if ones else tens: 10 * place + ones
    for place, tens in enumerate(TENS, 2)
    for ones in range(10)
}

#: Where a value ends and a remark on it, or a courtesy, begins.
_REMARK = re.compile(
    r"""[.!;,:]+ (?:\s|$) | \s?\( | \s[^\w\s/&] | [^\w\x00-\x7f]
    | \s (?:as|because|since|due[ ]to|successfully) \b""",
    re.VERBOSE,
)
_SENTENCE_END = re.compile(r"[.!](?:\s|$)|\s[-(]")
#: A remark in brackets, unless it offers an alternative.
_ASIDE = re.compile(r"(?<=\S) ?\((?!or\b)[^()]*\)?")
_ALTERNATIVE = re.compile(r"\W*(?:(?:or|maybe|perhaps|possibly)\b|/)")
#: What, coming before a value, says that it is not the answer.
_DENIAL = re.compile(
    r"""\b (?:not|than|least|most|over|under|before|after) [^\w:]* $
    | \b (?:cannot|can't|could[ ]not|couldn't|unable|unknown) \b""",
    re.VERBOSE,
)

_NUMBER = re.compile(
    r"""(?P<marks> [^\w\s.]{0,4} )  # a minus and a currency's sign, in either order
    (?P<digits> [0-9]{1,3} (?:[, ][0-9]{3})+ (?![0-9]) (?:\.[0-9]+)? | [0-9]+ (?:\.[0-9]+)?
              | (?<![a-z]) \.[0-9]+ )""",
    re.VERBOSE,
)
#: What may not follow the number.
_ANOTHER_NUMBER = re.compile(
    rf"""[.,e-][0-9]                                                      # more digits
    | k\b | \+ | [ ] (?:hundred|thousand|million|billion) \b              # a larger number
    | [,;] [ ]? [^\w\s]? [0-9.,]++ \W* (?:$ | or\b | and\b | [0-9])       # a list
    | [ ]* (?:[ +] | \band\b) [ ]* [^\w\s(]? [0-9]
    | \D{{0,12}} (?:\b(?:or|to|maybe|perhaps|possibly)\b | /) \D{{0,6}} [0-9]  # an alternative
    | [ ]or[ ] (?:more|less|fewer|{"|".join(ONES + TENS)}) \b""",
    re.VERBOSE,
)
#: An amount as much of Europe writes it, such as "1.240,50". Fewer than three decimals tell it from "1,240".
_DECIMAL_COMMA = re.compile(
    r"(?<![0-9.,])([0-9]{1,3}(?:[. ][0-9]{3})+|[0-9]+),([0-9]{1,2})(?![0-9]|[.,][0-9])"
)
#: What leads up to the number.
_LEAD = re.compile(
    r"""(?:(?!\.[ ]).)* = (?![^=+]*\+)           # a sum in the first sentence, unless that follows the sign
    | the[ ] [^.;]*? [ ]is[ ] (?=\D{0,4}[0-9])  # as in "the total of order 12 is" """,
    re.VERBOSE,
)

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH, _DAY = f"(?P<month>{'|'.join(_MONTHS)})[a-z]*\\.?", "(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_DATES = (
    re.compile(r"(?P<year>[0-9]{4})[-/.](?P<month>[0-9]{1,2})[-/.](?P<day>[0-9]{1,2})(?![0-9])"),
    re.compile(rf"\b{_DAY}[ -](?:of )?{_MONTH},?[ -](?P<year>[0-9]{{4}})"),
    re.compile(rf"\b{_MONTH} {_DAY},? (?P<year>[0-9]{{4}})"),
)

#: What may come before an id, as in "the order #".
_NOUN_BEFORE_AN_ID = re.compile(r"(?:[a-z]+:? ){0,3}[\"'#]?")


def first_sentence(said: str) -> str:
    """`said` up to the end of its sentence, or to a remark after a dash or in brackets."""
    return _SENTENCE_END.split(said)[0]


def one_number(said: str) -> Decimal | None:
    """The number that is given, or None."""
    said = _in_digits(_ASIDE.sub("", said))
    number = _NUMBER.search(said)
    if number is None or _DENIAL.search(said, 0, number.start()) or _ANOTHER_NUMBER.match(said, number.end()):
        return None
    size = Decimal(re.sub("[, ]", "", number["digits"]))
    return size.copy_negate() if "-" in number["marks"] else size


def _in_digits(said: str) -> str:
    """`said` from where its number is due, with that in digits and with a point before its decimals."""
    if lead := _LEAD.match(said):
        said = said[lead.end() :].strip()
    first_word = said.partition(" ")[0].rstrip(f",.!{WRAPPING}")
    if first_word in NUMBER_WORDS or first_word == "none":
        said = said.replace(first_word, str(NUMBER_WORDS.get(first_word, 0)), 1)
    said = re.sub(r"(?<=[0-9])'(?=[0-9]{3})", ",", said)
    return _DECIMAL_COMMA.sub(lambda found: f"{re.sub('[. ]', '', found[1])}.{found[2]}", said)


def one_date(said: str) -> date | None:
    """The date that is given, however often, or None."""
    said = re.sub(r"^([0-9]{4})([0-9]{2})([0-9]{2})\b", r"\1-\2-\3", said)
    said = re.split(r"(?<=[0-9])\. (?!or\b)", said)[0]
    days = set(dates_in(_ASIDE.sub("", said))) or set(dates_in(said))
    lead = re.split(rf"[0-9]|\b{_MONTH}", said)[0]
    return days.pop() if len(days) == 1 and not _DENIAL.search(lead) else None


def dates_in(said: str) -> Iterator[date]:
    """The dates that plain text spells out in full."""
    for pattern in _DATES:
        for found in pattern.finditer(said):
            month = int(found["month"]) if found["month"].isdigit() else _MONTHS.index(found["month"]) + 1
            with suppress(ValueError):
                yield date(int(found["year"]), month, int(found["day"]))


def items(said: str, are_words: bool) -> list[str]:
    """The items of a list, on one line or several. Spaces alone part them if they `are_words`."""
    lines = (first_sentence(_ASIDE.sub("", line)).partition(": ")[0] for line in said.splitlines())
    separator = r"[,;] ?(?:and )?| and | & " + ("| " if are_words else "")
    found = [item.strip(f"{WRAPPING}()#") for item in re.split(separator, ",".join(lines))]
    found = [item for item in found if re.search(r"\w", item)]
    says_none = found[:1] in (["none"], ["nothing"]) and not re.search("[0-9]", "".join(found))
    return [] if says_none else found


def gives_text(said: str, wanted: str) -> bool:
    """Whether `said` is the text `wanted`, and no second candidate follows it."""
    lead, found, rest = said.partition(wanted) if wanted else ("", "", said)
    if lead and not (found and _has_digits(wanted) and _NOUN_BEFORE_AN_ID.fullmatch(lead)):
        return False
    following = re.match(r"\W*[,;] ([^,;(]+)", rest)
    is_a_list = following is not None and _shape(_REMARK.split(following[1])[0]) == _shape(wanted)
    return _is_only_a_remark(rest) and not is_a_list and not _DENIAL.search(lead)


def gives_claim(said: str, wanted: str, claim: str) -> bool:
    """Whether `said` is `wanted`, which is `claim` or its denial, and does not go on to take that back."""
    said = re.sub(r"^\W+", "", said).replace("not-", "not ")
    rest, word = said.removeprefix(wanted), re.escape(claim)
    other_way = rf"\W+(?:not {word}|partly|partially|in part)\b" if wanted == claim else rf"\W+{word}\W*$"
    return said.startswith(wanted) and _is_only_a_remark(rest) and not re.match(other_way, rest)


def _is_only_a_remark(rest: str) -> bool:
    rest = rest.lstrip("\"'>])\u00bb")
    return not rest or bool(_REMARK.match(rest) and not _ALTERNATIVE.match(rest))


def _shape(text: str) -> tuple[int, bool]:
    """What candidates for one answer have in common: their number of words, and whether they have digits."""
    return len(text.removeprefix("and ").split()), _has_digits(text)


def _has_digits(text: str) -> bool:
    return any(map(str.isdigit, text))
