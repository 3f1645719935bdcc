"""An exporter writes tasks in the form that another program reads.

It writes into an empty scratch folder, whose files take their places only once all are written. So an
export that fails or is interrupted leaves nothing that looks whole, and spoils no earlier one.
"""

from __future__ import annotations

import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple

from poisson_tasks.errors import Refusal
from poisson_tasks.files import spare_inputs
from poisson_tasks.jsontext import encode
from poisson_tasks.knobs import ArmSpec, World, arm_id
from poisson_tasks.tasks import Bundle, Mix, TaskSource

if TYPE_CHECKING:
    from poisson_tasks.runs import Settings

EXPORT_FORMAT_VERSION: Final = 1
MANIFEST: Final = "export.json"


@dataclass(frozen=True)
class Export:
    """What to export: a task for each arm and seed or, with a mix, one for each seed."""

    arms: Sequence[ArmSpec]
    seeds: Sequence[int]
    #: Where the files will lie in the end.
    out: Path
    source: TaskSource = field(default_factory=TaskSource)
    #: The user's settings and the file that they came from, if there is one.
    settings: Settings | None = None
    settings_file: Path | None = None
    #: Told of each task that `tasks` has given out.
    advance: Callable[[int], None] = lambda count: None
    #: The mix of `arms` that picks each seed's arm.
    mix: Mix | None = None
    #: What to train on, for an exporter that also names an endless mix. None is `mix`, or `arms` evenly.
    training_mix: Mix | None = None

    @property
    def count(self) -> int:
        """How many tasks there are."""
        return len(self.seeds) * (1 if self.mix else len(self.arms))

    @property
    def arm_ids(self) -> list[str]:
        return [arm_id(arm, self.source.registry) for arm in self.arms]

    @property
    def world(self) -> type[World]:
        """The world that all its tasks are set in."""
        return self.source.world_for(self.arms)

    @property
    def generator_version(self) -> str:
        return self.arms[0].generator_version or self.world.versions[-1]

    def tasks(self) -> Iterator[Bundle]:
        """The tasks, generated one at a time: seed by seed, so that any first part holds every arm."""
        source = self.source.for_arms(self.arms)
        for seed in self.seeds:
            for arm in [self.mix.arm_for(seed)] if self.mix else self.arms:
                yield source.generate(arm, seed)
                self.advance(1)


class Exporter(ABC):
    """Subclass this, set the attributes, and return an instance from the `poisson_exporters` hook."""

    #: What `export --to` calls it.
    name: str
    #: What it writes, in one line.
    description: str
    #: Whether its files are for training, and so are drawn from the train split unless the user chooses.
    trains: bool = False

    @abstractmethod
    def write(self, job: Export, folder: Path) -> Iterable[str] | None:
        """Write files into the empty `folder`, and return any lines that tell the user how to use them."""


class Exported(NamedTuple):
    """The files of a finished export, and its exporter's lines on how to use them."""

    files: list[Path]
    usage: list[str]


def export(exporter: Exporter, job: Export, *, force: bool = False) -> Exported:
    """Run `exporter`. A file that is already in `job.out` is replaced only with `force`."""
    if not job.arms or not job.seeds:
        raise Refusal("an export needs at least one arm and one seed")
    _spare([job.out / MANIFEST], force)
    # An exporter that only names the tasks would otherwise hand over an arm that cannot be built.
    for arm in job.arms:
        job.source.for_arms(job.arms).generate(arm, job.seeds[0])
    job.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".partial", ".", job.out) as scratch:
        folder = Path(scratch)
        usage = list(exporter.write(job, folder) or ())
        names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
        inputs = [job.settings_file, *(job.settings.inputs() if job.settings else ())]
        spare_inputs([job.out / name for name in names], filter(None, inputs))
        _spare([job.out / name for name in names], force)
        (folder / MANIFEST).write_bytes(_manifest(exporter, job, names))
        for name in (*names, Path(MANIFEST)):
            (job.out / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).replace(job.out / name)
    return Exported([job.out / name for name in names], usage)


def _spare(paths: list[Path], force: bool) -> None:
    for path in paths:
        if path.exists() and not force:
            raise Refusal(f"{path} exists; pass --force to replace it, or choose another --out")


def _manifest(exporter: Exporter, job: Export, names: list[Path]) -> bytes:
    manifest = {
        "format_version": EXPORT_FORMAT_VERSION,
        "exporter": exporter.name,
        "arms": job.arm_ids,
        "split": job.arms[0].split,
        "world": job.world.name,
        "generator_version": job.generator_version,
        "tasks": job.count,
        "files": [name.as_posix() for name in names],
    }
    weights = {"weights": job.mix.weights} if job.mix else {}
    return encode(manifest | weights) + b"\n"
