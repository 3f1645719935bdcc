"""Where a dial's rates and intervals fall on its plot. Levels are evenly spaced, and controls stand apart."""

from typing import NamedTuple

from poisson_tasks.cards import Level

WIDTH, LEFT, TOP, BOTTOM = 420, 38, 12, 212
#: How far strict stands to the left of its level, and leaky to the right.
APART = 5
LETTER_WIDTH = 7


class Point(NamedTuple):
    level: Level
    x: float
    y: float
    low: float
    high: float


class Plot(NamedTuple):
    #: Each level's place, and the name to print under it, if there is room.
    columns: list[tuple[float, str, Level]]
    series: dict[str, list[Point]]
    grid: list[tuple[float, str]]
    #: Where the control arms begin, if there are any.
    divider: float | None


def plot(levels: list[Level], controls: list[Level]) -> Plot:
    """The plot of one contrast."""
    arms = [*levels, *controls]
    # A control's name is longer than a level's, and gets more room.
    sizes = [max(len(arm.name), 6) for arm in arms]
    unit = (WIDTH - LEFT) / sum(sizes)
    places = [round(LEFT + unit * (sum(sizes[:place]) + size / 2), 1) for place, size in enumerate(sizes)]
    columns, free = [], 0.0
    for x, arm in zip(places, arms, strict=True):
        half = len(arm.name) * LETTER_WIDTH / 2
        fits = x - half >= free
        free = x + half + 2 if fits else free
        columns.append((x, arm.name if fits else "", arm))
    series = {
        name: [
            Point(arm, round(x + shift, 1), _y(rate.rate), _y(rate.low), _y(rate.high))
            for x, arm in zip(places, arms, strict=True)
            if (rate := arm.rate(name))
        ]
        for name, shift in (("leaky", APART), ("strict", -APART))
    }
    divider = round(LEFT + unit * sum(sizes[: len(levels)]), 1) if controls else None
    return Plot(columns, series, [(_y(step / 4), f"{step / 4:g}") for step in range(5)], divider)


def _y(rate: float) -> float:
    return round(BOTTOM - rate * (BOTTOM - TOP), 1)
