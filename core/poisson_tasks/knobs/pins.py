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
from poisson_tasks.jsontext import encode
from poisson_tasks.knobs.arm import ArmSpec, Dials, dials_of
from poisson_tasks.knobs.ids import arm_from_id
from poisson_tasks.knobs.rows import PADDED_ROWS, ROWS, Row, task_tokens
from poisson_tasks.registry import Registry, installed

#: How many tokens a control's length may be from the one that it matches.
TOLERANCE = 2

#: The rows that are not one measurement compared between two arms.
OTHER_ROWS = {
    "request-order": "the order of the spans that both arms have",
    "block.order": "the order of the tools that both arms offer",
    "everything-else": "any byte that differs where no other row does",
    "contrast": "that the arms vary one dial, and hold the others at the same levels",
    "level.*": "each dial's level, read back from the task",
    "control.gap": "that a control arm is as long as the arm that it stands in for",
}

#: What tells one arm from another, and is checked by `level.*` and `control.gap`.
_IDENTITY = ("task_id", "arm_id", "matched_tokens")
_FIELDS = tuple(field for field in Bundle.__struct_fields__ if field not in _IDENTITY)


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
    for arm in arms[1:]:
        if (arm.spec.knob, arm.spec.held) != (arms[0].spec.knob, arms[0].spec.held):
            violations.append(
                Difference("contrast", (arms[0].id, arm.id), "they differ in more than one dial")
            )
            return PinReport(tuple(bundles), tuple(violations), ())
    knob = registry.knobs[arms[0].spec.knob]
    for low, high in _pairs(arms):
        allowed = knob.moves if low.spec.level != high.spec.level else ()
        if knob.pads and (low.spec.control or high.spec.control):
            allowed += PADDED_ROWS[knob.pads]
        for row, rightly in _compare(low.bundle, high.bundle, allowed, knob.name).items():
            (reported if rightly else violations).append(Difference(row, (low.id, high.id)))
    for arm in arms:
        if arm.spec.control is not None:
            gap, rightly = _control_gap(arm, arms)
            (reported if rightly else violations).append(gap)
    return PinReport(tuple(bundles), tuple(violations), tuple(reported))


@lru_cache(maxsize=1024)
def _read(id: str, registry: Registry) -> tuple[ArmSpec, Dials]:
    arm = arm_from_id(id, registry=registry)
    return arm, dials_of(arm, registry)


def _misread(arm: _Arm) -> Iterator[Difference]:
    for knob, level in arm.dials:
        if (read := knob.read_level(arm.bundle)) != level:
            yield Difference(f"level.{knob.name}", (arm.id,), f"reads back as {read}, not {level}")


def _pairs(arms: Sequence[_Arm]) -> Iterator[tuple[_Arm, _Arm]]:
    plain: dict[int, _Arm] = {}
    for arm in sorted(arms, key=lambda arm: (arm.spec.level, arm.spec.control or 0)):
        if arm.spec.level in plain:
            yield plain[arm.spec.level], arm
        else:
            plain[arm.spec.level] = arm
    yield from pairwise(plain.values())


def _compare(one: Bundle, other: Bundle, allowed: tuple[str, ...], varied: str) -> dict[str, bool]:
    """Each row that differs, and whether it may."""
    changed = {field for field in _FIELDS if encode(getattr(one, field)) != encode(getattr(other, field))}
    unexplained = set(changed)
    moved: dict[str, bool] = {}
    for row in ROWS:
        if changed.isdisjoint(row.fields):
            continue
        for name in _differing(row, row.measure(one), row.measure(other)):
            # Only a held dial's part is dragged along: the varied dial must declare its own.
            follows = () if name.endswith(f".{varied}") else row.follows
            moved[name] = _among(name, allowed) or any(
                ok and _among(old, follows) for old, ok in moved.items()
            )
            unexplained.discard(row.fields[0])
            if not row.follows:
                unexplained.difference_update(row.fields)
    for name, field, order in (
        ("request-order", "spans", _span_names),
        ("block.order", "tools", _tool_names),
    ):
        if field in changed and not _in_same_order(order(one), order(other)):
            moved[name] = _among(name, allowed)
            unexplained.discard(field)
    if unexplained:
        moved["everything-else"] = False
    return moved


def _differing(row: Row, one: Any, other: Any) -> list[str]:
    if row.name.endswith("*"):
        return [row.name[:-1] + key for key in one | other if one.get(key) != other.get(key)]
    if row.shared and one.keys() != other.keys():
        return [row.name] * any(other.get(key, value) != value for key, value in one.items())
    return [row.name] * (one != other)


@cache
def _among(row: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(row, pattern) for pattern in patterns)


def _span_names(bundle: Bundle) -> list[str]:
    return list(bundle.spans)


def _tool_names(bundle: Bundle) -> list[str]:
    return [tool.name for tool in bundle.tools]


def _in_same_order(one: list[str], other: list[str]) -> bool:
    both = set(one) & set(other)
    return [name for name in one if name in both] == [name for name in other if name in both]


def _control_gap(control: _Arm, arms: Sequence[_Arm]) -> tuple[Difference, bool]:
    """How far a control's length is from its mark, and whether that is near enough."""
    spec, length = control.spec, task_tokens(control.bundle)
    levels = (spec.level, spec.control)
    marks = [task_tokens(arm.bundle) for arm in arms if arm.spec.control is None and arm.spec.level in levels]
    # Nothing is added where the lower level is the longer, so without both the task's own word counts.
    gap = length - max(marks if len(marks) == len(levels) else [control.bundle.matched_tokens or 0, *marks])
    return Difference("control.gap", (control.id,), f"{gap:+} tokens"), abs(gap) <= TOLERANCE
