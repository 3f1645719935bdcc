"""The pin ledger: proof that the arms of a contrast differ in their dial and in nothing else.

Everything is pinned unless the varied dial declares that it moves it. Each arm is compared with the
next level down, and a control arm with its own level.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from poisson_tasks.bundle import Bundle
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs.arm import ArmSpec, Dials, dials_of, varied_knob
from poisson_tasks.knobs.ids import arm_from_id
from poisson_tasks.knobs.knob import Knob
from poisson_tasks.knobs.length import task_tokens
from poisson_tasks.knobs.pieces import Pieces, Row
from poisson_tasks.knobs.rows import PADDED_ROWS, ROWS
from poisson_tasks.registry import Registry, installed

#: How many tokens a control's length may be from the one that it matches.
TOLERANCE = 2

#: The rows that are not one measurement compared between two arms.
OTHER_ROWS = {
    "everything-else": "any byte of a field that differs where none of its rows does",
    "contrast": "that the arms vary one dial, and hold the others at the same levels",
    "level.*": "each dial's level, read back from the task",
    "control.gap": "that a control arm is as long as the arm that it stands in for",
}
_PIECES_WITH_ASPECTS = {row.reads[0] for row in ROWS if row.is_aspect}


class Difference(NamedTuple):
    """A row in which arms differ."""

    row: str
    arms: tuple[str, ...]
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.row} ({' and '.join(self.arms)}{': ' if self.detail else ''}{self.detail})"


@dataclass(frozen=True)
class PinReport:
    """`reported` is what the dial moves or cannot help moving; `violations` is all else that differs."""

    arms: tuple[str, ...]
    violations: tuple[Difference, ...]
    reported: tuple[Difference, ...]

    @property
    def refused(self) -> bool:
        return bool(self.violations)


class _Arm(NamedTuple):
    id: str
    spec: ArmSpec
    dials: Dials
    bundle: Bundle


def check_pins(bundles: Mapping[str, Bundle], registry: Registry | None = None) -> PinReport:
    """Check one seed of a contrast, given as a task for each arm id."""
    registry = registry or installed()
    arms = [_Arm(id, *_read(id, registry), bundle) for id, bundle in bundles.items()]
    if not arms:
        raise Refusal("a contrast needs at least one arm")
    violations = [found for arm in arms for found in _misread(arm)]
    reported: list[Difference] = []
    for found, rightly in _differences(arms, varied_knob(arms[0].spec, registry)):
        (reported if rightly else violations).append(found)
    return PinReport(tuple(bundles), tuple(violations), tuple(reported))


def _differences(arms: Sequence[_Arm], knob: Knob) -> Iterator[tuple[Difference, bool]]:
    """Each way in which the arms differ, and whether they may."""
    first = arms[0]
    for arm in arms:
        if (arm.spec.knob, arm.spec.held) != (first.spec.knob, first.spec.held):
            yield Difference("contrast", (first.id, arm.id), "they differ in more than one dial"), False
            return
    pieces = {arm.id: Pieces(arm.bundle, knob.name) for arm in arms}
    for low, high in _pairs(arms):
        declared = knob.moves if low.spec.level != high.spec.level else ()
        if knob.pads and (low.spec.control or high.spec.control):
            declared += PADDED_ROWS[knob.pads]
        for row, rightly in _moved_rows(pieces[low.id], pieces[high.id], declared).items():
            yield Difference(row, (low.id, high.id)), rightly
    yield from (_control_gap(arm, arms) for arm in arms if arm.spec.control is not None)


@lru_cache(maxsize=1024)
def _read(id: str, registry: Registry) -> tuple[ArmSpec, Dials]:
    arm = arm_from_id(id, registry=registry)
    return arm, dials_of(arm, registry)


def _misread(arm: _Arm) -> Iterator[Difference]:
    for knob, level in arm.dials:
        read = knob.read_level(arm.bundle)
        # A case may have too little for a dial to work on, and the plan says so.
        if read > level or (read < level and not arm.bundle.case):
            yield Difference(f"level.{knob.name}", (arm.id,), f"reads back as {read}, not {level}")


def _pairs(arms: Sequence[_Arm]) -> Iterator[tuple[_Arm, _Arm]]:
    plain: dict[int, _Arm] = {}
    for arm in sorted(arms, key=lambda arm: (arm.spec.level, arm.spec.control or 0)):
        if arm.spec.level in plain:
            yield plain[arm.spec.level], arm
        else:
            plain[arm.spec.level] = arm
    yield from pairwise(plain.values())


def _moved_rows(one: Pieces, other: Pieces, declared: tuple[str, ...]) -> dict[str, bool]:
    """Each row in which two tasks' pieces differ, and whether it may."""
    changed = one.changed(other)
    moved: dict[str, bool] = {}
    explained: set[str] = set()
    agreeing = {piece for piece in changed & _PIECES_WITH_ASPECTS if one.agrees(other, piece)}
    for row in ROWS:
        if changed.isdisjoint(row.reads) or (row.reads[0] in agreeing and row.is_aspect):
            continue
        for name in _differing(row, one.measure(row), other.measure(row)):
            dragged = (rightly and _among(earlier, row.follows) for earlier, rightly in moved.items())
            moved[name] = _among(name, declared) or any(dragged)
            explained.update(row.reads)
    if _fields(changed) - _fields(explained):
        moved["everything-else"] = False
    return moved


def _differing(row: Row, one: Any, other: Any) -> list[str]:
    if row.name.endswith("*"):
        return [row.name[:-1] + key for key in one | other if row.differs(one.get(key), other.get(key))]
    return [row.name] if row.differs(one, other) else []


def _fields(pieces: set[str]) -> set[str]:
    return {piece.rpartition(" ")[2] for piece in pieces}


@cache
def _among(row: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(row, pattern) for pattern in patterns)


def _control_gap(control: _Arm, arms: Sequence[_Arm]) -> tuple[Difference, bool]:
    """How far a control's length is from its mark, and whether that is near enough."""
    spec, length = control.spec, task_tokens(control.bundle)
    levels = (spec.level, spec.control)
    marks = [task_tokens(arm.bundle) for arm in arms if arm.spec.control is None and arm.spec.level in levels]
    # Nothing is added where the lower level is the longer, so without both the task's own word counts.
    gap = length - max(marks if len(marks) == len(levels) else [control.bundle.matched_tokens or 0, *marks])
    return Difference("control.gap", (control.id,), f"{gap:+} tokens"), abs(gap) <= TOLERANCE
