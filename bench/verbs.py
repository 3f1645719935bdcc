"""Every verb, on the ledger and on own tools, small and at ten times the size."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from bench.report import LINEAR, Report, figure
from bench.toolfiles import tool_sets
from bench.workbench import Cost, Workbench, fresh_seeds, spelled

SMALL = 20
#: In order, since `card` needs a run. N is the number of tasks a level. `init` comes before them.
LINES = (
    "doctor",
    "generate",
    "verify --self-check",
    "run --dry-run",
    "run --yes",
    "card",
    "card --out card.html",
    "export --to sft",
    "export --to verifiers",
    "find --knob faults --budget N --yes",
    "serve --arm faults:f2 --task 1",
    "serve --yes --agent idle:agent",
    "cases import log.jsonl",
    "demo",
    "plugins",
)
#: Nothing in these grows with the plan or depends on the tools.
FIXED = ("demo", "plugins")


def measure(bench: Workbench, report: Report) -> None:
    listed = re.findall(r"^  ([a-z]+)  ", bench.verb("--help").output.partition("Verbs:")[2], re.MULTILINE)
    assert set(listed) == {"init", *(line.split()[0] for line in LINES)}, f"LINES must time each of {listed}"
    sets = tool_sets(bench)
    file = sets[len(sets) // 2]
    columns = [dict(_session(bench, own, size)) for own in (None, file) for size in (SMALL, 10 * SMALL)]
    growth = {
        f"`{line}` on {world}": large[line].cpu / small[line].cpu
        for world, small, large in (("the ledger", *columns[:2]), ("own tools", *columns[2:]))
        for line in large
    }
    report.target("each verb at ten times the size: time", growth, "x", most=LINEAR)

    def cell(line: str, cost: Cost | None) -> str:
        peak = f" ({cost.peak:.0f} MB)" if cost and line in ("generate", "run --yes") else ""
        return figure(cost.cpu) + peak if cost else ""

    report.table(
        "Verbs",
        "Seconds of CPU, start-up included, with the scripted provider on two levels of faults, at N tasks a "
        f"level. The own tools are {file.name}, the median set.",
        ("verb", *(f"{world}, N = {size}" for world in ("ledger", "own") for size in (SMALL, 10 * SMALL))),
        [(f"`{line}`", *(cell(line, column.get(line)) for column in columns)) for line in columns[0]],
    )


def _write_log(folder: Path, size: int) -> None:
    """A log of so many conversations, each a request and its reply."""
    talks = (
        [{"role": "user", "content": f"Is shop {n} open?"}, {"role": "assistant", "content": "Yes."}]
        for n in range(size)
    )
    (folder / "log.jsonl").write_text("".join(json.dumps({"messages": talk}) + "\n" for talk in talks))


def _session(bench: Workbench, own: Path | None, size: int) -> Iterator[tuple[str, Cost]]:
    folder = bench.new_folder()
    plan = ("--knob", "faults", "--levels", "0,2", "--seeds", spelled(fresh_seeds(size)))
    tools = ("--own-file", own) if own else ()
    yield "init", bench.verb("init", "--yes", "--provider", "scripted", *plan, *tools, cwd=folder)
    _write_log(folder, size)
    (folder / "idle.py").write_text("def agent(messages, tools):\n    return 'Done.'\n")
    for line in LINES:
        if line not in FIXED or (size == SMALL and not own):
            # A client that leaves at once has not passed, which `serve` says by exiting 4.
            codes = (4,) if "--task" in line else (0,)
            yield line, bench.verb(*line.replace("N", str(size)).split(), cwd=folder, codes=codes)
