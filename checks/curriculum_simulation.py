"""How many groups of rollouts get mixed rewards under `Curriculum`, and under an even mix of standard levels.

A simulated learner has a skill for each dial: the level that it passes half of the time. Its chance falls
along a logistic curve in the logarithm of the level, and some tasks of a level are harder than others.
Its skill follows the clock and not its training, so that both ways of choosing meet the same learner.
"""

import argparse
import math
import random
from statistics import fmean

from poisson_tasks.arms import arm_from_id
from poisson_tasks.registry import installed
from poisson_tasks.tasks import Curriculum

DIALS = ("hops", "depth", "faults", "arguments", "haystack")
GROUP = 8
#: By name, the skill at a time from 0 to 1. A skill of 0 is the easiest standard level, and 1 the hardest.
LEARNERS = {
    "weak": lambda time: 0.0,
    "middling": lambda time: 0.5,
    "strong": lambda time: 1.2,
    "learning": lambda time: 1.6 * time,
    "forgetting": lambda time: 1.2 - abs(2.4 * time - 1.2),
}
#: The log-odds that lie between a dial's easiest standard level and its hardest.
STEEPNESS = 12.0


def difficulty(dial: str, level: int) -> float:
    levels = installed().knobs[dial].levels
    return math.log((level + 1) / (levels[0] + 1)) / math.log((levels[-1] + 1) / (levels[0] + 1))


def mixed_shares(skill, groups: int, seed: int, steepness: float = STEEPNESS) -> tuple[float, float]:
    """The share of groups with mixed rewards under the curriculum, and under the even mix."""
    chance, curriculum = random.Random(seed), Curriculum(DIALS)
    standard = [(dial, level) for dial in DIALS for level in installed().knobs[dial].levels]

    def rewards(dial: str, level: int, time: float) -> list[bool]:
        odds = math.exp(steepness * (skill(time) - difficulty(dial, level)) + chance.gauss(0, 1))
        return [chance.random() < odds / (1 + odds) for _ in range(GROUP)]

    followed, even = [], []
    for group in range(groups):
        task = curriculum.sample()
        arm = arm_from_id(task.arm_id)
        earned = rewards(arm.knob, arm.level, group / groups)
        curriculum.update(task, earned)
        followed.append(len(set(earned)) > 1)
        even += [len(set(rewards(*pair, group / groups))) > 1 for pair in standard]
    return fmean(followed), fmean(even)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", type=int, default=1000, help="groups that each learner plays")
    parser.add_argument(
        "--steepness", type=float, default=STEEPNESS, help="log-odds across the standard levels"
    )
    options = parser.parse_args()
    print("learner     curriculum  even mix  ratio")
    for name, skill in LEARNERS.items():
        followed, even = mixed_shares(skill, options.groups, 1, options.steepness)
        print(f"{name:11} {followed:10.2f} {even:9.2f} {followed / even:6.1f}")


if __name__ == "__main__":
    main()
