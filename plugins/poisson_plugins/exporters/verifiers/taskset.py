"""The taskset `poisson-tasks`: one arm on given seeds, or an endless weighted mix of arms."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self

import verifiers.v1 as vf
from pydantic import Field, NonNegativeInt, field_validator, model_validator

from poisson_plugins.exporters.verifiers.harness import ExportHarness
from poisson_plugins.exporters.verifiers.task import ExportTask, ExportTaskConfig, TaskRow, plays_in_process
from poisson_tasks import Refusal
from poisson_tasks.knobs import ArmSpec, arm_from_id
from poisson_tasks.tasks import Mix, TaskSource

__all__ = ["ExportEnv", "ExportHarness", "ExportTaskset", "ExportTasksetConfig"]

_DEFAULT_SEEDS = range(1, 11)


class ExportTasksetConfig(vf.TasksetConfig):
    """Which tasks to play. In verifiers' commands each field is an option under `--env.taskset`."""

    arm: Any = None
    """An arm's id, such as depth:d3, or the fields of an `ArmSpec`."""
    mix: list[str] = []
    """In place of `arm`, "recommended", or arms with weights such as hops:h2=2. The seed decides the arm."""
    seeds: list[NonNegativeInt] = []
    """The seeds. Without any, an arm has 1 to 10, and a mix counts up for ever."""
    first_seed: NonNegativeInt = 1
    """Where an endless mix starts."""
    split: Literal["eval", "train"] | None = None
    """Unset, an arm is on the eval split and a mix on the train split."""
    world: str | None = None
    """Where the tasks are set. Unset, as the settings say, or the first world that can carry every arm."""
    world_file: Path | None = None
    """A domain of your own, for that world."""
    generator_version: str | None = None
    """The version of the world's generator, for arms given by id. Unset, its current one."""
    settings: Path | None = None
    """A tasks.toml whose own tools, salt and system prompt the tasks are built with."""
    task: ExportTaskConfig = Field(default_factory=ExportTaskConfig)

    @field_validator("mix", "seeds", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        """After a config file, verifiers hands over an option's one value bare."""
        return value.split() if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.seeds)) < len(self.seeds):
            raise Refusal("a seed is given twice; give each once, and repeat tasks with --num-rollouts")
        # verifiers builds a config with no arm before it reads the options.
        if self.arm or self.mix:
            self.arms()
        return self

    def arms(self) -> Mix:
        """The arm or arms, with their weights."""
        if bool(self.arm) == bool(self.mix):
            raise Refusal("give either --env.taskset.arm depth:d3 or --env.taskset.mix recommended")
        version = self.generator_version
        if self.mix:
            return Mix.parse(self.mix, split=self.split or "train", generator_version=version)
        try:
            by_id = isinstance(self.arm, str)
            arm = arm_from_id(self.arm, generator_version=version) if by_id else ArmSpec(**self.arm)
        except TypeError as error:
            raise Refusal(f"an arm is an id such as depth:d3, or an ArmSpec's fields ({error})") from None
        return Mix((replace(arm, split=self.split or arm.split),), (1.0,))


class ExportTaskset(vf.Taskset[ExportTask, ExportTasksetConfig]):
    """Generates each task when it is asked for."""

    def __init__(self, config: ExportTasksetConfig) -> None:
        super().__init__(config)
        self.INFINITE = bool(config.mix and not config.seeds)

    def load(self) -> Any:
        """The tasks: a list, or an iterator if they are endless."""
        mix = self.config.arms()
        tasks = self._tasks(mix, self._source().for_arms(mix.arms))
        return tasks if self.INFINITE else list(tasks)

    def _tasks(self, mix: Mix, source: TaskSource) -> Iterator[ExportTask]:
        endless = itertools.count(self.config.first_seed)
        for seed in endless if self.INFINITE else self.config.seeds or _DEFAULT_SEEDS:
            yield ExportTask(TaskRow.of(source.generate(mix.arm_for(seed), seed)), self.config.task)

    def _source(self) -> TaskSource:
        config, source = self.config, TaskSource()
        if config.settings is not None:
            from poisson_tasks.runs import load_settings

            source = load_settings(config.settings).open_source()
        if config.world is None and config.world_file is None:
            return source
        tools = source.tools if source.world_for(()).name == config.world else None
        return replace(source, tools=tools, world=config.world, world_file=config.world_file)


class ExportEnvConfig(vf.SingleAgentEnvConfig):
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())
    """The policy. It runs on this machine, where verifiers' own default is a remote sandbox."""

    @model_validator(mode="after")
    def _suit_the_harness(self) -> Self:
        if isinstance(self.taskset, ExportTasksetConfig):
            self.taskset.task.mcp = not plays_in_process(self.agent.harness)
        return self


class ExportEnv(vf.Env[ExportEnvConfig]):
    """One agent on one task, run locally."""

    async def run(self, task: vf.Task, agents: vf.Agents) -> None:
        await agents.agent.run(task)
