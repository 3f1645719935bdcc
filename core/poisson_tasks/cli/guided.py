"""The guided session. It asks, prints the command that does each step, and runs that verb's code."""

import shlex
from typing import TYPE_CHECKING, Any

import click

from poisson_tasks import cards, runs
from poisson_tasks.cli import init, questions
from poisson_tasks.cli.init_options import init_command
from poisson_tasks.cli.next_steps import NextStep, next_steps, raising_the_cap
from poisson_tasks.cli.plan_view import standing_of
from poisson_tasks.cli.run import plan_for
from poisson_tasks.cli.session import Session
from poisson_tasks.cli.verb import Exit, verb
from poisson_tasks.errors import Refusal
from poisson_tasks.runs.folder import EPISODES
from poisson_tasks.text import counted

if TYPE_CHECKING:
    from poisson_tasks.runs import Settings

_DEMO, _QUIT = "demo", "quit"
_SHOW = NextStep("See one task", ("generate", "--show"))
_RUN = NextStep("See the plan and its cost, and run it", ("run",))
_LAST_CARD = NextStep("See the card of the last run", ("card",))
_DOCTOR = NextStep("Check the setup", ("doctor",))


@verb("guided")
def command(session: Session) -> Exit:
    """From an empty folder to a card, or on from where a project stands."""
    session.say("Poisson Tasks", bold=True)
    session.say("No model is called until you have seen the cost and said yes. Ctrl-C leaves.\n", dim=True)
    if not session.config.exists():
        if (ended := _set_up(session)) is not None:
            return ended
        _do(session, _SHOW)
        _do(session, _RUN)
    while step := _choose_next(session):
        _do(session, step)
    return Exit.DONE


def _set_up(session: Session) -> Exit | None:
    """Write the settings, unless the user wants only the demo."""
    subject = questions.ask_subject({_DEMO: "Nothing yet: show me the demo, which needs no model"})
    if subject == _DEMO:
        return _do(session, NextStep("", ("demo",)))
    settings, reading, _ = init.prepare(session, questions.ask_settings({}, subject))
    _save(session, settings)
    if reading:
        init.show_tools(session, reading)
    for note in init.notes_on(settings):
        session.say(f"note: {note}", fg="yellow")
    return None


def _save(session: Session, settings: "Settings") -> None:
    replaced = session.config.exists()
    line, _ = init_command(settings, session.config)
    _echo(session, f"{line} --force" if replaced else line)
    backup = init.save(session, settings)
    session.say(f"Wrote {session.config}{f', and kept the old one as {backup}' if backup else ''}.")


def _choose_next(session: Session) -> NextStep | None:
    status, steps = _status(session)
    session.say(f"\n{status}")
    titles = {str(place): step.title for place, step in enumerate(steps)}
    chosen = questions.choose("What next?", titles | {_QUIT: "Quit"})
    return None if chosen == _QUIT else steps[int(chosen)]


def _status(session: Session) -> tuple[str, list[NextStep]]:
    """Where the project stands, and what could follow."""
    try:
        plan = plan_for(session, runs.load_settings(session.config))
        standing = standing_of(plan)
    except Refusal as refusal:
        return f"Not ready: {refusal}", [_DOCTOR, NextStep("Mend what can be mended", ("doctor", "--fix"))]
    about = f"{session.config}: {plan.manifest.model} on {counted(len(plan.manifest.arms), 'arm')}"
    roomier = raising_the_cap(plan, standing.spent) if standing.finished < plan.episodes else []
    if not standing.finished:
        earlier = any(standing.path.parent.glob(f"*/{EPISODES}"))
        return f"{about}, not run yet.", [_RUN, *roomier, _SHOW, _DOCTOR, *[_LAST_CARD] * earlier]
    card = cards.build_card(runs.RunFolder(standing.path))
    answers = [f"the {dial.title} dial {dial.readings[0].answer}" for dial in card.dials if _is_settled(dial)]
    steps = [*next_steps(card), NextStep("See the card", ("card", str(standing.path)))]
    steps[1:1] = roomier
    return "; ".join([about, card.summary, *answers]) + ".", steps


def _is_settled(dial: cards.Contrast) -> bool:
    return dial.readings[0].answer != "cannot tell"


def _do(session: Session, step: NextStep) -> Exit:
    """Run a step through the command line itself, so that it is exactly the command that is printed."""
    if step.measure:
        try:
            settings = runs.load_settings(session.config).changed(measure=step.measure)
            plan_for(session, settings)
        except Refusal as refusal:
            session.error(f"{refusal} ({session.config} is as it was)")
            return Exit.REFUSED
        _save(session, settings)
    command = session.command(*step.words)
    _echo(session, command)
    program, *words = shlex.split(command) + ["--plain"] * session.plain + ["--debug"] * session.debug
    code: Any = click.get_current_context().find_root().command.main(words, program, standalone_mode=False)
    if code == Exit.INTERRUPTED:
        raise click.exceptions.Exit(code)
    return Exit(code)


def _echo(session: Session, command: str) -> None:
    session.say(f"\n$ {command}", fg="green")
