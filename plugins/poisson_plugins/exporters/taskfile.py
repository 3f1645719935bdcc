"""The file in which an export keeps its tasks, answers and all, apart from the rows that name them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Final

import msgspec

from poisson_tasks import Refusal
from poisson_tasks.jsontext import encode
from poisson_tasks.tasks import Bundle, decode_bundle
from poisson_tasks.text import brief

TASKS: Final = "tasks.jsonl"


class Entry(msgspec.Struct):
    """What names a task."""

    task_id: str
    arm_id: str
    seed: int


def stored(tasks: Iterable[Bundle], folder: Path) -> Iterator[Bundle]:
    """Each of `tasks`, once it has been written to the folder's file."""
    with (folder / TASKS).open("wb") as file:
        for task in tasks:
            file.write(encode(task) + b"\n")
            yield task


class TaskFile:
    """The tasks of an export's folder, each read when its id is asked for."""

    def __init__(self, folder: Path | str) -> None:
        self._path = Path(folder) / TASKS
        self.entries: list[Entry] = []
        self._offsets: dict[str, int] = {}
        try:
            with self._path.open("rb") as file:
                for line in iter(file.readline, b""):
                    self.entries.append(entry := msgspec.json.decode(line, type=Entry))
                    self._offsets[entry.task_id] = file.tell() - len(line)
        except (OSError, msgspec.DecodeError) as error:
            raise Refusal(
                f"{self._path} cannot be read ({error}); name a folder that `export` wrote"
            ) from None

    def __getitem__(self, task_id: str) -> Bundle:
        if task_id not in self._offsets:
            raise Refusal(
                f"{self._path} has no task {brief(task_id)!r}; use the rows that were exported with it"
            )
        with self._path.open("rb") as file:
            file.seek(self._offsets[task_id])
            return decode_bundle(file.readline())
