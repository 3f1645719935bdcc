"""The pipeline from an arm and a seed to a bundle."""

from dataclasses import dataclass, field
from dataclasses import replace as replace_arm
from functools import lru_cache
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from poisson_tasks.bundle import Bundle
from poisson_tasks.draws import Draws
from poisson_tasks.engine import Environment
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs import ArmSpec, Dials, Draft, World, arm_from_id, arm_id, dials_of
from poisson_tasks.knobs.arm import plan_of
from poisson_tasks.knobs.length import task_tokens
from poisson_tasks.ledger import LedgerWorld
from poisson_tasks.registry import Registry, installed
from poisson_tasks.tasks.block import arrange
from poisson_tasks.tasks.padding import pad
from poisson_tasks.tasks.wrong_answers import wrong_answers

MAX_SEED = 2**63 - 1


class Tools(Protocol):
    """A user's tools, as `own.read_tools` gives them."""

    def world(self, draws: Draws) -> World:
        """The world of one task on these tools."""


class _Recipe(NamedTuple):
    arm: ArmSpec
    id: str
    dials: Dials


@lru_cache(maxsize=1024)
def _recipe(arm: ArmSpec | str, registry: Registry) -> _Recipe:
    spec = arm_from_id(arm, registry=registry) if isinstance(arm, str) else arm
    return _Recipe(spec, arm_id(spec, registry), dials_of(spec, registry))


@dataclass(frozen=True)
class TaskSource:
    """All that decides a task besides its arm and seed."""

    #: The user's tools, or None for the ledger.
    tools: Tools | None = None
    #: Keys every draw, so that the package alone cannot regenerate the tasks.
    salt: str = field(default="", repr=False)
    #: Replaces the world's own system prompt.
    system_prompt: str | None = None
    #: None is every installed plugin.
    registry: Registry | None = None

    def generate(self, arm: ArmSpec | str, seed: int) -> Bundle:
        """The task, checked against its own reference. An arm that cannot be built is refused."""
        if type(seed) is not int or not 0 <= seed <= MAX_SEED:
            raise Refusal(f"a seed is a whole number from 0 to {MAX_SEED}, not {seed!r}")
        recipe = _recipe(arm, self.registry or installed())
        try:
            bundle = self._build(recipe, seed)
        except Refusal as refusal:
            raise Refusal(f"{recipe.id} cannot be built: {refusal}") from None
        bundle = replace(bundle, negative_controls=wrong_answers(bundle))
        return replace(bundle, task_id=bundle.content_id())

    def obstacle(self, arm: ArmSpec | str, seed: int) -> str | None:
        """Why the task cannot be built, or None if it can."""
        try:
            self.generate(arm, seed)
        except Refusal as refusal:
            return str(refusal)
        return None

    def _build(self, recipe: _Recipe, seed: int) -> Bundle:
        arm = recipe.arm
        draft = self._draft(recipe, Draws(self.salt, arm.split, seed))
        bundle = _solved(self._bundle(draft, recipe, seed))
        if arm.control is None:
            return bundle
        registry = self.registry or installed()
        higher = _recipe(replace_arm(arm, level=arm.control, control=None), registry)
        return pad(bundle, draft, registry.knobs[arm.knob].pads, task_tokens(self._build(higher, seed)))

    def _draft(self, recipe: _Recipe, draws: Draws) -> Draft:
        world = LedgerWorld(draws) if self.tools is None else self.tools.world(draws)
        draft = Draft(world, plan_of(recipe.dials), draws)
        if self.system_prompt is not None:
            draft.system_prompt = self.system_prompt
        for stage in ("steps", "block", "context"):
            if stage == "context":
                draft.block = arrange(draft, recipe.arm.knob)
            for knob, level in recipe.dials:
                draft.part = knob.name
                getattr(knob, stage)(draft, level)
        return draft

    @staticmethod
    def _bundle(draft: Draft, recipe: _Recipe, seed: int) -> Bundle:
        return Bundle(
            arm_id=recipe.id,
            seed=seed,
            split=recipe.arm.split,
            generator_version=recipe.arm.generator_version,
            strictness=recipe.arm.strictness,
            world=draft.world.name,
            system_prompt=draft.system_prompt,
            history=tuple(draft.history),
            spans=draft.spans,
            tools=tuple(draft.block),
            idiom=draft.idiom,
            steps=tuple(draft.steps.values()),
            reference_calls=tuple([draft.steps[name].call for name in draft.solution]),
        )


def _solved(bundle: Bundle) -> Bundle:
    """`bundle` with the answers that its reference gets, provided that the reference passes."""
    environment = Environment(bundle)
    observations = tuple([environment.call(*call) for call in bundle.reference_calls])
    if findings := environment.verdict().findings:
        raise Refusal(f"its reference fails on seed {bundle.seed}: {findings[0]}")
    return replace(bundle, reference_observations=observations)


def generate(
    arm: ArmSpec | str,
    seed: int,
    *,
    tools: Tools | None = None,
    salt: str = "",
    system_prompt: str | None = None,
    registry: Registry | None = None,
) -> Bundle:
    """The task of `arm`, given as a spec or an id, and `seed`: on the ledger, or else on `tools`."""
    return TaskSource(tools, salt, system_prompt, registry).generate(arm, seed)
