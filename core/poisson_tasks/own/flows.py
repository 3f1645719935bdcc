"""Flows: which field of one tool's answer is which argument of another.

A flow is declared, by the file or by the user, and is never guessed. It carries text or a number that
the model can learn only from the answer.
"""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from poisson_tasks.bundle import Schema
from poisson_tasks.errors import Refusal, suggest
from poisson_tasks.own.fields import children, choices, forms, kinds
from poisson_tasks.own.parsing.document import pointer_keys
from poisson_tasks.own.source import Link
from poisson_tasks.own.toolset import FieldPath, Flow, OwnTool, ToolSet
from poisson_tasks.text import brief

_CARRIED = {"string", "integer", "number"}


def apply_flows(toolset: ToolSet, flows: Iterable[str | Flow]) -> ToolSet:
    """`toolset` with these flows too, each as "FROM.FIELD:TO.PARAM". Refuses one that cannot be used."""
    parsed = []
    for text in map(str, flows):
        try:
            parsed.append(_parsed(toolset, text))
        except Refusal as refusal:
            raise Refusal(f"the flow {brief(text, 200)} cannot be used: {refusal}") from None
    return _with(toolset, parsed)


def linked(toolset: ToolSet, links: Iterable[Link]) -> tuple[ToolSet, list[str]]:
    """`toolset` with the links that can be flows, and the reason for each that cannot."""
    flows, reasons = [], []
    for link in sorted(set(links)):
        try:
            source, target = toolset.need(link.source), toolset.need(link.target)
            flows.append(_checked(source, pointer_keys(link.pointer), target, link.parameter))
        except Refusal as refusal:
            reasons.append(
                f"the link from {link.source} to {link.target}.{link.parameter} is not used: {refusal}"
            )
    return _with(toolset, flows), reasons


def _with(toolset: ToolSet, flows: list[Flow]) -> ToolSet:
    return replace(toolset, flows=tuple(sorted({*toolset.flows, *flows}, key=str)))


def _parsed(toolset: ToolSet, text: str) -> Flow:
    # A name may hold ":" and "." itself, so the cut that leaves a known tool on each side wins.
    cuts = [(text[: colon.start()], text[colon.end() :]) for colon in re.finditer(":", text)]
    cuts = [(start.strip(), end.strip()) for start, end in cuts if "." in start and "." in end]
    if not cuts:
        raise Refusal("write it as FROM.FIELD:TO.PARAM, as in create_order.id:pay_order.order_id")
    start, end = max(cuts, key=lambda cut: sum(_split(toolset, side)[0] in toolset.spellings for side in cut))
    (source, field), (target, parameter) = _split(toolset, start), _split(toolset, end)
    keys = re.sub(r"\[(\d*)\]", lambda index: f".{index[1] or 0}", field).strip(".").split(".")
    return _checked(toolset.need(source), keys, toolset.need(target), parameter)


def _split(toolset: ToolSet, side: str) -> tuple[str, str]:
    """The tool's name and the rest."""
    cuts = [(side[: dot.start()], side[dot.end() :]) for dot in re.finditer(r"\.", side)]
    return next((cut for cut in reversed(cuts) if cut[0] in toolset.spellings), cuts[0])


def _checked(source: OwnTool, keys: list[str], target: OwnTool, parameter: str) -> Flow:
    if source is target:
        raise Refusal(f"it leads from {source.name} to itself; a flow joins two tools")
    if not keys or not all(keys):
        raise Refusal(f"it names no field of the answer of {source.name}")
    properties = target.parameters["properties"]
    if parameter not in properties:
        parameter = next((new for new, old in target.own_properties.items() if old == parameter), parameter)
    if parameter not in properties:
        raise Refusal(
            f"{target.name} has no parameter {brief(parameter)!r}; {suggest(parameter, properties)}"
        )
    field, given = _located(source, keys)
    if reason := mismatch(given, forms(target.parameters, [properties[parameter]])):
        raise Refusal(reason)
    return Flow(source.name, field, target.name, parameter)


def _located(source: OwnTool, keys: list[str]) -> tuple[FieldPath, list[Schema]]:
    """The path that `keys` spell in the tool's answer, and the forms of what is there."""
    root = source.output or {}
    place = forms(root, [root])
    path: list[str | int] = []
    while keys:
        inside = children(place)
        # A property's name may hold dots.
        length = next((count for count in range(len(keys), 0, -1) if ".".join(keys[:count]) in inside), 0)
        key: str | int = ".".join(keys[:length])
        if not length and 0 in inside:
            key, length = 0, int(keys[0] == "0")
        elif not length and not inside and kinds(place) <= {"object"}:
            return (*path, *(0 if name == "0" else name for name in keys)), []
        elif not length:
            within = f" in {'.'.join(map(str, path))}" if path else ""
            cure = suggest(keys[0], map(str, inside))
            raise Refusal(f"the answer of {source.name} has no field {brief(keys[0])!r}{within}; {cure}")
        if len(path) > 32:
            raise Refusal(f"the answer of {source.name} has no field {brief(keys[0])!r}")
        path.append(key)
        place, keys = forms(root, inside[key]), keys[length:]
    return tuple(path), place


def mismatch(field: list[Schema], parameter: list[Schema]) -> str | None:
    """Why a field cannot be passed on as a parameter, given the forms of each, or None if it can."""
    given, taken = kinds(field) or _CARRIED, kinds(parameter) or _CARRIED
    for what, held, place in (("field", given, field), ("parameter", taken, parameter)):
        if not held & _CARRIED:
            return f"the {what} is of type {_either(held)}, and a flow carries text or a number"
        if len(choices(place)) == 1:
            return f"the {what} has only one possible value, so nothing need be passed on"
    numbers = {"integer", "number"}
    if not given & taken & _CARRIED and not (given & numbers and taken & numbers):
        return f"the field is of type {_either(given)}, but the parameter takes {_either(taken)}"
    offered, allowed = choices(field), choices(parameter)
    if offered and allowed and not any(value in allowed for value in offered):
        return "the field and the parameter have no value in common"
    return None


def _either(types: set[str]) -> str:
    return " or ".join(sorted(types))
