"""From a reader's definition of a tool to the tool."""

from typing import Any

from poisson_tasks.bundle import Schema
from poisson_tasks.errors import Refusal
from poisson_tasks.jsontext import encode
from poisson_tasks.own.limits import MAX_SHOWN, MB
from poisson_tasks.own.parsing.document import Document
from poisson_tasks.own.reader import Definition
from poisson_tasks.own.shaping.layouts import arguments_schema, unwrapped
from poisson_tasks.own.shaping.mending import with_plain_root, with_safe_properties
from poisson_tasks.own.shaping.normalising import Normaliser
from poisson_tasks.own.shaping.packing import Packer
from poisson_tasks.own.shaping.walking import ANNOTATIONS, types_of, without
from poisson_tasks.own.toolset import OwnTool
from poisson_tasks.schemas import fits
from poisson_tasks.text import brief

#: A body that says no more than this can have its properties mixed with other parameters.
_FLAT = ANNOTATIONS | {"type", "properties", "required", "additionalProperties"}


class Shaper:
    """Shapes the tools of one document. `notes` says what had to be left out of them."""

    def __init__(self, document: Document, *, shared: bool) -> None:
        self.document = document
        self.notes: list[str] = []
        self._shared = Normaliser(document) if shared else None
        self._packers = {
            answers: Packer(self._shared, answers=answers) for answers in (False, True) if self._shared
        }
        self._outputs: dict[bytes, Schema] = {}

    def tool(self, definition: Definition) -> OwnTool:
        """The tool, still under its author's name. Raises `Refusal` if its arguments cannot be read."""
        name = definition.name
        try:
            schema, moved = self._arguments(definition)
            if len(encode(schema)) > MAX_SHOWN:
                raise Refusal(f"its schema is over {MAX_SHOWN // MB} MB, too long for a prompt; simplify it")
            schema, mended = with_safe_properties(schema)
            shown, rule = with_plain_root(schema)
            _compile(schema)
        except RecursionError:
            raise Refusal("its schema nests too deeply; flatten it") from None
        try:
            output = self._output(unwrapped(definition.output))
        except (Refusal, RecursionError) as fault:
            output = None
            self.notes.append(f"{name}: its output schema is not used: {fault}")
        summary, description = definition.summary, definition.description
        if summary.rstrip(".").lower() not in description.lower():
            description = f"{summary}\n\n{description}".strip()
        if not description and (rule or not name.isascii()):
            description = name
        return OwnTool(
            name=name,
            own_name=name,
            description=f"{description}\n\n{rule}" if rule else description,
            summary=summary,
            parameters=shown,
            checked=schema if rule else None,
            own_properties=moved | {safe: moved.get(old, old) for safe, old in mended.items()},
            output=output,
            effect=definition.effect,
            route=definition.route,
        )

    def _packer(self, root: Any, *, answers: bool) -> Packer:
        return self._packers.get(answers) or Packer(Normaliser(self.document, root), answers=answers)

    def _arguments(self, definition: Definition) -> tuple[Schema, dict[str, str]]:
        raw = arguments_schema(definition.parameters)
        packer = self._packer(raw, answers=False)
        normaliser = packer.normaliser
        normaliser.bad_patterns.clear()
        schema = _outermost(normaliser, raw)
        if types_of(schema) and "object" not in types_of(schema):
            schema = {"properties": {"value": schema}, "required": ["value"]}
        schema = {"properties": {}} | schema | {"type": "object"}
        moved: dict[str, str] = {}
        if definition.body is not None:
            body = _outermost(normaliser, definition.body)
            schema, moved = _with_body(schema, without(body, "readOnly"), definition.body_required)
        schema = packer.pack(schema)
        for pattern in map(brief, normaliser.bad_patterns):
            self.notes.append(f"{definition.name}: {pattern} is no regular expression, so it is not checked")
        return schema, {name: old for name, old in moved.items() if name in schema["properties"]}

    def _output(self, raw: Any) -> Schema | None:
        if raw is None:
            return None
        if (key := encode(raw)) not in self._outputs:
            packer = self._packer(raw, answers=True)
            self._outputs[key] = _compile(packer.pack(packer.normaliser.normal(raw)))
        return self._outputs[key] or None


def _outermost(normaliser: Normaliser, raw: Any) -> Schema:
    """`raw` normalised and written out, less the choice of sending null instead."""
    schema = normaliser.resolved(normaliser.normal(raw))
    if schema.keys() - ANNOTATIONS == {"anyOf"} and schema["anyOf"][1:] == [{"type": "null"}]:
        return normaliser.resolved(schema["anyOf"][0])
    return schema


def _with_body(schema: Schema, body: Schema, required: bool) -> tuple[Schema, dict[str, str]]:
    """`schema` with the body in it, and where each property that had to give way came from."""
    flat = _FLAT.issuperset(body) and "object" in (types_of(body) or ["object"])
    if not flat or not (body.get("properties") or body.get("additionalProperties") is False):
        body = {"properties": {"body": body}, "required": ["body"] if required else []}
    given = body.get("properties", {})
    names = {name: name for name in (*given, *body.get("required", ()))}
    for name in names:
        while names[name] in schema["properties"] or (names[name] != name and names[name] in names):
            names[name] = f"body_{names[name]}"
    joined = schema | without(body, "type", *ANNOTATIONS)
    joined["properties"] = schema["properties"] | {names[name]: part for name, part in given.items()}
    joined["required"] = schema.get("required", []) + [names[name] for name in body.get("required", ())]
    return joined, {new: f"body.{old}" for old, new in names.items() if new != old}


def _compile(schema: Schema) -> Schema:
    try:
        fits(schema, None)
    except ValueError as error:
        raise Refusal(f"its schema is not valid: {brief(str(error).splitlines()[0], 120)}") from None
    return schema
