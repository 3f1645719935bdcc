"""The conformance check that every dial must pass, built in or not."""

import os
import pickle
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from poisson_tasks.bundle import Bundle
from poisson_tasks.errors import Refusal
from poisson_tasks.hooks import hookimpl
from poisson_tasks.jsontext import encode
from poisson_tasks.knobs import ArmSpec, Knob, arm_from_id, check_pins
from poisson_tasks.registry import Registry, installed
from poisson_tasks.tasks import TaskSource, control_arms, decode_bundle, self_check
from poisson_tasks.tasks.source import Tools

__all__ = ["check_knob", "registry_with"]

_PRINT_IDS = """
import pickle, sys
source, jobs = pickle.load(sys.stdin.buffer)
print(*(source.generate(*job).task_id for job in jobs))
"""


def registry_with(*knobs: Knob) -> Registry:
    """The installed plugins and `knobs`, for trying a dial before it is packaged."""

    class Unpackaged:
        @hookimpl
        def poisson_knobs(self) -> Sequence[Knob]:
            return knobs

    registry = Registry.from_entry_points()
    registry.add(Unpackaged())
    return registry


def check_knob(
    knob: Knob | str,
    *,
    tools: Tools | None = None,
    levels: Sequence[int] | None = None,
    seeds: Sequence[int] = range(1, 9),
) -> None:
    """Raise an AssertionError that lists what is wrong with a dial, given as an object or by name.

    At each level and on the control arm: the same bytes twice, the reference passes, each wrong answer
    earns its label, the id reads back, the pins hold, and the level reads back. An installed dial must
    also give the same bytes in a process with another hash seed.
    """
    knob = installed().knobs.need(knob) if isinstance(knob, str) else knob
    is_installed = type(installed().knobs.get(knob.name)) is type(knob)
    source = TaskSource(tools, registry=None if is_installed else registry_with(knob))
    try:
        arms = [ArmSpec(knob.name, level) for level in levels or knob.levels]
        problems = [*_declaration_problems(knob), *_task_problems(source, arms, seeds)]
    except Refusal as refusal:
        problems = [str(refusal)]
    if problems:
        raise AssertionError("\n- ".join([f"{knob.name} does not conform:", *dict.fromkeys(problems)]))


def _declaration_problems(knob: Knob) -> Iterator[str]:
    if not re.fullmatch(r"[a-z][a-z0-9_-]*", knob.name) or not re.fullmatch(r"[a-z]+", knob.prefix):
        yield "its name and prefix must be lower-case words"
    if len(knob.levels) < 2 or list(knob.levels) != sorted(set(knob.levels)):
        yield "it needs two or more standard levels, in rising order"
    if not getattr(knob, "varies", ""):
        yield "it must say what it `varies`"


def _task_problems(source: TaskSource, levels: list[ArmSpec], seeds: Sequence[int]) -> Iterator[str]:
    arms = levels + control_arms(levels, source.registry)
    tasks = {(arm, seed): source.generate(arm, seed) for seed in seeds for arm in arms}
    for (arm, seed), task in tasks.items():
        yield from (f"{task.arm_id}: {problem}" for problem in self_check(task))
        if source.generate(arm, seed) != task:
            yield f"{task.arm_id}: it differs when generated again; draw only from draft.draws"
        if arm_from_id(task.arm_id, registry=source.registry) != arm:
            yield f"{task.arm_id}: its id reads back as another arm"
        if self_check(decode_bundle(encode(task))):
            yield f"{task.arm_id}: it does not judge rightly once stored"
    for seed in seeds:
        report = check_pins({tasks[arm, seed].arm_id: tasks[arm, seed] for arm in arms}, source.registry)
        yield from (f"a pin is broken: {violation}" for violation in report.violations)
    for low, high in pairwise(levels):
        if all(_content(tasks[low, seed]) == _content(tasks[high, seed]) for seed in seeds):
            yield f"levels {low.level} and {high.level} give the same tasks"
    if source.registry is None and _ids_elsewhere(source, list(tasks)) != [t.task_id for t in tasks.values()]:
        yield "its tasks differ in another process; do not depend on the order of a set"


def _content(task: Bundle) -> Bundle:
    return replace(task, task_id="", arm_id="")


def _ids_elsewhere(source: TaskSource, jobs: list[tuple[ArmSpec, int]]) -> list[str]:
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    environment = os.environ | {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", _PRINT_IDS]
    return (
        subprocess.check_output(command, input=pickle.dumps((source, jobs)), env=environment).decode().split()
    )
