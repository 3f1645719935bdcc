"""Writing any number of tasks to files. The bytes do not depend on how many workers make them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from poisson_tasks.bundle import Bundle
from poisson_tasks.errors import Refusal
from poisson_tasks.files import replacing
from poisson_tasks.jsontext import encode
from poisson_tasks.knobs import ArmSpec, arm_id
from poisson_tasks.tasks.contrasts import checked_tasks
from poisson_tasks.tasks.mix import Mix
from poisson_tasks.tasks.source import TaskSource
from poisson_tasks.tasks.storage import FILE_FORMATS, FileFormat
from poisson_tasks.tasks.workers import map_on_cores, map_on_ray

_BATCH_BYTES = 4_000_000
#: Below this, starting workers takes longer than they save.
_FEWEST_BATCHES_TO_SHARE = 10


@dataclass(frozen=True)
class _Batcher:
    """Turns some seeds into a part of each file."""

    source: TaskSource
    arms: Sequence[ArmSpec] | Mix
    file_format: FileFormat

    def tasks(self, seeds: Iterable[int]) -> Sequence[Sequence[Bundle]]:
        if isinstance(self.arms, Mix):
            return [[self.source.generate(self.arms.arm_for(seed), seed) for seed in seeds]]
        return list(zip(*checked_tasks(self.source, self.arms, seeds), strict=True))

    def __call__(self, seeds: list[int]) -> tuple[int, list[Any]]:
        return len(seeds), [self.file_format.pack(tasks) for tasks in self.tasks(seeds)]


def file_stem(id: str) -> str:
    """An arm id as a file name: `depth:d5,faults:f2` is `depth-d5_faults-f2`."""
    return "_".join(re.sub(r"[^\w]+", "-", term).strip("-") for term in id.split(","))


def write_tasks(
    source: TaskSource,
    arms: Sequence[ArmSpec] | Mix,
    seeds: Sequence[int],
    folder: Path,
    *,
    format: str = "jsonl",
    force: bool = False,
    workers: int = 1,
    ray_address: str | None = None,
    advance: Callable[[int], None] = lambda tasks: None,
) -> list[Path]:
    """Write a file for each of `arms`, or one for a mix, with a task for each seed.

    Every contrast is checked on every seed. The files take their names only once all are whole.
    """
    stems = ["mix"] if isinstance(arms, Mix) else [file_stem(arm_id(arm, source.registry)) for arm in arms]
    paths = [folder / f"{stem}.{format}" for stem in stems]
    for path in paths:
        if path.exists() and not force:
            raise Refusal(f"{path} exists; pass --force to replace it, or --out for another folder")
    source = source.for_arms(arms.arms if isinstance(arms, Mix) else arms)
    batcher = _Batcher(source, arms, FILE_FORMATS[format])
    samples = [source.generate(arm, seeds[0]) for arm in (arms.arms if isinstance(arms, Mix) else arms)]
    size = max(1, _BATCH_BYTES * len(samples) // len(paths) // len(encode(samples)))
    batches = _batches(seeds, size)
    if ray_address:
        parts = map_on_ray(batcher, batches, ray_address)
    else:
        parts = map_on_cores(batcher, batches, workers if len(seeds) > _FEWEST_BATCHES_TO_SHARE * size else 1)
    with ExitStack() as stack:
        files = [stack.enter_context(replacing(path)) for path in paths]
        writers = [stack.enter_context(batcher.file_format.writer(file)) for file in files]
        for count, packed in stack.enter_context(closing(parts)):
            for write, part in zip(writers, packed, strict=True):
                write(part)
            advance(count * len(paths))
    return paths


def _batches(seeds: Iterable[int], size: int) -> Iterator[list[int]]:
    remaining = iter(seeds)
    return iter(lambda: list(islice(remaining, size)), [])
