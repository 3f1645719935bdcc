"""A dataset and a script for TRL's `GRPOTrainer`. The files beside this one import TRL, and it does not."""

import shlex
import shutil
from pathlib import Path

from poisson_plugins.exporters.lengths import Lengths
from poisson_plugins.exporters.taskfile import stored
from poisson_tasks import hookimpl
from poisson_tasks.export import Export, Exporter
from poisson_tasks.jsontext import encode

DATASET = "dataset.jsonl"
_SCRIPT = "train.py"


class Trl(Exporter):
    name = "trl"
    description = "a dataset, a rollout function and a script for GRPO in TRL"
    trains = True

    def write(self, job: Export, folder: Path) -> list[str]:
        lengths = Lengths()
        with (folder / DATASET).open("wb") as rows:
            for task in stored(job.tasks(), folder):
                # A rollout function is given nothing of a row but its prompt, and arms may share a request.
                rows.write(encode({"prompt": task.task_id, "arm": task.arm_id, "seed": task.seed}) + b"\n")
                lengths.add(task)
        shutil.copyfile(Path(__file__).with_name(_SCRIPT), folder / _SCRIPT)
        words = ["python", str(job.out / _SCRIPT), "--model", "MODEL", "--output_dir", "checkpoints"]
        return [str(lengths), shlex.join(words)]


@hookimpl
def poisson_exporters() -> list[Exporter]:
    return [Trl()]
