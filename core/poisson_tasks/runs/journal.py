"""Writing a run, so that however it ends each finished episode is there exactly once.

A task is stored before any episode on it, and an episode is one line, written as it finishes. Opening a
run again drops what is torn and what failed for no fault of the model's, so that it is played again.
"""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec.structs import replace

from poisson_tasks.errors import Refusal
from poisson_tasks.files import replacing
from poisson_tasks.jsontext import encode
from poisson_tasks.outcomes import INSTRUMENT_FAILURES, Label
from poisson_tasks.runs import folder
from poisson_tasks.runs.records import RUN_FORMAT_VERSION, Amount, Episode, Manifest
from poisson_tasks.runs.shelf import Shelf, TaskKey, write_all

#: An arm's id, a seed and an attempt.
EpisodeKey = tuple[str, int, int]

_NAME = re.compile(r"\w[\w.+@-]{0,99}")
_SPENT_BYTES = 128


def run_path(runs: Path, manifest: Manifest, name: str | None = None, again: bool = False) -> Path:
    """Where a plan is played: in the run `name`, or else in its latest run. `again` is a new run."""
    if name is not None and not _NAME.fullmatch(name):
        raise Refusal(f"{name!r} cannot name a run; use up to 100 letters, digits, dots and dashes")
    if name is None:
        for path in () if again else folder.run_paths(runs):
            with suppress(Refusal):
                if not manifest.differences(folder.RunFolder(path).manifest):
                    return path
        # The same plan gets the same name, so that two runners started at once meet at one lock.
        model = "-".join(re.findall(r"[a-z0-9]+(?:\.[0-9]+)*", manifest.model.lower().rpartition("/")[2]))
        name, again = f"{model[:40] or 'run'}-{sha256(encode(manifest)).hexdigest()[:6]}", True
    paths = (runs / (f"{name}-{number}" if number > 1 else name) for number in count(1))
    path = next(path for path in paths if not (again and (path / folder.MANIFEST).exists()))
    _refuse_another_plan(path, manifest)
    return path


def _refuse_another_plan(path: Path, manifest: Manifest) -> None:
    begun = any((path / name).exists() for name in (folder.MANIFEST, folder.EPISODES))
    if fields := begun and manifest.differences(folder.RunFolder(path).manifest):
        named = ", ".join(field for field in fields if field != "tasks_id") or "its tasks"
        raise Refusal(f"{path} was run with other settings ({named}); restore them, or choose another name")


def standing_episodes(path: Path) -> int:
    """How many episodes of the run at `path` resuming would keep."""
    tasks = {(head.arm_id, head.seed) for head, _, _ in folder.stored_tasks(path / folder.TASKS)}
    return len(_sifted(path, tasks)[0])


def _sifted(
    path: Path, tasks: Shelf | set[TaskKey]
) -> tuple[dict[EpisodeKey, Label], set[EpisodeKey], set[int]]:
    """The labels of the episodes that stand, those that failed, and the numbers of the lines to drop."""
    labels: dict[EpisodeKey, Label] = {}
    failed, dropped = set(), set()
    for number, line in enumerate(folder.lines_of(path / folder.EPISODES)):
        dropped.add(number)
        with suppress(*folder.UNREADABLE):
            episode = folder.decode_episode(line)
            key = episode.arm, episode.seed, episode.attempt
            if episode.label in INSTRUMENT_FAILURES:
                failed.add(key)
            elif key not in labels and key[:2] in tasks and line.endswith(b"\n"):
                labels[key] = episode.label
                dropped.remove(number)
    return labels, failed, dropped


class Journal:
    """An open run. `labels` has each stored episode's label, and `failed_before` those dropped on opening."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.path = path
        self._spent = stack.enter_context(_opened(path / folder.SPENT))
        tasks = stack.enter_context(_opened(path / folder.TASKS))
        self.tasks = Shelf(tasks, folder.stored_tasks(path / folder.TASKS))
        tasks.truncate(self.tasks.end)
        self.labels, self.failed_before, dropped = _sifted(path, self.tasks)
        if dropped:
            with replacing(path / folder.EPISODES) as file:
                lines = enumerate(folder.lines_of(path / folder.EPISODES))
                file.writelines(line for number, line in lines if number not in dropped)
        self._episodes = stack.enter_context(_opened(path / folder.EPISODES))
        self._episodes.seek(0, os.SEEK_END)
        #: The total that was last noted.
        self.spent = folder.RunFolder(path).spent()

    def add(self, episode: Episode) -> None:
        """Store a finished episode."""
        write_all(self._episodes, encode(episode) + b"\n")
        self.labels[episode.arm, episode.seed, episode.attempt] = episode.label

    def note_spent(self, spent: Amount) -> None:
        """Overwrite the total in place, which is quick, cannot tear and needs no room on the disk."""
        noted = {"format_version": RUN_FORMAT_VERSION, "tokens": spent.tokens, "dollars": spent.dollars}
        os.pwrite(self._spent.fileno(), encode(noted).ljust(_SPENT_BYTES), 0)
        self.spent = spent


@contextmanager
def open_journal(path: Path, manifest: Manifest) -> Iterator[Journal]:
    """Start or resume the run at `path`, and keep any other runner out of it."""
    import filelock

    path.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(path / ".lock", timeout=0))
        except filelock.Timeout:
            raise Refusal(f"{path} is being run by another process; wait for it, or use --again") from None
        _refuse_another_plan(path, manifest)
        for partial in path.glob(".*.partial"):
            partial.unlink()
        if not (path / folder.MANIFEST).exists():
            started = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
            begun = replace(manifest, name=path.name, started=started)
            with replacing(path / folder.MANIFEST) as file:
                file.write(msgspec.json.format(encode(begun)) + b"\n")
        (path / folder.MANIFEST).touch()  # This makes it the latest run.
        yield Journal(path, stack)


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    path.touch()
    with path.open("r+b", buffering=0) as file:
        try:
            yield file
        finally:
            with suppress(OSError):
                os.fsync(file.fileno())
