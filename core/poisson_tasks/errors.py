"""The one error that a user is meant to read."""

from collections.abc import Iterable


class Refusal(ValueError):
    """What was asked cannot be done. The message is one line that names the place and the cure."""


def suggest(typed: str, known: Iterable[str]) -> str:
    """The cure for an unknown name: the nearest known one, or else the choices."""
    import difflib

    names = sorted(known)
    if nearest := difflib.get_close_matches(typed, names, n=1):
        return f"did you mean {nearest[0]}?"
    more = ", ..." if len(names) > 16 else ""
    return f"choose from {', '.join(names[:16])}{more}" if names else "there are none"
