"""Every public Python call, in each world, small and at ten times the size."""

from bench.report import LINEAR, Report
from bench.toolfiles import median_set
from bench.verbs import SIZES
from bench.workbench import Workbench, fresh_seeds

#: Milliseconds. What takes less than this even at ten times the size is too quick for its growth to be told.
_NOTICEABLE = 20


def measure(bench: Workbench, report: Report) -> None:
    worlds = {
        "ledger": {"dial": "faults", "settings": {}, "also": "values"},
        "records": {"dial": "hops", "settings": {"tasks": {"world": "records"}}, "also": "training"},
        "own tools": {"dial": "faults", "settings": {"own": {"file": median_set(bench)}}, "also": "tools"},
    }
    timed = {}
    with bench.stand_in() as url:
        for world, job in worlds.items():
            found = bench.probe("calls", sizes=SIZES, seed=fresh_seeds(1)[0], url=url, **job)
            timed[world] = found["milliseconds"]
    growth = {
        f"`{name}` on {world}": large / small
        for world, calls in timed.items()
        for name, (small, large) in calls.items()
        if large > _NOTICEABLE
    }
    report.target("each Python call at ten times the size: time", growth, "x", most=LINEAR, on_page=True)
    names = sorted({name for calls in timed.values() for name in calls})
    untimed = [f"`{name}`" for name in found["public"] if name not in names]
    report.table(
        "Python calls",
        "Milliseconds of CPU, on the verbs' plan. A call on one task or value is made N times, one on "
        "a plan or a run gets N tasks a level, and one on a tool set gets N tools or N cases. "
        "`check_world` gets N / 10 seeds." + (f" Not timed here: {', '.join(untimed)}." if untimed else ""),
        ("call", *(f"{world}, N = {size}" for world in worlds for size in SIZES)),
        [
            (f"`{name}`", *(ms for calls in timed.values() for ms in calls.get(name, ("", ""))))
            for name in names
        ],
    )
