"""An arm: one dial at a level, with any others held."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

from poisson_tasks.bundle import Bundle, Strictness
from poisson_tasks.draws import SPLITS
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs.knob import Knob
from poisson_tasks.knobs.plan import Plan
from poisson_tasks.registry import Registry

#: The id of the arm that has no dial, and its `knob`.
BASE: Final = "base"

#: The dials of an arm with their levels, in the order in which they run.
Dials = list[tuple[Knob, int]]


@dataclass(frozen=True)
class ArmSpec:
    """An arm: one dial at one level, with any other dials `held` at theirs. With a seed, it names a task."""

    knob: str
    level: int
    #: On a control arm, the higher level whose length it borrows.
    control: int | None = None
    strictness: Strictness = "strict"
    split: str = "eval"
    #: None is the current version of the world's generator.
    generator_version: str | None = None
    #: It may be given as a mapping.
    held: tuple[tuple[str, int], ...] = ()

    def __post_init__(self) -> None:
        pairs = self.held.items() if isinstance(self.held, Mapping) else self.held
        object.__setattr__(self, "held", tuple(sorted((name, level) for name, level in pairs)))
        for field, value, choices in (
            ("strictness", self.strictness, ("strict", "leaky")),
            ("split", self.split, SPLITS),
        ):
            if value not in choices:
                raise Refusal(f"the {field} is {' or '.join(map(repr, choices))}, not {value!r}")
        names = [self.knob, *(name for name, _ in self.held)]
        for name in names:
            if names.count(name) > 1:
                raise Refusal(f"{name} is set twice in one arm; set it once")


class _NoDial(Knob):
    """Stands for the varied dial of the arm `base`."""

    name, prefix, levels = BASE, "", (0,)
    varies = "the world's task with no dial"

    def read_level(self, bundle: Bundle) -> int:
        return 0


def varied_knob(arm: ArmSpec, registry: Registry) -> Knob:
    """The dial that the arm varies. For `base`, it is one that does nothing."""
    return _NoDial() if arm.knob == BASE else registry.knobs.need(arm.knob)


def dials_of(arm: ArmSpec, registry: Registry) -> Dials:
    """The arm's dials, or a refusal if one does not exist or cannot take its level."""
    if arm.knob == BASE:
        if arm.level or arm.control is not None or arm.held:
            raise Refusal(f"{BASE} has no level, no control and no other dial; name a dial instead")
        return []
    dials = [(registry.knobs.need(name), level) for name, level in sorted(((arm.knob, arm.level), *arm.held))]
    for knob, level in dials:
        _check_level(knob, level)
    if arm.control is not None:
        knob = registry.knobs[arm.knob]
        if knob.pads is None:
            raise Refusal(f"{knob.name} has no control arm")
        _check_level(knob, arm.control)
        if arm.control <= arm.level:
            raise Refusal(
                f"a control stands in for a higher level, and {arm.control} is not above {arm.level}"
            )
    return dials


def _check_level(knob: Knob, level: int) -> None:
    allowed = knob.allowed_levels
    if type(level) is not int or level not in allowed:
        raise Refusal(f"{knob.name} has no level {level!r}; its levels go from {allowed[0]} to {allowed[-1]}")


def plan_of(dials: Dials) -> Plan:
    """The route that `dials` ask for."""
    plan = Plan(is_base=not dials)
    for knob, level in dials:
        knob.plan(plan, level)
    return plan
