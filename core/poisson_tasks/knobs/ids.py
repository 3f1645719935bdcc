"""Arm ids, as in `depth:d5,faults:f2` or `distractor:r0+len(r8)@k16`: the varied dial comes first."""

import re
from dataclasses import replace
from typing import NamedTuple

from poisson_tasks.bundle import Strictness
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs.arm import BASE, ArmSpec, dials_of, plan_of
from poisson_tasks.knobs.knob import Knob
from poisson_tasks.registry import Registry, installed
from poisson_tasks.text import brief

_LONGEST_ID = 1000
_TERM = re.compile(r"([^:]+):([^+@]*)(?:\+([^@]*))?(?:@(.*))?", re.DOTALL)
_NUMBER = re.compile("[0-9]{1,12}")


class _Term(NamedTuple):
    knob: Knob
    level: int
    control: int | None
    qualifier: str | None


def arm_id(arm: ArmSpec, registry: Registry | None = None) -> str:
    """The arm's one spelling. It leaves out the strictness, the split and the generator version."""
    dials = dials_of(arm, registry or installed())
    plan = plan_of(dials)
    terms = []
    for knob, level in sorted(dials, key=lambda dial: dial[0].name != arm.knob):
        term = f"{knob.name}:{knob.prefix}{level}"
        if knob.name == arm.knob and arm.control is not None:
            term += "+" + knob.control_format.format(prefix=knob.prefix, level=arm.control)
        qualifier = knob.qualifier(plan)
        terms.append(f"{term}@{qualifier[1]}" if qualifier else term)
    return ",".join(terms) or BASE


def arm_from_id(
    id: str,
    *,
    strictness: Strictness = "strict",
    split: str = "eval",
    generator_version: str | None = None,
    registry: Registry | None = None,
) -> ArmSpec:
    """The arm that `id` names, or a refusal that names the fault in it."""
    registry = registry or installed()
    try:
        if len(id) > _LONGEST_ID:
            raise Refusal(f"an id has at most {_LONGEST_ID} characters")
        if id.strip() == BASE:
            return ArmSpec(BASE, 0, None, strictness, split, generator_version)
        varied, *others = terms = [_read_term(term.strip(), registry) for term in id.split(",")]
        if any(term.control is not None for term in others):
            raise Refusal("only the first dial can have a control")
        held = tuple((term.knob.name, term.level) for term in others)
        arm = ArmSpec(
            varied.knob.name, varied.level, varied.control, strictness, split, generator_version, held
        )
        for term in terms:
            arm = _heed_qualifier(arm, term, registry)
        return arm
    except Refusal as refusal:
        raise Refusal(f"arm {brief(id, 120)!r}: {refusal}") from None


def _read_term(text: str, registry: Registry) -> _Term:
    term = _TERM.fullmatch(text)
    if term is None:
        raise Refusal(f"write each dial as name:level{_example(registry, text)}")
    knob = registry.knobs.need(term[1].strip())
    level = _read_level(term[2].strip(), knob, "{prefix}{level}", "level")
    control = None if term[3] is None else _read_level(term[3], knob, knob.control_format, "control")
    return _Term(knob, level, control, term[4])


def _example(registry: Registry, typed: str) -> str:
    knob = registry.knobs.get(typed) or next(iter(registry.knobs.values()), None)
    return f", as in {knob.name}:{knob.prefix}{knob.levels[-1]}" if knob else ""


def _read_level(text: str, knob: Knob, spelling: str, what: str) -> int:
    number = _NUMBER.search(text)
    level = int(number[0]) if number else knob.levels[-1]
    right = spelling.format(prefix=knob.prefix, level=level)
    if text != right:
        raise Refusal(f"{brief(text)!r} is not a {what} of {knob.name}; write one as {right}")
    return level


def _heed_qualifier(arm: ArmSpec, term: _Term, registry: Registry) -> ArmSpec:
    """A qualifier other than the implied one holds the dial that it names, unless that is set already."""
    implied = term.knob.qualifier(plan_of(dials_of(arm, registry)))
    if term.qualifier in (None, implied and implied[1]):
        return arm
    if implied is None:
        raise Refusal(f"{term.knob.name} takes no @")
    knob = registry.knobs.need(implied[0])
    level = _read_level(str(term.qualifier), knob, "{prefix}{level}", "level")
    if knob.name == arm.knob or knob.name in dict(arm.held):
        raise Refusal(f"@{term.qualifier} disagrees with {knob.name}:{implied[1]}; make them the same")
    return _heed_qualifier(replace(arm, held=(*arm.held, (knob.name, level))), term, registry)
