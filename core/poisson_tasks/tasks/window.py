"""The levels of one dial that a policy sometimes passes and sometimes fails."""

import math
from collections.abc import Sequence
from typing import Final

from msgspec import Struct

from poisson_tasks.knobs import Knob

#: How much harder a level is than the one before, between the standard levels and past them.
_GROWTH: Final = 1.4
#: What a rollout still counts for once another of its level has come in. It remembers about 25.
_MEMORY: Final = 0.96
#: The rollouts that a level needs before it can move the window.
_ENOUGH_ROLLOUTS: Final = 4
#: How far from one half two neighbouring levels' mean reward must be to move the window.
_MARGIN: Final = 0.1


class Tally(Struct):
    """The recent rollouts of one level, and their rewards. Older ones count for less."""

    rollouts: float = 0.0
    earned: float = 0.0

    @property
    def rate(self) -> float:
        """The mean reward, which is one half for a level not yet tried, and never quite 0 or 1."""
        return (self.earned + 0.5) / (self.rollouts + 1)


class Window(Struct):
    """Up to three neighbouring levels of a dial: its `centre`, and one on either side."""

    #: Every level that it may come to, easiest first.
    ladder: list[int]
    centre: int
    #: The lowest level that the world has no material for, once that is known.
    beyond: int | None = None
    #: By level, for those in the window.
    tallies: dict[int, Tally] = {}

    @classmethod
    def of(cls, knob: Knob, highest: int | None = None) -> "Window":
        """At the dial's easiest standard level."""
        lowest = min(knob.levels)
        top = knob.allowed_levels[-1] if highest is None else min(highest, knob.allowed_levels[-1])
        ladder = [lowest]
        for stop in sorted({level for level in (*knob.levels, top) if lowest < level <= top}):
            while ladder[-1] and (between := math.ceil(ladder[-1] * _GROWTH)) * math.sqrt(_GROWTH) < stop:
                ladder.append(between)
            ladder.append(stop)
        return cls([level for level in ladder if level in knob.allowed_levels], lowest)

    @property
    def levels(self) -> list[int]:
        place = self.ladder.index(self.centre)
        near = self.ladder[max(place - 1, 0) : place + 2]
        return [level for level in near if level == self.centre or level != self.beyond]

    def promise(self, level: int) -> float:
        """The chance that two rollouts of a level differ."""
        rate = self.tallies.get(level, Tally()).rate
        return 2 * rate * (1 - rate)

    def record(self, level: int, rewards: Sequence[float]) -> None:
        """Count a group's rewards, and move if they call for it. A level that it has left is ignored."""
        if level not in self.levels:
            return
        tally, kept = self.tallies.setdefault(level, Tally()), _MEMORY ** len(rewards)
        tally.rollouts = tally.rollouts * kept + len(rewards)
        tally.earned = tally.earned * kept + sum(rewards)
        easier, harder = self.levels[0], self.levels[-1]
        if self._rate_beside(harder) > 0.5 + _MARGIN:
            self._move(harder)
        elif self._rate_beside(easier) < 0.5 - _MARGIN:
            self._move(easier)

    def end_below(self, level: int) -> None:
        """Give up `level` and all above it."""
        self.beyond = min(level, self.beyond or level)
        self._move(max(lower for lower in self.ladder if lower < level and lower <= self.centre))

    def go_on_from(self, saved: "Window") -> None:
        """Take the place and the tallies of a saved window, as far as this one's ladder goes."""
        self.tallies, self.beyond = saved.tallies, saved.beyond
        self._move(max((level for level in self.ladder if level <= saved.centre), default=self.ladder[0]))

    def _rate_beside(self, neighbour: int) -> float:
        """The mean reward of the centre and a neighbour, or one half until both have been tried enough."""
        pair = [self.tallies.get(level, Tally()) for level in (self.centre, neighbour)]
        if neighbour == self.centre or min(tally.rollouts for tally in pair) < _ENOUGH_ROLLOUTS:
            return 0.5
        return (pair[0].rate + pair[1].rate) / 2

    def _move(self, centre: int) -> None:
        # What was known of a level is stale by the time that the window comes back to it.
        self.centre = centre
        self.tallies = {level: tally for level, tally in self.tallies.items() if level in self.levels}
