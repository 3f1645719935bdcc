"""What a team should know of how its tools are understood, as `init` and `doctor` print it."""

from collections import Counter
from collections.abc import Iterable

from poisson_plugins.worlds.own.catalog import Catalog
from poisson_plugins.worlds.own.choosing import lookups
from poisson_plugins.worlds.own.doubts import doubt_about
from poisson_tasks.text import counted


def review(catalog: Catalog) -> dict[str, list[str]]:
    """Lines by topic: what is understood, guessed, not asked for, worded doubtfully, and changed."""
    bindings, coverage = catalog.bindings.values(), catalog.coverage
    uses = Counter(binding.use.does for binding in bindings)
    entities = {binding.use.entity for binding in bindings} - {""}
    writes = [binding for binding in catalog.asked if binding.use.writes]
    kinds = ", ".join(f"{number} {does}" for does, number in uses.most_common())
    described = sum(lookups(binding) > 0 for binding in writes)
    understood = [
        f"{counted(len(entities), 'kind')} of record; {kinds}",
        f"{len(coverage.asked):,} of {counted(len(bindings), 'tool')} can be asked for, and "
        f"{described:,} of {counted(len(writes), 'write')} by describing the record",
    ]
    guessed = [
        f"taken to {effect}: {', '.join(names)}"
        for effect in ("read", "write")
        if (names := [name for name, each in coverage.guessed_effects.items() if each == effect])
    ]
    lines = {
        "understood": understood,
        "guessed": guessed,
        "not asked": [f"{name}: {reason}" for name, reason in coverage.not_asked.items()],
        "worded doubtfully": [f"{b.tool.own_name}: {cure}" for b in writes if (cure := doubt_about(b))],
        "changed": _changes(catalog) if catalog.toolset.world_text else [],
    }
    return {topic: said for topic, said in lines.items() if said}


def _changes(catalog: Catalog) -> list[str]:
    understood = catalog.understood
    lines = [f"{job} is new; `doctor --fix` adds it" for job in understood.added]
    lines += [
        f"{job} is now {understood.tools[job].own_name}; `doctor --fix` notes that"
        for job in understood.renamed
    ]
    lines += [
        f'{job} is gone; remove its table, or if it was renamed add name = "..."' for job in understood.gone
    ]
    for job, binding in catalog.bindings.items():
        use = binding.use
        gone = [
            path
            for path in (*use.refers, *use.needs, *use.options, *use.examples, *use.lists)
            if not _is_taken(path, binding.slots.all)
        ]
        lines += [f"{job} no longer takes {path}; remove it from its table" for path in dict.fromkeys(gone)]
    return lines


def _is_taken(path: str, slots: Iterable[str]) -> bool:
    return any(slot == path or slot.startswith(f"{path}.") for slot in slots)
