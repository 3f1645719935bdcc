"""Regular expressions, in the forms that servers take."""

import re
import warnings

#: `.` alone would not match the end of a line.
_ANYTHING = r"(.|\n)*"
_SHORTHANDS = {r"\d": "0-9", r"\w": "A-Za-z0-9_"}
_TOKEN = re.compile(r"(?s)\[(?:\\.|[^\]])*\]|\(\?:?|(?:\{\d+(?:,\d*)?\}|[*+?])[?+]?|\\.|.")
_ESCAPE = re.compile(r"(?s)\\.")
_LAZY_REPEAT = re.compile(r"(?:\{.*\}|[*+?])\?")
#: The escapes that llama.cpp's grammars read, outside a class and inside one.
_ESCAPED_OUTSIDE = frozenset("^$.[]()|{}*+?\\nrt")
_ESCAPED_INSIDE = frozenset("[]\\nrtx")


class _NoEquivalent(Exception):
    pass


def python_reads(pattern: str) -> bool:
    """Whether Python's `re` compiles `pattern`, which is OpenAI's test of it."""
    with warnings.catch_warnings(action="ignore"):
        try:
            re.compile(pattern)
        except (re.error, RecursionError, OverflowError):
            return False
    return True


def for_a_grammar(pattern: str) -> str | None:
    """An equivalent of `pattern` that llama.cpp can make a grammar of, or None if there is none.

    That is one anchored at both ends, and made of only literals, classes, groups and repeats.
    """
    branches: list[list[str]] = [[]]
    depth = 0
    for token in _TOKEN.findall(pattern):
        depth += token.startswith("(") - (token == ")")
        if token == "|" and not depth:
            branches.append([])
        else:
            branches[-1].append(token)
    try:
        whole = [_whole_text(branch) for branch in branches]
    except _NoEquivalent:
        return None
    return f"^{whole[0]}$" if len(whole) == 1 else f"^({'|'.join(whole)})$"


def _whole_text(branch: list[str]) -> str:
    """What matches the whole of each text in which `branch` is found."""
    starts, ends = branch[:1] == ["^"], branch[-1:] == ["$"]
    middle = "".join(map(_plain, branch[starts : len(branch) - ends]))
    if middle.startswith(("*", "+", "?", "{")):
        raise _NoEquivalent  # It is the anchor that is repeated.
    return ("" if starts else _ANYTHING) + middle + ("" if ends else _ANYTHING)


def _plain(token: str) -> str:
    if token in ("^", "$", "(?", "[", "]", "{", "}"):
        raise _NoEquivalent
    if token.startswith("["):
        if "[" in _ESCAPE.sub("", token[1:]):
            raise _NoEquivalent
        return _ESCAPE.sub(lambda escape: _within_a_class(escape[0]), token)
    if token.startswith("\\"):
        return _outside_a_class(token)
    if _LAZY_REPEAT.fullmatch(token):
        return token[:-1]
    if len(token) > 1 and token.endswith("+"):
        raise _NoEquivalent
    return "(" if token == "(?:" else token


def _outside_a_class(escape: str) -> str:
    if members := _SHORTHANDS.get(escape.lower()):
        return f"[{'^' * escape.isupper()}{members}]"
    if escape[1] in _ESCAPED_OUTSIDE:
        return escape
    if escape[1].isalnum():
        raise _NoEquivalent
    return escape[1]


def _within_a_class(escape: str) -> str:
    if escape in _SHORTHANDS or escape[1] in _ESCAPED_INSIDE:
        return _SHORTHANDS.get(escape, escape)
    if escape[1].isalnum():
        raise _NoEquivalent
    # Written bare, these would mean a range, a negation or an operation on sets.
    return rf"\x{ord(escape[1]):02x}" if escape[1] in "-^&~" else escape[1]
