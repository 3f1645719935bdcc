"""`cases`: draft cases of your own from logged conversations."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from poisson_tasks import own, runs
from poisson_tasks.cli.session import Session
from poisson_tasks.cli.verb import FILE, verb
from poisson_tasks.errors import Refusal
from poisson_tasks.files import replacing
from poisson_tasks.knobs.worlds import case_world
from poisson_tasks.text import counted

if TYPE_CHECKING:
    from poisson_tasks.own import ToolSet

_MOST_NOTES = 20


@verb(
    "cases",
    "cases import logs.jsonl --out cases.yaml",
    "cases import failure.json >> cases.yaml",
)
@click.argument("action", type=click.Choice(["import"]), metavar="import")
@click.argument("logs", type=FILE, nargs=-1, required=True, metavar="FILE...")
@click.option("--out", type=FILE, help="Write the cases to this new file. [default: standard output]")
@click.option("--own-file", type=FILE, help="Your tools. [default: those of tasks.toml, if it has any]")
def command(
    session: Session, action: str, logs: tuple[Path, ...], out: Path | None, own_file: Path | None
) -> None:
    """Draft a case from each conversation in logs of Chat Completions, Responses or Anthropic's Messages.

    A draft expects what the model did, so read it and correct it. No model is called.
    """
    out = None if out == Path("-") else out
    if out and out.is_file():
        raise Refusal(f"{out} exists; give --out a new name, or add to it with `>> {out}` in place of --out")
    drafts = case_world().draft_cases(logs, _tools(session, own_file))
    if out:
        with replacing(out) as file:
            file.write(drafts.text.encode())
    if out or session.as_json:
        line = f"Wrote {counted(len(drafts.names), 'case')} to {out}. Correct them before you use them."
        session.result(line, drafts._asdict() | {"path": out})
    else:
        click.echo(drafts.text, nl=False)
    if hidden := drafts.notes[:-_MOST_NOTES]:
        session.note(f"note: {counted(len(hidden), 'more note')} can be read with --json")
    for note in drafts.notes[-_MOST_NOTES:]:
        session.note(f"note: {note}")
    if out:
        session.say(
            f"\nNext: give it to `init` as --own-cases, or name it as cases under [own] in {session.config}."
        )


def _tools(session: Session, file: Path | None) -> "ToolSet | None":
    from poisson_tasks.own.effects import with_effects

    if file:
        return with_effects(own.load_toolset(file))
    reading = runs.load_settings(session.config, required=session.config_named).reading()
    return with_effects(reading.toolset) if reading else None
