"""What was tried again before an episode was scored. Each further try may be a second chance."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Final

from msgspec import Struct

from poisson_tasks.runs import Episode
from poisson_tasks.runs.records import ROOM_WIDENED
from poisson_tasks.text import brief, counted, printable

#: An error is named once it has met this share of the episodes, and more than one.
OFTEN: Final = 0.02

_LONGEST_TEXT = 200
#: What differs between two errors of one kind: whatever they quote, and numbers and ids but for the status.
_PARTICULARS = re.compile(r"""(?<!\w)(['"`]).*?\1|[<{\[].*|(?<!HTTP )\b[\w-]*\d[\w-]*""")


class Retried(Struct, frozen=True):
    """An error after which a call or an episode was tried again: how many `times`, in how many `episodes`."""

    error: str
    times: int
    episodes: int


class Retries:
    """The running count of dropped tries, and of each kind of error that was tried again."""

    def __init__(self) -> None:
        self.dropped_tries = 0
        self._finished = self._with_dropped = self._widened = 0
        self._times: Counter[str] = Counter()
        self._episodes: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def add(self, episode: Episode) -> None:
        """Count what was tried again in an episode."""
        self._finished += 1
        if not (episode.retried or episode.dropped):
            return
        self.dropped_tries += len(episode.dropped)
        self._with_dropped += bool(episode.dropped)
        errors = Counter(episode.retried) + Counter(dropped.reason for dropped in episode.dropped)
        self._widened += errors.pop(ROOM_WIDENED, 0)
        kinds = set()
        for error, times in errors.items():
            text = printable(brief(error, _LONGEST_TEXT))
            kinds.add(kind := _PARTICULARS.sub("", text))
            self._times[kind] += times
            self._examples[kind] = min(text, self._examples.get(kind, text))
        self._episodes.update(kinds)

    def errors(self) -> tuple[Retried, ...]:
        """Each kind of error by one example, the most widespread first."""
        kinds = [
            Retried(text, self._times[kind], self._episodes[kind]) for kind, text in self._examples.items()
        ]
        return tuple(sorted(kinds, key=lambda kind: (-kind.episodes, kind.error)))

    def notes(self) -> Iterator[str]:
        """What a reader of the rates should know of all this."""
        if self.dropped_tries:
            tries = "1 earlier try" if self.dropped_tries == 1 else f"{self.dropped_tries:,} earlier tries"
            yield (
                f"{tries} at {counted(self._with_dropped, 'episode')} ended in an instrument failure, "
                "and later ones took their place."
            )
        often = [kind for kind in self.errors() if kind.episodes > max(1, OFTEN * self._finished)]
        for kind in often:
            times, episodes = counted(kind.times, "time"), counted(kind.episodes, "episode")
            yield f"Tried again {times}, in {episodes}: {kind.error}"
        if often:
            yield "If such an error comes of what the model wrote, trying again has raised its rates."
        if self._widened:
            replies = "1 reply was" if self._widened == 1 else f"{self._widened:,} replies were"
            yield f"{replies} cut off, and asked for again with more room."
