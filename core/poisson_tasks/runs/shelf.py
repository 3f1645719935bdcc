"""Tasks kept in a file rather than in memory, and found again by arm and seed."""

import os
from collections.abc import Iterable
from typing import IO

from poisson_tasks.runs.folder import TaskHead

#: An arm's id and a seed.
TaskKey = tuple[str, int]


class Shelf:
    """A JSON Lines file that is only added to. `stored` is what it already holds."""

    def __init__(self, file: IO[bytes], stored: Iterable[tuple[TaskHead, int, int]] = ()) -> None:
        self._file = file
        # An offset and a length to a number, since there may be a million.
        self._places: dict[str, dict[int, int]] = {}
        self.end = 0
        for head, offset, length in stored:
            self._note((head.arm_id, head.seed), offset, length)

    def __contains__(self, key: TaskKey) -> bool:
        return key[1] in self._places.get(key[0], ())

    def get(self, key: TaskKey) -> bytes | None:
        """The task's line, if it is here."""
        if key not in self:
            return None
        offset, length = divmod(self._places[key[0]][key[1]], 1 << 32)
        self._file.seek(offset)
        return self._file.read(length)

    def add(self, key: TaskKey, line: bytes) -> None:
        """Put a task's line at the end."""
        self._file.seek(self.end)
        write_all(self._file, line)
        self._note(key, self.end, len(line))

    def _note(self, key: TaskKey, offset: int, length: int) -> None:
        self._places.setdefault(key[0], {})[key[1]] = offset << 32 | length
        self.end = offset + length


def write_all(file: IO[bytes], data: bytes) -> None:
    """Write all of `data`, or none of it and raise. A filling disk takes only a part at first."""
    written = 0
    try:
        while written < len(data):
            written += file.write(data[written:])
    except OSError:
        file.truncate(file.seek(-written, os.SEEK_CUR))
        raise
