"""What the generator needs of an API, be it drawn for the task or a team's own."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

from poisson_plugins.worlds.jobs.domain import Entity
from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_tasks.bundle import Idiom, Record, Store, Tool

#: An entity's key, and one of the plain verbs or the name of an action.
ToolKey = tuple[str, str]

_FIRST_MONDAY = date(2026, 1, 5)
_WEEKS = 150


def draw_today(stream: Stream) -> date:
    """The working day on which a request is sent."""
    return _FIRST_MONDAY + timedelta(weeks=stream.number() % _WEEKS, days=stream.number() % 5)


class Layout(ABC):
    """How an API shows the records of one entity."""

    entity: Entity
    #: The API's name for the key.
    key: str
    #: The API's name for each field, by the domain's.
    names: dict[str, str]

    @abstractmethod
    def value(self, name: str, drawn: Any) -> Any:
        """A drawn value of a field, as the API writes it."""

    def values(self, drawn: dict[str, Any]) -> Record:
        """Drawn values under the API's names."""
        return {self.names[name]: self.value(name, value) for name, value in drawn.items()}


class Api(ABC):
    """The tools and the store of one scenario. Making one gives every row its key."""

    #: By the entity's key. The store has each entity under its noun.
    layouts: Mapping[str, Layout]
    store: Store
    idiom: Idiom
    today: date
    #: The sign of the currency.
    currency: str

    @abstractmethod
    def has(self, key: ToolKey) -> bool:
        """Whether any tool does this. A team may have no listing of an entity, or no way to delete one."""

    @abstractmethod
    def tool(self, key: ToolKey) -> Tool:
        """The tool that does this, with its operation."""

    @abstractmethod
    def arguments(self, key: ToolKey, row: Row, values: dict[str, Any]) -> dict[str, Any]:
        """The arguments of a get of `row`, or of a write that gives it these drawn values."""

    @abstractmethod
    def search(self, entity: Entity, row: Row, values: dict[str, Any]) -> dict[str, Any]:
        """The arguments of a listing that has `row`, narrowed by any of these drawn values that it can be."""
