"""A team's listings, fitted to a job for which they must be read to the end."""

import re
from collections.abc import Collection

from msgspec.structs import replace

from poisson_plugins.worlds.own.binding import Binding
from poisson_plugins.worlds.own.inference.prose import default_in_prose
from poisson_tasks.bundle import Filter, Operation

_SIGNS_OF_MORE = re.compile(r"\$(total|pages|more|next)")


def fitted_listing(
    operation: Operation, binding: Binding, choices: Collection[str], list_field: str
) -> Operation:
    """A listing that filters by the fields in `choices`, and whose last page can be told from the others.

    It does not filter by `list_field`, since no schema says whether a record needs any item or all.
    """
    slots = (slot for slot in binding.slots.all.values() if slot.is_flat and not slot.path[1:])
    fields = {slot.name: binding.kind.field_of(slot) for slot in slots}
    filters = {argument: Filter(field, "among") for argument, field in fields.items() if field in choices}
    paging = operation.paging
    if paging and paging.style != "key" and not _SIGNS_OF_MORE.search(str(operation.answer)):
        # A full page is then the only sign, so it has the size that the tool states, or else the largest.
        slot = binding.slots.all.get(paging.size_argument)
        stated = slot and (slot.shape.note("default") or default_in_prose(slot))
        size = stated if type(stated) is int and stated > 0 else paging.largest
        paging = replace(paging, size=min(size, paging.largest))
    kept = {
        argument: each
        for argument, each in operation.filters.items()
        if not list_field or each.field != list_field
    }
    return replace(operation, filters=kept | filters, paging=paging)
