"""A theme: what the cases of a many-record job are in one line of work, as themes.toml has it."""

from functools import cache, cached_property
from pathlib import Path
from typing import Literal

import msgspec

from poisson_plugins.worlds.jobs.domain import Domain, Entity
from poisson_plugins.worlds.jobs.stream import Stream


class Theme(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, dict=True):
    """The words and the sizes of one kind of casework. The comments give those of billing."""

    #: The entities that can hold its cases (customer), and the kind of name that the first has.
    holders: tuple[str, ...]
    name: Literal["person", "company"]
    #: A case (invoice), and the kinds that there are.
    case: str
    kinds: tuple[str, ...]
    #: What is compared (amount), as it was agreed (billed) and as it turned out (paid).
    measure: str
    agreed: str
    actual: str
    #: What the actual amount is made up of (payment).
    entry: str
    #: Giving a surplus back (refund, refunded, a refund).
    verb: str
    given: str
    remedy: str
    #: What a remedy draws on, what locks a case once it is closed (statement), and what a remedy goes by.
    budget: str
    batch: str
    channel: str
    #: What amounts are counted in, or "" for money.
    unit: str = ""
    #: The least and the most that is agreed, and the step of a round figure.
    sizes: tuple[int, int]
    step: int
    units: dict[str, int]
    #: The handbook's chapters on other matters.
    chapters: tuple[str, ...]

    @cached_property
    def varying_units(self) -> list[str]:
        """The units whose worth changes over time."""
        return list(self.units)[-2:]


@cache
def themes() -> tuple[Theme, ...]:
    text = Path(__file__).with_name("themes.toml").read_bytes()
    return tuple(msgspec.toml.decode(text, type=dict[str, Theme]).values())


def draw_theme(domain: Domain, stream: Stream) -> tuple[Theme, Entity]:
    """A theme, and the entity that holds its cases. A theme that the domain has a holder for is likelier."""
    own = [
        (theme, Entity(key=entity.key, plural=entity.plural, name=entity.name))
        for theme in themes()
        for entity in [e for e in domain.entity.values() if e.name and e.key in theme.holders][:1]
    ]
    # Every business has staff and suppliers, though not every one has customers.
    lent = [(theme, Entity(key=theme.holders[0], name=theme.name)) for theme in themes()[1:]]
    return stream.pick([*own, *own, *own, *lent])
