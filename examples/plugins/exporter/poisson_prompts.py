"""An exporter for RL trainers that take a file of prompts: `poisson-tasks export --to prompts`."""

import json
from pathlib import Path

from poisson_tasks import hookimpl
from poisson_tasks.export import Export, Exporter


class Prompts(Exporter):
    name = "prompts"
    description = "what the model starts from, with no answers"
    trains = True

    def write(self, job: Export, folder: Path) -> list[str]:
        with (folder / "prompts.jsonl").open("w", encoding="utf-8") as file:
            for task in job.tasks():
                tools = [tool.definition() for tool in task.tools]
                row = {"arm": task.arm_id, "seed": task.seed, "prompt": task.messages(), "tools": tools}
                print(json.dumps(row), file=file)
        return [f"Point your trainer at {job.out / 'prompts.jsonl'}."]


@hookimpl
def poisson_exporters() -> list[Exporter]:
    return [Prompts()]
