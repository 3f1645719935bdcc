"""Parquet files and an agent loop for verl. The file beside this one imports verl, and this one does not."""

import shlex
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, Final

from poisson_plugins.exporters.lengths import Lengths
from poisson_tasks import hookimpl
from poisson_tasks.export import Export, Exporter
from poisson_tasks.jsontext import dumps
from poisson_tasks.tasks import Bundle, Mix

_AGENT: Final = "poisson_tasks"
_LOOP_FILE: Final = "agent_loop.yaml"
_LOOP_CONFIG: Final = f"""\
- name: {_AGENT}
  _target_: {__name__}.loop.TaskLoop
  partial_credit: 0.0
  waste_cost: 0.0
  max_model_calls: {{}}
"""
_VALIDATION_TASKS: Final = 100
_ROWS_AT_ONCE: Final = 500


class Verl(Exporter):
    name = "verl"
    description = "Parquet files and an agent loop for verl"
    trains = True

    def write(self, job: Export, folder: Path) -> list[str]:
        lengths = Lengths()
        _write(folder / "train.parquet", job.tasks(), lengths)
        _write(folder / "val.parquet", islice(_held_out(job).tasks(), _VALIDATION_TASKS), lengths)
        most_calls = job.settings and job.settings.limits.max_model_calls
        (folder / _LOOP_FILE).write_text(_LOOP_CONFIG.format(dumps(most_calls)), encoding="utf-8")
        overrides = {
            "data.train_files": job.out.resolve() / "train.parquet",
            "data.val_files": job.out.resolve() / "val.parquet",
            "data.max_prompt_length": lengths.room,
            "data.max_response_length": lengths.room,
            "actor_rollout_ref.rollout.agent.agent_loop_config_path": job.out.resolve() / _LOOP_FILE,
            "actor_rollout_ref.rollout.multi_turn.format": "hermes",
        }
        return [
            str(lengths),
            "# Add these to your verl command, with the format in which your model writes a call:",
            shlex.join(f"{name}={value}" for name, value in overrides.items()),
        ]


def _held_out(job: Export) -> Export:
    """The same arms on the eval split, since verl wants tasks to validate on."""
    arms = tuple(replace(arm, split="eval") for arm in (job.mix or job).arms)
    return Export(arms, job.seeds, job.out, job.source, mix=job.mix and Mix(arms, job.mix.weights))


def _write(path: Path, tasks: Iterable[Bundle], lengths: Lengths) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    numbered, writer = enumerate(tasks), None
    with ExitStack() as stack:
        while batch := list(islice(numbered, _ROWS_AT_ONCE)):
            for _, task in batch:
                lengths.add(task)
            table = pa.Table.from_pylist([_row(*pair) for pair in batch])
            writer = writer or stack.enter_context(pq.ParquetWriter(path, table.schema, compression="zstd"))
            writer.write_table(table)


def _row(index: int, task: Bundle) -> dict[str, Any]:
    """`prompt` is for verl's logs. The loop starts from the task, which also has the history and tools."""
    return {
        "data_source": f"poisson-tasks/{task.arm_id}",
        "agent_name": _AGENT,
        "prompt": [
            {"role": "system", "content": task.system_prompt},
            {"role": "user", "content": task.prompt},
        ],
        "reward_model": {"style": "rule", "ground_truth": task.task_id},
        "extra_info": {"index": index, "split": task.split, "seed": task.seed, "task": dumps(task)},
    }


@hookimpl
def poisson_exporters() -> list[Exporter]:
    return [Verl()]
