"""The tools of one task, derived from its entities. A description is true, and is all that a model needs."""

from collections.abc import Iterable
from typing import Any

from poisson_plugins.worlds.records.chains import TO_DO, WAITS_FOR
from poisson_plugins.worlds.records.domain import NAME, STATE, Entity
from poisson_plugins.worlds.records.english import either, with_article
from poisson_plugins.worlds.records.listings import Listings
from poisson_plugins.worlds.records.stream import Stream
from poisson_plugins.worlds.records.style import Style
from poisson_plugins.worlds.records.tables import Layout
from poisson_tasks.bundle import FILLER, Guard, Operation, Schema, Tool

#: An entity's key, and one of the plain verbs or the name of an action.
ToolKey = tuple[str, str]

_RECORD_ANSWERS: tuple[Any, ...] = (
    "$result",
    "$result",
    {"data": "$result"},
    {"ok": True, "result": "$result"},
)
_SHORT_ANSWER = {"id": "$key", "success": True}
_PERCENT_SHORT_ANSWERS = 30


def tool_keys(entity: Entity) -> list[ToolKey]:
    """The tools that an entity has."""
    able = {"list": True, "get": True, "create": entity.create, "update": entity.changeable}
    verbs = [*(verb for verb, is_able in able.items() if is_able), *entity.actions]
    return [(entity.key, verb) for verb in verbs + ["delete"] * bool(entity.delete)]


class Api:
    """Makes any tool of the entities that `layouts` has."""

    def __init__(self, layouts: dict[str, Layout], style: Style, listings: Listings, stream: Stream) -> None:
        self._layouts, self._style, self._listings = layouts, style, listings
        self._read_answer = stream.pick(_RECORD_ANSWERS)
        self._write_answer = _SHORT_ANSWER if stream.chance(_PERCENT_SHORT_ANSWERS) else self._read_answer

    def tool(self, key: ToolKey, part: str = FILLER) -> Tool:
        layout, verb = self._layouts[key[0]], key[1]
        entity = layout.entity
        if verb == "list":
            says, properties, operation = self._listings.listing(layout)
            parameters = _object(properties, ())
        else:
            plain = {"get": self._get, "create": self._create, "update": self._update, "delete": self._delete}
            says, parameters, operation = plain[verb](layout) if verb in plain else self._act(layout, verb)
        name = self._style.tool_name(verb, entity.nouns if verb == "list" else entity.noun)
        writes = verb not in ("list", "get")
        return Tool(name, says, parameters, writes, operation.verb, part, operation=operation)

    def _get(self, layout: Layout) -> tuple[str, Schema, Operation]:
        noun = layout.entity.noun
        operation = Operation("get", noun, layout.key, answer=self._read_answer)
        return f"Get one {noun} by its id.", self._keyed(layout, {}), operation

    def _create(self, layout: Layout) -> tuple[str, Schema, Operation]:
        entity = layout.entity
        says = f"Create {with_article(entity.noun)}."
        if entity.states:
            says += f" It starts as {self._style.choice(entity.states[0])}."
        optional = [WAITS_FOR] if entity.key == TO_DO else []
        body, inputs = self._body(layout, entity.created_with, optional)
        operation = Operation("create", entity.noun, "", inputs, layout.defaults(), answer=self._write_answer)
        return says, body, operation

    def _update(self, layout: Layout) -> tuple[str, Schema, Operation]:
        entity = layout.entity
        says = f"Change {with_article(entity.noun)}. Fields that are left out stay as they are."
        if any(entity.fields[name].tags for name in entity.changeable):
            says += " A list replaces the old one."
        body, inputs = self._body(layout, [], entity.changeable)
        operation = Operation("update", entity.noun, layout.key, inputs, answer=self._write_answer)
        return says, self._keyed(layout, body["properties"], body.get("required", ())), operation

    def _delete(self, layout: Layout) -> tuple[str, Schema, Operation]:
        noun = layout.entity.noun
        says = f"Delete {with_article(noun)} for good."
        for rule, sentence in (
            ("refuse", " Refused while any {} refer to it."),
            ("cascade", " Its {} are deleted too."),
            ("clear", " Any {} that refer to it lose that link."),
        ):
            if nouns := list(dict.fromkeys(self._referring(layout.entity, rule))):
                says += sentence.format(either(nouns, "or" if rule == "refuse" else "and"))
        return says, self._keyed(layout, {}), Operation("delete", noun, layout.key, answer=_SHORT_ANSWER)

    def _act(self, layout: Layout, name: str) -> tuple[str, Schema, Operation]:
        entity, style = layout.entity, self._style
        action = entity.actions[name]
        says = action.does.rstrip(".") + "."
        guards: tuple[Guard, ...] = ()
        if allowed := tuple(map(style.choice, action.from_)):
            needs = f"{style.state} must be {either(allowed)}"
            says += f" Its {needs}{f', and becomes {style.choice(action.to)}' if action.to else ''}."
            guards = (Guard(style.state, allowed, f"the {entity.noun}'s {needs}"),)
        properties = {layout.names[field]: self._schema(layout, field) for field in action.takes}
        operation = Operation(
            "act",
            entity.noun,
            layout.key,
            {shown: (shown,) for shown in properties},
            layout.values({STATE: action.to}) if action.to else {},
            guards,
            event="" if action.to else name,
            answer=self._write_answer,
        )
        return says, self._keyed(layout, properties, properties), operation

    def _body(
        self, layout: Layout, required: list[str], optional: list[str]
    ) -> tuple[Schema, dict[str, tuple[str, ...]]]:
        """The parameters that hold a write's values, and the path to each field's."""
        properties = {layout.names[name]: self._schema(layout, name) for name in (*required, *optional)}
        body, wrapper = _object(properties, list(properties)[: len(required)]), self._style.body
        if not wrapper:
            return body, {shown: (shown,) for shown in properties}
        return _object({wrapper: body}, [wrapper]), {shown: (wrapper, shown) for shown in properties}

    def _keyed(self, layout: Layout, properties: dict[str, Schema], required: Iterable[str] = ()) -> Schema:
        return _object({layout.key: self._style.key_schema()} | properties, [layout.key, *required])

    def _schema(self, layout: Layout, name: str) -> Schema:
        return {"type": "string"} if name == NAME else self._style.schema(layout.entity.fields[name])

    def _referring(self, entity: Entity, rule: str) -> Iterable[str]:
        for layout in self._layouts.values():
            for field in layout.entity.fields.values():
                if field.ref == entity.key and field.on_delete == rule:
                    yield layout.entity.nouns


def _object(properties: dict[str, Schema], required: Iterable[str]) -> Schema:
    needed = {"required": names} if (names := list(required)) else {}
    return {"type": "object", "properties": properties, **needed, "additionalProperties": False}
