"""The CPU for an episode of each arm: generating its task, playing the reference and judging by replay."""

import json
import statistics
import sys
import time

from poisson_tasks.tasks import Rollout, TaskSource, verify

job = json.load(sys.stdin)
source = TaskSource()


def episode(arm, seed):
    task = source.generate(arm, seed)
    rollout = Rollout(task)
    for turn in task.reference_turns:
        rollout.play(turn)
    assert verify(task, rollout.turns).strict_pass


def seconds(arm, number):
    first = job["seed"] + number * job["count"]
    began = time.process_time()
    for seed in range(first, first + job["count"]):
        episode(arm, seed)
    return (time.process_time() - began) / job["count"]


# The first round reads the domains, and is left out.
_, *rounds = [{arm: seconds(arm, number) for arm in job["arms"]} for number in range(1 + job["rounds"])]
print(json.dumps({arm: statistics.median(each[arm] for each in rounds) for arm in job["arms"]}))
