"""Large jobs: a card of a full study, files of tasks for training and, with --long, 100,000 episodes."""

from bench.report import FLAT, LINEAR, Report
from bench.running import ARM, timed_run
from bench.workbench import Cost, Workbench, fresh_seeds, spelled

TASKS, EPISODES = 10_000, 100_000


def measure(bench: Workbench, report: Report) -> None:
    folder = bench.project("--recipe", "card", "--seeds", spelled(fresh_seeds(60)))
    assert "4,200 of 4,200" in bench.verb("run", "--yes", cwd=folder).output
    card = min((bench.verb("card", cwd=folder) for _ in range(3)), key=lambda cost: cost.wall)
    report.target("a card of 4,200 episodes", card.wall, "s", most=2)

    small, large = (_generate(bench, count, "--arm", ARM) for count in (TASKS, 10 * TASKS))
    report.target("`generate` at ten times the size: time", large.cpu / small.cpu, "x", most=LINEAR)
    report.target("`generate` at ten times the size: memory", large.peak / small.peak, "x", most=FLAT)
    rows = {
        "`card`, 4,200 episodes": card,
        f"`generate`, {10 * TASKS:,} tasks of {ARM}": large,
        f"`generate`, {TASKS:,} tasks of the recommended mix": _generate(
            bench, TASKS, "--mix", "recommended"
        ),
    }

    peak = None
    if bench.long:
        with bench.stand_in() as url:
            rows[f"`run`, {EPISODES:,} episodes of {ARM}"] = cost = timed_run(
                bench, url, fresh_seeds(EPISODES)
            )
        peak = cost.peak
    report.target(f"`run`, {EPISODES:,} episodes: memory", peak, "MB", most=300)
    report.table(
        "Large jobs",
        "`generate` writes Parquet with a worker a core; its memory is the largest process's.",
        ("job", "wall s", "CPU s", "peak MB"),
        [(name, cost.wall, cost.cpu, cost.peak) for name, cost in rows.items()],
        on_page=True,
    )


def _generate(bench: Workbench, count: int, *arms: str) -> Cost:
    options = ("--split", "train", "--seeds", spelled(fresh_seeds(count)), "--format", "parquet")
    return bench.verb("generate", *arms, *options, cwd=bench.new_folder())
