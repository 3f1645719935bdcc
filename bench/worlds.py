"""The records world: an episode beside the ledger's, each dial at its hardest, and a large store."""

from bench.report import LINEAR, Report
from bench.workbench import Workbench, fresh_seeds

LEDGER, RECORDS = "depth:d3", "hops:h2"
#: So many seeds in a row go through every domain.
DOMAINS = 101
STORE_SIZES = (1000, 10_000)


def measure(bench: Workbench, report: Report) -> None:
    seed = fresh_seeds(1)[0]
    cpu = bench.probe("episodes", arms=(LEDGER, RECORDS), seed=seed, count=5 * DOMAINS, rounds=5)
    report.target(
        f"generating, playing and judging {RECORDS} on records, over the ledger's {LEDGER}",
        cpu[RECORDS] / cpu[LEDGER],
        "x",
        most=12,
        on_page=True,
    )
    report.table(
        "An episode with real state",
        "CPU for generating a task, playing its reference solution and judging that by replay.",
        ("arm", "ms"),
        [(f"{LEDGER}, on the ledger", 1000 * cpu[LEDGER]), (f"{RECORDS}, on records", 1000 * cpu[RECORDS])],
    )

    rates = bench.probe("top_levels", seed=seed, count=DOMAINS)
    report.target(
        "generating each dial's top level on records", rates, "tasks a second", least=100, on_page=True
    )
    about = "Tasks for a second of CPU at each dial's top standard level, with the proof of each."
    report.table("Generating on records", about, ("arm", "tasks"), rates.items())

    calls = bench.probe("store", sizes=STORE_SIZES)
    growth = {call: large / small for call, (small, large) in calls.items()}
    report.target(
        "a call on a store of 10,000 records, over one of 1,000", growth, "x", most=LINEAR, on_page=True
    )
    report.table(
        "A large store",
        "Milliseconds of CPU for one call.",
        ("call", *(f"{size:,} records" for size in STORE_SIZES)),
        [(call, *(1000 * each for each in seconds)) for call, seconds in calls.items()],
    )
