"""Measure the tasks that a folder of tool files gives.

For each file: how many tools are asked for with no editing, and how many writes by describing their record;
that each task's reference passes and that changing any one value fails; how often a copier that only matches
words passes hops:h1; how fast it is read and generates; and with --dials, that each level builds on every
seed alike and that the pins hold.
"""

import argparse
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from corpus import tool_files

from poisson_tasks import Refusal
from poisson_tasks.bundle import Bundle, Call, turns_of
from poisson_tasks.knobs import HOP, ArmSpec
from poisson_tasks.knobs.worlds import world_that_takes
from poisson_tasks.own import ToolSet, read_tools
from poisson_tasks.registry import installed
from poisson_tasks.tasks import TaskSource, checked_tasks, control_arms, self_check, verify

LEAST_ASKED, LEAST_DESCRIBED, MOST_COPIED = 0.9, 0.7, 0.1


def changed(value: Any) -> Iterator[Any]:
    """`value` with one of its scalars changed, for each of them."""
    if isinstance(value, dict):
        yield from (value | {key: other} for key in value for other in changed(value[key]))
    elif isinstance(value, list):
        for place, item in enumerate(value):
            yield from ([*value[:place], other, *value[place + 1 :]] for other in changed(item))
    elif isinstance(value, str):
        yield ("2" if value.startswith("1") else "1") + value[1:]
    elif value is not None:
        yield not value if isinstance(value, bool) else value + 1


def faults_of(task: Bundle) -> Iterator[str]:
    """What is wrong with one task of the arm base."""
    yield from self_check(task)
    *lookups, (name, arguments) = task.reference_calls
    if not task.goal:
        return
    ignored = next(
        (t.operation.rest.ignored for t in task.tools if t.name == name and t.operation and t.operation.rest),
        (),
    )
    for wrong in changed(arguments):
        is_ignored = any(wrong[path[0]] != arguments[path[0]] for path in ignored if path[0] in wrong)
        if not is_ignored and verify(task, turns_of((*lookups, Call(name, wrong)))).leaky_pass:
            yield f"a changed value passes: {wrong}"


def copier(task: Bundle) -> Call:
    """The best that matching words can do: the right tool, with every value that the request spells out."""
    name, arguments = task.goal[-1].call

    def copied(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: copied(inner) for key, inner in value.items()}
        is_spelled_out = (
            not isinstance(value, str | int) or isinstance(value, bool) or str(value) in task.prompt
        )
        return value if is_spelled_out else next(iter(re.findall('"(.*?)"', task.prompt)), "")

    return Call(name, copied(arguments))


def built(source: TaskSource, arm: ArmSpec | str, seed: int) -> Bundle | str:
    try:
        return source.generate(arm, seed)
    except Refusal as refusal:
        return str(refusal)


def check_requests(toolset: ToolSet, laps: int, shown: int, tally: Counter[str]) -> Iterator[str]:
    """Ask for each tool `laps` times, and print `shown` of the requests."""
    source, coverage = TaskSource(toolset), world_that_takes("tools").coverage(toolset)
    assert coverage
    count, asked = len(coverage.asked), set()
    for seed in range(1, laps * count + 1):
        start = time.process_time()
        task = built(source, "base", seed)
        tally.update(tasks=1, microseconds=round((time.process_time() - start) * 1e6))
        if isinstance(task, str):
            yield f"seed {seed}: {task}"
            continue
        asked.add(task.asks_for)
        yield from (f"{task.job}: {fault}" for fault in faults_of(task))
        if seed <= shown:
            print(f"  [{task.asks_for}] {task.spans['goal']}".replace("\n", " // ")[:420])
    described = set()
    for seed in range(1, count + 1):
        if isinstance(task := built(source, "hops:h1", seed), Bundle):
            assert any(step.name.startswith(HOP) for step in task.steps)
            described.add(task.asks_for)
            tally.update(h1=1, copied=verify(task, turns_of((copier(task),))).leaky_pass)
    writes = [tool for tool in toolset.tools if is_a_write(tool, coverage.guessed_effects)]
    with_an_id = {tool.own_name for tool in writes if "{" in tool.route}
    tally.update(tools=len(toolset.tools), asked=len(asked), writes=len(writes), described=len(described))
    tally.update(path_writes=len(with_an_id), path_described=len(with_an_id & described))


