"""The survey of a plan: every task generated and every contrast checked, before any spend."""

import tempfile
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator
from hashlib import sha256

from poisson_tasks.bundle import Bundle, Tool
from poisson_tasks.jsontext import encode
from poisson_tasks.models.conversation import Conversation
from poisson_tasks.registry import Registry
from poisson_tasks.runs.shelf import Shelf
from poisson_tasks.runs.shortfalls import Shortfalls, note_shortfall
from poisson_tasks.settings.settings import Settings
from poisson_tasks.tasks import checked_tasks

_SAMPLED_SEEDS = 3
_IN_MEMORY = 8 << 20


class Survey:
    """One pass over all tasks. They are kept, in a nameless file once they are many, for the run to use."""

    def __init__(self, settings: Settings, registry: Registry, advance: Callable[[int], None]) -> None:
        self.source, self.arms = settings.task_source(registry), settings.arms(registry)
        file = tempfile.SpooledTemporaryFile(_IN_MEMORY, dir=str(settings.path(".")))  # noqa: SIM115
        self.tasks = Shelf(file, tools={} if self.source.tools else None)
        weakref.finalize(self.tasks, file.close)
        #: Of the ids of all tasks, in order.
        self.digest = sha256()
        #: For each of the first few seeds, a task of each arm.
        self.sample: list[list[Bundle]] = []
        #: By arm id, the task that takes most bytes, and how many.
        self.largest: dict[str, tuple[int, Bundle]] = {}
        #: By arm id, one of each tool that the arm offers, by its name in reports.
        self._tools: defaultdict[str, dict[str, Tool]] = defaultdict(dict)
        #: The tools that some task is for.
        self.asked: set[str] = set()
        self.shortfalls: Shortfalls = {}
        #: The turns of the longest reference, the model calls of all references, and the largest block.
        self.longest = self.calls = self.most_tools = 0
        for bundles in checked_tasks(self.source, self.arms, settings.seeds()):
            for arm, bundle in zip(self.arms, bundles, strict=True):
                note_shortfall(self.shortfalls, bundle, arm, registry)
                self.tasks.add((bundle.arm_id, bundle.seed), line := encode(bundle) + b"\n")
                if len(line) > self.largest.get(bundle.arm_id, (0,))[0]:
                    self.largest[bundle.arm_id] = len(line), bundle
                self.digest.update(bundle.task_id.encode())
                self._tools[bundle.arm_id] |= {tool.family or tool.name: tool for tool in bundle.tools}
                self.asked.add(bundle.asks_for or "")
                self.most_tools = max(self.most_tools, len(bundle.tools))
                self.longest = max(self.longest, bundle.reference_length)
                self.calls += bundle.reference_length + 1
            if len(self.sample) < _SAMPLED_SEEDS:
                self.sample.append(bundles)
            advance(1)

    def tools(self) -> list[Tool]:
        """One of each tool that each arm offers."""
        return [tool for offered in self._tools.values() for tool in offered.values()]

    def window_notes(self, window: int | None) -> Iterator[str]:
        """A sentence on the arms whose largest task does not fit a context `window`."""
        if window is None:
            return
        openings = {id: Conversation(bundle) for id, (_, bundle) in self.largest.items()}
        # No task has a token for every two bytes, and the tokenizer is slow to load.
        counts = {id: opening.count_tokens() for id, opening in openings.items() if opening.size > 2 * window}
        if over := [
            f"{id} opens with about {count:,} tokens" for id, count in counts.items() if count > window
        ]:
            cure = "such episodes cannot be scored, so raise the window or lower the level"
            yield f"the context window is {window:,} tokens, and {', '.join(over)}: {cure}"
