"""Measure the tasks that a folder of tool files gives.

For each file: how many of its writes can be asked for; that on every one of them, over many seeds, the
reference passes and changing any one value fails; that its sample answers fit their schemas; which
levels of each dial it reaches, on every seed alike; and that the pins hold on those contrasts.
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from corpus import tool_files

from poisson_tasks import Refusal
from poisson_tasks.bundle import Bundle, Call, turns_of
from poisson_tasks.jsontext import loads
from poisson_tasks.knobs import ArmSpec
from poisson_tasks.own import ToolSet, read_tools
from poisson_tasks.registry import installed
from poisson_tasks.schemas import fits
from poisson_tasks.tasks import TaskSource, checked_tasks, control_arms, self_check, verify

BASE_ARM = "faults:f0"
LEAST_SHARE = 0.9


def tool_sets(folder: Path) -> Iterator[tuple[str, ToolSet]]:
    for path in tool_files(folder):
        try:
            yield path.stem, read_tools(path, name=path.stem).toolset
        except Refusal as refusal:
            print(f"{path.name}: not read ({refusal})")


def changed(value: Any) -> Iterator[Any]:
    """`value` with one of its scalars changed, for each of them."""
    if isinstance(value, dict):
        yield from (value | {key: other} for key in value for other in changed(value[key]))
    elif isinstance(value, list):
        for place, item in enumerate(value):
            yield from ([*value[:place], other, *value[place + 1 :]] for other in changed(item))
    elif isinstance(value, str):
        yield value[:-1] + ("2" if value.endswith("1") else "1")
    else:
        yield not value if isinstance(value, bool) else (value or 0) + 1


def faults_of(task: Bundle, toolset: ToolSet, tally: Counter[str]) -> Iterator[str]:
    """What is wrong with one base task."""
    yield from self_check(task)
    ((name, arguments),), (answer,) = task.reference_calls, task.reference_observations
    for wrong in changed(arguments):
        tally["changes"] += 1
        if verify(task, turns_of((Call(name, wrong),))).leaky_pass:
            yield f"a changed value passes: {wrong}"
    if output := toolset.by_name[name].output:
        tally["answers"] += 1
        tally["fitting"] += fits(output, answer) or fits(output, _parsed(answer))


def _parsed(answer: str) -> Any:
    try:
        return loads(answer)
    except ValueError:
        return answer


def check_targets(toolset: ToolSet, laps: int, tally: Counter[str]) -> Iterator[str]:
    """Ask for each target at least `laps` times."""
    source, asked = TaskSource(toolset), set()
    for seed in range(laps * len(toolset.tools)):
        start = time.process_time()
        task = source.generate(BASE_ARM, seed)
        tally.update(tasks=1, microseconds=round((time.process_time() - start) * 1e6))
        asked.add(name := task.goal[0].tool)
        yield from (f"{name}, seed {seed}: {fault}" for fault in faults_of(task, toolset, tally))
    writes = {tool.name for tool in toolset.tools if tool.writes and tool.parameters["properties"]}
    tally.update(writes=len(writes), targets=len(writes & asked))


def check_dials(toolset: ToolSet, seeds: range, reached: list[str], tally: Counter[str]) -> Iterator[str]:
    """Try every standard level, and add the highest that each dial reaches to `reached`."""
    source = TaskSource(toolset)
    for name, knob in sorted(installed().knobs.items()):
        arms = []
        for arm in (ArmSpec(name, level) for level in knob.levels):
            built = [_built(source, arm, seed) for seed in seeds]
            if all(built):
                arms.append(arm)
                yield from (f"{arm}: {fault}" for task in built if task for fault in self_check(task))
            elif any(built):
                yield f"{name} {arm.level} is refused on some seeds only"
        if len(arms) > 1:
            reached.append(f"{name}:{knob.prefix}{arms[-1].level}")
            try:
                tally["contrasts"] += sum(1 for _ in checked_tasks(source, arms + control_arms(arms), seeds))
            except Refusal as refusal:
                yield f"{name}: {refusal}"


def _built(source: TaskSource, arm: ArmSpec, seed: int) -> Bundle | None:
    try:
        return source.generate(arm, seed)
    except Refusal:
        return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of tool files")
    parser.add_argument("--laps", type=int, default=10, help="the fewest seeds for each target")
    parser.add_argument("--seeds", type=int, default=10, help="the seeds for each level of each dial")
    options = parser.parse_args()
    total, faults = Counter[str](), 0
    for name, toolset in tool_sets(options.folder):
        tally, reached = Counter[str](), list[str]()
        found = [*check_targets(toolset, options.laps, tally)]
        found += check_dials(toolset, range(options.seeds), reached, tally)
        speed = tally["tasks"] * 1e6 / tally["microseconds"]
        print(f"{name}: {tally['targets']} of {tally['writes']} writes, {speed:,.0f} tasks per CPU-second")
        print(*(f"  {line}" for line in [" ".join(reached), *found[:5]]), sep="\n", flush=True)
        total, faults = total + tally, faults + len(found)
    share = total["targets"] / (total["writes"] or 1)
    print(
        f"{total['targets']:,} of {total['writes']:,} writes that take an argument are targets ({share:.1%})"
    )
    print(f"{total['tasks']:,} tasks, {total['changes']:,} changed values, {total['contrasts']:,} contrasts")
    print(f"{total['fitting']:,} of {total['answers']:,} answers fit their output schema; {faults} faults")
    return 1 if faults or not total["tasks"] or (total["writes"] and share < LEAST_SHARE) else 0


if __name__ == "__main__":
    sys.exit(main())
