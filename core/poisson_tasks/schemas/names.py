"""What a property's name says about its value."""

import re
from functools import lru_cache

_IDENTIFYING = frozenset(
    ("id", "pid", "sid", "uuid", "guid", "uid", "gid", "arn", "urn", "slug", "number", "sha")
)
_NO_PLURALS = frozenset(("dns", "nfs", "sms", "mms", "tls", "aws", "ios", "saas", "cors", "news", "series"))
_WORD = r"IPv\d|[A-Z]{2,}s?\d*(?![a-z])|[A-Z]?[^\W_A-Z]+|[A-Z]"


@lru_cache(maxsize=16_384)
def words(name: str) -> tuple[str, ...]:
    """The lower-case words of a name, however it is spelled: `orderID`, `order_id` or `Order-Id`."""
    return tuple(word.lower() for word in re.findall(_WORD, name))


def singular(word: str) -> str:
    """`word` without the ending of a plural, or of a verb such as "copies"."""
    if word in _NO_PLURALS:
        return word
    if word.endswith("ies") and len(word) > 4 and word not in ("movies", "cookies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "shes", "ches", "xes", "choes", "statuses", "aliases")):
        return word[:-2]
    return (
        word[:-1] if word.endswith("s") and len(word) > 2 and not word.endswith(("ss", "us", "is")) else word
    )


@lru_cache(maxsize=16_384)
def gist(name: str) -> str:
    """The words of `name`, each in the singular, with a space between them."""
    return " ".join(map(singular, words(name)))


@lru_cache(maxsize=16_384)
def is_identifier(name: str) -> bool:
    """Whether a property of this name holds the id of something."""
    *before, last = gist(name).split(" ")
    return last in _IDENTIFYING and not (last == "number" and before[-1:] in (["phone"], ["page"], ["line"]))
