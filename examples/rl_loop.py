"""A custom RL loop: sample a group of episodes on each task, and push the policy towards the better ones.

The policy stands in for a model, and has one weight: how likely it is to stop at the goal instead of
taking the next stage too. REINFORCE on the reward teaches it to stop.
"""

import argparse
import math
import random
import re
from statistics import fmean

from poisson_tasks.tasks import Environment, Mix, generate, reward


def play(task, stops: bool) -> float:
    """One episode, from what the model is shown alone, and its reward."""
    environment = Environment(task)
    record, token = re.search(r"R\d+", task.prompt)[0], re.search(r"E\d+", task.prompt)[0]
    stages = sorted(
        (tool.description, tool.name) for tool in task.tools if tool.description.startswith("Stage")
    )
    for _, name in stages:
        answer = "unavailable"
        while "unavailable" in answer:
            answer = environment.call(name, {"record_id": record, "token": token})
        token = re.search(r"T\d+", answer)[0]
        if stops and re.search(rf"\b{name.split('_')[0]}\b", task.spans["goal"]):
            break
    return reward(environment.verdict(), partial_credit=0.3, waste_cost=0.02)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200, help="how many tasks to train on")
    parser.add_argument("--group", type=int, default=8, help="episodes for each task")
    options = parser.parse_args()

    mix = Mix.parse(["depth:d3=2", "depth:d5,faults:f2"], split="train")
    chance, weight, recent = random.Random(0), -1.0, []
    for seed in range(1, options.steps + 1):
        task = generate(mix.arm_for(seed), seed)
        stopping = 1 / (1 + math.exp(-weight))
        choices = [chance.random() < stopping for _ in range(options.group)]
        rewards = [play(task, stops) for stops in choices]
        baseline = fmean(rewards)
        weight += fmean(
            (r - baseline) * (stops - stopping) for r, stops in zip(rewards, choices, strict=True)
        )
        recent.append(baseline)
        if seed % 20 == 0 or seed == options.steps:
            print(f"step {seed:4}  mean reward {fmean(recent[-20:]):.2f}")


if __name__ == "__main__":
    main()
