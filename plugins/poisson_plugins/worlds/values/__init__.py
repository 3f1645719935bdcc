"""Drawing values that fit a JSON Schema, look real, and are the same on every Python."""

from poisson_plugins.worlds.values.dice import Dice
from poisson_plugins.worlds.values.drawing import Drawer, Undrawable, draw

__all__ = ["Dice", "Drawer", "Undrawable", "draw"]
