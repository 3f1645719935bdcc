"""`generate`: write tasks to files, or show one."""

from pathlib import Path
from typing import Any

import click

from poisson_tasks.arms import unmeasured_note
from poisson_tasks.cli.mixing import mix_option, select_mix
from poisson_tasks.cli.numbers import AtLeast
from poisson_tasks.cli.selection import selection_options
from poisson_tasks.cli.session import Session
from poisson_tasks.cli.task_view import heading, show_task
from poisson_tasks.cli.verb import FOLDER, verb
from poisson_tasks.knobs import arm_id
from poisson_tasks.tasks import contrasts, write_tasks
from poisson_tasks.tasks.storage import FILE_FORMATS
from poisson_tasks.tasks.workers import usable_cores
from poisson_tasks.text import counted


@verb(
    "generate",
    "generate --arm depth:d3 --show",
    "generate --knob faults --levels 0,4 --controls --tasks-per-level 60",
    "generate --split train --mix recommended --count 1000000 --format parquet",
)
@selection_options()
@mix_option
@click.option("--show", is_flag=True, help="Print one task with its solution, and write nothing.")
@click.option("--out", type=FOLDER, metavar="FOLDER", help="Where the files go. [default: tasks]")
@click.option(
    "--format", type=click.Choice(FILE_FORMATS), default="jsonl", help="The files' format. [default: jsonl]"
)
@click.option("--force", is_flag=True, help="Replace files that exist.")
@click.option("--workers", type=AtLeast(1), help="Processes to use. [default: one a core]")
@click.option("--ray", metavar="ADDRESS", help='Generate on a Ray cluster: "auto", "local" or its address.')
def command(
    session: Session,
    mix: tuple[str, ...],
    show: bool,
    out: Path | None,
    format: str,
    force: bool,
    workers: int | None,
    ray: str | None,
    **options: Any,
) -> None:
    """Write tasks to files, one for each arm, or show one task.

    No model is called. The arms of a contrast are checked on every seed to differ in their dial alone.
    """
    chosen, mixed = select_mix(session, mix, **options)
    like = chosen.arms[0]
    if show:
        task = chosen.source.generate(mixed.arm_for(chosen.seeds[0]) if mixed else like, chosen.seeds[0])
        session.result(heading(task), task)
        show_task(session, task)
    else:
        folder = out or chosen.settings.path(chosen.settings.output.tasks)
        total = len(chosen.seeds) * (1 if mixed else len(chosen.arms))
        with session.progress("Generating", total) as advance:
            paths = write_tasks(
                chosen.source,
                mixed or chosen.arms,
                chosen.seeds,
                folder,
                format=format,
                force=force,
                workers=workers or usable_cores(),
                ray_address=ray,
                advance=advance,
            )
        data = {"tasks": total, "split": like.split, "arms": list(map(arm_id, chosen.arms)), "files": paths}
        session.result(f"Wrote {counted(total, f'{like.split} task')} to {folder}.", data)
        for path in paths:
            session.say(f"  {path}")
        if not mixed and any(len(group) > 1 for group in contrasts(chosen.arms)):
            session.say("Every pin holds on every seed: the arms of a contrast differ in their dial alone.")
    if note := unmeasured_note([like] if show else chosen.arms):
        session.say(f"note: {note}", fg="yellow")
