"""Starting and timing processes in a temporary folder.

This process imports nothing heavy, since a child's peak memory counts from its parent's.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parents[1]
COMMAND = Path(sys.executable).with_name("poisson-tasks")
_RSS_IN_A_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


class Cost(NamedTuple):
    """Seconds, and the megabytes of the largest process. `cpu` includes any workers."""

    cpu: float
    wall: float
    peak: float
    output: str


def fresh_seeds(count: int) -> range:
    first = random.randrange(10**6, 10**9)
    return range(first, first + count)


def disk_of(folder: Path) -> int:
    """The bytes of all files under `folder`."""
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def spelled(seeds: range) -> str:
    return f"{seeds[0]}-{seeds[-1]}"


@dataclass
class Workbench:
    """`corpus` is a folder of tool files. `original`, `inspect` and `earlier` are the peers' interpreters."""

    folder: Path
    corpus: Path | None = None
    original: Path | None = None
    inspect: Path | None = None
    earlier: Path | None = None
    long: bool = False

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    def time(
        self,
        *words: object,
        cwd: Path | None = None,
        input: str = "",
        codes: tuple[int, ...] = (0,),
        **variables: str,
    ) -> Cost:
        """Run a command. It must exit with one of `codes`, so that a failure is never timed as a success."""
        arguments = list(map(str, words))
        with (
            tempfile.TemporaryFile("w+") as given,
            tempfile.TemporaryFile("w+") as output,
            tempfile.TemporaryFile("w+") as errors,
        ):
            given.write(input)
            given.seek(0)
            streams = {"stdin": given, "stdout": output, "stderr": errors}
            began = time.perf_counter()
            process = subprocess.Popen(
                arguments, cwd=cwd or self.folder, env=self._variables() | variables, **streams
            )
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - began
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            if process.returncode not in codes:
                errors.seek(0)
                said = (output.read() + errors.read())[-2000:]
                raise RuntimeError(f"{' '.join(arguments)} exited {process.returncode}:\n{said}")
            cpu, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / _RSS_IN_A_MEGABYTE
            return Cost(cpu, wall, peak, output.read(1 << 20))

    def verb(self, *words: object, **options: Any) -> Cost:
        return self.time(COMMAND, *words, **options)

    def probe(
        self, name: str, python: Path | str = sys.executable, cwd: Path | None = None, **job: Any
    ) -> Any:
        """What the probe `name` makes of `job`."""
        words, given = (python, "-P", "-m", f"bench.probes.{name}"), json.dumps(job, default=str)
        cost = self.time(*words, cwd=cwd or self.new_folder(), input=given, PYTHONPATH=str(ROOT))
        return json.loads(cost.output.splitlines()[-1])

    def project(self, *options: object, url: str | None = None) -> Path:
        """A new folder with a tasks.toml: for the stand-in at `url`, or else for a script."""
        model = ("openai-compatible", "--model", "stand-in", "--base-url", url) if url else ("scripted",)
        self.verb("init", "--yes", "--provider", *model, *options, cwd=(folder := self.new_folder()))
        return folder

    def stand_in(self, *options: object) -> AbstractContextManager[str]:
        """The base URL of the tests' stand-in for a model."""
        return self.server("tests.standin", *options)

    @contextmanager
    def server(self, module: str, *options: object) -> Iterator[str]:
        """The URL that `module` prints first. It serves from its own process while the block lasts."""
        words = [sys.executable, "-m", module, *map(str, options)]
        with subprocess.Popen(words, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
            try:
                if not (url := server.stdout.readline().strip()):
                    raise RuntimeError(f"{module} did not start")
                yield url
            finally:
                server.terminate()

    def _variables(self) -> dict[str, str]:
        """No key or proxy of the user's, a home of its own, and bytecode kept as after an install."""
        return {"PATH": os.environ["PATH"], "HOME": str(self.folder), "LANG": "C.UTF-8"}
