"""Text made from a regular expression.

Only the expression's structure is parsed here; the validator says which characters a class holds.
Anchors and lookarounds are passed over, so the text is a proposal that must still be checked.
"""

import re
import string
from functools import lru_cache
from typing import NamedTuple

from poisson_plugins.worlds.values.dice import Dice
from poisson_tasks.schemas import fits

_TOKEN = r"""(?sx)
    \( (?: \? (?: <?[=!] | P?<\w+> | [a-z-]*:? ) )?                            # the start of a group
  | \[ (?: \\. | \[:\w+:\] | [^\]] )* \]                                       # a class
  | (?: \{\d+(?:,\d*)?\} | [*+?] ) \??                                         # a repeat
  | \\ (?: [pPu]\{[^}]*\} | u[0-9a-fA-F]{4} | x[0-9a-fA-F]{2} | . )            # an escape
  | ."""
_REPEATS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_ANCHORS = ("^", "$", r"\b", r"\B", r"\A", r"\Z", r"\z")
_LONGEST = 10_000


class _Letters(NamedTuple):
    #: Those that a person would use, and all that are printable.
    plain: str
    any: str


class _Piece(NamedTuple):
    what: "_Letters | _Alternatives"
    least: int = 1
    most: int | None = 1


_Alternatives = list[list[_Piece]]


def from_pattern(pattern: str, dice: Dice, stretch: int, wild: bool = False) -> str:
    """Text for `pattern`, with open repeats about `stretch` long. `wild` uses every character allowed."""
    text: list[str] = []

    def add(alternatives: _Alternatives) -> None:
        for what, least, most in dice.pick(alternatives) if len(alternatives) > 1 else alternatives[0]:
            usual = stretch if isinstance(what, _Letters) else dice.between(0 if most == 1 else 1, 1 + wild)
            for _ in range(
                min(max(least, usual if most is None else min(usual, most)), _LONGEST - len(text))
            ):
                if isinstance(what, _Letters):
                    letters = what.any if wild else what.plain
                    text.append(dice.pick(letters) if len(letters) > 1 else letters)
                else:
                    text.append("")  # So that nested repeats of nothing come to an end too.
                    add(what)

    add(_parsed(pattern))
    return "".join(text)


@lru_cache(maxsize=1024)
def _parsed(pattern: str) -> _Alternatives:
    # Each open group, with whether its text counts.
    groups: list[tuple[_Alternatives, bool]] = [([[]], True)]
    for token in re.findall(_TOKEN, pattern):
        alternatives = groups[-1][0]
        pieces = alternatives[-1]
        if token[0] == "(":
            groups.append(([[]], token[-1] not in "=!"))
        elif token == ")" and len(groups) > 1:
            inner, counts = groups.pop()
            groups[-1][0][-1].append(_Piece(_not_empty(inner) if counts else [[]]))
        elif token == "|":
            alternatives.append([])
        elif pieces and (repeat := _repeat(token)):
            pieces[-1] = _Piece(pieces[-1].what, *repeat)
        elif token not in _ANCHORS:
            pieces.append(_Piece(_letters(token)))
    return _not_empty(groups[0][0])


def _not_empty(alternatives: _Alternatives) -> _Alternatives:
    return [pieces for pieces in alternatives if pieces] or [[]]


def _repeat(token: str) -> tuple[int, int | None] | None:
    if token[0] != "{" or token == "{":
        return _REPEATS.get(token[0])
    bounds = token.strip("{}?").split(",")
    return int(bounds[0]), int(bounds[-1]) if bounds[-1] else None


@lru_cache(maxsize=1024)
def _letters(token: str) -> _Letters:
    if len(token) == 1 and token != ".":
        return _Letters(token, token)
    coded = [
        chr(int(code, 16)) for code in re.findall(r"\\[ux]\{?(?![dD][89a-fA-F])([0-9a-fA-F]{2,4})", token)
    ]
    candidates = dict.fromkeys([*string.printable, *token, *coded, *"éßαя中"])
    try:
        held = [letter for letter in candidates if fits({"pattern": f"^{token}$"}, letter)]
    except ValueError:  # A back reference means nothing on its own.
        held = []
    tiers = (string.ascii_lowercase, string.ascii_uppercase, string.digits, "-_./: ", held)
    plain = next((found for tier in tiers if (found := [letter for letter in tier if letter in held])), [])
    plain += [digit for digit in string.digits if digit in held and digit not in plain]
    visible = [
        letter for letter in held if letter.isascii() and letter.isprintable() and letter not in ' "\\'
    ]
    return _Letters("".join(plain), "".join(visible or plain))
