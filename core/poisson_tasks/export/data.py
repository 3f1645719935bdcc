"""A stored task as a pydantic model, for pipelines that pass rows of JSON around."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from poisson_tasks.jsontext import dumps


class ExportTaskData(BaseModel):
    """A line of a tasks file. It keeps the fields that it does not name, the answers among them."""

    model_config = ConfigDict(extra="allow", frozen=True)

    format_version: int
    task_id: str
    arm_id: str
    seed: int
    split: str
    tools: list[dict[str, Any]]

    @property
    def line(self) -> str:
        """The task as JSON text again."""
        return dumps(dict(self))
