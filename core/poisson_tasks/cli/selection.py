"""The options that choose tasks. What they leave open comes from tasks.toml, if there is one."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from poisson_tasks.cli.numbers import NUMBERS, AtLeast
from poisson_tasks.cli.session import Session
from poisson_tasks.cli.verb import FILE, F, options
from poisson_tasks.draws import SPLITS
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs import ArmSpec
from poisson_tasks.knobs.worlds import worlds_of
from poisson_tasks.tasks import TaskSource
from poisson_tasks.text import counted

if TYPE_CHECKING:
    from poisson_tasks.runs import Settings


_OPTIONS = {
    "arm": click.option("--arm", multiple=True, metavar="ID", help="An arm, such as depth:d3. Repeatable."),
    "world": click.option("--world", metavar="NAME", help="Where the tasks are set, such as records."),
    "world_file": click.option("--world-file", type=FILE, help="A domain of your own, for that world."),
    "knob": click.option("--knob", metavar="NAME", help="A dial, at its standard levels or at --levels."),
    "levels": click.option("--levels", type=NUMBERS, help="The levels of --knob, such as 1,3,8."),
    "controls": click.option("--controls/--no-controls", default=None, help="Add each dial's control arm."),
    "tasks_per_level": click.option(
        "--tasks-per-level", "--count", type=AtLeast(1), help="Use the seeds 1 to N."
    ),
    "seeds": click.option("--seeds", type=NUMBERS, help="Use these seeds, such as 404,55 or 1-5000."),
    "split": click.option("--split", type=click.Choice(SPLITS), help="Which split the tasks come from."),
    "generator_version": click.option("--generator-version", metavar="V", help="The generator's version."),
    "task": click.option("--task", type=AtLeast(1), help="Only the Nth task of an arm."),
    "seed": click.option("--seed", type=AtLeast(0), help="Only the task of this seed."),
}
world_options = options(_OPTIONS["world"], _OPTIONS["world_file"])
_MOST_LEVELS = 1000
_EXCLUSIVE = (("task", "seed"), ("seeds", "seed"), ("seeds", "tasks_per_level"))


def selection_options(*names: str) -> Callable[[F], F]:
    """Add `--arm`, the world's options, and those of these names or all. Pass their values on to `select`."""
    chosen = ("arm", "world", "world_file", *names) if names else _OPTIONS
    return options(*(_OPTIONS[name] for name in chosen))


@dataclass
class Selection:
    """The chosen tasks: each of `arms` on each of `seeds`."""

    settings: "Settings"
    arms: list[ArmSpec]
    seeds: Sequence[int]

    @cached_property
    def source(self) -> TaskSource:
        return self.settings.task_source()


def select(session: Session, **typed: Any) -> Selection:
    """What the options choose. Without tasks.toml, they must name an arm or a dial."""
    from poisson_tasks.runs import load_settings

    given = {name: value for name, value in typed.items() if value is not None and value != ()}
    for pair in _EXCLUSIVE:
        if set(pair) <= set(given):
            raise click.UsageError("give either --{} or --{}".format(*pair).replace("_", "-"))
    if "levels" in given and "knob" not in given:
        raise click.UsageError("--levels needs --knob")
    if len(given.get("levels", ())) > _MOST_LEVELS:
        raise click.UsageError(f"--levels takes at most {_MOST_LEVELS:,} levels; name fewer")
    names_arms = "arm" in given or "knob" in given
    if not names_arms and not session.config.exists():
        raise Refusal(
            f"there is no {session.config}; pass --arm depth:d3, or run `{session.command('init')}`"
        )
    settings = load_settings(session.config, required=session.config_named)
    if (
        settings.cases_file()
        and "tasks_per_level" in given
        and given.keys().isdisjoint(("world", "world_file"))
    ):
        # Cases have seeds of their own, and none may be left out.
        settings = settings.changed(measure={"tasks_per_level": given.pop("tasks_per_level"), "seeds": None})
    seeds = _seeds(settings.seeds(), given)
    measure = {"controls": given.get("controls", settings.measure.controls and not names_arms)}
    if names_arms:
        levels = given.get("levels")
        measure |= {"recipe": None, "knob": given.get("knob"), "levels": levels, "arms": given.get("arm")}
    tasks: dict[str, Any] = {name: given[name] for name in ("split", "generator_version") if name in given}
    if "world" in given or "world_file" in given:
        settings = in_world(settings, given.get("world"), given.get("world_file"))
    settings = settings.changed(measure=measure, tasks=tasks)
    return Selection(settings, settings.arms(), seeds)


def in_world(settings: "Settings", name: str | None, file: Path | None) -> "Settings":
    """`settings` in the world that the options choose, in place of any that they chose themselves."""
    takes = worlds_of().need(name).takes if name else "file"
    data = {
        key: value for key, value in settings.data().items() if key != "own" or takes in ("tools", "cases")
    }
    if takes == "tools":
        data.get("own", {}).pop("cases", None)
    kept_file = settings.tasks.world_file if takes == "file" else None
    tasks = {"world": name, "world_file": os.path.relpath(file, settings.path(".")) if file else kept_file}
    return settings.parse(data, settings.path(".")).changed(tasks=tasks)


def _seeds(planned: Sequence[int], given: dict[str, Any]) -> Sequence[int]:
    if "seed" in given:
        return [given["seed"]]
    seeds: Sequence[int] = given.get("seeds", planned)
    if "tasks_per_level" in given:
        seeds = range(1, given["tasks_per_level"] + 1)
    if "task" not in given:
        return seeds
    if isinstance(seeds, range):
        return [given["task"]]
    if given["task"] > len(seeds):
        raise Refusal(f"there is no task {given['task']}, only {counted(len(seeds), 'task')}; or pass --seed")
    return [seeds[given["task"] - 1]]
