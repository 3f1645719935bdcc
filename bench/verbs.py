"""Every verb, in each world and on a team's cases, small and at ten times the size."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bench.report import LINEAR, Report, figure
from bench.toolfiles import SHOP, median_set
from bench.workbench import Cost, Workbench, fresh_seeds, spelled

SIZES = (20, 200)
#: In order, after `init`, since `card` needs a run. N is the size, and DIAL and ARM are the plan's.
ON_ANY_PLAN = (
    "doctor",
    "generate",
    "verify --self-check",
    "run --dry-run",
    "run --yes",
    "card",
    "card --out card.html",
    "run --yes --run of --model noisy-1 --model noisy-2 --model noisy-3",
    "card of-noisy-1 of-noisy-2 of-noisy-3",
    "card of-noisy-1 --compare of-noisy-2",
    "serve --yes --agent idle:agent",
)
ON_A_DIAL = (
    *(f"export --to {name}" for name in ("sft", "verifiers", "trl", "verl", "inspect")),
    "find --knob DIAL --budget N --yes",
    "serve --arm ARM --task 1",
)
ON_RECORDS = ("generate --mix recommended --count N --out mixed",)
ON_CASES = ("cases import log.jsonl",)
#: Nothing in these grows with the plan or depends on the world.
FIXED = ("demo", "plugins")
#: A client that leaves at once has not passed, which `serve` says by exiting 4.
_EXIT_CODES = {"serve --arm ARM --task 1": (4,)}


class Setting(NamedTuple):
    """Where the tasks are set: the options that say so, an arm whose dial is varied, and what is timed."""

    name: str
    options: tuple[object, ...]
    arm: str
    lines: tuple[str, ...]


def measure(bench: Workbench, report: Report) -> None:
    file, usual = median_set(bench), ON_ANY_PLAN + ON_A_DIAL
    settings = (
        Setting("ledger", (), "faults:f2", usual),
        Setting("records", ("--world", "records"), "hops:h2", usual + ON_RECORDS),
        Setting("own tools", ("--own-file", file), "faults:f2", usual),
        Setting("cases", ("--own-file", SHOP, "--own-cases", "cases.json"), "", ON_ANY_PLAN + ON_CASES),
    )
    lines = list(dict.fromkeys(["init", *(line for setting in settings for line in setting.lines)]))
    listed = re.findall(r"^  ([a-z]+)  ", bench.verb("--help").output.partition("Verbs:")[2], re.MULTILINE)
    if untimed := set(listed) - {line.split()[0] for line in (*lines, *FIXED)}:
        raise RuntimeError(f"bench/verbs.py has no line for {', '.join(untimed)}")

    costs = {(each.name, size): dict(_session(bench, each, size)) for each in settings for size in SIZES}
    growth = {
        f"`{line}` on {each.name}": large.cpu / costs[each.name, SIZES[0]][line].cpu
        for each in settings
        for line, large in costs[each.name, SIZES[1]].items()
    }
    report.target("each verb at ten times the size: time", growth, "x", most=LINEAR, on_page=True)
    rows = [(f"`{line}`", *(_cell(line, column.get(line)) for column in costs.values())) for line in lines]
    fixed = ", and ".join(f"`{line}` takes {figure(bench.verb(line).cpu)}" for line in FIXED)
    report.table(
        "Verbs",
        "Seconds of CPU, start-up included, with the scripted provider: on N cases, or on N tasks at each of "
        f"two levels of a dial. The own tools are {file.name}, the median set. {fixed}.",
        ("verb", *(f"{name}, N = {size}" for name, size in costs)),
        rows,
    )


def _cell(line: str, cost: Cost | None) -> str:
    peak = f" ({cost.peak:.0f} MB)" if cost and line in ("generate", "run --yes") else ""
    return figure(cost.cpu) + peak if cost else ""


def _session(bench: Workbench, setting: Setting, size: int) -> Iterator[tuple[str, Cost]]:
    folder = bench.new_folder()
    _write_a_teams_files(folder, size)
    dial = setting.arm.partition(":")[0]
    varied = ("--knob", dial, "--levels", "0,2", "--seeds", spelled(fresh_seeds(size)))
    plan = (*setting.options, *(varied if dial else ()))
    yield "init", bench.verb("init", "--yes", "--provider", "scripted", *plan, cwd=folder)
    for line in setting.lines:
        words = [{"N": size, "DIAL": dial, "ARM": setting.arm}.get(word, word) for word in line.split()]
        yield line, bench.verb(*words, cwd=folder, codes=_EXIT_CODES.get(line, (0,)))


def _write_a_teams_files(folder: Path, size: int) -> None:
    """An agent that does nothing, and so many cases and logged conversations."""
    (folder / "idle.py").write_text("def agent(messages, tools):\n    return 'Done.'\n")
    (folder / "cases.json").write_text(json.dumps(shop_cases(size)))
    talks = (
        [{"role": "user", "content": f"Is shop {n} open?"}, {"role": "assistant", "content": "Yes."}]
        for n in range(size)
    )
    (folder / "log.jsonl").write_text("".join(json.dumps({"messages": talk}) + "\n" for talk in talks))


def shop_cases(count: int) -> list[dict[str, object]]:
    """So many cases on the tools of examples/shop.yaml."""
    return [
        {
            "name": f"cancel {order}",
            "user": [f"Can I still cancel order {order}?", "Yes please, it is too slow."],
            "answers": {"getOrder": {"id": order, "status": "open"}},
            "expect": [{"tool": "cancelOrder", "arguments": {"order_id": order, "reason": "too slow"}}],
            "reply": ["cancelled"],
        }
        for order in map(str, range(1000, 1000 + count))
    ]
