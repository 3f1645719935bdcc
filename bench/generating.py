"""Generating and judging on the ledger, beside the original, and checking the pins of each dial."""

from bench.report import LINEAR, Report, ratio
from bench.workbench import Workbench, fresh_seeds

#: A middling level of each dial that the original has too.
ARMS = (
    "depth:d3",
    "distractor:r8@k16",
    "faults:f2",
    "history:t600",
    "shape:w2",
    "similarity:s3",
    "block:k64",
    "arguments:a6",
    "spread:p4",
)
HISTORIES = ("history:t2400", "history:t12800", "history:t128000")


def measure(bench: Workbench, report: Report) -> None:
    _tasks(bench, report)
    _dials(bench, report)


def _tasks(bench: Workbench, report: Report) -> None:
    job = {"arms": ARMS, "judged": ARMS[0], "seed": fresh_seeds(1)[0], "seconds": 0.6, "samples": 5}
    ours, our_tokens = _rates(bench, bench.probe("generator", **job))
    theirs, their_tokens = (
        _rates(bench, bench.probe("generator", bench.original, **job)) if bench.original else ({}, {})
    )
    faster = {name: ratio(ours[name], theirs.get(name)) for name in ours}
    report.target(
        "`generate` on nine dials: speed over the original's",
        {arm: faster[arm] for arm in ARMS},
        "x",
        least=5,
        on_page=True,
    )
    report.target("`verify`: speed over the original's", faster["verify"], "x", least=5, on_page=True)
    tokens = {arm: ratio(our_tokens[arm], their_tokens.get(arm)) for arm in ARMS}
    report.target("prompt tokens, over the original's", tokens, "x", most=1)
    rows = [
        (arm, ours[arm], theirs.get(arm), faster[arm], our_tokens[arm], their_tokens.get(arm)) for arm in ARMS
    ]
    rows.append((f"`verify` on {ARMS[0]}", ours["verify"], theirs.get("verify"), faster["verify"], "", ""))
    report.table(
        "Generating and judging",
        "Tasks or verdicts for a second of CPU. Tokens are of the system prompt, request and tools.",
        ("arm", "ours", "the original", "times as fast", "our tokens", "its tokens"),
        rows,
    )


def _rates(bench: Workbench, found: dict) -> tuple[dict[str, float], dict[str, float]]:
    seconds = found["generate"] | {"verify": found["verify"]}
    return {name: 1 / cpu for name, cpu in seconds.items()}, bench.probe("counting", shown=found["shown"])


def _dials(bench: Workbench, report: Report) -> None:
    found = bench.probe("dials", seed=fresh_seeds(1)[0], histories=HISTORIES)
    pins, histories = found["pins"], [1000 * cpu for cpu in found["history"]]
    shares = {dial: checking / generating for dial, (generating, checking) in pins.items()}
    report.target("checking a contrast's pins, over generating its tasks", shares, "x", most=1)
    report.target(f"generating {HISTORIES[0]}", 1000 / histories[0], "tasks a second", least=300)
    report.target(
        f"generating {HISTORIES[2]}, over {HISTORIES[1]}", histories[2] / histories[1], "x", most=LINEAR
    )
    rows = [(dial, 1000 * generating, 1000 * checking) for dial, (generating, checking) in pins.items()]
    report.table(
        "Dials",
        "Milliseconds of CPU for one seed: of all a dial's standard levels, or of one arm.",
        ("dial", "generating", "checking pins"),
        rows + [(arm, cpu, "") for arm, cpu in zip(HISTORIES, histories, strict=True)],
    )
