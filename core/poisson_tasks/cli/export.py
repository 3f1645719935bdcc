"""`export`: write tasks in the form that a trainer or another program reads."""

from pathlib import Path
from typing import Any

import click

from poisson_tasks.cli.mixing import leaves_the_arms_open, mix_option, select_mix
from poisson_tasks.cli.selection import selection_options
from poisson_tasks.cli.session import Session
from poisson_tasks.cli.verb import FOLDER, verb
from poisson_tasks.export import Export, export
from poisson_tasks.registry import installed
from poisson_tasks.tasks import Mix
from poisson_tasks.tasks.mix import RECOMMENDED
from poisson_tasks.text import counted

_TASKS_OF_A_MIX = 1000


@verb(
    "export",
    "export --to verifiers",
    "export --to sft --count 5000",
    "export --to trl --mix hops:h2=3 --mix faults:f2,hops:h1 --out data/trl --force",
)
@click.option("--to", metavar="NAME", help="The exporter. Leave it out to see the choices.")
@click.option("--out", type=FOLDER, metavar="FOLDER", help="Where to write. [default: exports/NAME]")
@click.option("--force", is_flag=True, help="Replace files that are already there.")
@selection_options("knob", "levels", "controls", "tasks_per_level", "seeds", "split", "generator_version")
@mix_option
def command(
    session: Session, to: str | None, out: Path | None, force: bool, mix: tuple[str, ...], **options: Any
) -> None:
    """Write tasks in the form that another program reads, and say how to use them.

    An export for training draws from the train split, whatever tasks.toml says, unless --split is given.
    Where nothing names its arms, it takes the recommended mix. Of a mix it takes 1,000 tasks by default.
    """
    exporters = installed().exporters
    if to is None:
        choices = "; ".join(f"{name} ({exporter.description})" for name, exporter in exporters.items())
        raise click.UsageError(f"pass --to with one of: {choices}")
    exporter = exporters.need(to)
    is_open = not mix and leaves_the_arms_open(session, **options)
    if exporter.trains:
        options["split"] = options["split"] or "train"
        mix = (RECOMMENDED,) if is_open else mix
        if mix and not options["seeds"]:
            options["tasks_per_level"] = options["tasks_per_level"] or _TASKS_OF_A_MIX
    chosen, mixed = select_mix(session, mix, **options)
    settings, arms, seeds = chosen.settings, chosen.arms, chosen.seeds
    out = out or settings.path(settings.output.exports) / to
    file = session.config if session.config.exists() else None
    tasks, split = len(seeds) * (1 if mixed else len(arms)), arms[0].split
    training_mix = Mix.recommended() if is_open else None
    with session.progress("Exporting", tasks) as advance:
        job = Export(arms, seeds, out, chosen.source, settings, file, advance, mixed, training_mix)
        done = export(exporter, job, force=force)
    data = {"to": to, "out": out, "tasks": tasks, "split": split, "arms": job.arm_ids} | done._asdict()
    files = counted(len(done.files), "file")
    session.result(f"Exported {counted(tasks, 'task')} of the {split} split to {out}, in {files}.", data)
    for line in done.usage:
        session.say(line)
