"""A task for Inspect AI. The files beside this one import Inspect, and this one does not."""

import os
import shlex
from collections import deque
from pathlib import Path
from typing import Final

from poisson_plugins.exporters.taskfile import stored
from poisson_tasks import hookimpl
from poisson_tasks.export import Export, Exporter

_SCRIPT: Final = f'''\
"""The tasks in this folder, for `inspect eval`."""

from pathlib import Path

from inspect_ai import Task, task

from {__name__}.task import task_of


@task
def poisson_tasks(max_model_calls: int | None = {{}}) -> Task:
    return task_of(Path(__file__).resolve().parent, max_model_calls)
'''


class Inspect(Exporter):
    name = "inspect"
    description = "a task for `inspect eval`"

    def write(self, job: Export, folder: Path) -> list[str]:
        deque(stored(job.tasks(), folder), maxlen=0)
        most_calls = job.settings and job.settings.limits.max_model_calls
        (folder / "task.py").write_text(_SCRIPT.format(most_calls), encoding="utf-8")
        # Inspect takes only a relative path.
        script = os.path.relpath(job.out / "task.py")
        return [shlex.join(["inspect", "eval", script, "--model", "PROVIDER/MODEL"]), "inspect view"]


@hookimpl
def poisson_exporters() -> list[Exporter]:
    return [Inspect()]
