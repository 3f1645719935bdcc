"""Checking and drawing JSON Schema values."""

from poisson_tasks.schemas.checking import Violation, checker, fits, violation
from poisson_tasks.schemas.dice import Dice
from poisson_tasks.schemas.drawing import Drawer, Undrawable, draw
from poisson_tasks.schemas.shapes import Form, Shape

__all__ = [
    "Dice",
    "Drawer",
    "Form",
    "Shape",
    "Undrawable",
    "Violation",
    "checker",
    "draw",
    "fits",
    "violation",
]
