"""Similarity: how many of four digits the lookalike tools' numbers share with the true one, in place."""

from itertools import product

from msgspec.structs import replace

from poisson_tasks import hookimpl
from poisson_tasks.bundle import ROUTE, Bundle
from poisson_tasks.knobs import Draft, Knob, Plan

LOOKALIKES = 3
DIGITS = 4


class Similarity(Knob):
    name = "similarity"
    prefix = "s"
    varies = "digits of four that the lookalike tools' numbers share with the true one"
    levels = (0, 1, 2, 3)
    moves = ("tools.similarity", "steps.similarity")

    def plan(self, plan: Plan, level: int) -> None:
        plan.wants["number"] = 1

    def block(self, draft: Draft, level: int) -> None:
        true, models = draft.world.number(), draft.opening_tools
        # Every lookalike keeps the same places, so that no vote among the numbers finds the true one.
        kept = draft.draws.ranked("lookalike-places", range(DIGITS))[:level]
        columns = [
            [digit] * LOOKALIKES if place in kept else _other_digits(draft, place, digit)
            for place, digit in enumerate(true)
        ]
        for number, model in product(map("".join, zip(*columns, strict=True)), models):
            name, said = (number.join(text.rsplit(true, 1)) for text in (model.name, model.description))
            tool = replace(model, name=name, description=said, family=f"{model.family} (lookalike)")
            draft.offer(tool, like=model.name, group=number)

    def read_level(self, bundle: Bundle) -> int:
        true = [tool.name for tool in bundle.tools if tool.part == ROUTE]
        lookalikes = [tool for tool in bundle.tools if tool.part == self.name]
        apart = (min(_distance(tool.name, name) for name in true) for tool in lookalikes)
        return DIGITS - min(apart, default=DIGITS)


def _other_digits(draft: Draft, place: int, digit: str) -> list[str]:
    """Digits that the true number could have had: no leading zero, and a last digit of the same parity."""
    choices = "123456789" if place == 0 else "0123456789"
    if place == DIGITS - 1:
        choices = choices[int(digit) % 2 :: 2]
    return draft.draws.sample(f"lookalike-digits-{place}", choices.replace(digit, ""), LOOKALIKES)


def _distance(one: str, other: str) -> int:
    """In how many digits two names differ, or more than there are if they differ in anything else."""
    if len(one) != len(other):
        return DIGITS + 1
    different = [a + b for a, b in zip(one, other, strict=True) if a != b]
    return len(different) if "".join(different).isdigit() else DIGITS + 1


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Similarity()]