def is_a_write(tool: Any, guessed: dict[str, str]) -> bool:
    return bool(guessed.get(tool.own_name, tool.effect) == "write")


def check_dials(toolset: ToolSet, seeds: range, reached: list[str]) -> Iterator[str]:
    """Try every standard level, and add the highest that each dial reaches to `reached`."""
    source = TaskSource(toolset)
    for name, knob in sorted(installed().knobs.items()):
        arms = []
        for arm in (ArmSpec(name, level) for level in knob.levels):
            tasks = [built(source, arm, seed) for seed in seeds]
            refusals = [task for task in tasks if isinstance(task, str)]
            if not refusals:
                arms.append(arm)
                yield from (f"{name} {arm.level}: {fault}" for task in tasks for fault in self_check(task))
            elif len(refusals) < len(tasks):
                yield f"on some seeds only, {refusals[0]}"
        if len(arms) > 1:
            reached.append(f"{name}:{knob.prefix}{arms[-1].level}")
            try:
                all(checked_tasks(source, arms + control_arms(arms), seeds))
            except Refusal as refusal:
                yield f"{name}: {refusal}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of tool files, or one file")
    parser.add_argument("--laps", type=int, default=3, help="the tasks for each tool")
    parser.add_argument(
        "--dials", type=int, default=0, metavar="SEEDS", help="try each level on so many seeds"
    )
    parser.add_argument("--show", type=int, default=0, metavar="N", help="print N requests of each file")
    options = parser.parse_args()
    total, faults = Counter[str](), 0
    for path in tool_files(options.folder) if options.folder.is_dir() else [options.folder]:
        start, tally, reached = time.process_time(), Counter[str](), list[str]()
        try:
            toolset = read_tools(path, name=path.stem).toolset
        except Refusal as refusal:
            print(f"{path.name}: not read ({refusal})")
            faults += 1
            continue
        world_that_takes("tools").coverage(toolset)
        seconds = time.process_time() - start
        found = [*check_requests(toolset, options.laps, options.show, tally)]
        found += check_dials(toolset, range(1, options.dials + 1), reached) if options.dials else []
        print(
            f"{path.stem}: {tally['asked']} of {tally['tools']} asked for, {tally['described']} of "
            f"{tally['writes']} writes by description; read and inferred in {seconds:.2f} s; "
            f"{tally['tasks'] * 1e6 / (tally['microseconds'] or 1):,.0f} tasks per CPU-second"
        )
        for line in filter(None, [" ".join(reached), *(f"FAULT {fault[:300]}" for fault in found[:4])]):
            print(f"  {line}", flush=True)
        total, faults = total + tally, faults + len(found)
    shares = []
    for part, whole, says in (
        ("asked", "tools", "tools are asked for"),
        ("path_described", "path_writes", "writes with a path id are asked for by description"),
        ("copied", "h1", "tasks of hops:h1 are passed by the copier"),
    ):
        shares.append(total[part] / total[whole] if total[whole] else None)
        print(f"{total[part]:,} of {total[whole]:,} {says} ({shares[-1] or 0:.1%})")
    print(f"{total['tasks']:,} tasks, {faults} faults")
    asked, described, copied = shares
    is_short = (asked or 0) < LEAST_ASKED or (described is not None and described < LEAST_DESCRIBED)
    return int(bool(faults) or is_short or (copied or 0) > MOST_COPIED)


if __name__ == "__main__":
    sys.exit(main())
