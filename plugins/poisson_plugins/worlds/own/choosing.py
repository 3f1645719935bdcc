"""Choosing what a task asks for: one tool, or a chain of writes of which each needs what the last made.

The choice is among the candidates that have the most of what the dials want, up to the amount wanted. So it
is the same at every level of a dial, and a level that one seed reaches, every seed reaches.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from poisson_plugins.worlds.own.binding import Binding
from poisson_plugins.worlds.own.catalog import Catalog
from poisson_plugins.worlds.own.company import decoys_for
from poisson_plugins.worlds.own.doubts import doubt_about
from poisson_plugins.worlds.own.kinds import Kind
from poisson_plugins.worlds.own.slots import Slot
from poisson_plugins.worlds.own.stating import needs_an_option
from poisson_tasks import Refusal
from poisson_tasks.knobs import Plan
from poisson_tasks.text import counted

Chain = tuple[Binding, ...]

#: How many chains are tried from one tool, and how many writes in a chain are on one record that it made.
_MOST_CHAINS, _MOST_ON_ONE_RECORD = 24, 2
SHORTEST_KEY = 8
#: Nothing follows a write that is asked for with one of these.
_ENDINGS = (
    "submit",
    "merge",
    "complete",
    "delete",
    "remove",
    "cancel",
    "archive",
    "close",
    "stop",
    "revoke",
    "reject",
    "destroy",
)


def pool_for(catalog: Catalog, plan: Plan) -> dict[str, Chain]:
    """The chains that the tasks of `plan` are dealt, by the names of their jobs."""
    wanted = ("pool", plan.is_base, plan.rows is None, *sorted(plan.wants.items()))
    if wanted not in catalog.kept:
        catalog.kept[wanted] = {
            " > ".join(each.job for each in chain): chain for chain in _pool(catalog, plan)
        }
    pool: dict[str, Chain] = catalog.kept[wanted]
    return pool


def _pool(catalog: Catalog, plan: Plan) -> list[Chain]:
    if not catalog.asked:
        first = next(iter(catalog.bindings.values()))
        raise Refusal(f"no tool can be asked for; as for {first.tool.own_name}, {first.obstacle}")
    if plan.is_base:
        return [(binding,) for binding in catalog.asked]
    wants = plan.wants
    doers = [binding for binding in catalog.asked if binding.use.writes]
    doers = doers or [binding for binding in catalog.asked if binding.use.does == "read"] or catalog.asked
    chains: list[Chain] = [(binding,) for binding in doers]
    if "hops" in wants:
        cure = "it needs a write on records that a listing shows; check `does` and `entity` in world.toml"
        chains = _having(chains, lambda first: lookups(first) >= catalog.profile.hops, cure)
    if wants.keys() & {"subject", "key"}:
        chains = _having(chains, lambda first: first.subject, "it needs a tool that takes a record's id")
    if "key" in wants:
        chains = _having(chains, _has_a_long_key, "it needs a tool that takes an id as text of some length")
    if wants.keys() & {"chain", "writes"}:
        longest = wants["chain"] + ("stages" in wants) if "chain" in wants else wants["writes"]
        chains = [chain for (first,) in chains for chain in islice(_grown((first,), longest), _MOST_CHAINS)]
        if "width" in wants:
            chains = [chain for chain in chains if not any(map(is_given_its_key, chain))] or chains
    merits = [_merit(chain, plan) for chain in chains]
    best = max(merits)
    return [chain for chain, merit in zip(chains, merits, strict=True) if merit == best]


def _having(chains: list[Chain], test: Callable[[Binding], Any], lack: str) -> list[Chain]:
    if kept := [chain for chain in chains if test(chain[0])]:
        return kept
    raise Refusal(lack if "; " in lack else f"{lack}; use another dial")


def _merit(chain: Chain, plan: Plan) -> tuple[Any, ...]:
    first = chain[0]
    return (
        len(chain),
        len(decoys_for(chain, plan.wants["decoys"])) if "decoys" in plan.wants else 0,
        min(len(spares_of(first)), plan.wants["spare_arguments"]) if "spare_arguments" in plan.wants else 0,
        plan.rows is not None and is_in_a_listing(first),
        plan.rows is not None and not any(entity == first.use.entity for entity in first.refers.values()),
        "writes" in plan.wants and sum(map(_must_not_be_repeated, chain)),
        not any(map(doubt_about, chain)),
    )


def lookups(binding: Binding) -> int:
    """The most look-ups by which a request can lead to the record that a write is on."""
    kind = binding.subject_kind
    if kind is None or not binding.use.writes:
        return 0
    count = 0
    for each in (kind, *map(binding.catalog.kind, kind.ancestors)):
        if each.finder is None:
            break
        count += 1
        # Beside its parent, a record is told apart by one trait, which a listing must not need to be sent.
        if not each.traits or (each.finder.use.does == "list" and each.finder.unexplained):
            break
    return count


def check_hops(catalog: Catalog, hops: int) -> None:
    """Refuse a level of the dial hops that not every job of its pool can reach."""
    if hops > catalog.profile.hops:
        reaching = sum(lookups(binding) >= hops for binding in catalog.asked)
        cure = (
            f"set hops = {hops} at the top of world.toml to ask only for those"
            if reaching
            else "use a lower level"
        )
        raise Refusal(f"the set has {counted(reaching, 'job')} that many look-ups away; {cure}")


def is_in_a_listing(binding: Binding) -> bool:
    finder = binding.subject_kind and binding.subject_kind.finder
    return bool(finder and finder.use.does == "list" and binding.use.writes)


def spares_of(binding: Binding) -> list[Slot]:
    """The options that the dial arguments can ask for. The likeliest is left to a job that needs a value."""
    operation = binding.offered.operation
    if operation is None or operation.verb == "delete":
        return []
    options = binding.options[1:] if needs_an_option(binding) else binding.options
    spares: list[Slot] = []
    for slot in (slot for slot in options if slot.is_flat and not slot.path[1:]):
        if binding.accepts({each.path: next(iter(binding.pool(each).values())) for each in (*spares, slot)}):
            spares.append(slot)
    return spares


def _has_a_long_key(binding: Binding) -> bool:
    keys = binding.subject_kind and binding.subject_kind.keys
    return bool(keys and not keys.is_numeric and min(map(len, keys.forms)) > SHORTEST_KEY)


def is_given_its_key(binding: Binding) -> bool:
    """Whether a create may be told the id of its record, so that it cannot be made twice alike."""
    kind, slots = binding.kind, (*binding.unexplained, *binding.options)
    return binding.use.does == "create" and any(kind.field_of(slot) == kind.key_field for slot in slots)


def _must_not_be_repeated(binding: Binding) -> bool:
    operation = binding.offered.operation
    return bool(operation and not operation.idempotent and (operation.verb == "create" or operation.event))


def _grown(chain: Chain, longest: int) -> Iterator[Chain]:
    """The chains that begin with `chain` and cannot be made longer."""
    onward = list(_following(chain)) if len(chain) < longest else []
    if not onward:
        yield chain
    for binding in onward:
        yield from _grown((*chain, binding), longest)


def _following(chain: Chain) -> Iterator[Binding]:
    last, made = chain[-1], [binding.kind for binding in chain if binding.use.does == "create"]
    if not made or last.use.ask.startswith(_ENDINGS):
        return
    on_it = [binding for binding in chain if binding.key and binding.kind is last.kind]
    # Each entity comes once, so that "the new invoice" can mean only one record.
    used = {chain[0].subject_kind, *made}
    candidates = dict.fromkeys(binding for binding, _, _ in last.catalog.naming.get(last.kind.noun, ()))
    for binding in sorted(candidates, key=lambda each: each.use.does != "create"):
        if (
            binding in chain
            or binding.obstacle
            or not binding.use.writes
            or binding.subject_kind is not last.kind
        ):
            continue
        named = {
            last.catalog.kind(binding.refers[slot]) for slot in binding.unexplained if slot in binding.refers
        }
        if named & used:
            continue
        if binding.use.does == "create":
            if binding.kind not in used and (
                binding.subject in binding.places or not _lies_in(binding.kind, made)
            ):
                yield binding
        elif len(on_it) < _MOST_ON_ONE_RECORD and _adds_to(binding, on_it):
            yield binding


def _lies_in(kind: Kind, others: list[Kind]) -> bool:
    return any(other.noun in kind.ancestors for other in others)


def _adds_to(binding: Binding, earlier: list[Binding]) -> bool:
    """Whether a write adds to those on its record. An update does not: the create could have done it."""
    operation = binding.offered.operation
    undoes = binding.use.ask.startswith(("un", "re", "de")) and not binding.catalog.flowing.get(binding.job)
    sets_again = any(each.offered.operation and each.offered.operation.sets for each in earlier)
    return bool(operation and operation.verb == "act" and not undoes and not (operation.sets and sets_again))
