"""What all parts of a task share.

Tools, steps, cues and history each name their `part`: one of those below, or the dial that added them.
The model never sees it; the pin ledger compares arms part by part.
"""

from functools import partial
from typing import Any, Final, Literal

from msgspec import Struct
from msgspec.json import decode

from poisson_tasks.jsontext import encode

#: The `part` of the tools and steps that the world laid for the job.
ROUTE: Final = "route"
#: The `part` of the tools that only fill the block.
FILLER: Final = "filler"
#: The `part` of whatever lengthens a control arm.
PADDING: Final = "padding"

#: How two values are compared: as they are; as the same text, number, digits, date, instant, set or bag; or
#: not at all, where "any" will do.
Meaning = Literal["exact", "text", "number", "digits", "date", "instant", "set", "bag", "any"]


class Hashed(Struct, frozen=True, omit_defaults=True, gc=False):
    """A part of a task, whose encoding goes into the task's id. A field at its default is left out.

    JSON holds no cycle, so the garbage collector need not look at one.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        # Only the default object itself is omitted, so pickle's equal copy of one would change the id.
        return partial(decode, type=type(self)), (encode(self),)
