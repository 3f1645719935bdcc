"""Check the pins of a contrast, and of one that is refused because an arm has another system prompt."""

import argparse

from poisson_tasks.arms import describe_pins
from poisson_tasks.knobs import check_pins
from poisson_tasks.tasks import generate


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    seed = parser.parse_args().seed

    tasks = {arm: generate(arm, seed) for arm in ("depth:d1", "depth:d8", "depth:d1+h8")}
    print(describe_pins(check_pins(tasks)), end="\n\n")

    tasks["depth:d8"] = generate("depth:d8", seed, system_prompt="Think step by step.")
    print(describe_pins(check_pins(tasks)))


if __name__ == "__main__":
    main()
