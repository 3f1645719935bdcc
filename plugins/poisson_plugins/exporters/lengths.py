"""How long exported episodes are, so that a user can set a trainer's limits."""

import math
from array import array
from typing import Final

from poisson_tasks.tasks import Bundle, task_tokens

#: A chat template's framing, and a tokenizer that splits every digit, come to less than this many times ours.
_HEADROOM: Final = 2
_ROUND_TO: Final = 1024


class Lengths:
    """The tokens of each task with its reference solution, in o200k_base and without a chat template."""

    def __init__(self) -> None:
        self._tokens = array("L")

    def add(self, task: Bundle) -> None:
        self._tokens.append(task_tokens(task))

    @property
    def room(self) -> int:
        """A limit that the longest should fit in under any usual tokenizer and template."""
        return math.ceil(max(self._tokens) * _HEADROOM / _ROUND_TO) * _ROUND_TO

    def __str__(self) -> str:
        median = sorted(self._tokens)[len(self._tokens) // 2]
        return (
            f"# With its solution a task has {median:,} tokens at the median and "
            f"{max(self._tokens):,} at most, before a chat template. Allow {self.room:,}."
        )
