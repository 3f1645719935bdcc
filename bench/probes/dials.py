"""The CPU for checking each dial's pins over that for generating its tasks, and for a long history."""

import json
import sys
import time

from poisson_tasks.knobs import ArmSpec, check_pins
from poisson_tasks.registry import installed
from poisson_tasks.tasks import generate

job = json.load(sys.stdin)


def seconds(arms, seeds):
    """For each seed: generating the arms' tasks, and checking them as a contrast."""
    generating = checking = 0
    for seed in seeds:
        began = time.process_time()
        tasks = {task.arm_id: task for task in (generate(arm, seed) for arm in arms)}
        generated = time.process_time()
        assert not check_pins(tasks).refused
        generating, checking = generating + generated - began, checking + time.process_time() - generated
    return generating / len(seeds), checking / len(seeds)


def warm(arms, count):
    seconds(arms, [job["seed"]])
    return seconds(arms, range(job["seed"] + 1, job["seed"] + 1 + count))


pins = {
    name: warm([ArmSpec(name, level) for level in knob.levels], 40)
    for name, knob in installed().knobs.items()
}
print(json.dumps({"pins": pins, "history": [warm([arm], 10)[0] for arm in job["histories"]]}))
