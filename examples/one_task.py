"""Generate one task, play its reference solution, and see how each of its wrong answers is judged."""

import argparse

from poisson_tasks.tasks import Environment, generate, verify


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arm", default="depth:d3")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    task = generate(options.arm, options.seed)
    print(task.prompt, end="\n\n")

    environment = Environment(task)
    for name, arguments in task.reference_calls:
        print(f"{name}({arguments})\n  {environment.call(name, arguments)}")
    print(f"\nthe reference: {environment.verdict().label}")

    for name, wrong in task.negative_controls.items():
        verdict = verify(task, wrong.turns, wrong.ended_with_reply, wrong.turn_limit_hit)
        print(f"{name}: {verdict.label} ({verdict.findings[0]})")


if __name__ == "__main__":
    main()
