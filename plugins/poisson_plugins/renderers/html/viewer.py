"""The transcripts as the page's script reads them: each distinct text once, named by its place."""

from collections.abc import Iterable
from typing import Any

from poisson_tasks.cards import Card, Transcript
from poisson_tasks.jsontext import dumps
from poisson_tasks.text import printable

#: A larger run's page holds its first episodes and those that it links to, and says so.
MOST_EPISODES = 10_000
MOST_CHARACTERS = 30_000_000
#: The flipped tasks that get a link, and that the page holds whatever its size.
MOST_FLIPS = 60

#: An arm's id and a seed.
TaskKey = tuple[str, int]


class Viewer:
    """What the page holds of a card's episodes and, for the tasks that flipped, of its baseline's."""

    def __init__(self, card: Card) -> None:
        self._texts: dict[str, int] = {}
        self._characters = 0
        self._tasks: dict[str, tuple[int, dict[str, Any]]] = {}
        flipped = card.comparison.flipped if card.comparison else ()
        self._flips = {(flip.arm, flip.seed): flip for flip in flipped}
        self._before = self._baseline(card)
        #: For each flipped task, the first episode that went the way that most of its attempts did.
        self.flip_episodes: dict[TaskKey, str] = {}
        linked = {cause.example for cause in card.causes} | {row.example for row in card.tools or ()}
        linked_tasks = set(list(self._flips)[:MOST_FLIPS])
        held: list[tuple[tuple[int, int, int], dict[str, Any]]] = []
        for transcript in card.transcripts():
            episode = transcript.episode
            has_room = len(held) < MOST_EPISODES and self._characters < MOST_CHARACTERS
            if has_room or transcript.id in linked or (episode.arm, episode.seed) in linked_tasks:
                place = card.run.arms.index(episode.arm), episode.seed, episode.attempt
                held.append((place, self._episode(transcript) | self._flip(transcript, card)))
        self._episodes = [episode for _, episode in sorted(held, key=lambda pair: pair[0])]

    def __bool__(self) -> bool:
        return bool(self._episodes)

    def data(self) -> str:
        """JSON that is safe inside a script element."""
        tasks, texts = [task for _, task in self._tasks.values()], [*map(printable, self._texts)]
        return dumps({"episodes": self._episodes, "tasks": tasks, "texts": texts}).replace("<", "\\u003c")

    def _baseline(self, card: Card) -> dict[TaskKey, dict[str, Any]]:
        """By flipped task, an episode of the baseline that went the way that most did."""
        flips = {
            (flip.arm, flip.baseline_seed if isinstance(flip.baseline_seed, int) else flip.seed): flip
            for flip in self._flips.values()
        }
        found: dict[TaskKey, dict[str, Any]] = {}
        for transcript in card.baseline.transcripts() if flips and card.baseline else ():
            flip = flips.get((transcript.episode.arm, transcript.episode.seed))
            if flip and (flip.arm, flip.seed) not in found and _went_as(flip.before, transcript, card):
                found[flip.arm, flip.seed] = self._episode(transcript)
                if self._characters > MOST_CHARACTERS / 2:
                    break
        return found

    def _flip(self, transcript: Transcript, card: Card) -> dict[str, Any]:
        key = transcript.episode.arm, transcript.episode.seed
        if (flip := self._flips.get(key)) is None or not _went_as(flip.after, transcript, card):
            return {}
        self.flip_episodes.setdefault(key, transcript.id)
        return {"flip": "failing" if flip.after < flip.before else "passing", "before": self._before.get(key)}

    def _episode(self, transcript: Transcript) -> dict[str, Any]:
        why, ending = transcript.why, transcript.end_state()
        return {
            "id": transcript.id,
            "arm": self._place(transcript.episode.arm),
            "label": transcript.verdict.label,
            "cause": self._place(why.key if why else ""),
            "why": self._place(why.text if why else ""),
            "task": self._task(transcript),
            "lines": self._places(transcript.lines()),
            "decided": transcript.deciding_line(),
            "ending": self._places((*texts, "right" if right else "wrong") for *texts, right in ending),
        }

    def _task(self, transcript: Transcript) -> int:
        task = transcript.task
        if task.task_id not in self._tasks:
            tools = ((tool.name, tool.description, dumps(tool.parameters)) for tool in task.tools)
            self._tasks[task.task_id] = (
                len(self._tasks),
                {
                    "tool": self._place(task.case or task.asks_for or ""),
                    "tools": self._places(tools),
                    "history": self._places(transcript.history()),
                    "solution": self._places(transcript.solution()),
                },
            )
        return self._tasks[task.task_id][0]

    def _places(self, rows: Iterable[Iterable[str]]) -> list[list[int]]:
        places = [[self._place(text) for text in row] for row in rows]
        # A place is written in about five characters.
        self._characters += 5 * sum(map(len, places))
        return places

    def _place(self, text: str) -> int:
        if text not in self._texts:
            self._texts[text] = len(self._texts)
            self._characters += len(text)
        return self._texts[text]


def _went_as(rate: float, transcript: Transcript, card: Card) -> bool:
    """Whether an episode went the way that most attempts at a task with this `rate` did."""
    verdict = transcript.verdict
    passed = verdict.leaky_pass if card.run.strictness == "leaky" else verdict.strict_pass
    return verdict.scored and passed == (rate > 0.5)
