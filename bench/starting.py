"""Starting up, with every shipped plugin and domain installed: beside an earlier version and the original."""

from pathlib import Path

from bench.report import NO_SLOWER, Report, ratio
from bench.workbench import COMMAND, Workbench

SHOW = "generate --arm depth:d3 --show"
BESIDE_EARLIER = ("--help", "demo", SHOW)
#: The most of the original's time that each command may take.
SHARES_OF_THE_ORIGINAL = {"--help": 1, SHOW: 0.1, "card --published": 0.2}
ROUNDS = 9
#: Seconds. A command of the original's is timed again only until it has taken so long in all.
_PATIENCE = 2


def measure(bench: Workbench, report: Report) -> None:
    rows = []
    for words in dict.fromkeys([*BESIDE_EARLIER, *SHARES_OF_THE_ORIGINAL]):
        earlier = bench.earlier if words in BESIDE_EARLIER else None
        # In turn, so that a change in the machine's load falls on both.
        rounds = [[_wall(bench, python, words) for python in (COMMAND, earlier)] for _ in range(ROUNDS)]
        ours, before = (min(filter(None, walls), default=None) for walls in zip(*rounds, strict=True))
        theirs = None
        if words in BESIDE_EARLIER:
            what = f"`{words}`: time over the earlier version's"
            report.target(what, ratio(ours, before), "x", most=NO_SLOWER, on_page=True)
        if share := SHARES_OF_THE_ORIGINAL.get(words):
            theirs = _originals_wall(bench, words)
            report.target(f"`{words}`: time over the original's", ratio(ours, theirs), "x", most=share)
        rows.append((f"`{words}`", ours, before or "", theirs or ""))
    head = ("command", "ours", "the earlier version", "the original")
    report.table("Starting up", "Wall seconds, at the quickest.", head, rows)


def _wall(bench: Workbench, beside: Path | None, words: str) -> float | None:
    """The time of the `poisson-tasks` that is installed in the same folder as the program `beside`."""
    return beside and bench.time(beside.with_name(COMMAND.name), *words.split(), cwd=bench.new_folder()).wall


def _originals_wall(bench: Workbench, words: str) -> float | None:
    walls = []
    while bench.original and sum(walls) < _PATIENCE and len(walls) < ROUNDS:
        walls.append(_wall(bench, bench.original, words))
    return min(walls, default=None)
