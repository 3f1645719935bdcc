"""Tasks whose user talks back and whose last reply counts, and the episodes that an adapter must score."""

from poisson_tasks import hookimpl
from poisson_tasks.knobs import Knob
from poisson_tasks.registry import Registry, installed
from poisson_tasks.tasks import TaskSource

QUESTION, ANSWER, FOLLOW_UP = "Today, or tomorrow?", "Today, please.", "And how many changes was that?"


class Talk(Knob):
    name, prefix, levels, varies = "talk", "t", (1,), "a question, a follow-up and a closing line"

    def steps(self, draft, level):
        draft.ask(QUESTION, ANSWER)
        draft.follow_up(FOLLOW_UP)
        draft.expect("Answer", len(draft.route), "a number", "number")

    def read_level(self, bundle):
        return 1


class _Plugin:
    @hookimpl
    def poisson_knobs(self):
        return [Talk(), *installed().knobs.values()]


def talking_source():
    return TaskSource(registry=Registry(_Plugin()), world="records")
