"""JSON Schema: whether a value fits one, what shape its values have, and what its names mean."""

from poisson_tasks.schemas.checking import Violation, checker, fits, violation
from poisson_tasks.schemas.names import gist, is_identifier, singular, words
from poisson_tasks.schemas.shapes import SCALARS, Form, Shape

__all__ = [
    "SCALARS",
    "Form",
    "Shape",
    "Violation",
    "checker",
    "fits",
    "gist",
    "is_identifier",
    "singular",
    "violation",
    "words",
]
