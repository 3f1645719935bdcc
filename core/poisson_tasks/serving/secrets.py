"""Taking secrets out of an agent's command line, reply and last words, which are stored and shown on cards.

A secret is known by the variable that holds it, by where it stands, or by looking random. The texts are
short, so hiding a word too many costs little.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from string import punctuation
from urllib.parse import quote, quote_plus, unquote

_HIDDEN = "[hidden]"
#: A shorter value is a placeholder or a switch.
_SHORTEST_SECRET = 4
_SHORTEST_SETTING = 8

_SECRET_WORD = r"(?:key|token|secret|pass(?:word|wd|phrase)?|pwd|credentials?|auth|cookie|sig|signature)"
_SECRET_NAME = re.compile(rf"{_SECRET_WORD}(?:_|$)|secret|password", re.IGNORECASE)
#: In each, the group is the secret.
_PLACES = (
    # The password of a URL, which may hold an @ or a / unescaped, and then a token in place of its user.
    re.compile(r"://[^\s:/]*+:(?!\d+/)(\S+)@"),
    re.compile(r"://([^\s:/@]++)@"),
    re.compile(r"\b[\w.-]++:(?!//)([^\s:@]++)@(?=[\w.-]++[:(/])"),
    re.compile(r"\b(?:Bearer|Basic) ++([^\s'\"]++)"),
    re.compile(
        rf"""(?:{_SECRET_WORD}|authorization)\\?["']?\s*+[=:]\s*+(?!Bearer|Basic)
        ("[^"]*+"|'[^']*+'|[^\s&;,]++)""",
        re.IGNORECASE | re.VERBOSE,
    ),
    re.compile(rf"(?<!\S)--[\w-]*{_SECRET_WORD} ++('[^']*+'|\S++)", re.IGNORECASE),
)
_AMOUNT = re.compile(r"\W*(?:[0-9]{1,3}|[0-9,]+[.,][0-9]+)\W*")
_TOKEN = re.compile(r"[\w+-]++=*+")
_RANDOM = re.compile(r"(?<![a-z0-9])(?=[a-z]*+[0-9])(?=[0-9]*+[a-z])[a-z0-9]{16}", re.IGNORECASE)


def without_secrets(text: str, every_variable: bool = False, public: str = "") -> str:
    """`text` with its secrets hidden. `every_variable` also hides values whose names give nothing away.

    A reply is judged, so give it the `public` text of its task: whatever that shows stays, and so do amounts.
    """
    shown = public.casefold()

    def is_public(found: str) -> bool:
        return bool(shown) and (
            found.strip(punctuation).casefold() in shown or bool(_AMOUNT.fullmatch(found))
        )

    held = {
        spelling: f"${name}"
        for name, value in os.environ.items()
        for secret in _secrets_in(name, value, every_variable)
        for spelling in _spellings(secret)
        if len(spelling) >= _SHORTEST_SECRET and spelling in text and not is_public(spelling)
    }
    if held:
        longest_first = sorted(held, key=len, reverse=True)
        text = re.sub("|".join(map(re.escape, longest_first)), lambda found: held[found[0]], text)
    for place in _PLACES:
        text = place.sub(lambda found: found[0] if is_public(found[1]) else _with_group_hidden(found), text)
    return _TOKEN.sub(
        lambda token: _HIDDEN if _RANDOM.search(token[0]) and not is_public(token[0]) else token[0], text
    )


def secret_hider() -> Callable[[str, object], str]:
    """A quick function that hides in a text the secrets that variables hold now, unless a task shows them."""
    held = {
        secret: f"${name}"
        for name, value in os.environ.items()
        for secret in _secrets_in(name, value, every_variable=False)
        if len(secret) >= _SHORTEST_SETTING
    }
    longest_first = sorted(held, key=len, reverse=True)

    def hide(text: str, task: object) -> str:
        for secret in longest_first:
            if secret in text and secret.casefold() not in repr(task).casefold():
                text = text.replace(secret, held[secret])
        return text

    return hide


def _secrets_in(name: str, value: str, every_variable: bool) -> Iterator[str]:
    if value.startswith("/") and os.path.exists(value.partition(os.pathsep)[0]):  # noqa: PTH110
        return
    if _SECRET_NAME.search(name) or (every_variable and len(value) >= _SHORTEST_SETTING):
        yield from map(str.strip, value.splitlines())
    # A driver's error quotes the password apart from the address that it came in.
    for place in _PLACES:
        yield from (found[1].strip("\"'") for found in place.finditer(value))


def _spellings(secret: str) -> set[str]:
    as_bytes = os.fsencode(secret)
    escaped = json.dumps(secret)[1:-1], repr(secret)[1:-1], quote(as_bytes, safe=""), quote_plus(as_bytes)
    return {secret, unquote(secret), *escaped}


def _with_group_hidden(found: re.Match[str]) -> str:
    if found[1].strip("\"'").removeprefix("$") in os.environ and "$" in found[1]:
        return found[0]
    return found.string[found.start() : found.start(1)] + _HIDDEN + found.string[found.end(1) : found.end()]
