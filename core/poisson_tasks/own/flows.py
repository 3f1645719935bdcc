"""Flows: which field of one tool's answer is which argument of another.

A flow is declared, by the file or by the user, where names do not show it. It carries text or a number
that the model can learn only from the answer.
"""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from poisson_tasks.errors import Refusal, suggest
from poisson_tasks.knobs.worlds import world_that_takes
from poisson_tasks.own.parsing.document import pointer_keys
from poisson_tasks.own.reader import Link
from poisson_tasks.own.toolset import FieldPath, Flow, OwnTool, ToolSet
from poisson_tasks.schemas import Shape
from poisson_tasks.text import brief

_CARRIED = {"string", "integer", "number"}
_LONGEST_PATH = 32


def apply_flows(toolset: ToolSet, flows: Iterable[str | Flow]) -> ToolSet:
    """`toolset` with these flows too, each as "FROM.FIELD:TO.PARAM". Refuses one that cannot be used."""
    parsed = []
    for text in [flows] if isinstance(flows, str) else map(str, flows):
        try:
            parsed.append(_parsed(toolset, text))
        except Refusal as refusal:
            raise Refusal(f"the flow {brief(text, 200)} cannot be used: {refusal}") from None
    return _with(toolset, parsed)


def linked(toolset: ToolSet, links: Iterable[Link]) -> tuple[ToolSet, list[str]]:
    """`toolset` with the links that can be flows, and the reason for each that cannot."""
    flows, reasons = [], []
    for source, pointer, target, parameter in sorted(set(links)):
        try:
            if target not in toolset.spellings:
                raise Refusal("no usable tool has that name")
            flows.append(checked_flow(toolset, source, pointer_keys(pointer), target, parameter))
        except Refusal as refusal:
            reasons.append(f"the link from {source} to {target}.{parameter} is not used: {refusal}")
    return _with(toolset, flows), reasons


def _with(toolset: ToolSet, flows: list[Flow]) -> ToolSet:
    return replace(toolset, flows=tuple(sorted({*toolset.flows, *flows}, key=str)))


def _parsed(toolset: ToolSet, text: str) -> Flow:
    # A name may hold ":" and "." itself, so the cut that leaves a known tool on each side wins.
    cuts = [cut for cut in _cuts(text, ":") if all("." in side for side in cut)]
    if not cuts:
        raise Refusal("write it as FROM.FIELD:TO.PARAM, as in create_order.id:pay_order.order_id")
    start, end = max(cuts, key=lambda cut: sum(_split(toolset, side)[0] in toolset.spellings for side in cut))
    source, field = _split(toolset, start)
    keys = re.sub(r"\[(\d*)\]", lambda index: f".{index[1] or 0}", field).strip(".").split(".")
    return checked_flow(toolset, source, keys, *_split(toolset, end))


def _split(toolset: ToolSet, side: str) -> tuple[str, str]:
    """The tool's name and the rest."""
    cuts = _cuts(side, ".")
    return next((cut for cut in reversed(cuts) if cut[0] in toolset.spellings), cuts[0])


def _cuts(text: str, mark: str) -> list[tuple[str, str]]:
    return [(text[:at].strip(), text[at + 1 :].strip()) for at, letter in enumerate(text) if letter == mark]


def checked_flow(toolset: ToolSet, source: str, keys: list[str], target: str, parameter: str) -> Flow:
    """The flow with these ends, in either spelling, or a refusal that says why tasks cannot use it."""
    giver, taker = toolset.need(source), toolset.need(target)
    properties = taker.parameters["properties"]
    if parameter not in properties:
        parameter = next((new for new, old in taker.own_properties.items() if old == parameter), parameter)
    field, given = _located(giver, keys)
    for what, shape in (("field", given), ("parameter", _parameter(taker, parameter))):
        if not (kinds := {form.kind for form in shape.forms}) & _CARRIED:
            held = " or ".join(sorted(kinds)) or "nothing"
            raise Refusal(f"the {what} is of type {held}, and a flow carries text or a number")
    flow = Flow(giver.name, field, taker.name, parameter)
    if fault := world_that_takes("tools").flow_fault(toolset, flow):
        raise Refusal(fault)
    return flow


def _parameter(taker: OwnTool, parameter: str) -> Shape:
    """The shape of an argument, which may lie within others."""
    shape = Shape(taker.parameters)
    for key in [parameter] if parameter in members(shape) else parameter.split("."):
        if key not in (inside := members(shape)):
            cure = suggest(key, map(str, inside))
            raise Refusal(f"{taker.name} has no parameter {brief(parameter)!r}; {cure}")
        shape = inside[key]
    return shape


def _located(source: OwnTool, keys: list[str]) -> tuple[FieldPath, Shape]:
    """The path that `keys` spell in the tool's answer, and the shape of what is there."""
    if not keys or not all(keys):
        raise Refusal(f"it names no field of the answer of {source.name}")
    shape = Shape(source.output or True)
    path: list[str | int] = []
    while keys:
        inside = members(shape)
        # A property's name may hold dots, and a list need not be followed by its 0.
        length = next((count for count in range(len(keys), 0, -1) if ".".join(keys[:count]) in inside), 0)
        key: str | int = ".".join(keys[:length])
        if not length and 0 in inside and (keys[0] == "0" or not keys[0].isdecimal()):
            key, length = 0, int(keys[0] == "0")
        elif not inside and any(form.kind == "object" or not form.said("type") for form in shape.forms):
            key, length = 0 if keys[0] == "0" else keys[0], 1
        elif not length:
            within = f" in {'.'.join(map(str, path))}" if path else ""
            cure = suggest(keys[0], map(str, inside))
            raise Refusal(f"the answer of {source.name} has no field {brief(keys[0])!r}{within}; {cure}")
        path.append(key)
        if len(path) > _LONGEST_PATH:
            raise Refusal(f"its field lies more than {_LONGEST_PATH} levels deep")
        shape, keys = inside.get(key) or Shape(True), keys[length:]
    return tuple(path), shape


def members(shape: Shape) -> dict[str | int, Shape]:
    """The declared properties of whatever has `shape`. A list's first item is under 0."""
    found: dict[str | int, Shape] = {}
    for form in reversed(shape.forms):
        if form.kind == "object":
            found.update(form.properties.items())
        elif form.kind == "array":
            found[0] = form.member(0)
    return found
