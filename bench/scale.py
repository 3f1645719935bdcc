"""Large jobs: a card of a full study and, with --long, 100,000 episodes and a million tasks."""

from bench.report import FLAT, LINEAR, Report
from bench.running import ARM, timed_run
from bench.workbench import Cost, Workbench, fresh_seeds, spelled


def measure(bench: Workbench, report: Report) -> None:
    folder = bench.project("--recipe", "card", "--seeds", spelled(fresh_seeds(60)))
    assert "4,200 of 4,200" in bench.verb("run", "--yes", cwd=folder).output
    card = min((bench.verb("card", cwd=folder) for _ in range(3)), key=lambda cost: cost.wall)
    report.target("a card of 4,200 episodes", card.wall, "s", most=2)

    count = 100_000 if bench.long else 3000
    small, large = _generate(bench, count), _generate(bench, 10 * count)
    report.target("`generate` at ten times the size: time", large.cpu / small.cpu, "x", most=LINEAR)
    report.target("`generate` at ten times the size: memory", large.peak / small.peak, "x", most=FLAT)
    rows = {
        "`card`, 4,200 episodes": card,
        f"`generate`, {count:,} tasks": small,
        f"`generate`, {10 * count:,} tasks": large,
    }

    peak = None
    if bench.long:
        with bench.stand_in() as url:
            rows["`run`, 10,000 episodes"] = timed_run(bench, url, fresh_seeds(10_000))
            rows["`run`, 100,000 episodes"] = cost = timed_run(bench, url, fresh_seeds(100_000))
        peak = cost.peak
    report.target("`run`, 100,000 episodes: memory", peak, "MB", most=300)
    report.table(
        "Large jobs",
        f"`generate` writes {ARM} as Parquet with a worker a core; its memory is the largest process's. "
        "`run` plays a task for each episode against the stand-in.",
        ("job", "wall s", "CPU s", "peak MB"),
        [(name, cost.wall, cost.cpu, cost.peak) for name, cost in rows.items()],
    )


def _generate(bench: Workbench, count: int) -> Cost:
    options = ("--arm", ARM, "--seeds", spelled(fresh_seeds(count)), "--format", "parquet")
    return bench.verb("generate", *options, cwd=bench.new_folder())
