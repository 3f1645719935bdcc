"""Every public Python function, on the ledger and on own tools, small and at ten times the size."""

from bench.report import LINEAR, Report
from bench.toolfiles import tool_sets
from bench.workbench import Workbench, fresh_seeds

SMALL = 20
#: Milliseconds. What takes less than this even at ten times the size is too quick for its growth to be told.
_NOTICEABLE = 20


def measure(bench: Workbench, report: Report) -> None:
    sets, sizes = tool_sets(bench), (SMALL, 10 * SMALL)
    with bench.stand_in() as url:
        found = [
            bench.probe("calls", file=file, sizes=sizes, seed=fresh_seeds(1)[0], url=url)
            for file in (None, sets[len(sets) // 2])
        ]
    ledger, own = (each["milliseconds"] for each in found)
    growth = {
        f"`{name}` on {world}": large / small
        for world, calls in (("the ledger", ledger), ("own tools", own))
        for name, (small, large) in calls.items()
        if large > _NOTICEABLE
    }
    report.target("each Python call at ten times the size: time", growth, "x", most=LINEAR)
    untimed = [f"`{name}`" for name in found[0]["public"] if name not in ledger | own]
    report.table(
        "Python calls",
        "Milliseconds of CPU, on the verbs' plan. A call on one task or value is made N times, one on "
        "a plan or a run gets N tasks a level, and one on a tool set gets N tools."
        + (f" Not timed: {', '.join(untimed)}." if untimed else ""),
        ("call", *(f"{world}, N = {size}" for world in ("ledger", "own") for size in sizes)),
        [
            (f"`{name}`", *ledger.get(name, ("", "")), *own.get(name, ("", "")))
            for name in sorted(ledger | own)
        ],
    )
