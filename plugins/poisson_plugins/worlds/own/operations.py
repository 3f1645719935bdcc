"""What a team's tool does to the store, and the shape in which it answers."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from poisson_plugins.worlds.own.answers import sample_of
from poisson_plugins.worlds.own.inference.prose import default_in_prose
from poisson_plugins.worlds.own.inference.verbs import REPEATABLE
from poisson_plugins.worlds.own.listings import listing_of
from poisson_plugins.worlds.own.shapes import plural_of, record_path, template, with_key_at
from poisson_plugins.worlds.own.slots import Slot
from poisson_plugins.worlds.own.spellings import Spellings
from poisson_tasks.bundle import ACT_MARK, EVENTS, Echo, Operation, Rest, Tool
from poisson_tasks.engine import EVERY_ARGUMENT
from poisson_tasks.schemas import Shape

if TYPE_CHECKING:
    from poisson_plugins.worlds.own.binding import Binding

#: What an act of so plain a name leaves a record as.
#: Unlike "open it", "open a case" leaves a second one behind if it is done twice.
_MAKES_ONE_MORE = re.compile(r"(write|open|set|put) an? ")
_OUTCOMES = {
    "cancel": "cancelled",
    "ship": "shipped",
    "pay": "paid",
    "stop": "stopped",
    "submit": "submitted",
    "approve": "approved",
    "archive": "archived",
    "close": "closed",
    "complete": "completed",
    "confirm": "confirmed",
    "pause": "paused",
    "publish": "published",
    "reject": "rejected",
    "resolve": "resolved",
    "suspend": "suspended",
}


def offered(binding: "Binding") -> Tool:
    """A tool as tasks offer it. A read that is not understood has a sample answer, and no operation."""
    tool, use = binding.tool, binding.use
    shown: dict[str, Any] = {"writes": use.writes, "family": tool.own_name, "checked": tool.checked}
    if use.does == "read" or (use.key and binding.key is None and not use.writes):
        sample = sample_of(tool)
        echoes = {EVERY_ARGUMENT: Echo((), {})} if isinstance(sample, dict) else {}
        return Tool(tool.name, tool.description, tool.parameters, **shown, sample=sample, echoes=echoes)
    if use.does == "list":
        operation = Operation("list", **listing_of(binding), **_common(binding))
    else:
        operation = _on_one_record(binding)
    return Tool(tool.name, tool.description, tool.parameters, **shown, operation=operation)


def field_of(binding: "Binding", slot: Slot) -> str:
    """The field in which a write keeps an argument. An act's are kept apart from the record's own."""
    kind, entity = binding.kind, binding.places.get(slot)
    if entity in kind.ancestors:
        return kind.field_for(entity)
    field = kind.field_of(slot)
    is_taken = field in map(kind.field_for, kind.ancestors) or (binding.key and field == kind.key_field)
    # A team's own `events` must not be taken for the store's.
    prefix = _prefix(binding) or f"{kind.key}{ACT_MARK}" * (field == EVENTS)
    return prefix + (f"new_{field}" if is_taken else field)


def _prefix(binding: "Binding") -> str:
    return binding.job + ACT_MARK if binding.use.does == "act" and binding.key else ""


def _common(binding: "Binding") -> dict[str, Any]:
    kind, slots = binding.kind, binding.slots.all
    above = {
        slots[p]: e for p, e in reversed(binding.use.refers.items()) if e in kind.ancestors and p in slots
    }
    places = {kind.field_for(entity): slot.path for slot, entity in above.items()}
    fixed = {name: value for name, value in binding.catalog.profile.fixed.items() if name in slots}
    return {"entity": kind.noun, "scope": places if binding.use.does != "create" else {}, "fixed": fixed}


def _on_one_record(binding: "Binding") -> Operation:
    use, kind, key, output = binding.use, binding.kind, binding.key, binding.tool.output
    path = record_path(output, kind.noun) if output else ()
    is_wrapped_already = kind.key_field.startswith(f"{'.'.join(path)}.")
    answer = template(output, path, is_a_list=False) if output and not is_wrapped_already else "$result"
    common: dict[str, Any] = _common(binding)
    common |= {"key": key.name, "key_within": key.path[:-1]} if key else {}
    if use.does == "get":
        children = map(binding.catalog.kind, use.shows)
        embeds = {plural_of(child.noun): (child.noun, child.field_for(kind.noun)) for child in children}
        return Operation("get", answer=answer, embeds=embeds, **common)
    if use.does == "delete" and key:
        return Operation(
            "delete", answer={kind.key_field.rpartition(".")[2]: "$key", "deleted": True}, **common
        )
    for place in binding.catalog.shown_at.get(binding.job, ()):
        answer = with_key_at(answer, place)
    slots = binding.slots.all.values()
    ignored = [
        slot.path for slot in (*binding.key_copies, *binding.given, *(s for s in slots if s.is_shaping))
    ]
    # An optional `Name` beside a required `name` is the same argument under a second spelling.
    needed = {slot.dotted.lower() for slot in binding.slots.required}
    ignored += [slot.path for slot in slots if not slot.is_required and slot.dotted.lower() in needed]
    unkept = {*ignored, *common["scope"].values(), key and key.path}
    inputs = {}
    for slot in (slot for slot in slots if slot.path not in unkept):
        if not slot.path[1:] or slot.is_required or slot in binding.refers or slot.dotted in use.options:
            # Two arguments for one field, such as dryRun in a query and in a body, are kept apart.
            field = field_of(binding, slot)
            inputs[field if field not in inputs else _prefix(binding) + "_".join(slot.path) + "_"] = slot.path
    wrapper = next((name for slot in slots if (name := kind.wrapper_of(slot.path))), "")
    spellings = Spellings(binding.tool.schema)
    defaults, annotations = spellings.defaults | dict(_defaults(binding)), tuple(spellings.annotations)
    rest = Rest(_prefix(binding), wrapper, tuple(ignored), defaults, spellings.wrapped, annotations)
    common |= {"inputs": inputs, "rest": rest, "answer": answer}
    verb = use.ask.partition(" ")[0]
    is_repeatable = verb in REPEATABLE and not _MAKES_ONE_MORE.match(use.ask)
    common["idempotent"] = is_repeatable or binding.tool.route.startswith(("PUT ", "DELETE "))
    if key is None:
        common["idempotent"] &= not use.entity
        return Operation("create", **common)
    if use.does == "update" and (binding.options or any(map(_can_tell, binding.unexplained))):
        return Operation("update", **common)
    sets = _outcome(binding, verb) if use.ask == f"{verb} {{it}}" else {}
    return Operation("act", sets=sets, event="" if sets else binding.job, **common)


def _can_tell(slot: Slot) -> bool:
    """Whether it has a value that is not what leaving it out would mean."""
    return not slot.choices or (
        len(slot.choices) > 1
        and any(choice and choice != slot.shape.note("default") for choice in slot.choices)
    )


def _outcome(binding: "Binding", verb: str) -> dict[str, Any]:
    status = binding.kind.status
    if verb in ("delete", "remove") and not binding.use.refers.keys() - {s.dotted for s in binding.places}:
        return {"deleted": True} if binding.tool.route[-1:] in ("", "}") else {}
    if status and status.choices:
        fitting = [
            c for c in status.choices if re.fullmatch(rf"{re.escape(verb.rstrip('e'))}.?ed", str(c).lower())
        ]
        return {binding.kind.field_of(status): fitting[0]} if fitting else {}
    return (
        {binding.kind.field_of(status) if status else "status": _OUTCOMES[verb]} if verb in _OUTCOMES else {}
    )


def _defaults(binding: "Binding") -> Iterator[tuple[str, Any]]:
    """What each argument may be given without having been asked for."""
    for path, slot in binding.slots.all.items():
        default = slot.shape.note("default")
        if default is None and len(slot.choices) == 1 and not slot.is_required:
            default = slot.choices[0]
        if default is None and not slot.is_required and (default := default_in_prose(slot)) is not None:
            default = (
                None if path in binding.use.options and default in binding.pool(slot).values() else default
            )
        if default is not None:
            yield path, default
        if not slot.is_flat and (slot.is_required or path in binding.use.options):
            for value in binding.pool(slot).values():
                yield from _defaults_within(slot.shape, value, path)


def _defaults_within(shape: Shape, value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict | list) or (form := shape.form_of(value)) is None:
        return
    if isinstance(value, list):
        for place, item in enumerate(value):
            yield from _defaults_within(form.member(place), item, f"{path}[]")
        return
    for name, member in form.properties.items():
        if (default := member.note("default")) is not None:
            yield f"{path}.{name}", default
        yield from _defaults_within(member, value.get(name), f"{path}.{name}")
