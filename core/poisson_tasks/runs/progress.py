"""`unfinished.jsonl`: how far each episode of a model has come, written turn by turn.

However an episode is interrupted, it goes on from here, so that no mistake is forgotten and no turn is
paid for twice. The file is deleted once every episode in it has been scored.
"""

from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec

from poisson_tasks.bundle import Turn
from poisson_tasks.files import replacing
from poisson_tasks.jsontext import encode
from poisson_tasks.models.usage import Usage
from poisson_tasks.runs.budget import UNUSED, Meter
from poisson_tasks.runs.folder import UNREADABLE, lines_of
from poisson_tasks.runs.records import Episode, EpisodeKey
from poisson_tasks.runs.shelf import write_all


class Taken(msgspec.Struct, frozen=True):
    """A turn that the model has taken, with what it takes to go on from it."""

    turn: Turn
    #: As the provider sent it, with any opaque fields that it wants back, such as signatures of thoughts.
    message: dict[str, Any] | None = None
    #: The server's count of the prompt that it answered.
    prompt_tokens: int = 0


class Progress(NamedTuple):
    """An episode so far, and what it has used."""

    turns: Sequence[Taken]
    used: Meter


NOT_BEGUN = Progress((), UNUSED)


class _Line(msgspec.Struct):
    """Turn `number` of an episode, from 0, and all that it has used. Without a turn, only the latter."""

    episode: EpisodeKey
    number: int
    taken: Taken | None
    used: Meter


_decode = msgspec.json.Decoder(_Line).decode


class ProgressLog:
    """The file at `path`, without the episodes that are `scored`. Those that are `unscored` go on too."""

    def __init__(self, path: Path, scored: Container[EpisodeKey], unscored: Iterable[Episode]) -> None:
        self._path = path
        self._file: BinaryIO | None = None
        self._earlier: dict[EpisodeKey, Progress] = {}
        # Where the file is lost, or was never written, an episode still has its turns.
        for episode in (episode for episode in unscored if episode.failure):
            usage, retried = episode.usage or Usage(), dict(episode.retried)
            used = Meter(
                usage, episode.dollars or 0.0, episode.seconds or 0.0, retried, episode.dollars is None
            )
            self._earlier[episode.key] = Progress([*map(Taken, episode.turns)], used)
        self._open: set[EpisodeKey] = set()
        if path.exists():
            with replacing(path) as file:
                file.writelines(line for line in lines_of(path) if self._read(line, scored))

    def so_far(self, key: EpisodeKey) -> Progress:
        """How far the episode had come when the run was opened."""
        return self._earlier.get(key, NOT_BEGUN)

    def add(
        self, key: EpisodeKey, number: int, taken: Taken | None, used: Meter, scrub: Callable[[str], str]
    ) -> None:
        """Write down a turn. `scrub` takes the key out of it."""
        if self._file is None:
            self._file = self._path.open("ab", buffering=0)
        line = encode(_Line(key, number, taken, used))
        write_all(self._file, (line if scrub is str else scrub(line.decode()).encode()) + b"\n")
        self._open.add(key)

    def finish(self, key: EpisodeKey) -> None:
        """Forget an episode that has been scored."""
        self._open.discard(key)

    def close(self) -> None:
        """Close the file, and delete it if nothing in it is needed."""
        if self._file:
            self._file.close()
        if not self._open:
            self._path.unlink(missing_ok=True)

    def _read(self, text: bytes, scored: Container[EpisodeKey]) -> bool:
        """Take in a line, if it is whole and still needed."""
        with suppress(*UNREADABLE):
            line = _decode(text)
            if text.endswith(b"\n") and line.episode not in scored:
                turns = list(self.so_far(line.episode).turns)
                # After a damaged line, the turns that follow have nothing to follow from.
                if line.taken and line.number <= len(turns):
                    turns[line.number : line.number + 1] = [line.taken]
                self._earlier[line.episode] = Progress(turns, line.used)
                self._open.add(line.episode)
                return True
        return False
