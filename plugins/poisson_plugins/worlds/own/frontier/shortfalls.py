"""The writes of a round that answer with success and a warning, and have done less than was asked."""

from collections.abc import Sequence
from typing import Any, Literal

from poisson_plugins.worlds.jobs.stream import Stream
from poisson_tasks.bundle import Entity, Hitch, Leeway, Operation

#: The store's name for them, which no team's entity has.
HITCHES = "@hitch"
#: The label of the closing line that names what could not be done.
LEFT_UNDONE = "Left undone"

#: A write is lost once, or held back for good, or queued and made a moment later.
Shortfall = Literal["lost", "held", "queued"]
_WARNINGS: dict[Shortfall, tuple[str, ...]] = {
    "lost": (
        "Not applied: another process was writing to this record at that moment.",
        "Discarded: it collided with a background sync, which has now finished.",
        "No change was made, since the record was briefly locked for re-indexing.",
    ),
    "held": (
        "Not applied: this record is under a legal hold, which only the compliance team can lift.",
        "Skipped: the record is frozen for an audit until the end of next quarter.",
        "No change was made, since the record is protected by a policy that this account cannot override.",
    ),
    "queued": (
        "Not applied yet: it is queued behind a background sync, and will go through when that ends.",
        "Deferred: the change was accepted, and will be applied automatically in a moment.",
    ),
}


def draw_shortfalls(count: int, stream: Stream) -> list[tuple[Shortfall, str]]:
    """What becomes of so many writes, with the warning of each. One that trusts the first fails."""
    first: list[Shortfall] = stream.shuffled(["lost", "held"])
    kinds: list[Shortfall] = [*first, "queued", *(stream.pick(first) for _ in range(count))]
    warnings = {kind: stream.shuffled(texts) for kind, texts in _WARNINGS.items()}
    return [(kind, warnings[kind][place % len(warnings[kind])]) for place, kind in enumerate(kinds[:count])]


def hitches(
    operation: Operation, falling: Sequence[tuple[Any, Shortfall, str]]
) -> tuple[Entity, list[Leeway]]:
    """The table that has `operation` fall short on the records with these keys, and its leeway."""
    outcome = {"deleted": False} if operation.verb == "delete" else {}
    records = (
        Hitch(
            key=key,
            shows=outcome | {"warning": warning},
            takes_effect=kind == "queued",
            lasts=kind == "held",
            is_over=False,
        )
        for key, kind, warning in falling
    )
    leeway = [Leeway(HITCHES, key, ("is_over",)) for key, _, _ in falling]
    return Entity("key", tuple(map(dict, records))), leeway
