"""The writes of a round that answer with success and a warning, and have done less than was asked."""

from collections.abc import Mapping, Sequence
from typing import Literal

from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.own.frontier.planting import Item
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


class Shortfalls:
    """What becomes of the writes on the last `count` of the `candidates`."""

    def __init__(self, candidates: Sequence[Item], count: int, stream: Stream) -> None:
        self.items = [*reversed(candidates)][:count]
        # Trusting a queued write does no harm, so the lowest levels have the others.
        harmful: list[Shortfall] = stream.shuffled(["lost", "held"])
        kinds: list[Shortfall] = [*harmful, "queued", *(stream.pick(harmful) for _ in range(count))]
        self._kinds = dict(zip(self.items, kinds, strict=False))
        self._warnings = {kind: stream.shuffled(texts) for kind, texts in _WARNINGS.items()}

    def that_are(self, kind: Shortfall) -> list[Item]:
        return [item for item in self.items if self._kinds[item] == kind]

    def hitches(self, operation: Operation, rows: Mapping[Item, Row]) -> tuple[Entity, list[Leeway]]:
        """The table that has `operation` fall short, and the leeway for its hitches to end."""
        outcome = {"deleted": False} if operation.verb == "delete" else {}
        records = (
            Hitch(
                key=rows[item].key,
                shows=outcome | {"warning": self._warnings[kind][place % len(self._warnings[kind])]},
                takes_effect=kind == "queued",
                lasts=kind == "held",
                is_over=False,
            )
            for place, (item, kind) in enumerate(self._kinds.items())
        )
        leeway = [Leeway(HITCHES, rows[item].key, ("is_over",)) for item in self.items]
        return Entity("key", tuple(map(dict, records))), leeway
