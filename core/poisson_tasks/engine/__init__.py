"""The one engine that plays a bundle, and the one verifier that judges an episode by replay."""

from poisson_tasks.engine.arguments import parse_arguments
from poisson_tasks.engine.environment import Environment
from poisson_tasks.engine.unparsed import DEFAULT_FORMAT, FormatSpec
from poisson_tasks.engine.verdict import Finding, Verdict
from poisson_tasks.engine.verifier import verify
from poisson_tasks.engine.wording import word

__all__ = [
    "DEFAULT_FORMAT",
    "Environment",
    "Finding",
    "FormatSpec",
    "Verdict",
    "parse_arguments",
    "verify",
    "word",
]
