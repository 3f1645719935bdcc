"""A custom RL loop: sample a group of episodes on each task, and push the policy towards the better ones.

The policy stands in for a model. It is given the solution, and has one weight: how likely it is to take the
next step instead of stopping early. REINFORCE teaches it to go on, and the curriculum lengthens the tasks.
"""

import argparse
import math
import random
from statistics import fmean

from poisson_tasks.tasks import Curriculum, Rollout, reward

LEARNING_RATE = 0.3


def play(task, going_on: float, chance: random.Random) -> tuple[float, float]:
    """One episode's reward, and the gradient of its log-probability by the weight."""
    rollout, gradient = Rollout(task), 0.0
    calls = iter(task.reference_calls)
    while not rollout.done:
        message = {"role": "assistant", "content": "Done."}
        if call := next(calls, None):
            goes_on = chance.random() < going_on
            gradient += goes_on - going_on
            if goes_on:
                message = {"role": "assistant", "tool_calls": [{"function": call._asdict()}]}
        rollout.step(message)
    return reward(rollout.verdict()), gradient


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200, help="how many tasks to train on")
    parser.add_argument("--group", type=int, default=8, help="episodes for each task")
    options = parser.parse_args()

    curriculum, chance, weight = Curriculum(["depth"], world="records"), random.Random(0), 0.0
    for step in range(options.steps + 1):
        going_on = 1 / (1 + math.exp(-weight))
        if step % 20 == 0:
            print(f"step {step:4}  depths {curriculum.levels['depth']}  chance of going on {going_on:.2f}")
        task = curriculum.sample()
        episodes = [play(task, going_on, chance) for _ in range(options.group)]
        rewards = [earned for earned, _ in episodes]
        weight += LEARNING_RATE * fmean((earned - fmean(rewards)) * gradient for earned, gradient in episodes)
        curriculum.update(task, rewards)


if __name__ == "__main__":
    main()
