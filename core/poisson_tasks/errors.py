"""The one error that a user is meant to read."""

from collections.abc import Iterable

from poisson_tasks.text import printable

_MOST_CHOICES = 16


class Refusal(ValueError):
    """What was asked cannot be done. The message is one line that names the place and the cure."""

    def __init__(self, message: object) -> None:
        # It often quotes a user's file, which may hold anything.
        super().__init__(printable(" ".join(str(message).splitlines())))


def suggest(typed: str, known: Iterable[str]) -> str:
    """The cure for an unknown name: the nearest known one, or else the choices."""
    import difflib

    names = sorted(known)
    if nearest := difflib.get_close_matches(typed, names, n=1):
        return f"did you mean {nearest[0]}?"
    more = ", ..." if len(names) > _MOST_CHOICES else ""
    return f"choose from {', '.join(names[:_MOST_CHOICES])}{more}" if names else "there are none"
