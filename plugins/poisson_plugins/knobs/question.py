"""Question: the user wants a total, a count, or the latest or largest value of some records.

The words are the same at every level, and so is the size of the table. More of its rows bear on the answer.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from poisson_tasks import hookimpl
from poisson_tasks.bundle import Bundle, Turn
from poisson_tasks.knobs import QUESTION, Draft, Knob, Plan

_LABEL = "Answer"


class Question(Knob):
    name = "question"
    prefix = "m"
    varies = "records on which the answer to the user's question depends"
    levels = (1, 3, 10, 30)
    moves = ("store.records", "job.lookups", "closing-line", "reference.length")
    pads = "history"

    def plan(self, plan: Plan, level: int) -> None:
        plan.amounts["question"], plan.wants["question"] = level, max(self.levels)

    def steps(self, draft: Draft, level: int) -> None:
        question = draft.world.question()
        if question.words:
            draft.say(question.words)
        else:
            draft.reply = "I went through them all."
        draft.expect(_LABEL, question.answer, question.form, question.meaning)
        values = question.values
        guesses = {
            "list_every_number": ", ".join(map(str, values)),
            "first_row": values[0],
            "last_row": values[-1],
            "count_the_rows": len(values),
        }
        for name, guess in guesses.items():
            draft.shortcut(name, partial(_answering, guess))

    def read_level(self, bundle: Bundle) -> int:
        assert bundle.store
        # The step's name holds the reference that the records share, and its value.
        step = next(step for step in bundle.steps if step.name.startswith(QUESTION))
        field, _, key = step.name.removeprefix(QUESTION).rpartition(".")[0].partition("=")
        operation = next(tool.operation for tool in bundle.tools if tool.name == step.tool)
        assert operation
        return sum(
            str(record.get(field)) == key for record in bundle.store.entities[operation.entity].records
        )


def _answering(guess: Any, turns: Sequence[Turn]) -> list[Turn]:
    return [*turns[:-1], Turn(f"{_LABEL}: {guess}")]


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Question()]
