"""Handing tasks to other programs: what an exporter is written with, and the verifiers taskset."""

from typing import TYPE_CHECKING, Any

import poisson_tasks
from poisson_tasks.export.exporter import Export, Exported, Exporter, export
from poisson_tasks.tasks import Bundle, decode_bundle

if TYPE_CHECKING:
    from poisson_tasks import ExportTaskset, ExportTasksetConfig
    from poisson_tasks.export.data import ExportTaskData

__all__ = [
    "Export",
    "ExportTaskData",
    "ExportTaskset",
    "ExportTasksetConfig",
    "Exported",
    "Exporter",
    "bundle_from_data",
    "export",
]


def bundle_from_data(data: "ExportTaskData") -> Bundle:
    """The task that an `ExportTaskData`, or a taskset task's `.data`, holds. An altered one is refused."""
    return decode_bundle(data.line)


def __getattr__(name: str) -> Any:
    """The names that need pydantic or verifiers, imported when they are first asked for."""
    if name == "ExportTaskData":
        from poisson_tasks.export.data import ExportTaskData

        return ExportTaskData
    if name in __all__:
        return getattr(poisson_tasks, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
