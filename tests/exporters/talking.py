"""Tasks whose user talks back and whose last reply counts, and the episodes that an adapter must score."""

from poisson_tasks import hookimpl
from poisson_tasks.knobs import Knob, arm_from_id
from poisson_tasks.registry import Registry, installed
from poisson_tasks.tasks import Call, TaskSource, Turn

QUESTION, ANSWER, FOLLOW_UP = "Today, or tomorrow?", "Today, please.", "And how many changes was that?"
ARMS = ("talk:t1", "faults:f1,hops:h2", "history:t300,hops:h1")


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


SOURCE = TaskSource(registry=Registry(_Plugin()), world="records")


def arms(split="train"):
    return [arm_from_id(id, split=split, registry=SOURCE.registry) for id in ARMS]


def episodes(task):
    """By name, turns to play and the label that they must earn: the right ways, and each wrong answer."""
    found = {"reference": (task.reference_turns, "passed")}
    if not task.user.cues:
        found["asks first"] = ((Turn("Shall I go ahead?"), *task.reference_turns), "passed")
    for name, wrong in task.negative_controls.items():
        # A policy that never stops is played by one that goes on reading.
        rest = [Turn("", task.reference_calls[:1])] * 40 if wrong.turn_limit_hit else [Turn("Done.")] * 3
        found[name] = ((*wrong.turns, *rest), wrong.label)
    invented = Turn("", (Call("invented_tool", {}),))
    return found | {"invents a tool": ((invented, *task.reference_turns), "malformed_call")}
