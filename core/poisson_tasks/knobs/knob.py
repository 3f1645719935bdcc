"""A knob, or dial: one thing that is varied on purpose."""

from abc import ABC, abstractmethod
from typing import Literal

from poisson_tasks.bundle import Bundle
from poisson_tasks.knobs.draft import Draft
from poisson_tasks.knobs.plan import Plan

Padding = Literal["history", "block", "request"]


class Knob(ABC):
    """A dial. Subclass this, set the attributes, and override the stages that it needs.

    The stages run in the order below; within a stage, dials run in the order of their names. A dial
    applies at its lowest level too, so that its levels differ in the level alone.
    """

    #: The name in an arm id: lower-case letters, digits, "-" and "_".
    name: str
    #: The letters before the level in an arm id, as "d" in "depth:d3".
    prefix: str
    #: What the level counts, as in "chained calls to the goal".
    varies: str
    #: The standard levels, easiest first.
    levels: tuple[int, ...]
    #: Every level that an id may name. None is from the lowest standard level to the highest.
    span: range | None = None
    #: The rows of the pin ledger that a change of level may move. A "*" matches anything.
    moves: tuple[str, ...] = ()
    #: Where a control arm puts a higher level's length, or None if the dial has no control arm.
    pads: Padding | None = None
    #: How an id names the level that a control arm stands in for.
    control_format: str = "len({prefix}{level})"
    #: Whether a card reads reaching the goal and stopping there separately.
    tests_stopping: bool = False
    #: Whether it only adds words to the request, and so has no failure of its own for `check_knob` to find.
    only_distracts: bool = False

    def plan(self, plan: Plan, level: int) -> None:  # noqa: B027
        """Ask for a route. The world lays it once every dial has asked."""

    def steps(self, draft: Draft, level: int) -> None:  # noqa: B027
        """Change the steps, their answers and the request."""

    def block(self, draft: Draft, level: int) -> None:  # noqa: B027
        """Offer further tools. Afterwards each tool gets its place, and filler takes the rest."""

    def context(self, draft: Draft, level: int) -> None:  # noqa: B027
        """Change what comes before the request. `draft.block` is now final."""

    @abstractmethod
    def read_level(self, bundle: Bundle) -> int:
        """The level, measured on a finished task without looking at its arm id."""

    def qualifier(self, plan: Plan) -> tuple[str, str] | None:
        """The name of another dial, and its level as this one's id states it after an "@"."""
        return None

    @property
    def allowed_levels(self) -> range:
        return self.span or range(min(self.levels), max(self.levels) + 1)
