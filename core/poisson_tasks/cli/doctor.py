"""`doctor`: check what a run needs, and say how to mend what is amiss."""

from contextlib import suppress
from itertools import groupby

import click

from poisson_tasks import runs
from poisson_tasks.cli.init import save_world, show_tools
from poisson_tasks.cli.init_options import init_command
from poisson_tasks.cli.session import Session, wrapped
from poisson_tasks.cli.verb import Exit, verb
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs.worlds import world_that_takes
from poisson_tasks.tasks import TaskSource
from poisson_tasks.text import counted

_COLOURS = {"ok": "green", "note": "yellow", "failed": "red", "mended": "cyan"}


@verb(
    "doctor",
    "doctor                    check everything",
    "doctor --offline          without the endpoint and the model",
    "doctor --fix              mend tasks.toml, and add new tools to world.toml",
    "doctor --show-command     the init line that writes this tasks.toml",
)
@click.option("--offline", is_flag=True, help="Use no network, and so call no model.")
@click.option(
    "--fix",
    is_flag=True,
    help="Mend plain slips in tasks.toml, and add new tools to world.toml. Keep a .bak.",
)
@click.option("--show-command", is_flag=True, help="Print the `init` line for the present file, and stop.")
def command(session: Session, offline: bool, fix: bool, show_command: bool) -> Exit:
    """Check the settings, plugins, tokenizer, tool file, plan, key, endpoint and model.

    The last check is two real model calls, with your settings; it is the only thing that costs anything.
    On your own tools it says what is understood, guessed and changed, and which levels each dial reaches.
    It exits 4 if a run would not work.
    """
    from poisson_tasks.runs.checkup import Checkup, dial_reach
    from poisson_tasks.settings.writing import mend_settings

    mended = mend_settings(session.config) if fix else []
    with suppress(Refusal):  # The checks below report it.
        if fix and save_world(to_mend := runs.load_settings(session.config)) and to_mend.own:
            mended.append(f"{to_mend.own.world} now has every tool")
    if show_command:
        line, others = init_command(runs.load_settings(session.config), session.config)
        session.result(line, {"command": line, "not_covered": others})
        if others:
            session.note(f"note: init has no option for {', '.join(others)}; copy from {session.config}")
        return Exit.DONE
    checkup = Checkup(session.config, offline)
    settings, reading, checks = checkup.settings, checkup.reading, checkup.checks
    failed = [check for check in checks if check.state == "failed"]
    data = {"ready": checkup.ready, "checks": [check._asdict() for check in checks], "mended": mended}
    reach = {}
    if settings and reading:
        source = TaskSource(reading.toolset, settings.tasks.salt, cases=settings.cases_file())
        reach = dial_reach(source, settings.seeds()[0])
        data |= {"dials": reach, "tools": world_that_takes("tools").review(reading.toolset)}
    unchecked = ", as far as can be told offline" * any(check.state == "skipped" for check in checks)
    session.result(f"Not ready: {counted(len(failed), 'problem')}" if failed else f"Ready{unchecked}", data)
    for name, state, says in [*(("settings", "mended", said) for said in mended), *checks]:
        _row(session, f"{state:<8}{name}", says, _COLOURS.get(state))
    if reading:
        show_tools(session, reading, most=None)
        _show_reach(session, reach)
    for check in failed:
        session.error(check.says)
    return Exit.CHECK_FAILED if failed else Exit.DONE


def _show_reach(session: Session, reach: dict[str, dict[int, str | None]]) -> None:
    session.say("\nThe levels that these tools reach:")
    for knob, levels in reach.items():
        _row(session, knob, " ".join(str(level) for level in levels if not levels[level]) or "none")
        for obstacle, alike in groupby(levels, levels.get):
            if obstacle:
                _row(session, "", f"not {' '.join(map(str, alike))}: {obstacle}", "yellow")


def _row(session: Session, label: str, text: str, colour: str | None = None) -> None:
    session.say(wrapped(text, first=f"  {label:<19}"), fg=colour)
