"""A tool while the passes of inference are at work on it."""

import re
from dataclasses import dataclass, field

from poisson_plugins.worlds.own.inference.naming import Name
from poisson_plugins.worlds.own.profile import Does
from poisson_plugins.worlds.own.slots import Slot, Slots
from poisson_tasks.own import OwnTool
from poisson_tasks.schemas import gist

#: With "id", these name another record of the kind that a tool puts in order.
NEIGHBOURS = ("after", "before")
_COUNTS = re.compile(r"\b(index|position|(thought|try|step|row|column|attempt|sequence) number)$")
#: An integer that cannot reach this is a position or a count, and no id.
_LEAST_ROOM_FOR_IDS = 100_000
#: Shorter text is a code, such as a country's.
_SHORTEST_ID = 4


@dataclass(slots=True)
class Guess:
    """What has been worked out so far. The fields from `does` to `shows` are those of `Use`."""

    tool: OwnTool
    name: Name
    slots: Slots
    writes: bool
    is_guessed: bool
    does: Does | None = None
    entity: str = ""
    key: str = ""
    refers: dict[str, str] = field(default_factory=dict)
    shows: list[str] = field(default_factory=list)
    #: The argument that picks what the tool does, and the one value that requests give it.
    switch: tuple[Slot, str] | None = None
    #: If it only links its record to another or parts the two, the path's word for such links.
    links: str = ""

    def place(self, does: Does, entity: str = "", key: str = "") -> None:
        self.does, self.entity, self.key = does, entity, key
        self.refers.pop(key, None)

    @property
    def needs(self) -> list[str]:
        """The entities that its required arguments name, in their order, its own record apart."""
        return [entity for path, entity in self.refers.items() if self.slots.all[path].is_required]


def can_be_a_key(slot: Slot) -> bool:
    """Whether a slot has room for the ids of many records."""
    form = slot.form
    if form is None or slot.choices or form.kind not in ("string", "integer", "number"):
        return False
    is_a_date = any("date" in format for format in form.said("format"))
    return (
        not is_a_date
        and not _COUNTS.search(gist(slot.name))
        and min(form.said("maxLength"), default=_SHORTEST_ID) >= _SHORTEST_ID
        and min(form.said("maximum"), default=_LEAST_ROOM_FOR_IDS) >= _LEAST_ROOM_FOR_IDS
    )
