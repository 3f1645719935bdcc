"""`demo`: a small run played by a script, its card, and one of its requests."""

import tomllib
from pathlib import Path

from poisson_tasks.cards import build_card
from poisson_tasks.cli.card import show
from poisson_tasks.cli.session import Session, wrapped
from poisson_tasks.cli.verb import verb
from poisson_tasks.errors import Refusal
from poisson_tasks.files import read_text


@verb("demo", "demo", "demo && poisson-tasks card --out card.html")
def command(session: Session) -> None:
    """Play a few tasks with a script that slips as models do, and print its card.

    It needs no model, key, network or settings, and keeps its records under runs/.
    """
    from poisson_tasks.runs import Settings, run

    outcome = run(Settings.parse(tomllib.loads(read_text(Path(__file__).with_suffix(".toml")))))
    if outcome.stopped:
        raise Refusal(outcome.stopped)
    folder = outcome.folder
    show(session, build_card(folder))
    session.say(f"See the page:    poisson-tasks card {folder.path} --out card.html")
    session.say("Measure a model: poisson-tasks init")

    *_, last = folder.episodes()
    task = folder.task(last)
    session.say(f"\nOne of the requests ({task.arm_id}, seed {task.seed}, in {task.world}):", fg="cyan")
    for line in task.prompt.splitlines():
        session.say(wrapped(line, first="  "))
