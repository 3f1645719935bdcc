"""Whether a reply states something, anywhere in it: "30" holds for "$30.00", and not for "130".

A text is cut into words and numbers, apart from its case, punctuation and Markdown. A statement holds if
its own words and numbers come in a row.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import lru_cache

from poisson_tasks.bundle import Matcher
from poisson_tasks.engine.matchers import is_within, pattern_finder, spelled
from poisson_tasks.engine.matching import shown
from poisson_tasks.engine.meaning import essence, plain_text
from poisson_tasks.engine.stated_values import NUMBER_WORDS, ONES, TENS, dates_in
from poisson_tasks.engine.verdict import Finding
from poisson_tasks.jsontext import whole
from poisson_tasks.text import brief

#: A word, or the value of a number.
Token = str | Decimal

#: Scripts that put no space between words, so that each character counts as one.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"[^\W\d_{_UNSPACED}]"
_CURRENCY = "[$\u00a2-\u00a5\u20a0-\u20bf]"
#: Left to be compiled on first use, since that takes as long as importing the rest of the engine.
_TOKEN = rf"""(?x)
    (?P<moment>      [0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}} | [0-9]{{1,2}}(?:/[0-9]{{1,4}}){{2}}
                   | [0-9]{{1,2}}(?::[0-9]{{2}}){{1,2}} ) (?![0-9])
    | (?: (?<![\w)%]) (?P<minus>-) {_CURRENCY}? | usd | eur | gbp )?
      (?P<number> (?: (?<![\w.]) \. )? [0-9]++ (?:[.,'][0-9]++){{0,20}}+ ) (?! k\b | {_LETTER}++[0-9] )
    | (?:{"|".join(TENS)}) - (?:{"|".join(ONES[1:10])}) \b
    | [^\W_{_UNSPACED}]++ | [%{_UNSPACED}]"""
_SPACED_THOUSANDS = re.compile(r"(?<![\w.,])[0-9]{1,3}(?:[\u00a0\u202f\u2009][0-9]{3}){1,6}+(?![0-9])")
#: Each way to write a number, with its marks for thousands and for the point.
_NOTATIONS = (
    (
        re.compile(r"(?:0?|[1-9][0-9]*|[1-9][0-9]{0,2}(?:[,'][0-9]{2,3})*[,'][0-9]{3})(?:\.[0-9]+)?"),
        ",'",
        ".",
    ),
    (re.compile(r"(?:0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:[.'][0-9]{3})+),[0-9]{1,2}"), ".'", ","),
)
_SYNONYMS = {"percent": "%"}
#: A word of at least so many letters is also stated by its plural, its past and its gerund.
_SHORTEST_STEM = 4


def judge_statements(statements: Sequence[Matcher], reply: str) -> Iterator[Finding]:
    """A finding for each of `statements` that the reply does not make."""
    for statement in statements:
        if not states(statement, reply):
            wanted = shown(spelled(statement))
            reason = f"the last reply does not state {wanted}: {brief(reply.rpartition('</think>')[2])!r}"
            yield Finding("wrong_state", reason, cause=f"did not state {wanted}")


def states(statement: Matcher, reply: str) -> bool:
    """Whether `reply` makes the statement: a text, one of several, a pattern, or a number in a range."""
    reply = reply.rpartition("</think>")[2]
    if statement.test == "one_of":
        return any(states(part, reply) for part in statement.parts)
    if statement.test == "pattern":
        return pattern_finder(statement.value)(whole(reply))
    if statement.test == "range":
        return any(is_within(statement, token) for token in _tokens(reply))
    text = str(statement.value)
    if re.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}", text) and isinstance(day := essence("date", text), date):
        return day in dates_in(plain_text(reply).replace("*", ""))
    wanted, said = [*map(_inflected, _tokens(text))], _tokens(reply)
    if not wanted:
        return text.strip() in reply
    return any(
        all(said[start + place] in forms for place, forms in enumerate(wanted))
        for start in range(len(said) - len(wanted) + 1)
    )


@lru_cache(maxsize=8)
def _tokens(text: str) -> list[Token]:
    joined = _SPACED_THOUSANDS.sub(lambda found: "'".join(found[0].split()), text)
    return [token for found in re.finditer(_TOKEN, plain_text(joined)) for token in _read(found)]


def _read(found: re.Match[str]) -> Iterator[Token]:
    if found["moment"]:
        time = found[0].removesuffix(":00") if found[0].count(":") == 2 else found[0]
        yield time.removeprefix("0")
    elif not (digits := found["number"]):
        word = found[0]
        yield Decimal(NUMBER_WORDS[word]) if word in NUMBER_WORDS else _SYNONYMS.get(word, word)
    elif (number := _number(digits)) is not None:
        yield number.copy_negate() if found["minus"] else number
    else:
        # A list with no spaces, or else a code such as 007 or 1.2.3.
        yield from (part if (number := _number(part)) is None else number for part in digits.split(","))


def _number(digits: str) -> Decimal | None:
    for notation, thousands, point in _NOTATIONS:
        if digits and notation.fullmatch(digits):
            return Decimal(re.sub(f"[{thousands}]", "", digits).replace(point, "."))
    return None


def _inflected(token: Token) -> set[Token]:
    if not (isinstance(token, str) and token.isalpha() and len(token) >= _SHORTEST_STEM):
        return {token}
    stems = token, token.removesuffix("e"), token + token[-1]
    return {token, f"{token}s", *(stem + ending for stem in stems for ending in ("es", "ed", "ing"))}
