"""What an episode costs in `run` and in other harnesses, all on the same tasks and the same stand-in."""

import json
import shlex
from collections.abc import Callable
from pathlib import Path
from statistics import median

from bench.report import FLAT, LINEAR, Report, ratio
from bench.workbench import COMMAND, Cost, Workbench, fresh_seeds, spelled

#: An episode of it is 4 calls with 16 tools.
ARM, CALLS = "depth:d3", 4
FEW, MANY, AT_ONCE, ROUNDS = 300, 3000, 64, 3
#: Other harnesses get fewer episodes, since they take far longer over each.
PEERS_FEW, PEERS_MANY = 10, 100
SLOW_CALL, SLOW_AT_ONCE, SLOW_WAVES = 0.2, 256, 10


def measure(bench: Workbench, report: Report) -> None:
    with bench.stand_in() as url:
        _beside_peers(bench, report, url)
        looks = [bench.verb("run", "--yes", cwd=bench.project(url=url)).wall for _ in range(ROUNDS)]
        report.target("a first look: 30 episodes, from the command to the card", median(looks), "s", most=2)
    with bench.stand_in("--delay", SLOW_CALL) as url:
        _slow_server(bench, report, url)


def timed_run(bench: Workbench, url: str, seeds: range, at_once: int = AT_ONCE) -> Cost:
    """The whole of `poisson-tasks run`, with one episode of `ARM` for each seed."""
    options = ("--arm", ARM, "--seeds", spelled(seeds), "--attempts", 1, "--concurrency", at_once)
    return passing_run(bench, bench.project(*options, url=url), len(seeds))


def passing_run(bench: Workbench, project: Path, episodes: int) -> Cost:
    """The whole of `poisson-tasks run` in a project, all of whose `episodes` must pass."""
    cost = bench.verb("run", "--yes", cwd=project)
    _need_passes(sum(passes_in(project)), episodes, "run")
    return cost


def passes_in(project: Path) -> list[bool]:
    """Whether each episode of the project's one run passed."""
    (file,) = project.glob("runs/*/episodes.jsonl")
    with file.open() as lines:
        return ['"label":"passed"' in line for line in lines]


def _beside_peers(bench: Workbench, report: Report, url: str) -> None:
    few, many, floors = [], [], []
    for _ in range(ROUNDS):
        seeds = fresh_seeds(MANY)
        floors.append(
            bench.probe("floor", url=url, tasks=_scripts(bench, seeds), at_once=AT_ONCE)["cpu"] / MANY
        )
        few.append(timed_run(bench, url, seeds[:FEW]))
        many.append(timed_run(bench, url, seeds))
    small, large, floor = median(cost.cpu for cost in few), median(cost.cpu for cost in many), median(floors)
    ours = (large - small) / (MANY - FEW)
    vf_eval = _each(lambda seeds: _vf_eval(bench, url, seeds))
    peers = {
        "verifiers (`vf-eval`, in-process harness)": vf_eval,
        "Inspect AI": bench.inspect and _each(lambda seeds: _inspect(bench, url, seeds)),
    }
    report.target(
        "`run` on the ledger: CPU an episode, over bare aiohttp's", ours / floor, "x", most=1.5, on_page=True
    )
    report.target(
        "the best other harness's CPU an episode, over ours",
        min(filter(None, peers.values())) / ours,
        "x",
        least=20,
        on_page=True,
    )
    report.target("`run` at ten times the size: time", large / small, "x", most=LINEAR)
    report.target("`run` at ten times the size: memory", many[0].peak / few[0].peak, "x", most=FLAT)
    report.target("`vf-eval` on our taskset: CPU an episode", 1000 * vf_eval, "ms", most=60)
    rows = {"bare aiohttp: the floor": floor, "`poisson-tasks run`": ours} | peers
    report.table(
        "Beside other harnesses",
        f"CPU for each further episode of {ARM}, which is {CALLS} calls with 16 tools, at {AT_ONCE} at once.",
        ("harness", "ms", "times the floor"),
        [(name, ratio(cpu, 0.001), ratio(cpu, floor)) for name, cpu in rows.items()],
        on_page=True,
    )


def _slow_server(bench: Workbench, report: Report, url: str) -> None:
    seeds, ideal = fresh_seeds(SLOW_AT_ONCE * SLOW_WAVES), SLOW_WAVES * CALLS * SLOW_CALL
    floor = bench.probe("floor", url=url, tasks=_scripts(bench, seeds), at_once=SLOW_AT_ONCE)["wall"]
    project = bench.project("--arm", ARM, "--seeds", spelled(seeds), "--concurrency", SLOW_AT_ONCE, url=url)
    playing, whole = bench.probe("playing", cwd=project), timed_run(bench, url, seeds, SLOW_AT_ONCE).wall
    rows = {"the ideal": ideal, "bare aiohttp": floor, "`run(plan)`": playing, "`poisson-tasks run`": whole}
    over = {name: 100 * (wall / ideal - 1) for name, wall in rows.items()}
    pace = f"{SLOW_CALL * 1000:.0f} ms a call and {SLOW_AT_ONCE} at once"
    what = f"at {pace}, time over the ideal"
    report.target(f"{what}: playing a plan", over["`run(plan)`"], "%", most=10, on_page=True)
    report.target(f"{what}: the whole command", over["`poisson-tasks run`"], "%", most=10, on_page=True)
    report.table(
        "A slow server",
        f"Wall time for {len(seeds):,} episodes, at {pace}. "
        "`run(plan)` plays, judges and stores. The command also starts up, generates every task before the "
        "first call, and prints the card after the last.",
        ("what", "s", "% over the ideal"),
        [(name, wall, over[name]) for name, wall in rows.items()],
    )


def _scripts(bench: Workbench, seeds: range) -> Path:
    """A file of these tasks, for a harness that does not have this package."""
    return Path(bench.probe("scripts", arm=ARM, first=seeds[0], count=len(seeds)))


def _each(cpu: Callable[[range], float]) -> float:
    """The CPU for each further episode, which leaves out starting up."""
    cpu(fresh_seeds(1))  # Compiles the bytecode.
    return (cpu(fresh_seeds(PEERS_MANY)) - cpu(fresh_seeds(PEERS_FEW))) / (PEERS_MANY - PEERS_FEW)


def _vf_eval(bench: Workbench, url: str, seeds: range) -> float:
    folder = bench.project("--arm", ARM, "--seeds", spelled(seeds), url=url)
    usage = json.loads(bench.verb("export", "--to", "verifiers", "--json", cwd=folder).output)["usage"]
    program, *words = shlex.split(usage[0])
    assert "--no-push" in words and url in words
    options = ("--no-rich", "--run.name", "timed", "--max-concurrent", AT_ONCE)
    cost = bench.time(COMMAND.with_name(program), *words, *options, cwd=folder)
    with (folder / "outputs" / "timed" / "traces.jsonl").open() as lines:
        scores = [json.loads(line)["traces"][0]["rewards"]["strict"]["score"] for line in lines]
    _need_passes(sum(scores), len(seeds), program)
    return cost.cpu


def _inspect(bench: Workbench, url: str, seeds: range) -> float:
    found = bench.probe("inspecting", bench.inspect, url=url, tasks=_scripts(bench, seeds), at_once=AT_ONCE)
    _need_passes(found["passed"], len(seeds), "Inspect AI")
    return found["cpu"]


def _need_passes(passed: float, episodes: int, harness: str) -> None:
    if passed != episodes:
        raise RuntimeError(
            f"only {passed} of {episodes} episodes passed in {harness}, so its time means nothing"
        )
