"""Writing a run, so that however it ends each finished episode is there exactly once.

A task is stored before any episode on it, and an episode is one line, written as it finishes. Opening a
run again makes any task that is lost again, and deletes no episode.
"""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import msgspec
from msgspec.structs import replace

from poisson_tasks.errors import Refusal
from poisson_tasks.files import replacing
from poisson_tasks.jsontext import encode
from poisson_tasks.outcomes import INSTRUMENT_FAILURES
from poisson_tasks.runs import folder
from poisson_tasks.runs.episode_log import EpisodeLog
from poisson_tasks.runs.progress import ProgressLog
from poisson_tasks.runs.records import RUN_FORMAT_VERSION, SHARED_TOOLS_FORMAT, Amount, Episode, Manifest
from poisson_tasks.runs.shelf import Shelf, TaskKey, write_all
from poisson_tasks.tasks import decode_bundle
from poisson_tasks.text import brief

if TYPE_CHECKING:
    from poisson_tasks.runs.plan import Plan

_NAME = re.compile(r"\w[\w.+@-]{0,99}")
_SPENT_BYTES = 128


def run_path(
    runs: Path, manifest: Manifest, name: str | None = None, again: bool = False, label: str | None = None
) -> Path:
    """Where a plan is played: in the run `name`, or else in its latest run. `again` is a new run.

    `label` tells the plan from others that are played with it, and goes into the run's name.
    """
    name = f"{name}-{label}" if name and label else name
    if name is not None and not _NAME.fullmatch(name):
        raise Refusal(f"{name!r} cannot name a run; use up to 100 letters, digits, dots and dashes")
    if name is not None:
        path = _unused(runs, name) if again else runs / name
    elif not again and (latest := _latest_run_of(manifest, runs)):
        return latest
    else:
        # The same plan gets the same name, so that two runners started at once meet at one lock.
        digest = sha256(encode(manifest)).hexdigest()[:6]
        path = _unused(runs, f"{label or short_name(manifest.model)}-{digest}")
    _refuse_another_plan(path, manifest)
    return path


def _latest_run_of(manifest: Manifest, runs: Path) -> Path | None:
    for path in folder.run_paths(runs):
        with suppress(Refusal):
            if not manifest.differences(folder.RunFolder(path).manifest):
                return path
    return None


def _unused(runs: Path, name: str) -> Path:
    """The first of `name`, `name-2` and so on that holds no run."""
    paths = (runs / (f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(path for path in paths if not (path / folder.MANIFEST).exists())


def short_name(model: str) -> str:
    """A model's name as part of a run's."""
    return "-".join(re.findall(r"[a-z0-9]+(?:\.[0-9]+)*", model.lower().rpartition("/")[2]))[:40] or "run"


def _refuse_another_plan(path: Path, manifest: Manifest) -> None:
    begun = any((path / name).exists() for name in (folder.MANIFEST, folder.EPISODES))
    if fields := begun and manifest.differences(folder.RunFolder(path).manifest):
        if "generator_version" in fields:
            fault = f"{path} has the tasks of another generator, so it opens but cannot go on"
            raise Refusal(f"{fault}; choose another name for a new run")
        named = ", ".join(field for field in fields if field != "tasks_id") or "its tasks"
        raise Refusal(f"{path} was run with other settings ({named}); restore them, or choose another name")


def standing_episodes(path: Path) -> int:
    """How many episodes of the run at `path` are scored."""
    return len(EpisodeLog(path).labels)


class Journal:
    """An open run. `labels` has the labels of the episodes that are scored, or were played since opening."""

    def __init__(self, path: Path, plan: "Plan", stack: ExitStack) -> None:
        self.path = path
        self._spent = stack.enter_context(_opened(path / folder.SPENT))
        tasks = stack.enter_context(_opened(path / folder.TASKS))
        shares_tools = folder.RunFolder(path).manifest.format_version == SHARED_TOOLS_FORMAT
        tools = folder.stored_tools(path / folder.TASKS) if shares_tools else None
        self.tasks = Shelf(tasks, folder.stored_tasks(path / folder.TASKS), tools)
        tasks.truncate(self.tasks.end)
        log = EpisodeLog(path)
        #: `unscored` has the episodes whose latest try, on opening, had ended in an instrument failure.
        self.labels, self.unscored = log.labels, log.unscored
        for key, task_id in log.task_ids.items():
            self._restore(key, task_id, plan)
        log.tidy()
        stack.callback(self._tidy)
        self._episodes = stack.enter_context(_opened(path / folder.EPISODES))
        self._episodes.seek(0, os.SEEK_END)
        self.progress = ProgressLog(path / folder.UNFINISHED, self.labels, self.unscored.values())
        stack.callback(self.progress.close)
        #: The total that was last noted.
        self.spent = folder.RunFolder(path).spent()

    def add(self, episode: Episode) -> None:
        """Store a finished episode."""
        write_all(self._episodes, encode(episode) + b"\n")
        self.labels[episode.key] = episode.label
        if episode.label not in INSTRUMENT_FAILURES:
            self.progress.finish(episode.key)

    def _restore(self, key: TaskKey, task_id: str, plan: "Plan") -> None:
        """Store again a task that has episodes, if its line is missing or damaged."""
        stored, planned = self.tasks.get(key), plan.tasks.get(key)
        if (stored and stored == planned) or _id_of(stored) == task_id:
            return
        if arm := dict(zip(plan.manifest.arms, plan.manifest.specs, strict=True)).get(key[0]):
            planned = planned or encode(plan.source.generate(arm, key[1])) + b"\n"
        if planned is None or _id_of(planned) != task_id:
            lacks = f"{self.path / folder.TASKS} lacks the task of {brief(key[0])}/{key[1]}"
            raise Refusal(f"{lacks}, which cannot be made again; restore the file, or use --again")
        self.tasks.add(key, planned)

    def _tidy(self) -> None:
        """Drop the tries that later ones have replaced. Readers pass over them, so it can wait if need be."""
        if not self.unscored.keys().isdisjoint(self.labels):
            with suppress(OSError):
                EpisodeLog(self.path).tidy()

    def note_spent(self, spent: Amount) -> None:
        """Overwrite the total in place, which is quick, cannot tear and needs no room on the disk."""
        noted = {"format_version": RUN_FORMAT_VERSION, "tokens": spent.tokens, "dollars": spent.dollars}
        os.pwrite(self._spent.fileno(), encode(noted).ljust(_SPENT_BYTES), 0)
        self.spent = spent


@contextmanager
def open_journal(path: Path, plan: "Plan") -> Iterator[Journal]:
    """Start or resume the run at `path`, and keep any other runner out of it."""
    import filelock

    manifest = plan.manifest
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
        yield Journal(path, plan, stack)


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    path.touch()
    with path.open("r+b", buffering=0) as file:
        try:
            yield file
        finally:
            with suppress(OSError):
                os.fsync(file.fileno())


def _id_of(line: bytes | None) -> str | None:
    """The id of the task in `line`, if it holds one that is whole."""
    try:
        return decode_bundle(line).task_id if line else None
    except Refusal:
        return None
