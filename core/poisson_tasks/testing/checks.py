"""`check_knob` and `check_world`: what each looks at, and the registry for a plugin that is not packaged."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from poisson_tasks.errors import Refusal
from poisson_tasks.hooks import hookimpl
from poisson_tasks.knobs import BASE, MATERIALS, ArmSpec, Knob, World
from poisson_tasks.knobs.worlds import carries
from poisson_tasks.registry import Registry, installed
from poisson_tasks.tasks import TaskSource
from poisson_tasks.testing.failability import unfailable
from poisson_tasks.testing.soundness import unsound

if TYPE_CHECKING:
    from poisson_tasks.own import ToolSet

_NAME = re.compile(r"[a-z][a-z0-9_-]*")


def registry_with(*plugins: Knob | type[World]) -> Registry:
    """The installed plugins and these dials and worlds, for trying them before they are packaged."""

    class Unpackaged:
        @hookimpl
        def poisson_knobs(self) -> list[Knob]:
            return [each for each in plugins if isinstance(each, Knob)]

        @hookimpl
        def poisson_worlds(self) -> list[type[World]]:
            return [each for each in plugins if not isinstance(each, Knob)]

    registry = Registry.from_entry_points()
    registry.add(Unpackaged())
    return registry


def check_knob(
    knob: Knob | str,
    *,
    world: str | None = None,
    tools: "ToolSet | None" = None,
    levels: Sequence[int] | None = None,
    seeds: Sequence[int] = range(1, 9),
) -> None:
    """Raise an AssertionError that lists what is wrong with a dial, given as an object or by name.

    At each level and on the control arm: the same bytes twice, the reference passes, each wrong answer
    earns its label, the id reads back, the pins hold, and the level reads back. What the dial asks of a
    model must be checked. An installed dial must also give the same bytes under another hash seed.
    """
    dial = installed().knobs.need(knob) if isinstance(knob, str) else knob
    is_installed = type(installed().knobs.get(dial.name)) is type(dial)
    source = TaskSource(tools, registry=None if is_installed else registry_with(dial), world=world)

    def problems() -> Iterator[str]:
        yield from _declaration_problems(dial)
        arms = [ArmSpec(dial.name, level) for level in levels or dial.levels]
        in_one_world = source.for_arms(arms)
        yield from unsound(in_one_world, arms, seeds)
        yield from unfailable(in_one_world, dial, arms, seeds)

    _demand_none(dial.name, problems())


def check_world(
    world: type[World] | str,
    *,
    world_file: Path | str | None = None,
    tools: "ToolSet | None" = None,
    seeds: Sequence[int] = range(1, 9),
) -> None:
    """Raise an AssertionError that lists what is wrong with a world, given as a class or by name.

    Its base task must be as sound as a dial's, differ between seeds, and fail a model that does nothing.
    So must the two lowest levels of each installed dial whose materials it supplies.
    """
    kind = installed().worlds.need(world) if isinstance(world, str) else world
    registry = None if installed().worlds.get(kind.name) is kind else registry_with(kind)
    source = TaskSource(tools, registry=registry, world=kind.name, world_file=world_file)

    def problems() -> Iterator[str]:
        if not _NAME.fullmatch(kind.name) or not isinstance(getattr(kind, "versions", None), tuple):
            raise Refusal('it needs a lower-case name, and its versions, as in versions = ("1",)')
        yield from (f"no material is called {name!r}" for name in sorted(kind.supplies - MATERIALS.keys()))
        yield from unsound(source, [ArmSpec(BASE, 0)], seeds)
        tasks = [source.generate(BASE, seed) for seed in seeds]
        if len(tasks) > 1 and len({task.prompt for task in tasks}) == 1:
            yield "every seed gives the same request; draw from self.draws"
        if not all(task.goal or task.closing for task in tasks):
            yield "its task has no goal, so doing nothing passes"
        for knob in installed().knobs.values():
            arms = [ArmSpec(knob.name, level) for level in knob.levels[:2]]
            if carries(kind, arms[0], installed()) and not any(
                source.obstacle(arm, seeds[0]) for arm in arms
            ):
                yield from unsound(source, arms, seeds, elsewhere=False)

    _demand_none(kind.name, problems())


def _declaration_problems(knob: Knob) -> Iterator[str]:
    if not _NAME.fullmatch(knob.name) or not re.fullmatch(r"[a-z]+", knob.prefix):
        yield "its name and prefix must be lower-case words"
    if len(knob.levels) < 2 or list(knob.levels) != sorted(set(knob.levels)):
        yield "it needs two or more standard levels, in rising order"
    if not getattr(knob, "varies", ""):
        yield "it must say what it `varies`"


def _demand_none(name: str, problems: Iterable[str]) -> None:
    found: list[str] = []
    try:
        for problem in problems:
            found.append(problem)  # One at a time, so that a refusal loses none.
    except Refusal as refusal:
        found.append(str(refusal))
    if found:
        raise AssertionError("\n- ".join([f"{name} does not conform:", *dict.fromkeys(found)]))
