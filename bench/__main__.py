"""Time every verb and public call beside the peers, and print the figures as Markdown."""

import argparse
import os
import platform
import re
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

from bench.parts import PARTS, measure_each
from bench.report import Report, write_into
from bench.workbench import ROOT, Workbench

PAGE = ROOT / "docs" / "performance.md"


def _options() -> argparse.Namespace:
    def path(text: str) -> Path:
        # Not resolved, since a virtual environment's interpreter is a link out of it.
        if not Path(text).exists():
            raise argparse.ArgumentTypeError(f"there is no {text}")
        return Path(text).absolute()

    parser = argparse.ArgumentParser("python -m bench", description=__doc__)
    add = parser.add_argument
    add("corpus", nargs="?", type=path, metavar="FOLDER", help="tool files (default: examples/shop.yaml)")
    add("--original", type=path, metavar="PYTHON", help="an interpreter that has the original")
    add("--inspect", type=path, metavar="PYTHON", help="an interpreter that has inspect-ai and openai")
    add("--earlier", type=path, metavar="PYTHON", help="an interpreter that has an earlier version")
    add("--long", action="store_true", help="also play 100,000 episodes")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", action="append", choices=PARTS, help="run this part alone; repeatable")
    choice.add_argument(
        "--write", action="store_true", help="also put the main figures in docs/performance.md"
    )
    return parser.parse_args()


def _machine() -> str:
    listing = Path("/proc/cpuinfo")
    named = listing.exists() and re.search(r"model name\s*: (.*)", listing.read_text())
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (
        f"Version {version('poisson-tasks-framework')}, measured on {time.strftime('%Y-%m-%d')} with Python "
        f"{platform.python_version()} on {platform.system()}: {cores} cores of "
        f"{named[1] if named else platform.machine()}, with a load of {os.getloadavg()[0]:.1f} at the start."
    )


def main() -> None:
    options, report, preface = _options(), Report(), _machine()
    with tempfile.TemporaryDirectory() as folder:
        bench = Workbench(
            Path(folder), options.corpus, options.original, options.inspect, options.earlier, options.long
        )
        bench.verb("demo")  # Compiles the bytecode.
        unfinished = measure_each({name: PARTS[name] for name in options.only or PARTS}, bench, report)
    print(report.markdown(preface))
    if unfinished:
        again = " ".join(f"--only {name}" for name in unfinished)
        raise SystemExit(f"some parts did not finish, so nothing was written; run them with {again}")
    if options.write:
        write_into(PAGE, report.markdown(preface, for_page=True))


main()
