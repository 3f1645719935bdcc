"""The pipeline from an arm and a seed to a bundle."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from dataclasses import replace as changed
from functools import cached_property, lru_cache
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from poisson_tasks.bundle import Bundle
from poisson_tasks.draws import Draws
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs import ArmSpec, Dials, Draft, World, arm_from_id, arm_id, dials_of
from poisson_tasks.knobs.arm import plan_of
from poisson_tasks.knobs.length import task_tokens
from poisson_tasks.knobs.worlds import case_world, check_carries, chosen_world, default_world, worlds_of
from poisson_tasks.registry import Registry, installed
from poisson_tasks.tasks.block import arrange
from poisson_tasks.tasks.finishing import finish
from poisson_tasks.tasks.padding import pad
from poisson_tasks.tasks.wrong_answers import with_shortcuts, wrong_answers

if TYPE_CHECKING:
    from poisson_tasks.own import ToolSet

MAX_SEED = 2**63 - 1


def checked_seed(seed: Any) -> int:
    """`seed` as a plain integer, which it may not be if it comes from NumPy."""
    if isinstance(seed, bool) or not isinstance(seed, Integral) or not 0 <= int(seed) <= MAX_SEED:
        raise Refusal(f"a seed is a whole number from 0 to {MAX_SEED}, not {seed!r}")
    return int(seed)


class _Resolved(NamedTuple):
    """An arm with all that its names stand for."""

    arm: ArmSpec
    id: str
    dials: Dials
    world: type[World]


@lru_cache(maxsize=1024)
def _resolved(arm: ArmSpec | str, world_name: str | None, registry: Registry) -> _Resolved:
    spec = arm_from_id(arm, registry=registry) if isinstance(arm, str) else arm
    id = arm_id(spec, registry)
    world = worlds_of(registry)[world_name] if world_name else default_world([spec], registry)
    try:
        check_carries(world, spec, registry)
    except Refusal as refusal:
        raise Refusal(f"{id} cannot be built: {refusal}") from None
    return _Resolved(spec, id, dials_of(spec, registry), world)


@dataclass(frozen=True)
class TaskSource:
    """All that decides a task besides its arm and seed."""

    #: A team's own tools, to set the tasks on.
    tools: "ToolSet | None" = None
    #: Keys every draw, so that the package alone cannot regenerate the tasks.
    salt: str = field(default="", repr=False)
    #: Replaces the world's own system prompt.
    system_prompt: str | None = None
    #: None is every installed plugin.
    registry: Registry | None = None
    #: The world's name. None is the one that takes `tools` or `world_file`, or else each arm's default.
    world: str | None = None
    #: A file that the world reads, such as a domain of the user's own.
    world_file: Path | str | None = None
    #: A file of the team's own cases, which are played on `tools`.
    cases: Path | str | None = None

    def generate(self, arm: ArmSpec | str, seed: int) -> Bundle:
        """The task, checked against its own reference. An arm that cannot be built is refused."""
        seed = checked_seed(seed)
        world_name = self._world.name if self._world else None
        resolved, given = _resolved(arm, world_name, self.registry or installed()), self._given
        try:
            bundle, draft = self._build(resolved, given, seed)
        except Refusal as refusal:
            raise Refusal(f"{resolved.id} cannot be built: {refusal}") from None
        bundle = replace(bundle, negative_controls=wrong_answers(bundle, draft.mistakes))
        bundle = with_shortcuts(bundle, draft.shortcuts) if draft.shortcuts else bundle
        if passing := [name for name in draft.ruled_out if name not in bundle.negative_controls]:
            raise Refusal(f"{resolved.id} cannot be built: the shortcut {passing[0]!r} passes seed {seed}")
        return replace(bundle, task_id=bundle.content_id())

    def obstacle(self, arm: ArmSpec | str, seed: int) -> str | None:
        """Why the task cannot be built, or None if it can."""
        try:
            self.generate(arm, seed)
        except Refusal as refusal:
            return str(refusal)
        return None

    def for_arms(self, arms: Iterable[ArmSpec]) -> "TaskSource":
        """This source, with all its tasks in the world of a plan of `arms`."""
        return self if self._world else changed(self, world=self.world_for(arms).name)

    def world_for(self, arms: Iterable[ArmSpec]) -> type[World]:
        """The one world that a plan of `arms` is set in."""
        return self._world or default_world(arms, self.registry or installed())

    @cached_property
    def _world(self) -> type[World] | None:
        has_tools, has_file = self.tools is not None, self.world_file is not None
        return chosen_world(self.world, has_tools, has_file, self.registry, self.cases is not None)

    @cached_property
    def _given(self) -> Any:
        if self.cases is not None and self.tools is not None:
            from poisson_tasks.own.effects import with_effects

            tools = with_effects(self.tools, self.registry)
            return case_world(self.registry, self.world).read_cases(Path(self.cases), tools)
        if self._world and self.world_file is not None:
            return self._world.read_file(Path(self.world_file))
        return self.tools

    def _build(self, resolved: _Resolved, given: Any, seed: int) -> tuple[Bundle, Draft]:
        arm = resolved.arm
        draft = self._draft(resolved, given, Draws(self.salt, arm.split, seed))
        bundle = finish(draft, arm, resolved.id, seed)
        if arm.control is None:
            return bundle, draft
        registry = self.registry or installed()
        higher = _resolved(changed(arm, level=arm.control, control=None), resolved.world.name, registry)
        tokens = task_tokens(self._build(higher, given, seed)[0])
        return pad(bundle, draft, registry.knobs[arm.knob].pads, tokens), draft

    def _draft(self, resolved: _Resolved, given: Any, draws: Draws) -> Draft:
        draft = Draft(resolved.world.for_task(draws, given), plan_of(resolved.dials))
        if self.system_prompt is not None:
            draft.system_prompt = self.system_prompt
        for stage in ("steps", "block", "context"):
            if stage == "context":
                draft.block = arrange(draft, resolved.arm.knob)
            for knob, level in resolved.dials:
                draft.part = knob.name
                getattr(knob, stage)(draft, level)
        return draft


def generate(
    arm: ArmSpec | str,
    seed: int,
    *,
    world: str | None = None,
    world_file: Path | str | None = None,
    tools: "ToolSet | None" = None,
    split: str | None = None,
    salt: str = "",
    system_prompt: str | None = None,
    registry: Registry | None = None,
) -> Bundle:
    """The task of `arm`, given as a spec or an id, and `seed`: in `world`, on `tools`, or in the default."""
    if split is not None:
        arm = changed(arm_from_id(arm, registry=registry) if isinstance(arm, str) else arm, split=split)
    return TaskSource(tools, salt, system_prompt, registry, world, world_file).generate(arm, seed)
