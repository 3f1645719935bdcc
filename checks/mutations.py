"""Break a copy of the source in each way that mutations.toml lists, and say which faults no test notices."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COPIED = ("core", "plugins", "tests", "checks", "examples", "calibration")
#: Tests that take longer have hung, which counts as noticing.
SECONDS = 120


def tests_pass(copy: Path, tests: list[str]) -> bool:
    paths = {"PYTHONPATH": os.pathsep.join(str(copy / folder) for folder in ("core", "plugins"))}
    command = [sys.executable, "-m", "pytest", "-x", "-q", "--tb=no", *tests]
    try:
        done = subprocess.run(command, cwd=copy, env=os.environ | paths, capture_output=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0


def survives(copy: Path, file: Path, old: str, new: str, tests: list[str]) -> bool:
    source = file.read_text()
    if source.count(old) != 1:
        sys.exit(f"{file.name} has {old!r} {source.count(old)} times; bring mutations.toml up to date")
    broken = source.replace(old, new)
    compile(broken, file, "exec")
    file.write_text(broken)
    try:
        return tests_pass(copy, tests)
    finally:
        file.write_text(source)
        # Python would take an edit of the same size within one second for no edit.
        shutil.rmtree(file.parent / "__pycache__", ignore_errors=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "words", nargs="*", help="try only the faults whose [area], file or text holds one of these"
    )
    words = parser.parse_args().words or [""]
    areas = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    tried = survivors = 0
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        shutil.copy(ROOT / "pyproject.toml", copy)
        for name in COPIED:
            shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        for title, area in areas.items():
            tests = area.pop("tests")
            faults = [(name, *fault) for name, listed in area.items() for fault in listed]
            faults = [
                fault for fault in faults if any(word in " ".join((f"[{title}]", *fault)) for word in words)
            ]
            if faults and not tests_pass(copy, tests):
                sys.exit(f"{' '.join(tests)} must pass before any fault is made")
            for name, old, new in faults:
                tried += 1
                if survives(copy, copy / "core" / "poisson_tasks" / name, old, new, tests):
                    survivors += 1
                    print(f"survived in {name}: {old!r} as {new!r}", flush=True)
    print(f"{tried - survivors} of {tried} faults were noticed.")
    return int(bool(survivors))


if __name__ == "__main__":
    sys.exit(main())
