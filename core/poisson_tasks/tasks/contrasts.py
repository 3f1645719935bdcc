"""The arms of a plan taken together: their contrasts, their control arms and their allowance of calls."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from poisson_tasks.bundle import Bundle
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs import ArmSpec, PinReport, check_pins, varied_knob
from poisson_tasks.registry import Registry, installed
from poisson_tasks.tasks.source import TaskSource


def contrasts(arms: Iterable[ArmSpec]) -> list[list[ArmSpec]]:
    """`arms` in groups that vary one dial and hold the others alike, in the order given."""
    groups: dict[object, list[ArmSpec]] = {}
    for arm in arms:
        groups.setdefault((arm.knob, arm.held), []).append(arm)
    return list(groups.values())


def control_arms(arms: Iterable[ArmSpec], registry: Registry | None = None) -> list[ArmSpec]:
    """For each contrast whose dial has one, its lowest level at its highest level's length."""
    controls = []
    for group in contrasts(arm for arm in arms if arm.control is None):
        lowest, highest = min(group, key=lambda arm: arm.level), max(arm.level for arm in group)
        if varied_knob(lowest, registry or installed()).pads and lowest.level < highest:
            controls.append(replace(lowest, control=highest))
    return controls


def checked_tasks(
    source: TaskSource, arms: Sequence[ArmSpec], seeds: Iterable[int]
) -> Iterator[list[Bundle]]:
    """For each seed, a task for each of `arms`. A contrast that breaks a pin is refused."""
    groups = [[arms.index(arm) for arm in group] for group in contrasts(arms) if len(group) > 1]
    for seed in seeds:
        tasks = [source.generate(arm, seed) for arm in arms]
        for group in groups:
            report = check_pins({tasks[place].arm_id: tasks[place] for place in group}, source.registry)
            if report.refused:
                raise Refusal(f"on seed {seed}: {describe_pins(report)}")
        yield tasks


def describe_pins(report: PinReport) -> str:
    """One sentence on a contrast's pins."""
    if report.refused:
        first, *more = report.violations
        others = f", and in {', '.join(dict.fromkeys(found.row for found in more))}" if more else ""
        return f"The contrast is refused, because its arms differ in what should be pinned: {first}{others}."
    moved = ", ".join(dict.fromkeys(found.row for found in report.reported))
    return f"Every pin holds across {', '.join(report.arms)}; the dial moves {moved or 'nothing'}."
