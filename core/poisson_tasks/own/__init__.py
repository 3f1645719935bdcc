"""Tasks on a team's own tools: read a tool file into a `ToolSet`, and pass that to `generate`.

Every command imports the readers, and so this package. What only reading a file needs is imported
when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from poisson_tasks.own.limits import MAX_TOOLS
from poisson_tasks.own.reader import Definition, Link, Note, Refused, ToolSource, text_at
from poisson_tasks.own.shaping.walking import mapped
from poisson_tasks.own.toolset import Effect, FieldPath, Flow, OwnTool, ToolSet

if TYPE_CHECKING:
    from poisson_tasks.own.flows import apply_flows
    from poisson_tasks.own.loading import (
        apply_effects,
        apply_intents,
        load_reading,
        load_toolset,
        save_listing,
    )
    from poisson_tasks.own.parsing.document import Document
    from poisson_tasks.own.reading import Reading, read_tools, summary

__all__ = [
    "MAX_TOOLS",
    "Definition",
    "Document",
    "Effect",
    "FieldPath",
    "Flow",
    "Link",
    "Note",
    "OwnTool",
    "Reading",
    "Refused",
    "ToolSet",
    "ToolSource",
    "apply_effects",
    "apply_flows",
    "apply_intents",
    "load_reading",
    "load_toolset",
    "mapped",
    "read_tools",
    "save_listing",
    "summary",
    "text_at",
]


def __getattr__(name: str) -> Any:
    if name in __all__:
        for module in ("parsing.document", "reading", "flows", "loading"):
            if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
