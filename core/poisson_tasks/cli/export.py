"""`poisson-tasks export`."""

from pathlib import Path
from typing import Any

import click

from poisson_tasks.cli.selection import select, selection_options
from poisson_tasks.cli.session import Session
from poisson_tasks.cli.verb import FOLDER, verb
from poisson_tasks.export import Export, export
from poisson_tasks.registry import installed
from poisson_tasks.text import counted


@verb(
    "export",
    "export --to verifiers",
    "export --to sft --arm depth:d3 --arm faults:f2 --count 5000",
    "export --to sft --out data/sft --force",
)
@click.option("--to", metavar="NAME", help="The exporter. Leave it out to see the choices.")
@click.option("--out", type=FOLDER, metavar="FOLDER", help="Where to write. [default: exports/NAME]")
@click.option("--force", is_flag=True, help="Replace files that are already there.")
@selection_options("knob", "levels", "controls", "tasks_per_level", "seeds", "split", "generator_version")
def command(session: Session, to: str | None, out: Path | None, force: bool, **options: Any) -> None:
    """Write the plan's tasks in the form that another program reads, and say how to use them.

    An export for training draws from the train split, whatever tasks.toml says, unless --split is given.
    """
    exporters = installed().exporters
    if to is None:
        choices = "; ".join(f"{name} ({exporter.description})" for name, exporter in exporters.items())
        raise click.UsageError(f"pass --to with one of: {choices}")
    exporter = exporters.need(to)
    if exporter.trains:
        options["split"] = options["split"] or "train"
    chosen = select(session, **options)
    settings, arms, seeds = chosen.settings, chosen.arms, chosen.seeds
    out = out or settings.path(settings.output.exports) / to
    file = session.config if session.config.exists() else None
    tasks, split = len(arms) * len(seeds), arms[0].split
    with session.progress("Exporting", tasks) as advance:
        job = Export(arms, seeds, out, chosen.source, settings, file, advance)
        done = export(exporter, job, force=force)
    data = {"to": to, "out": out, "tasks": tasks, "split": split, "arms": job.arm_ids} | done._asdict()
    files = counted(len(done.files), "file")
    session.result(f"Exported {counted(tasks, 'task')} of the {split} split to {out}, in {files}.", data)
    for line in done.usage:
        session.say(line)
