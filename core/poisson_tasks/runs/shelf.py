"""Tasks kept in a file rather than in memory, and found again by arm and seed."""

import os
from collections.abc import Iterable
from typing import IO

from poisson_tasks.runs.folder import TaskHead
from poisson_tasks.tasks.packing import packed, unpacked

#: An arm's id and a seed.
TaskKey = tuple[str, int]

_LONGEST_LINE = 2**32


class Shelf:
    """A JSON Lines file that is only added to. `stored` is what it already holds.

    Given `tools`, the offset and length of each tool's line so far, it keeps each distinct tool once.
    """

    def __init__(
        self,
        file: IO[bytes],
        stored: Iterable[tuple[TaskHead, int, int]] = (),
        tools: dict[str, tuple[int, int]] | None = None,
    ) -> None:
        self._file, self._tools = file, tools
        #: By arm and seed, a line's offset and length. They share one number, since there may be a million.
        self._places: dict[str, dict[int, int]] = {}
        self.end = 0
        for head, offset, length in stored:
            self._note((head.arm_id, head.seed), offset, length)
        if tools:
            # A tool after the last whole task is cut off with what is left of the next.
            self._tools = {id: place for id, place in tools.items() if place[0] < self.end}

    def __contains__(self, key: TaskKey) -> bool:
        return key[1] in self._places.get(key[0], ())

    def get(self, key: TaskKey) -> bytes | None:
        """The task's line, if it is here."""
        if key not in self:
            return None
        line = self._read(*divmod(self._places[key[0]][key[1]], _LONGEST_LINE))
        return unpacked(line, self._tool_line) if self._tools else line

    def add(self, key: TaskKey, line: bytes) -> None:
        """Put a task's line at the end, after any of its tools that are new."""
        new: dict[str, bytes] = {}
        if self._tools is not None:
            line, tools = packed(line)
            new = {id: text for id, text in tools.items() if id not in self._tools}
        self._file.seek(offset := self.end)
        write_all(self._file, b"".join([*new.values(), line]))
        for id, text in new.items():
            assert self._tools is not None
            self._tools[id] = offset, len(text)
            offset += len(text)
        self._note(key, offset, len(line))

    def _tool_line(self, id: str) -> bytes | None:
        return self._read(*self._tools[id]) if self._tools and id in self._tools else None

    def _read(self, offset: int, length: int) -> bytes:
        self._file.seek(offset)
        return self._file.read(length)

    def _note(self, key: TaskKey, offset: int, length: int) -> None:
        self._places.setdefault(key[0], {})[key[1]] = offset * _LONGEST_LINE + length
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
