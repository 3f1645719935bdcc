"""The steps of a solution that the store answers."""

from collections.abc import Iterator
from typing import Any

from poisson_tasks.bundle import Answer, Call, Role, Step, Tool
from poisson_tasks.engine import page_argument


def live(name: str, call: Call, role: Role = "aid") -> Step:
    """A step that the store answers."""
    return Step(name, *call, (Answer(""),), role, live=True)


def pages(name: str, tool: Tool, arguments: dict[str, Any], count: int) -> Iterator[Step]:
    """Every page of a listing of `count` records, at its usual size, so that a model has turns enough."""
    assert tool.operation
    paging = tool.operation.paging
    starts = range(0, count or 1, paging.size) if paging else [0]
    for number, start in enumerate(starts, 1):
        turn = {paging.argument: page_argument(paging, start, paging.size)} if paging and start else {}
        yield live(f"{name}.{number}", Call(tool.name, arguments | turn))
