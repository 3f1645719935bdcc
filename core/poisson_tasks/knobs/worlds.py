"""Which world a task is set in, and which version of its generator draws it."""

from collections.abc import Iterable

from poisson_tasks.errors import Refusal
from poisson_tasks.knobs.arm import ArmSpec, dials_of, plan_of
from poisson_tasks.knobs.cases import CaseWorld
from poisson_tasks.knobs.world import World
from poisson_tasks.registry import Catalog, Registry, installed


def worlds_of(registry: Registry | None = None) -> Catalog[type[World]]:
    """The registry's worlds or, since no task can do without one, the installed ones if it has none."""
    return registry.worlds if registry and registry.worlds.owners else installed().worlds


def world_that_takes(given: str, registry: Registry | None = None) -> type[World]:
    """The world for a user's "tools" or "file", where they name none."""
    able = [world for world in worlds_of(registry).values() if world.takes == given]
    if not able:
        raise Refusal(f"no installed world takes {'a file' if given == 'file' else given}")
    return min(able, key=lambda world: (world.rank is None, world.rank))


def case_world(registry: Registry | None = None, name: str | None = None) -> type[CaseWorld]:
    """The world that plays a team's cases."""
    world = chosen_world(name, True, False, registry, has_cases=True)
    if world is None or not issubclass(world, CaseWorld):
        raise Refusal("a world that takes cases must be a subclass of CaseWorld")
    return world


def chosen_world(
    name: str | None,
    has_tools: bool,
    has_file: bool,
    registry: Registry | None = None,
    has_cases: bool = False,
) -> type[World] | None:
    """The world that a user has chosen, by its name or by what they give it, or None if they have not."""
    if has_tools and has_file:
        raise Refusal("tasks are set on own tools or in a world file, not both; drop one")
    if has_cases and not has_tools:
        raise Refusal("cases are played on your own tools; give those too")
    given = "cases" if has_cases else "tools" if has_tools else "file" if has_file else None
    if name is None:
        return world_that_takes(given, registry) if given else None
    world = worlds_of(registry).need(name)
    if given and world.takes != given:
        what = f"own {given}" if has_tools else "a world file"
        raise Refusal(f"the world {name} cannot be set on {what}; drop one of the two")
    if world.takes in ("tools", "cases") and not given:
        flags = "--own-file" + " and --own-cases" * (world.takes == "cases")
        raise Refusal(f"the world {name} needs your {world.takes}; give `init` their {flags}")
    return world


def carries(world: type[World], arm: ArmSpec, registry: Registry) -> bool:
    """Whether `world` has all the materials that the arm's dials want."""
    return _wanted(arm, registry) <= world.supplies


def _wanted(arm: ArmSpec, registry: Registry) -> set[str]:
    return set(plan_of(dials_of(arm, registry)).wants)


def default_world(arms: Iterable[ArmSpec], registry: Registry) -> type[World]:
    """The first world by rank that can carry all of `arms`, or else the one that lacks least."""
    wanted = {material for arm in arms for material in _wanted(arm, registry)}
    ranked = [world for world in worlds_of(registry).values() if world.rank is not None]
    if not ranked:
        raise Refusal("no world is the default; name one with --world")
    return min(ranked, key=lambda world: (len(wanted - world.supplies), world.rank))


def check_carries(world: type[World], arm: ArmSpec, registry: Registry) -> None:
    """Refuse an arm whose dials want a material that `world` lacks, or another version of its generator."""
    wanted = _wanted(arm, registry)
    if lacking := sorted(wanted - world.supplies):
        able = [
            other.name
            for other in worlds_of(registry).values()
            if other.takes in (None, "file") and wanted <= other.supplies
        ]
        cure = f"measure it with --world {' or '.join(able)}" if able else "use another dial"
        raise Refusal(f"{world.lacks(lacking[0])}; {cure}")
    if arm.generator_version not in (None, *world.versions):
        raise Refusal(
            f"the world {world.name} has no generator version {arm.generator_version!r}; "
            f"leave it out for the current one, {world.versions[-1]!r}"
        )
