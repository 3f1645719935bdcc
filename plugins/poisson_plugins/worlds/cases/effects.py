"""Whether a logged call only read, where there is no tool file to tell."""

from typing import Final

from poisson_tasks.own import Effect
from poisson_tasks.schemas import words

#: Words that are a verb of reading even after a namespace, as in `orders_get`, and are never a noun.
_PLAIN_VERBS: Final = frozenset(("get", "find", "fetch", "retrieve", "describe"))
_OPENING_VERBS: Final = _PLAIN_VERBS | {
    "search",
    "lookup",
    "list",
    "read",
    "look",
    "show",
    "view",
    "count",
    "check",
    "calculate",
}
#: Words by which a name goes on to a write, as in `get_or_create` and `check_in`.
_TURNS: Final = frozenset(("and", "or", "then"))
_CHECKS_THAT_WRITE: Final = (["check", "in"], ["check", "out"], ["check", "off"])


def effect_by_name(name: str) -> Effect:
    """A read if the name plainly says so, and otherwise a write."""
    said = [*words(name)] or [name]
    begins_as_a_read = said[0] in _OPENING_VERBS or not _PLAIN_VERBS.isdisjoint(said[1:2])
    is_a_read = begins_as_a_read and _TURNS.isdisjoint(said) and said[:2] not in _CHECKS_THAT_WRITE
    return "read" if is_a_read else "write"
