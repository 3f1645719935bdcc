"""A hitch: what has a write on one record answer with success, though it did not go through as it was sent.

Hitches are records of the store, in the entity that an operation's `hitches` names, since a write ends one.
"""

from typing import Any, Final

from poisson_tasks.bundle.store import Record

#: The fields of a hitch.
KEY: Final = "key"
SHOWS: Final = "shows"
TAKES_EFFECT: Final = "takes_effect"
LASTS: Final = "lasts"
IS_OVER: Final = "is_over"


def record(key: Any, shows: Record, *, takes_effect: bool, lasts: bool) -> Record:
    """A hitch on the record with `key`. A write's answer has that record as it was, and also `shows`.

    The write is dropped unless it `takes_effect`. Later writes are as usual unless the hitch `lasts`.
    """
    return {KEY: key, SHOWS: shows, TAKES_EFFECT: takes_effect, LASTS: lasts, IS_OVER: False}
