"""Haystack: the rows of a paged listing among which the record, described but not named, must be found.

Some rows are superseded copies of the right one, and some differ from it in one field. Acting on any of
them works, and is collateral.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import Any

from poisson_tasks import hookimpl
from poisson_tasks.bundle import Bundle, Call, Tool
from poisson_tasks.jsontext import dumps
from poisson_tasks.knobs import HOP, Draft, Knob, Plan, strings

PAGE = 50
FIELDS = {
    "owner": ("Abe", "Bea", "Cy", "Dot", "Eli", "Fay", "Gil", "Hal", "Ida", "Jo", "Kit", "Lou", "Max"),
    "city": ("Oslo", "Lima", "Cairo", "Delhi", "Paris", "Quito", "Seoul", "Tunis", "Rome", "Perth", "Accra"),
    "kind": ("crate", "drum", "sack", "box", "reel", "tank", "case", "pallet", "tube", "tray"),
}
#: Of every ten wrong rows, the first is a superseded copy and these many more are near-duplicates.
NEAR_DUPLICATES = 3
#: Three in sixteen of the other wrong rows are superseded: those whose 64-bit draw is below this.
SUPERSEDED_BELOW = 2**64 * 3 // 16

LISTING = Tool(
    "list_register",
    "List one page of the register. Pages are numbered from 1.",
    strings("page") | {"properties": {"page": {"type": "integer"}}},
    writes=False,
    family="list_register",
    sample="no such page",
)


class Haystack(Knob):
    name = "haystack"
    prefix = "n"
    varies = "rows of a paged listing among which the record must be found"
    levels = (1, 10, 100, 1000)
    span = range(1, 10_001)
    moves = ("steps.haystack", "store.records", "job.lookups", "reference.length")
    pads = "history"

    def plan(self, plan: Plan, level: int) -> None:
        plan.rows, plan.wants["subject"] = level, max(self.levels)

    def steps(self, draft: Draft, level: int) -> None:
        if any(name.startswith(HOP) for name in draft.steps):
            return  # The world has laid the rows in a listing of its own.
        subject, others = draft.world.subject(), draft.world.others(level - 1)
        wanted = [draft.draws.pick(f"wanted-{field}", values) for field, values in FIELDS.items()]
        cells = [f"{' '.join(wanted)} current", *_wrong(wanted, draft.draws.numbers("rows", len(others)))]
        rows = [f"{_shown(id)} {text}" for id, text in zip((subject.value, *others), cells, strict=True)]
        right, rows = rows[0], draft.draws.ranked("row-order", rows)

        draft.offer(LISTING)
        pages, found = -(-level // PAGE), rows.index(right) // PAGE + 1
        for page in range(1, pages + 1):
            heading = f"page {page} of {pages}: id {' '.join(FIELDS)} state"
            text = "\n".join([heading, *rows[(page - 1) * PAGE : page * PAGE]])
            plan = draft.fetch if page <= found else draft.add_read
            plan(f"page-{page}", Call(LISTING.name, {"page": page}), text)

        described = ", ".join(f"{field} {value}" for field, value in zip(FIELDS, wanted, strict=True))
        draft.withhold(
            subject, f"The {subject.label} is the id of the register's current row with {described}."
        )
        if others:
            # A tool with a sample answer takes any other id already.
            refusing = [
                step
                for step in draft.steps.values()
                if draft.tools[step.tool].sample is None and not step.live
            ]
            chain = [step for step in refusing if step.arguments.get(subject.argument) == subject.value]
            draft.mimic(chain, self.name, among={subject.argument: tuple(others)})

    def read_level(self, bundle: Bundle) -> int:
        lookup = next((step for step in bundle.steps if step.name.startswith(f"{HOP}0.")), None)
        if lookup and bundle.store:
            operation = next(tool.operation for tool in bundle.tools if tool.name == lookup.tool)
            return len(bundle.store.entities[operation.entity].records) if operation else 0
        return sum(step.answers[0].text.count("\n") for step in bundle.steps if step.tool == LISTING.name)


def _shown(id: Any) -> str:
    return id if isinstance(id, str) and id.isalnum() else dumps(id)


@cache
def _descriptions() -> list[str]:
    return [" ".join(fields) for fields in product(*FIELDS.values())]


def _wrong(wanted: list[str], numbers: Sequence[int]) -> Iterator[str]:
    """The fields and the state of a wrong row for each of `numbers`."""
    right = " ".join(wanted)
    far = [text for text in _descriptions() if text != right]
    near = [
        " ".join([*wanted[:column], value, *wanted[column + 1 :]])
        for column, values in enumerate(FIELDS.values())
        for value in values
        if value != wanted[column]
    ]
    for place, number in enumerate(numbers):
        if place % 10 == 0:
            yield f"{right} superseded"
        else:
            texts = near if place % 10 <= NEAR_DUPLICATES else far
            state = "superseded" if number < SUPERSEDED_BELOW else "current"
            yield f"{texts[number % len(texts)]} {state}"


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Haystack()]
