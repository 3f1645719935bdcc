"""What the episodes so far say about where a dial crosses a pass rate.

The belief is a weight on each of some thousand falling S-curves over the dial's levels, which differ
in midpoint, steepness, ceiling and floor. Each curve has a level that is nearest the target.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]

#: As shares of the dial's length.
_WIDTHS = (0.02, 0.04, 0.07, 0.11, 0.17, 0.3)
_CEILINGS = (0.99, 0.9, 0.75, 0.55)
_FLOORS = (0.01, 0.1, 0.3)
_MIDPOINTS = 61


class Belief:
    """Levels are counted from 0, easiest first."""

    def __init__(self, levels: int, target: float) -> None:
        midpoints = np.linspace(-0.25, 1.25, _MIDPOINTS + 2 * levels)
        shapes = np.array(list(product(midpoints, _WIDTHS, _CEILINGS, _FLOORS)))
        midpoint, width, ceiling, floor = shapes.T[:, :, None]
        falls = 1 / (1 + np.exp((np.linspace(0, 1, levels) - midpoint) / width))
        self._curves: _Floats = floor + (ceiling - floor) * falls
        self._nearest = np.abs(self._curves - target).argmin(axis=1)
        # Curves with a lower ceiling or a higher floor are the rarer.
        self._log_weights: _Floats = (4 * (ceiling - floor)).ravel()

    def learn(self, level: int, passes: int, failures: int) -> None:
        rate = self._curves[:, level]
        self._log_weights += passes * np.log(rate) + failures * np.log1p(-rate)

    def answer(self) -> tuple[int, float]:
        """The best guess at the nearest level, and the chance that that is it or beside it."""
        chances = np.bincount(self._nearest, self._weights(), self._curves.shape[1])
        roughly = np.convolve(chances, np.ones(3))[1:-1]
        level = int((roughly + chances / 2).argmax())
        return level, float(roughly[level])

    def chance_of(self, level: int) -> float:
        """The chance that `level` itself is the nearest."""
        return float(self._weights()[self._nearest == level].sum())

    def most_telling(self) -> int:
        """The level at which one more episode says most about which level is nearest."""
        weights, levels = self._weights(), self._curves.shape[1]
        chances = np.bincount(self._nearest, weights, levels) + 1e-12
        passes = np.array([np.bincount(self._nearest, weights * rates, levels) for rates in self._curves.T])
        information = _entropy(passes.sum(axis=1)) - _entropy(passes / chances) @ chances
        return int(information.argmax())

    def _weights(self) -> _Floats:
        weights: _Floats = np.exp(self._log_weights - self._log_weights.max())
        return weights / float(weights.sum())


def _entropy(rates: _Floats) -> _Floats:
    clipped = rates.clip(1e-9, 1 - 1e-9)
    entropy: _Floats = -clipped * np.log(clipped) - (1 - clipped) * np.log1p(-clipped)
    return entropy
