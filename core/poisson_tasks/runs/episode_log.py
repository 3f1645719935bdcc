"""`episodes.jsonl` as a runner finds it: which lines stand, and tidying away those that do not."""

from pathlib import Path

from poisson_tasks.files import replacing
from poisson_tasks.outcomes import INSTRUMENT_FAILURES, Label
from poisson_tasks.runs.folder import DAMAGED, EPISODES, UNREADABLE, decode_episode, lines_of
from poisson_tasks.runs.records import Episode, EpisodeKey
from poisson_tasks.runs.shelf import TaskKey


class EpisodeLog:
    """The episodes of the run at `run`. Each one's first scored line stands, or else its latest."""

    def __init__(self, run: Path) -> None:
        self._run = run
        #: Of the episodes that are scored.
        self.labels: dict[EpisodeKey, Label] = {}
        self.unscored: dict[EpisodeKey, Episode] = {}
        self.task_ids: dict[TaskKey, str] = {}
        self._unscored_lines: dict[EpisodeKey, int] = {}
        self._replaced: set[int] = set()
        self._damaged: dict[int, bytes] = {}
        line = b"\n"
        for number, line in enumerate(lines_of(run / EPISODES)):
            try:
                self._read(number, decode_episode(line))
            except UNREADABLE:
                self._damaged[number] = line
        self._ends_whole = line.endswith(b"\n")

    def tidy(self) -> None:
        """Leave a whole line for each episode. What cannot be read is set aside, and never deleted."""
        if damaged := [line for line in self._damaged.values() if line.strip()]:
            with (self._run / DAMAGED).open("ab") as aside:
                aside.writelines(map(_ended, damaged))
        if (dropped := self._replaced.union(self._damaged)) or not self._ends_whole:
            with replacing(self._run / EPISODES) as file:
                lines = enumerate(lines_of(self._run / EPISODES))
                file.writelines(_ended(line) for number, line in lines if number not in dropped)

    def _read(self, number: int, episode: Episode) -> None:
        if (key := episode.key) in self.labels:
            self._replaced.add(number)
            return
        if self.unscored.pop(key, None):
            self._replaced.add(self._unscored_lines[key])
        if episode.label in INSTRUMENT_FAILURES:
            self.unscored[key], self._unscored_lines[key] = episode, number
        else:
            self.labels[key] = episode.label
        self.task_ids[episode.arm, episode.seed] = episode.task_id


def _ended(line: bytes) -> bytes:
    return line if line.endswith(b"\n") else line + b"\n"
