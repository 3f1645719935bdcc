"""Self-checking tool-calling tasks, scored exactly by replay."""

from typing import TYPE_CHECKING, Any

from poisson_tasks.errors import Refusal
from poisson_tasks.hooks import hookimpl

if TYPE_CHECKING:
    ExportEnv: Any
    ExportHarness: Any
    ExportTaskset: Any
    ExportTasksetConfig: Any

# verifiers imports a taskset's id as a module, and looks for its classes in `__all__`.
__all__ = ["ExportEnv", "ExportHarness", "ExportTaskset", "ExportTasksetConfig", "Refusal", "hookimpl"]


def __getattr__(name: str) -> Any:
    """The taskset's classes, from their plugin and only when asked for: verifiers takes seconds to import."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from poisson_tasks.registry import installed

    return getattr(installed().exporters.need("verifiers"), name)
