"""The transcripts as the page's script reads them: each distinct text once, named by its place."""

from itertools import islice
from typing import Any

from poisson_tasks.cards import Card, cause_of
from poisson_tasks.jsontext import dumps
from poisson_tasks.text import printable

#: A larger run's page holds its first episodes, and says so.
MOST_EPISODES = 10_000


def viewer_data(card: Card) -> str | None:
    """JSON that is safe inside a script element, or None if the card has no transcripts."""
    texts: dict[str, int] = {}

    def place(text: str) -> int:
        return texts.setdefault(text, len(texts))

    causes = {cause.key: number for number, cause in enumerate(card.causes)}
    arms = {arm: number for number, arm in enumerate(card.run.arms)}
    episodes: list[tuple[Any, ...]] = []
    for transcript in islice(card.transcripts(), MOST_EPISODES):
        episode, _, verdict = transcript
        cause = cause_of(verdict)
        why = (causes.get(cause.key, -1), place(cause.text)) if cause else (-1, place(""))
        lines = [place(part) for line in transcript.lines() for part in line]
        episodes.append((arms[episode.arm], episode.seed, episode.attempt, verdict.label, *why, lines))
    if not episodes:
        return None
    # A seed is sent as text, since JavaScript's numbers cannot hold a large one.
    rows = [(arm, str(seed), *rest) for arm, seed, *rest in sorted(episodes)]
    data = {"arms": card.run.arms, "episodes": rows, "texts": [printable(text) for text in texts]}
    return dumps(data).replace("<", "\\u003c")
