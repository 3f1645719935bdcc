"""Revise: later turns in which the user changes or takes back a part of what has already been done.

They refer to earlier turns, so the last alone is never enough. The records are judged at the end of each.
"""

from collections.abc import Sequence

from poisson_tasks import hookimpl
from poisson_tasks.bundle import Bundle, Turn
from poisson_tasks.knobs import Draft, Knob, Plan


class Revise(Knob):
    name = "revise"
    prefix = "v"
    varies = "later turns in which the user changes or takes back part of the request"
    levels = (0, 1, 2, 4)
    span = range(13)
    moves = ("user.revise", "job.writes", "reference.length")
    pads = "history"

    def plan(self, plan: Plan, level: int) -> None:
        plan.amounts["revisions"], plan.wants["revisions"] = level, max(self.levels)

    def steps(self, draft: Draft, level: int) -> None:
        again = f" End with the `{draft.closing.label}:` line again." if draft.closing else ""
        for revision in draft.world.revisions():
            draft.follow_up(revision.request + again, revision.steps, revision.after)
            draft.reply = revision.reply
        draft.shortcut("last_turn_only", lambda turns: _acting_after(level, level, turns))
        draft.shortcut("first_turn_only", lambda turns: _acting_after(0, level, turns))

    def read_level(self, bundle: Bundle) -> int:
        return sum(cue.part == self.name for cue in bundle.user.cues) if bundle.user else 0


def _acting_after(heard: int, revisions: int, turns: Sequence[Turn]) -> list[Turn]:
    """`turns` with all their replies, but only the calls made once so many of the revisions are `heard`."""
    replies = [place for place, turn in enumerate(turns) if not turn.calls]
    start, end = [-1, *replies[-1 - revisions :]][heard : heard + 2]
    return [turn for place, turn in enumerate(turns) if not turn.calls or start < place < end]


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Revise()]
