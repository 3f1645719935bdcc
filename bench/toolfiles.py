"""Reading tool files, and generating on the largest of them."""

from pathlib import Path

from bench.generating import ARMS
from bench.report import Report
from bench.workbench import ROOT, Workbench, fresh_seeds

SHOP = ROOT / "examples" / "shop.yaml"
#: The most seconds that reading may take, for files that a corpus may hold.
READ_WITHIN = {"openai.yaml": 3, "DigitalOcean-public.v2.yaml": 3}
#: The standard arms that draw the most values.
HEAVIEST = ("history:t2400", "haystack:n1000")
TASKS = 500

_sets: dict[Path | None, list[Path]] = {}


def tool_sets(bench: Workbench) -> list[Path]:
    """The files that hold tools, the fewest first. Deeper files are taken for parts of a larger one."""
    if bench.corpus not in _sets:
        files = [SHOP]
        if bench.corpus:
            near = (file for depth in ("*", "*/*", "*/*/*") for file in bench.corpus.glob(depth))
            files = [file for file in near if file.suffix in (".json", ".jsonl", ".yaml", ".yml")]
        tools = {Path(file): read["tools"] for file, read in bench.probe("reading", files=files).items()}
        _sets[bench.corpus] = sorted(filter(tools.get, tools), key=lambda file: (tools[file], file))
    if not _sets[bench.corpus]:
        raise RuntimeError(f"{bench.corpus} holds no tool file")
    return _sets[bench.corpus]


def largest_sets(bench: Workbench) -> list[Path]:
    """The two files with the most tools, the larger first."""
    return tool_sets(bench)[::-1][:2]


def median_set(bench: Workbench) -> Path:
    """The file with the median number of tools."""
    return tool_sets(bench)[len(tool_sets(bench)) // 2]


def measure(bench: Workbench, report: Report) -> None:
    files, rows, seconds = largest_sets(bench), [], {}
    theirs = bench.probe("reading", bench.original, files=files, as_bytes=True) if bench.original else {}
    for file in files:
        ours, other = bench.probe("reading", files=[file])[str(file)], theirs.get(str(file), {})
        beside = ("refused", "") if other.get("tools") == 0 else (other.get("tools"), other.get("cpu"))
        rows.append((file.name, ours["tools"], seconds.setdefault(file.name, ours["cpu"]), *beside))
    for name, most in READ_WITHIN.items():
        report.target(f"reading {name}", seconds.get(name), "s", most=most)
    head = ("file", "usable tools", "s", "the original's tools", "its s")
    report.table("Reading tool files", "CPU for the files with the most tools.", head, rows)

    rates = bench.probe("own_tasks", file=files[0], arms=ARMS + HEAVIEST, seed=fresh_seeds(1)[0], count=TASKS)
    report.target(f"generating on {files[0].name}", rates, "tasks a second", least=200)
    about = f"The first {TASKS:,} tasks of each arm that {files[0].name} can carry, for a second of CPU."
    report.table("Generating on own tools", about, ("arm", "tasks"), rates.items())
