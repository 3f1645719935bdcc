"""What a run takes of CPU and disk in each world, and on the largest tool sets."""

from pathlib import Path

from bench.report import Report
from bench.running import ARM, AT_ONCE, passes_in, passing_run
from bench.toolfiles import largest_sets
from bench.workbench import Workbench, disk_of, fresh_seeds, spelled

FEW, MANY = 100, 1000
KILOBYTE = 1000


def measure(bench: Workbench, report: Report) -> None:
    files = largest_sets(bench)
    disk = {file.name: _disk_of_the_default_run(bench, file) for file in files}
    what = "the default run on each of the largest tool sets: disk an episode"
    report.target(what, disk, "kB", most=15, on_page=True)
    plans = {
        f"the ledger, {ARM}": ("--arm", ARM),
        "records, hops:h2": ("--arm", "hops:h2", "--world", "records"),
        f"{files[0].name}, hops:h1": ("--arm", "hops:h1", "--own-file", files[0]),
    }
    report.table(
        "Sizing a run",
        f"What each further episode adds to `run`, between {FEW} and {MANY:,} episodes of a task each, "
        "and the memory of the larger run.",
        ("tasks", "ms of CPU", "kB of disk", "peak MB"),
        [(name, *_further_episode(bench, options)) for name, options in plans.items()],
        on_page=True,
    )


def _disk_of_the_default_run(bench: Workbench, file: Path) -> float:
    folder = bench.project("--model", "reference", "--own-file", file)
    bench.verb("run", "--yes", cwd=folder)
    return disk_of(folder / "runs") / len(passes_in(folder)) / KILOBYTE


def _further_episode(bench: Workbench, options: tuple[object, ...]) -> tuple[float, float, float]:
    seeds = fresh_seeds(MANY)
    known = bench.project(*options, "--seeds", spelled(seeds))
    costs, disks = [], []
    with bench.stand_in("--config", known / "tasks.toml") as url:
        for played in (seeds[:FEW], seeds):
            size = ("--seeds", spelled(played), "--attempts", 1, "--concurrency", AT_ONCE)
            folder = bench.project(*options, *size, url=url)
            costs.append(passing_run(bench, folder, len(played)))
            disks.append(disk_of(folder / "runs"))
    further = MANY - FEW
    milliseconds = 1000 * (costs[1].cpu - costs[0].cpu) / further
    return milliseconds, (disks[1] - disks[0]) / further / KILOBYTE, costs[1].peak
