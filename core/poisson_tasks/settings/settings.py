"""The settings of a project: what tasks.toml says, and the arms, seeds and tasks that follow from it."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, PrivateAttr, ValidationError

from poisson_tasks.errors import Refusal
from poisson_tasks.files import read_text
from poisson_tasks.knobs import ArmSpec, arm_from_id, arm_id
from poisson_tasks.knobs.worlds import case_world, chosen_world, default_world, world_that_takes
from poisson_tasks.registry import Registry, installed
from poisson_tasks.settings import sections
from poisson_tasks.settings.cookbook import (
    CASES,
    CUSTOM,
    Recipe,
    default_recipe,
    recipe_named,
    swept,
)
from poisson_tasks.settings.keys import SETTINGS_VERSION, Keys, explained
from poisson_tasks.settings.own_section import OwnSection
from poisson_tasks.settings.sizing import rounds_for
from poisson_tasks.tasks import TaskSource, control_arms

if TYPE_CHECKING:
    from poisson_tasks.own import Reading


class Settings(sections.Section):
    """Made by `load_settings`, or in code by `Settings().changed(model={"provider": ...})`."""

    version: Literal[1] = Field(default=SETTINGS_VERSION, description="The version of this file's format.")
    model: sections.ModelSection = Field(default_factory=sections.ModelSection)
    measure: sections.MeasureSection = Field(default_factory=sections.MeasureSection)
    tasks: sections.TasksSection = Field(default_factory=sections.TasksSection)
    decoding: sections.DecodingSection = Field(default_factory=sections.DecodingSection)
    limits: sections.LimitsSection = Field(default_factory=sections.LimitsSection)
    output: sections.OutputSection = Field(default_factory=sections.OutputSection)
    own: OwnSection | None = None
    variant: list[sections.VariantSection] = []

    _folder: Path = PrivateAttr(default_factory=Path)
    #: The tools as they were last read, since a large file takes seconds. Changed copies share it.
    _kept: dict[str, Any] = PrivateAttr(default_factory=dict)

    @classmethod
    def parse(cls, data: Any, folder: Path = Path(), place: Callable[[Keys], str] = ".".join) -> "Settings":
        """From plain data, with paths relative to `folder`. `place` says where a wrong key was given."""
        try:
            settings = cls.model_validate(data)
        except ValidationError as error:
            # A misspelt key also leaves the right one missing, and the misspelling is the news.
            first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
            keys, fault = explained(cls, first)
            raise Refusal(f"{place(keys)}: {fault}") from None
        settings._folder = folder
        return settings

    @classmethod
    def faults(cls, data: Any) -> list[Keys]:
        """The keys of `data` that are unknown, missing or wrong."""
        try:
            cls.model_validate(data)
        except ValidationError as error:
            return [explained(cls, found)[0] for found in error.errors()]
        return []

    def changed(self, **changes: dict[str, Any]) -> "Settings":
        """A copy with keys replaced, table by table. None puts a key back to its default."""
        data = self.data()
        for table, keys in json.loads(json.dumps(changes, default=_plain)).items():
            merged = data.get(table, {}) | keys
            data[table] = {key: value for key, value in merged.items() if value is not None}
        return self._holding(data)

    def with_variants(self, tables: Any) -> "Settings":
        """A copy with these `[[variant]]` tables, given as a list of plain data."""
        data = {name: table for name, table in self.data().items() if name != "variant"}
        return self._holding(data | ({"variant": tables} if tables else {}))

    def _holding(self, data: dict[str, Any]) -> "Settings":
        """Other settings of this project, which share the tools that were read."""
        copy = self.parse(data, self._folder)
        copy._kept = self._kept
        return copy

    def data(self) -> dict[str, Any]:
        """The keys that were given, as plain data."""
        return self.model_dump(by_alias=True, exclude_unset=True, exclude_none=True)

    def path(self, written: str) -> Path:
        """A path from the settings, which is relative to their file."""
        return self._folder / Path(written).expanduser()

    def inputs(self) -> list[Path]:
        """The user's files that the settings name."""
        named = [self.tasks.system_prompt_file, self.tasks.world_file]
        named += [self.own.file, self.own.cases, self.own.world] if self.own else []
        prompts = [table.system_prompt_file for table in self.variant]
        return [self.path(file) for file in (*named, *prompts) if file]

    def cases_file(self) -> Path | None:
        """The file of the user's own cases, if they brought one."""
        return self.path(self.own.cases) if self.own and self.own.cases else None

    def runs_folder(self) -> Path:
        """Where runs are kept."""
        return self.path(self.output.runs)

    def recipe(self) -> Recipe:
        """The recipe that is followed."""
        custom = self.measure.knob or self.measure.arms
        usual = CASES if self.cases_file() else default_recipe(self.own is not None)
        return recipe_named(self.measure.recipe or (CUSTOM if custom else usual))

    def arms(self, registry: Registry | None = None) -> list[ArmSpec]:
        """The arms to measure, each once."""
        registry, measure = registry or installed(), self.measure
        has_file, has_cases = bool(self.tasks.world_file), bool(self.cases_file())
        chosen = chosen_world(self.tasks.world, self.own is not None, has_file, registry, has_cases)
        arms = self.recipe().specs(registry, chosen)
        if measure.knob:
            arms += swept(measure.knob, tuple(measure.levels) or "standard", registry)
        arms += [arm_from_id(id, registry=registry) for id in measure.arms]
        if measure.controls:
            arms += control_arms(arms, registry)
        version = self.tasks.generator_version or (chosen or default_world(arms, registry)).versions[-1]
        alike = {"strictness": measure.strictness, "split": self.tasks.split, "generator_version": version}
        return list({arm_id(arm, registry): replace(arm, **alike) for arm in arms}.values())  # type: ignore[arg-type]

    def seeds(self) -> Sequence[int]:
        """The seeds of every arm. Each of the user's cases gets as many as any other, and at least one."""
        if (file := self.cases_file()) and not self.measure.seeds:
            world = case_world(name=self.tasks.world)
            rounds = math.ceil((self.measure.tasks_per_level or 1) / len(world.seeds(file)))
            return [seed for each in zip(*world.seeds(file, rounds).values(), strict=True) for seed in each]
        recipe, count = self.recipe(), self.measure.tasks_per_level
        if recipe.covers_tools and not (count or self.measure.seeds):
            count = (tools := self._tools_to_ask_for()) and tools * rounds_for(tools)
        return self.measure.seeds or range(1, (count or recipe.tasks_per_level) + 1)

    def _tools_to_ask_for(self) -> int:
        if (reading := self.reading()) is None:
            return 0
        coverage = world_that_takes("tools").coverage(reading.toolset)
        return len(coverage.asked if coverage else reading.toolset.tools)

    def attempts(self) -> int:
        """The episodes that each task gets."""
        return self.measure.attempts or self.recipe().attempts

    def reading(self, registry: Registry | None = None) -> "Reading | None":
        """The user's tools as they were read, or None if they brought none."""
        if (own := self.own) is None:
            return None
        files = [self.path(file) for file in (own.file, own.world) if file]
        stamps = [
            (stat.st_mtime_ns, stat.st_size) for file in files if file.is_file() for stat in [file.stat()]
        ]
        identity = own.model_dump_json(), [file.absolute() for file in files], stamps, registry or installed()
        if self._kept.get("identity") != identity:
            self._kept |= {"reading": self._read(own, registry), "identity": identity}
        reading: Reading = self._kept["reading"]
        return reading

    def _read(self, own: OwnSection, registry: Registry | None) -> "Reading":
        from poisson_tasks.own import load_reading

        return load_reading(
            self.path(own.file),
            name=own.name,
            format=own.format,
            read=own.read,
            write=own.write,
            intents=own.intents,
            flows=[f"{flow.source}:{flow.to}" for flow in own.flow],
            world=self.path(own.world) if own.world else None,
            project=self._folder,
            registry=registry,
        )

    def task_source(self, registry: Registry | None = None, reading: "Reading | None" = None) -> TaskSource:
        """What generates the plan's tasks. Pass `reading` to spare reading the tool file again."""
        return self.open_source(registry, reading).for_arms(self.arms(registry))

    def open_source(self, registry: Registry | None = None, reading: "Reading | None" = None) -> TaskSource:
        """The same for arms other than the plan's, which choose their world unless the settings do."""
        reading, file = reading or self.reading(registry), self.tasks.system_prompt_file
        prompt = read_text(self.path(file)).strip() if file else None
        if prompt == "":
            raise Refusal(f"{file} is empty; write the system prompt in it, or drop system_prompt_file")
        tools, tasks = reading.toolset if reading else None, self.tasks
        world_file = self.path(tasks.world_file) if tasks.world_file else None
        return TaskSource(tools, tasks.salt, prompt, registry, tasks.world, world_file, self.cases_file())


def _plain(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else list(value)
