"""Ready-made plans, which cookbook.toml holds as data."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from poisson_tasks.errors import Refusal, suggest
from poisson_tasks.knobs import ArmSpec, World, arm_from_id
from poisson_tasks.knobs.worlds import carries, default_world
from poisson_tasks.registry import Registry

#: The recipe that names no arms itself.
CUSTOM = "custom"
#: The recipe of a user's own cases, unless they choose another.
CASES = "cases"

Levels = tuple[int, ...] | Literal["standard", "ends"]


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Arms, and how many tasks and attempts each gets."""

    about: str
    tasks_per_level: int
    attempts: int
    sweep: dict[str, Levels] = {}
    every_dial: Levels | None = None
    arms: tuple[str, ...] = ()
    #: The recipe to suggest when nearly all of this one passes.
    harder: str = ""
    #: Whether, on own tools, it has several tasks for each tool, in place of `tasks_per_level`.
    covers_tools: bool = False

    def specs(self, registry: Registry, world: type[World] | None = None) -> list[ArmSpec]:
        """Its arms, with the control arms last. Every dial is each that `world`, or the first, can carry."""
        arms = [arm_from_id(id, registry=registry) for id in self.arms]
        for name, levels in self.sweep.items():
            arms += swept(name, levels, registry)
        if self.every_dial:
            world = world or default_world((), registry)
            every = [arm for name in registry.knobs for arm in swept(name, self.every_dial, registry)]
            arms += [arm for arm in every if carries(world, arm, registry)]
        return sorted(arms, key=lambda arm: arm.control is not None)


def swept(knob: str, levels: Levels, registry: Registry) -> list[ArmSpec]:
    """An arm for each of a dial's `levels`."""
    standard = registry.knobs.need(knob).levels
    if isinstance(levels, str):
        levels = standard if levels == "standard" else (standard[0], standard[-1])
    return [ArmSpec(knob, level) for level in levels]


@cache
def _cookbook() -> dict[str, Any]:
    return msgspec.toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=dict)


@cache
def recipes() -> dict[str, Recipe]:
    """Every recipe by name, the default first."""
    listed, usual = _cookbook()["recipes"], {key: _cookbook()[key] for key in ("tasks_per_level", "attempts")}
    return {name: msgspec.convert(usual | listed[name], Recipe) for name in (_cookbook()["default"], *listed)}


def default_recipe(has_own_tools: bool) -> str:
    """The recipe of settings that name none."""
    return str(_cookbook()["default_on_own_tools" if has_own_tools else "default"])


def harder_recipe(varied: set[str]) -> str | None:
    """The recipe to suggest when a run that `varied` these dials nearly all passes, if one is harder."""
    for recipe in recipes().values():
        if recipe.harder and varied and varied <= recipes()[recipe.harder].sweep.keys():
            return None
        if recipe.harder and varied >= recipe.sweep.keys():
            return recipe.harder
    return str(_cookbook()["harder"])


def recipe_named(name: str) -> Recipe:
    """The recipe, or a refusal that suggests one."""
    if name not in recipes():
        raise Refusal(f"no recipe is called {name!r}; {suggest(name, recipes())}")
    return recipes()[name]
