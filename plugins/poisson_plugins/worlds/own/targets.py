"""Choosing what a task asks for: one tool, or a chain of them.

The choice is among the candidates that have the most of what the dials want, up to the amount wanted.
So it is the same at every level of a dial, and a level that one seed reaches, every seed reaches.
"""

from collections import defaultdict
from collections.abc import Mapping
from itertools import islice
from typing import Any, NamedTuple

from poisson_plugins.worlds.own.catalog import Entry, ToolIndex
from poisson_plugins.worlds.own.chains import Chain, chains
from poisson_tasks import Refusal
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import RESERVED_READS, Plan
from poisson_tasks.schemas import is_identifier

Wants = Mapping[str, int]

_FLOW_CURE = "declare a flow with --own-flow or [[own.flow]]; `poisson-tasks doctor` suggests some"


class Assignment(NamedTuple):
    """A chain of tools, and the arguments of the first that are set aside for dials."""

    chain: list[Entry]
    subject: str | None
    key: str | None
    spares: list[str]


def choose(catalog: ToolIndex, plan: Plan, draws: Draws) -> Assignment:
    """The target of one task. Seeds in a row go through the whole pool before any comes again."""
    wanted = (plan.runway, *sorted(plan.wants.items()))
    if wanted not in catalog.pools:
        catalog.pools[wanted] = _pool(catalog, plan)
    pool = catalog.pools[wanted]
    start = draws.deal("target", len(pool))
    # Finding a valid call takes time, so a tool is tried only when its turn comes.
    turns = (pool[(start + step) % len(pool)] for step in range(len(pool)))
    return _target(catalog, next(chain for chain in turns if catalog.entries[chain[0]].usable), plan.wants)


def stages_on_offer(plan: Plan, goal: int, length: int) -> int:
    """How many tools of a chain of `length` are offered, to reach the stage `goal`."""
    if plan.stages and goal > plan.stages:
        raise Refusal(f"a ladder of {plan.stages} is too short for a chain of {goal}; use a longer one")
    needed = plan.stages + 1 if plan.stages else goal
    if needed > length:
        cure = (
            "hold a longer ladder" if length > plan.wants["chain"] else f"use a lower level, or {_FLOW_CURE}"
        )
        raise Refusal(f"it needs a chain of {needed} tools, and the longest has {length}; {cure}")
    return needed if plan.stages else length


def decoy_count(catalog: ToolIndex, chain: list[Entry], wants: Wants) -> int:
    """How many tools are set aside as decoys. As many must be left as filler for them to stand in for."""
    doers = len(catalog.doers) - sum(entry.writes == catalog.doers[0].writes for entry in chain)
    others = len(catalog.entries) - len(chain) - (RESERVED_READS if "reads" in wants else 0)
    return max(min(wants.get("decoys", 0), doers, others // 2), 0)


def _pool(catalog: ToolIndex, plan: Plan) -> list[Chain]:
    candidates = _chains(catalog, plan) if "chain" in plan.wants else _single_tools(catalog)
    merits = {chain: _merit(catalog, chain, plan.wants) for chain in candidates}
    ranked = sorted(candidates, key=merits.__getitem__, reverse=True)
    best = next(merits[chain] for chain in ranked if catalog.entries[chain[0]].usable)
    return [chain for chain in candidates if merits[chain] == best]


def _single_tools(catalog: ToolIndex) -> list[Chain]:
    for entries in (catalog.doers, catalog.reads):
        for group in ([entry for entry in entries if entry.tool.parameters["properties"]], entries):
            if any(entry.usable for entry in group):
                return [(entry.name,) for entry in group]
    raise Refusal("no valid call can be drawn for any of the tools; give their schemas examples")


def _chains(catalog: ToolIndex, plan: Plan) -> list[Chain]:
    following: dict[str, list[str]] = defaultdict(list)
    for source, target in dict.fromkeys((hop.flow.source, hop.flow.target) for hop in catalog.hops):
        following[source].append(target)
    if not following:
        raise Refusal(f"it needs one tool's answer to feed another; {_FLOW_CURE}")
    # A runway has one more stage than the deepest goal, so that a model can go too far there too.
    return list(chains(following, plan.wants["chain"] + plan.runway))


def _merit(catalog: ToolIndex, names: Chain, wants: Wants) -> tuple[Any, ...]:
    """Orders candidates: by having some of each material, and then by how much."""
    if (
        not wants.keys().isdisjoint(("subject", "key", "spare_arguments"))
        and not catalog.entries[names[0]].usable
    ):
        return ()
    chain, subject, key, spares = _target(catalog, names, wants)
    reads = (entry for entry in catalog.reads if "reads" in wants and entry.name not in names)
    usable = list(islice((entry for entry in reads if entry.usable), RESERVED_READS))
    varied = "reads" in wants and any(entry.is_varied for entry in catalog.reads if entry.name not in names)
    return (
        bool(subject) + bool(key) + bool(spares) + bool(usable),
        len(chain),
        [entry.writes for entry in chain if "writes" in wants],
        min(len(spares), wants.get("spare_arguments", 0)),
        decoy_count(catalog, chain, wants),
        varied or -RESERVED_READS + len(usable),
        is_identifier(subject or ""),
    )


def _target(catalog: ToolIndex, names: Chain, wants: Wants) -> Assignment:
    first, *later = chain = [catalog.entries[name] for name in names]
    subject = next(iter(first.secrets), None) if "subject" in wants else None
    key = next((name for name in first.keys if name != subject), None) if "key" in wants else None
    if "key" in wants and key is None and first.keys and first.secrets[1:]:
        subject, key = first.secrets[1], subject
    # A spare must mean one thing throughout, so it is none that a later tool takes.
    taken = {subject, key, *(name for entry in later for name in entry.labels)}
    spares = [name for name in first.flat_options if name not in taken] if "spare_arguments" in wants else []
    return Assignment(chain, subject, key, spares)
