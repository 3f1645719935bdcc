"""Whether the tasks of a contrast are sound: the same bytes each time, rightly judged, and pinned."""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from poisson_tasks.bundle import Bundle
from poisson_tasks.jsontext import encode
from poisson_tasks.knobs import ArmSpec, arm_from_id, check_pins
from poisson_tasks.tasks import TaskSource, control_arms, decode_bundle, self_check

_PRINT_IDS = """
import pickle, sys
source, jobs = pickle.load(sys.stdin.buffer)
print(*(source.generate(*job).task_id for job in jobs))
"""


def unsound(
    source: TaskSource, levels: list[ArmSpec], seeds: Sequence[int], elsewhere: bool = True
) -> Iterator[str]:
    """What is wrong with these levels and their control arm. `elsewhere` tries another process too."""
    arms = levels + control_arms(levels, source.registry)
    tasks = {(arm, seed): source.generate(arm, seed) for seed in seeds for arm in arms}
    for (arm, seed), task in tasks.items():
        yield from (f"{task.arm_id}: {problem}" for problem in self_check(task))
        if source.generate(arm, seed) != task:
            yield f"{task.arm_id}: it differs when generated again; draw only from the task's draws"
        if arm_from_id(task.arm_id, registry=source.registry) != arm:
            yield f"{task.arm_id}: its id reads back as another arm"
        if self_check(decode_bundle(encode(task))) != self_check(task):
            yield f"{task.arm_id}: it is judged otherwise once stored"
    for seed in seeds:
        report = check_pins({tasks[arm, seed].arm_id: tasks[arm, seed] for arm in arms}, source.registry)
        yield from (f"a pin is broken: {violation}" for violation in report.violations)
    for low, high in pairwise(levels):
        if all(_content(tasks[low, seed]) == _content(tasks[high, seed]) for seed in seeds):
            yield f"levels {low.level} and {high.level} give the same tasks"
    is_installed = source.registry is None
    if elsewhere and is_installed and _ids_elsewhere(source, [*tasks]) != [t.task_id for t in tasks.values()]:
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
