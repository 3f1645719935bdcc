"""The tools of one task, derived from its entities. A description is true, and is all that a model needs."""

from collections.abc import Iterable
from typing import Any

from poisson_plugins.worlds.jobs.api import Api, ToolKey
from poisson_plugins.worlds.jobs.chains import TO_DO, WAITS_FOR
from poisson_plugins.worlds.jobs.domain import NAME, STATE, Entity
from poisson_plugins.worlds.jobs.english import either, with_article
from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.scenario import Scenario
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.records.listings import Listings
from poisson_plugins.worlds.records.style import Style
from poisson_plugins.worlds.records.tables import DrawnLayout, stored_entities
from poisson_tasks.bundle import Guard, Operation, Schema, Store, Tool
from poisson_tasks.draws import Draws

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
    if entity.delete:
        verbs.append("delete")
    return [(entity.key, verb) for verb in verbs]


class DrawnApi(Api):
    """Makes any tool of a scenario's entities."""

    def __init__(self, scenario: Scenario, style: Style, listings: Listings, draws: Draws) -> None:
        self._style, self._listings = style, listings
        self.idiom, self.today, self.currency = style.idiom, style.today, style.currency.sign
        self._layouts = {key: DrawnLayout(entity, style) for key, entity in scenario.entities.items()}
        self.layouts = self._layouts
        self.store = Store(stored_entities(scenario, self._layouts, draws), (), draws.code("new-keys", 12))
        self._tools: dict[ToolKey, Tool] = {}
        stream = Stream(draws, "api")
        self._read_answer = stream.pick(_RECORD_ANSWERS)
        self._write_answer = _SHORT_ANSWER if stream.chance(_PERCENT_SHORT_ANSWERS) else self._read_answer

    def has(self, key: ToolKey) -> bool:
        return key[1] == "list" or key in tool_keys(self._layouts[key[0]].entity)

    def tool(self, key: ToolKey) -> Tool:
        if key not in self._tools:
            self._tools[key] = self._made(key)
        return self._tools[key]

    def arguments(self, key: ToolKey, row: Row, values: dict[str, Any]) -> dict[str, Any]:
        operation = self.tool(key).operation
        assert operation
        arguments: dict[str, Any] = {operation.key: row.key} if operation.key else {}
        for field, value in self._layouts[key[0]].values(values).items():
            *wrappers, last = operation.inputs[field]
            (arguments.setdefault(wrappers[0], {}) if wrappers else arguments)[last] = value
        return arguments

    def search(self, entity: Entity, row: Row, values: dict[str, Any]) -> dict[str, Any]:
        operation, shown = self.tool((entity.key, "list")).operation, self._layouts[entity.key].values(values)
        assert operation
        return {name: shown[each.field] for name, each in operation.filters.items() if each.field in shown}

    def _made(self, key: ToolKey) -> Tool:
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
        return Tool(name, says, parameters, writes, operation.verb, operation=operation)

    def _get(self, layout: DrawnLayout) -> tuple[str, Schema, Operation]:
        noun = layout.entity.noun
        operation = Operation("get", noun, layout.key, answer=self._read_answer)
        return f"Get one {noun} by its id.", self._keyed(layout, {}), operation

    def _create(self, layout: DrawnLayout) -> tuple[str, Schema, Operation]:
        entity = layout.entity
        says = f"Create {with_article(entity.noun)}."
        if entity.states:
            says += f" It starts as {self._style.choice(entity.states[0])}."
        optional = [WAITS_FOR] if entity.key == TO_DO else []
        body, inputs = self._body(layout, entity.created_with, optional)
        operation = Operation("create", entity.noun, "", inputs, layout.defaults(), answer=self._write_answer)
        return says, body, operation

    def _update(self, layout: DrawnLayout) -> tuple[str, Schema, Operation]:
        entity = layout.entity
        says = f"Change {with_article(entity.noun)}. Fields that are left out stay as they are."
        if any(entity.fields[name].tags for name in entity.changeable):
            says += " A list replaces the old one."
        body, inputs = self._body(layout, [], entity.changeable)
        operation = Operation("update", entity.noun, layout.key, inputs, answer=self._write_answer)
        return says, self._keyed(layout, body["properties"], body.get("required", ())), operation

    def _delete(self, layout: DrawnLayout) -> tuple[str, Schema, Operation]:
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

    def _act(self, layout: DrawnLayout, name: str) -> tuple[str, Schema, Operation]:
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
        self, layout: DrawnLayout, required: list[str], optional: list[str]
    ) -> tuple[Schema, dict[str, tuple[str, ...]]]:
        """The parameters that hold a write's values, and the path to each field's."""
        properties = {layout.names[name]: self._schema(layout, name) for name in (*required, *optional)}
        body, wrapper = _object(properties, list(properties)[: len(required)]), self._style.body
        if not wrapper:
            return body, {shown: (shown,) for shown in properties}
        return _object({wrapper: body}, [wrapper]), {shown: (wrapper, shown) for shown in properties}

    def _keyed(
        self, layout: DrawnLayout, properties: dict[str, Schema], required: Iterable[str] = ()
    ) -> Schema:
        return _object({layout.key: self._style.key_schema()} | properties, [layout.key, *required])

    def _schema(self, layout: DrawnLayout, name: str) -> Schema:
        return {"type": "string"} if name == NAME else self._style.schema(layout.entity.fields[name])

    def _referring(self, entity: Entity, rule: str) -> Iterable[str]:
        for layout in self._layouts.values():
            for field in layout.entity.fields.values():
                if field.ref == entity.key and field.on_delete == rule:
                    yield layout.entity.nouns


def _object(properties: dict[str, Schema], required: Iterable[str]) -> Schema:
    needed = {"required": names} if (names := list(required)) else {}
    return {"type": "object", "properties": properties, **needed, "additionalProperties": False}
