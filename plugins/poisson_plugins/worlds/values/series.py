"""Many values that cannot be guessed and of which none stands out, like the ids of one table.

One value is drawn in the usual way, and never shown. The others are copies of it with its long numbers
drawn again, which is many times quicker.
"""

import re
import struct
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

from poisson_plugins.worlds.values.dice import Dice
from poisson_plugins.worlds.values.drawing import Drawer
from poisson_tasks.draws import Draws
from poisson_tasks.schemas import Shape

#: Eight digits are the fewest that cannot be guessed.
_LONG_NUMBER = r"(\b[0-9a-f]{8,16}\b|[0-9]{8,16})"


def secrets(
    shape: Shape, argument: str, draws: Draws, name: str, count: int, besides: Sequence[Any] = ()
) -> list[Any]:
    """`count` distinct values for `argument`, none among `besides`. Those of any `name` look alike."""
    model = Drawer(Dice(draws, "model")).secret(shape, argument)
    form = next(form for form in shape.forms if form.admits(model))
    drawer, found = Drawer(Dice(draws, name)), dict.fromkeys(besides)
    for value in _copies(model, draws, name, count):
        if value is None or not form.admits(value):
            value = drawer.secret(shape, argument)
        while value in found:
            value = drawer.secret(shape, argument)
        found[value] = None
    return list(found)[len(besides) :]


def _copies(model: str | float, draws: Draws, name: str, count: int) -> list[Any]:
    """`count` copies of `model`, or as many of None if it has no long number."""
    pieces = re.split(_LONG_NUMBER, str(model))
    if len(pieces) == 1 or isinstance(model, float):
        return [None] * count
    columns: list[Iterable[str]] = [
        _numbers_like(piece, draws, f"{name}.{place}", count) if place % 2 else repeat(piece)
        for place, piece in enumerate(pieces)
    ]
    return list(map(type(model), map("".join, zip(*columns, strict=False))))


def _numbers_like(number: str, draws: Draws, name: str, count: int) -> list[str]:
    if number.isdigit():
        return draws.codes(name, count, len(number))
    return re.findall("." * len(number), struct.pack(f"<{count}Q", *draws.numbers(name, count)).hex())[:count]
