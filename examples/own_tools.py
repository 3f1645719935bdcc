"""Make a task on your own tools, and see how a right and a nearly right episode are judged."""

import argparse
from pathlib import Path

from poisson_tasks import Refusal
from poisson_tasks.own import read_tools, summary
from poisson_tasks.tasks import Environment, generate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    shop = Path(__file__).with_name("shop.yaml")
    parser.add_argument(
        "file", nargs="?", type=Path, default=shop, help="a tool file (default: a small shop)"
    )
    parser.add_argument("--arm", default="depth:d3", help="base works on any file")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    try:
        reading = read_tools(options.file, name=options.file.stem)
        task = generate(options.arm, options.seed, tools=reading.toolset)
    except Refusal as refusal:
        parser.exit(1, f"error: {refusal}\n")
    print(summary(reading), task.prompt, sep="\n\n", end="\n\n")

    right = Environment(task)
    for name, arguments in task.reference_calls:
        print(f"{name}({arguments})\n  {right.call(name, arguments)}")
    print(f"\nThe reference: {right.verdict().label}")

    # The same calls, with one character too many in the last call's text.
    wrong = Environment(task)
    *earlier, (name, arguments) = task.reference_calls
    for call in earlier:
        wrong.call(*call)
    text = next((key for key, value in arguments.items() if isinstance(value, str)), None)
    if text:
        wrong.call(name, arguments | {text: arguments[text] + "0"})
        print(f"With a slip: {wrong.verdict().label} ({wrong.verdict().first_wrong_call})")


if __name__ == "__main__":
    main()
