"""`init` on tools from an MCP server, on tools in Python, and on a domain of the user's own."""

import json
from itertools import islice, product
from pathlib import Path

from bench.report import LINEAR, Report
from bench.workbench import Workbench

#: Kinds of record. A domain may have no more than the larger number.
SIZES = (4, 40)
_OWNERS = ("garden", "harbour", "museum", "school", "studio")
_THINGS = ("booking", "invoice", "locker", "parcel", "permit", "sensor", "ticket", "voucher")

_FUNCTIONS = '''
def list_{kind}s(title: str | None = None) -> list[dict]:
    """List the {noun}s."""

def get_{kind}({kind}_id: str) -> dict:
    """Get one {noun}."""

def create_{kind}(title: str, amount: float) -> dict:
    """Create a {noun}."""

def update_{kind}({kind}_id: str, title: str) -> dict:
    """Change the title of a {noun}."""

def delete_{kind}({kind}_id: str) -> dict:
    """Delete a {noun}."""

TOOLS += [list_{kind}s, get_{kind}, create_{kind}, update_{kind}, delete_{kind}]
'''
_TOOLS_OF_A_KIND = _FUNCTIONS.count("def ")
_ENTITY = """
[entity.KIND]
name = "company"
fields.due = { date = [1, 21], which = "due on {}", change = ["move {it} to {value}"] }
fields.fee = { money = [5, 60], change = ["set the fee for {it} to {value}"] }
fields.parent = { ref = "PARENT", which = "listed under {}" }
"""


def measure(bench: Workbench, report: Report) -> None:
    _inits(bench, 1)  # Compiles the bytecode.
    small, large = (_inits(bench, size) for size in SIZES)
    growth = {f"`{option}`": large[option] / small[option] for option in small}
    report.target("`init` on each source at ten times the size: time", growth, "x", most=LINEAR)
    report.table(
        "Sources of tools",
        f"Seconds of CPU for `init`, start-up included, on N kinds of record. As tools, each kind has "
        f"{_TOOLS_OF_A_KIND}. The MCP server is the SDK's, on loopback, and its CPU is not counted.",
        ("option", *(f"N = {size}" for size in SIZES)),
        [(f"`{option}`", small[option], large[option]) for option in small],
    )


def _inits(bench: Workbench, size: int) -> dict[str, float]:
    """By option, the CPU of `init` on so many kinds of record."""
    kinds = ["_".join(words) for words in islice(product(_OWNERS, _THINGS), size)]

    def init(option: str, value: str, saved: str = "") -> float:
        folder = _folder_with(bench, kinds)
        cost = bench.verb("init", "--yes", "--provider", "scripted", option, value, cwd=folder)
        if saved and len(_tools_in(folder / saved)) != size * _TOOLS_OF_A_KIND:
            raise RuntimeError(f"init {option} did not save every tool, so its time means nothing")
        return cost.cpu

    with bench.server("bench.probes.mcp_server", _folder_with(bench, kinds) / "office.py") as url:
        return {
            "--mcp-url": init("--mcp-url", url, saved="mcp-tools.json"),
            "--own-python": init("--own-python", "office:TOOLS", saved="python-tools.json"),
            "--world-file": init("--world-file", "office.toml"),
        }


def _folder_with(bench: Workbench, kinds: list[str]) -> Path:
    """A new folder that has these kinds of record as Python functions, and as a domain."""
    folder = bench.new_folder()
    functions = (_FUNCTIONS.format(kind=kind, noun=kind.replace("_", " ")) for kind in kinds)
    (folder / "office.py").write_text("TOOLS = []\n" + "".join(functions))
    # Each refers to the one before, and the first to the last.
    entities = (_ENTITY.replace("KIND", kind).replace("PARENT", kinds[n - 1]) for n, kind in enumerate(kinds))
    (folder / "office.toml").write_text('business = "an office"\n' + "".join(entities))
    return folder


def _tools_in(file: Path) -> list[object]:
    saved = json.loads(file.read_text())
    return saved["tools"] if isinstance(saved, dict) else saved
