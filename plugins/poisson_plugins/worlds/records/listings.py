"""The listings of one task's API: their filters, their paging and their envelopes."""

from typing import Any, Literal

from poisson_plugins.worlds.jobs.domain import NAME, STATE, Entity
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.records.style import Style
from poisson_plugins.worlds.records.tables import DrawnLayout
from poisson_tasks.bundle import Filter, Operation, Paging, Schema
from poisson_tasks.draws import Draws

_LARGEST_PAGE = 50

_PAGING: tuple[tuple[Literal["page", "offset", "cursor"], str, str], ...] = (
    ("page", "page", "per_page"),
    ("page", "page", "page_size"),
    ("offset", "offset", "limit"),
    ("cursor", "cursor", "limit"),
    ("cursor", "page_token", "page_size"),
)
_FILTERED_KINDS = ("one_of", "date", "code")
_MOST_TRAIT_FILTERS = 2
#: What a listing that gives only a summary leaves out, unless a new record is given it.
_DETAILS = ("text", "tags", "contact", "flag")


class Listings:
    """Makes each entity's listing. That of `unfiltered` has no filter, so that it must be read through."""

    def __init__(self, style: Style, draws: Draws, unfiltered: str = "") -> None:
        self._style, self._draws, self._unfiltered = style, draws, unfiltered
        stream = Stream(draws, "listings")
        kind, argument, size_argument = stream.pick(_PAGING)
        size = stream.pick((10, 10, 15, 20))
        self._paging = Paging(kind, style.name(argument), size, style.name(size_argument), _LARGEST_PAGE)
        self._search = stream.pick(("query", "q", "search", "name_contains"))
        self._items = stream.pick(("data", "items", "results", ""))
        self._is_summary = stream.chance(50)

    def listing(self, layout: DrawnLayout) -> tuple[str, dict[str, Schema], Operation]:
        """The description, the properties and the operation of an entity's listing."""
        entity, paging = layout.entity, self._paging
        is_unfiltered = entity.key == self._unfiltered
        filters, properties = ({}, {}) if is_unfiltered else self._filters(layout)
        properties |= self._paging_properties()
        says = f"List {entity.nouns}, {paging.size} at a time."
        if len(filters) > 1:
            says += " Filters are optional, and combine."
        details = [n for n, f in entity.fields.items() if f.kind in _DETAILS and n not in entity.created_with]
        if is_unfiltered:
            details = [name for name, field in entity.fields.items() if not field.describes]
        shows: tuple[str, ...] = ()
        if details and (self._is_summary or is_unfiltered):
            says += " It shows only the main fields."
            shows = (layout.key, *(shown for name, shown in layout.names.items() if name not in details))
        answer = self._envelope(self._items or self._style.name(entity.nouns.replace(" ", "_")))
        operation = Operation("list", entity.noun, filters=filters, paging=paging, shows=shows, answer=answer)
        return says, properties, operation

    def plain(self, entity: Entity, nouns: str = "") -> tuple[dict[str, Schema], Operation]:
        """The properties and the operation of a listing that has no filter, and shows every field."""
        answer = self._envelope(self._items or self._style.name(nouns or entity.nouns.replace(" ", "_")))
        return self._paging_properties(), Operation("list", entity.noun, paging=self._paging, answer=answer)

    def _filters(self, layout: DrawnLayout) -> tuple[dict[str, Filter], dict[str, Schema]]:
        entity, style = layout.entity, self._style
        filters: dict[str, Filter] = {}
        properties: dict[str, Schema] = {}

        def offer(argument: str, wanted: Filter, schema: Schema) -> None:
            filters[argument], properties[argument] = wanted, schema

        if entity.name:
            schema: Schema = {"type": "string", "description": "Words in the name"}
            offer(style.name(self._search), Filter(NAME, "has"), schema)
        for name in entity.references:
            if name not in entity.set_by_actions:
                offer(layout.names[name], Filter(layout.names[name]), style.key_schema())
        traits = [name for name in entity.traits if entity.fields[name].kind in _FILTERED_KINDS]
        dice, coins = self._draws.numbers(f"filters-{entity.key}", 2)
        # Each trait has two bits of `dice`, and so three chances in four of a filter.
        filtered = [name for place, name in enumerate(traits) if (dice >> 2 * place) & 0b11]
        has_date_ranges, has_state_filter = coins & 0b01, coins & 0b10
        for name in filtered[:_MOST_TRAIT_FILTERS]:
            field, shown = entity.fields[name], layout.names[name]
            if field.date and style.dates.sorts and has_date_ranges:
                for end, test in (("from", "from"), ("to", "until")):
                    schema = {"type": "string", "description": f"{style.dates.shown}, inclusive"}
                    offer(style.name(f"{name}_{end}"), Filter(shown, test), schema)  # type: ignore[arg-type]
            else:
                offer(shown, Filter(shown), style.schema(field))
        if entity.states and has_state_filter:
            schema = {"type": "string", "enum": list(map(style.choice, entity.states))}
            offer(layout.names[STATE], Filter(layout.names[STATE]), schema)
        return filters, properties

    def _paging_properties(self) -> dict[str, Schema]:
        size = {"type": "integer", "description": f"At most {_LARGEST_PAGE}"}
        return {self._paging.argument: self._page_schema(), self._paging.size_argument: size}

    def _page_schema(self) -> Schema:
        paging = self._paging
        if paging.style == "cursor":
            return {"type": "string", "description": f"The last page's {self._next_name()}"}
        return {"type": "integer", "description": "From 1" if paging.style == "page" else "Records to skip"}

    def _next_name(self) -> str:
        return self._style.name("next_cursor" if self._paging.argument == "cursor" else "next_page_token")

    def _envelope(self, items: str) -> dict[str, Any]:
        name = self._style.name
        if self._paging.style == "cursor":
            return {items: "$result", self._next_name(): "$next"}
        if self._paging.style == "page":
            return {items: "$result", "page": "$page", name("total_pages"): "$pages"}
        return {items: "$result", "total": "$total", name("has_more"): "$more"}
