"""Reading a run: `runs/<name>/`, which holds its manifest, its tasks and its episodes.

The tasks are stored whole, so a run opens with no plugin, tool file or salt. It may be read while it is
being written: a last line that is not whole yet is left out.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import BinaryIO

import msgspec

from poisson_tasks.bundle import Bundle
from poisson_tasks.errors import Refusal, suggest
from poisson_tasks.files import read_text
from poisson_tasks.outcomes import INSTRUMENT_FAILURES
from poisson_tasks.runs.records import (
    RUN_FORMAT_VERSION,
    SHARED_TOOLS_FORMAT,
    Amount,
    Episode,
    EpisodeKey,
    Manifest,
)
from poisson_tasks.tasks import decode_bundle
from poisson_tasks.tasks.packing import tool_id_in, unpacked

MANIFEST, TASKS, EPISODES, SPENT = "run.json", "tasks.jsonl", "episodes.jsonl", "spent.json"
UNFINISHED, DAMAGED = "unfinished.jsonl", "damaged.jsonl"

_TASKS_CURE = "`poisson-tasks run` with the run's settings makes it again, and calls no model for that"

decode_episode = msgspec.json.Decoder(Episode).decode
#: What decoding raises on bytes that are not what they should be.
UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)


class TaskHead(msgspec.Struct):
    """What tells a stored task from the others."""

    task_id: str
    arm_id: str
    seed: int


_decode_head = msgspec.json.Decoder(TaskHead).decode


class RunFolder:
    """A stored run."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.manifest = _read_manifest(self.path / MANIFEST)
        # Episodes are stored seed by seed, so few tasks are in use at once. More would slow the collector.
        self._task = lru_cache(maxsize=32)(self._read_task)

    @classmethod
    def find(cls, name: Path | str | None = None, runs: Path = Path("runs")) -> "RunFolder":
        """The run called `name` under `runs`, or at the path `name`. With no name, the one last played."""
        known = run_paths(runs)
        if name is None:
            if latest := next((run for run in map(cls, known) if not run.manifest.purpose), None):
                return latest
            raise Refusal(f"there is no run in {runs}; start one with `poisson-tasks run`")
        for path in (runs / name, Path(name)):
            if (path / MANIFEST).is_file():
                if (run := cls(path)).manifest.purpose:
                    cure = "`poisson-tasks find` with the same options prints its result again"
                    raise Refusal(f"{path} is a search, and has no card; {cure}")
                return run
        raise Refusal(f"no run is called {str(name)!r}; {suggest(str(name), (path.name for path in known))}")

    def episodes(self) -> Iterator[Episode]:
        """Each finished episode, once, in the order in which they finished."""
        path, seen = self.path / EPISODES, set()
        last_lines = cache(partial(_last_lines, path))
        for number, line in enumerate(lines_of(path), 1):
            try:
                episode = decode_episode(line)
            except UNREADABLE as error:
                if line.strip() and line.endswith(b"\n"):
                    cure = "`poisson-tasks run` plays it again"
                    raise Refusal(f"{path}, line {number}: not an episode ({error}); {cure}") from None
                continue
            # An unscored try stays in the file until a run that has made another one ends.
            if episode.label in INSTRUMENT_FAILURES and last_lines().get(episode.key, 0) > number:
                continue
            if episode.key not in seen:
                seen.add(episode.key)
                yield episode

    __iter__ = episodes

    def task(self, episode: Episode) -> Bundle:
        """The task that `episode` was an attempt at."""
        return self._task(episode.task_id)

    def spent(self) -> Amount:
        """What all resumptions have spent, unfinished episodes included."""
        path = self.path / SPENT
        try:
            return msgspec.json.decode(b"".join(lines_of(path)) or b"{}", type=Amount)
        except UNREADABLE:
            raise Refusal(f"{path} is damaged; delete it, and the cap counts from nothing") from None

    @cached_property
    def _offsets(self) -> dict[str, int]:
        return {head.task_id: offset for head, offset, _ in stored_tasks(self.path / TASKS)}

    @cached_property
    def _tools(self) -> dict[str, tuple[int, int]]:
        return stored_tools(self.path / TASKS)

    def _tool_line(self, file: BinaryIO, id: str) -> bytes | None:
        if id not in self._tools:
            del self._tools  # The run may have gone on since.
        offset, length = self._tools.get(id, (0, 0))
        file.seek(offset)
        return file.read(length)

    def _read_task(self, task_id: str) -> Bundle:
        path = self.path / TASKS
        if task_id not in self._offsets:
            del self._offsets  # The run may have gone on since.
        try:
            if task_id not in self._offsets:
                raise Refusal(f"task {task_id[:12]} is missing")
            with path.open("rb") as file:
                file.seek(self._offsets[task_id])
                return decode_bundle(unpacked(file.readline(), partial(self._tool_line, file)))
        except Refusal as refusal:
            raise Refusal(f"{path}: {str(refusal).partition(';')[0]}; {_TASKS_CURE}") from None


def run_paths(runs: Path) -> list[Path]:
    """The runs under `runs`, the one last played first."""
    manifests = [(path.stat().st_mtime_ns, path.parent) for path in runs.glob(f"*/{MANIFEST}")]
    return [path for _, path in sorted(manifests, reverse=True)]


def lines_of(path: Path) -> Iterator[bytes]:
    """The lines of a file, or none if there is no file."""
    if path.exists():
        with path.open("rb", buffering=1 << 18) as file:
            yield from file


def _last_lines(path: Path) -> dict[EpisodeKey, int]:
    """The number of the last line of each episode in a file."""
    numbers = {}
    for number, line in enumerate(lines_of(path), 1):
        with suppress(*UNREADABLE):
            numbers[decode_episode(line).key] = number
    return numbers


def stored_tasks(path: Path) -> Iterator[tuple[TaskHead, int, int]]:
    """Each whole task in a file, with its line's offset and length."""
    offset = 0
    for line in lines_of(path):
        with suppress(*UNREADABLE):
            if line.endswith(b"\n"):
                yield _decode_head(line), offset, len(line)
        offset += len(line)


def stored_tools(path: Path) -> dict[str, tuple[int, int]]:
    """The offset and length of each whole line of a file that holds a tool, by the tool's id."""
    places, offset = {}, 0
    for line in lines_of(path):
        if id := tool_id_in(line):
            places[id] = offset, len(line)
        offset += len(line)
    return places


def _read_manifest(path: Path) -> Manifest:
    try:
        document = msgspec.json.decode(read_text(path), type=dict)
        if (version := document.get("format_version")) not in (RUN_FORMAT_VERSION, SHARED_TOOLS_FORMAT):
            raise Refusal(
                f"{path} has format {version}, and this release reads up to {SHARED_TOOLS_FORMAT}; upgrade"
            )
        return msgspec.convert(document, Manifest)
    except UNREADABLE as error:
        raise Refusal(f"{path} is not a run's manifest ({error}); restore it, or run again") from None
