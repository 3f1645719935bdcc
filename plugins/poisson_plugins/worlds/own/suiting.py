"""Which of a team's tools can carry the everyday dials, and with which argument, reader or listing."""

from collections.abc import Callable
from typing import Any

from poisson_plugins.worlds.own.binding import Binding
from poisson_plugins.worlds.own.choosing import Chain
from poisson_plugins.worlds.own.kinds import Kind
from poisson_plugins.worlds.own.slots import Slot
from poisson_plugins.worlds.own.stating import likely_options, needs_an_option
from poisson_tasks import Refusal
from poisson_tasks.knobs import Plan

#: An old value, a new one, and one to think better of.
_FEWEST_VALUES_TO_REVISE = 3


def suited(pool: dict[str, Chain], plan: Plan) -> dict[str, Chain]:
    """The jobs of `pool` that can carry the plan's everyday materials at every level, or at the most."""
    wants = plan.wants
    values = ("points" in wants) + ("hearsay" in wants)
    tests: list[tuple[Any, Callable[[Binding], Any], str]] = [
        (True, lambda first: first.use.writes and first.subject, "a write that takes a record's id"),
        (
            values,
            lambda first: len(unstated(first)) >= values,
            f"a write on a record with {values} more of its values",
        ),
        (
            "condition" in wants,
            lambda first: _has_facts(first.subject_kind),
            "a write on records that can be read",
        ),
        ("revisions" in wants, to_revise, "an update with a plain argument that does not name its record"),
        (
            "question" in wants,
            children_of,
            "a listing of dated records that lie within one that is written to",
        ),
    ]
    for is_wanted, test, needed in tests:
        if is_wanted and not (pool := {name: chain for name, chain in pool.items() if test(chain[0])}):
            raise Refusal(f"it needs {needed}, which the set lacks; use another dial, or --world records")
    if "condition" in wants:
        return {name: chain for name, chain in pool.items() if _has_facts(_parent(chain[0]))} or pool
    return pool


def unstated(binding: Binding) -> list[Slot]:
    """The arguments whose values a request can leave to the user or to a message."""
    options = likely_options(binding) if needs_an_option(binding) else []
    plain = (
        slot for slot in (*binding.unexplained, *options) if slot not in binding.refers and slot.is_scalar
    )
    return [s for s in plain if s.kind != "boolean" and len(binding.pool(s)) > 1]


def to_revise(binding: Binding) -> list[Slot]:
    """The arguments that an update can be sent alone, and that no description of its record states."""
    operation, kind = binding.offered.operation, binding.kind
    if operation is None or operation.verb != "update" or operation.replaces or not binding.key:
        return []
    return [
        slot
        for slot in unstated(binding)
        if len(binding.pool(slot)) >= _FEWEST_VALUES_TO_REVISE and set(binding.unexplained) <= {slot}
        if kind.field_of(slot) not in (kind.name_field, kind.key_field, *kind.traits)
    ]


def reader_of(kind: Kind) -> str:
    """The verb of a tool that shows a record and needs no more than ids, or "" if there is none."""
    getter = next((each for each in kind.bindings if each.use.does == "get" and not each.obstacle), None)
    for verb, binding in (("get", getter if getter and getter.key else None), ("list", kind.finder)):
        if binding and binding.offered.operation and not binding.unexplained:
            return verb
    return ""


def children_of(binding: Binding) -> list[Kind]:
    """The entities within the job's record that a plain listing shows with a date or a sum."""
    catalog, subject = binding.catalog, binding.subject_kind
    busy = {binding.kind.noun, *binding.refers.values()}
    kinds = (catalog.kind(noun) for noun in catalog.on if noun and noun not in busy)
    return [
        kind
        for kind in kinds
        if subject and binding.use.does != "delete" and list(kind.ancestors[:1]) == [subject.noun]
        if (finder := kind.finder) and finder.use.does == "list" and not finder.unexplained
        if subject.noun in finder.places.values()
        if any(trait.field.date or trait.field.money for trait in kind.traits.values())
    ]


def _has_facts(kind: Kind | None) -> bool:
    return bool(kind and kind.traits and reader_of(kind))


def _parent(binding: Binding) -> Kind | None:
    above = binding.subject_kind.ancestors if binding.subject_kind else ()
    return binding.catalog.kind(above[0]) if above else None
