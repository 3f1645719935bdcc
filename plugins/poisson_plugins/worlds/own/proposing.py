"""Where the values of one tool's argument come from: world.toml, its entity, or else its schema."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.own.keys import as_taken
from poisson_plugins.worlds.own.pools import FIXED, examples_of, proposals
from poisson_plugins.worlds.own.slots import Slot
from poisson_plugins.worlds.own.spellings import plainest
from poisson_tasks.schemas import gist

if TYPE_CHECKING:
    from poisson_plugins.worlds.own.binding import Binding

#: The acts whose `name` is that of their own record, or of its copy.
_NAMING = ("update", "edit", "modify", "patch", "change", "rename", "duplicate", "copy", "clone")
_PROSE = re.compile(r"\b(description|text|content|body|message)$")


def proposals_for(binding: "Binding", slot: Slot, count: int) -> Iterator[Any]:
    """About `count` values, which may not fit."""
    use = binding.use
    examples = examples_of(slot.dotted, use.examples) or _of_the_entity(binding, slot, count)
    name = f"{binding.kind.noun} {slot.name}" if gist(slot.name) == "name" else slot.name
    about = gist(" ".join([binding.job, use.ask, use.entity, *slot.path[:-1]]))
    values = proposals(slot.shape, name, count, examples, binding.job, about)
    return (plainest(slot.shape, value) for value in values)


def _of_the_entity(binding: "Binding", slot: Slot, count: int) -> Sequence[Any]:
    """Ids, states or names like those that the entity's records have, if the argument takes one."""
    kind = binding.kind
    if binding.use.does == "create" and slot.is_scalar and kind.field_of(slot) == kind.key_field:
        stream = Stream(FIXED, "chosen keys")
        return [as_taken(kind.keys.draw(stream), slot) for _ in range(count)]
    if slot.choices or slot.form is None:
        return []
    if kind.status and slot.path == kind.status.path:
        return kind.status.choices
    if _names_its_record(binding, slot):
        return [name for name in kind.naming.new_names(count, binding.job) if slot.form.admits(name)]
    return []


def _names_its_record(binding: "Binding", slot: Slot) -> bool:
    use, kind = binding.use, binding.kind
    names = map(gist, (kind.name_field, "name", "new name", f"{kind.noun} name"))
    is_a_name = gist(kind.field_of(slot)) in names and not _PROSE.search(gist(slot.name))
    return is_a_name and bool(use.entity) and (use.does != "act" or use.ask.startswith(_NAMING))
