"""The cases on which a dial cannot reach its level, such as those with no write to time out."""

from collections.abc import Iterator, Mapping, Sequence

from poisson_tasks.bundle import Bundle
from poisson_tasks.knobs import ArmSpec, dials_of
from poisson_tasks.registry import Registry
from poisson_tasks.text import counted, listed

#: By arm id, the names of such cases.
Shortfalls = dict[str, list[str]]


def note_shortfall(found: Shortfalls, task: Bundle, arm: ArmSpec, registry: Registry) -> None:
    """Add the task's case to `found`, if it has less of a dial than its arm asks for."""
    if task.case and any(knob.read_level(task) < level for knob, level in dials_of(arm, registry)):
        names = found.setdefault(task.arm_id, [])
        if task.case not in names:
            names.append(task.case)


def shortfall_notes(found: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """A line on each arm that some cases fall short of."""
    for arm, names in found.items():
        cases = f"{counted(len(names), 'case')} ({listed([*map(repr, names)])})"
        yield f"{arm} finds too few calls to act on in {cases}; each is played with as much of it as fits."
