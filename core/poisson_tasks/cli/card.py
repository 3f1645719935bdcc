"""`card`: report on a run, compare it with another, rank several, or print one of its episodes."""

from pathlib import Path

import click

from poisson_tasks import cards
from poisson_tasks.cards import Card
from poisson_tasks.cards.statistics import GAP
from poisson_tasks.cli.card_view import deliver, deliver_ranking, print_card, renderer_for
from poisson_tasks.cli.session import Session
from poisson_tasks.cli.task_view import show_episode
from poisson_tasks.cli.verb import FILE, Exit, verb
from poisson_tasks.errors import Refusal
from poisson_tasks.runs import RunFolder
from poisson_tasks.runs.folder import MANIFEST

PUBLISHED = "published"


def _a_rate(context: click.Context, option: click.Parameter, rate: float | None) -> float | None:
    if rate is not None and not 0 <= rate <= 1:
        raise click.BadParameter(f"a rate is from 0 to 1, as in 0.8, not {rate:g}")
    return rate


def _a_tolerance(context: click.Context, option: click.Parameter, rate: float | None) -> float | None:
    if rate is not None and not 0 < rate <= 1:
        raise click.BadParameter(f"a tolerance is a rate above 0 and up to 1, as in 0.1, not {rate:g}")
    return rate


@verb(
    "card",
    "card                           the latest run",
    "card --out card.html           plots and transcripts",
    "card --episode depth:d3/7/1    one episode, its mistakes marked",
    "card new --compare old --fail-on-regression",
    "card one two three             several runs, ranked",
    "card --published",
)
@click.argument("runs", metavar="[RUN]...", nargs=-1)
@click.option("--format", "format_name", metavar="NAME", help="text, markdown, json, csv, junit or html.")
@click.option("--out", type=FILE, help="Write the card here; the ending picks the format.")
@click.option("--episode", metavar="ARM/SEED/ATTEMPT", help="Print one episode instead of the card.")
@click.option(
    "--published",
    is_flag=False,
    flag_value="",
    metavar="[NAME]",
    help="Rebuild a card that ships with this release from its records, and check it.",
)
@click.option("--compare", metavar="OTHER", help="The baseline: a run, a card's JSON file, or `published`.")
@click.option(
    "--fail-under", type=float, callback=_a_rate, metavar="RATE", help="Exit 4 if a level passes less."
)
@click.option(
    "--fail-on-regression", is_flag=True, help="Exit 4 if the run is, or may be, worse than the baseline."
)
@click.option(
    "--tolerance",
    type=float,
    callback=_a_tolerance,
    metavar="RATE",
    help=f"The drop that a comparison must rule out. [default: {GAP}]",
)
def command(
    session: Session,
    runs: tuple[str, ...],
    format_name: str | None,
    out: Path | None,
    episode: str | None,
    published: str | None,
    compare: str | None,
    fail_under: float | None,
    fail_on_regression: bool,
    tolerance: float | None,
) -> Exit:
    """Report on RUN, a run's name or folder, or else on the latest run. Several are ranked.

    Every episode is judged again from its transcript. What is incomplete or could not be measured never
    passes --fail-under or --fail-on-regression.
    """
    run = runs[0] if runs else None
    if runs[1:] and (episode or compare or published is not None or fail_under is not None):
        raise click.UsageError("several runs are ranked, and take no episode, baseline or gate; name one")
    if tolerance and not compare:
        raise click.UsageError("--tolerance needs a baseline; add --compare OTHER")
    if fail_on_regression and not compare:
        raise click.UsageError("--fail-on-regression needs a baseline; add --compare OTHER")
    if run and published:
        raise click.UsageError("name a run or a published card, not both")
    if episode and (format_name or out or compare or fail_under is not None):
        raise click.UsageError("--episode prints one episode, and takes no format, file, baseline or gate")
    out = None if out == Path("-") else out
    renderer = renderer_for(format_name, out)
    if runs[1:]:
        ranking = cards.rank([_card(session, name) for name in runs])
        deliver_ranking(session, ranking, renderer, out, [Path(name) for name in runs])
        return Exit.DONE
    stored = None if published is None else _published(session, published or run)
    if episode:
        show_episode(session, cards.find_transcript(_run(session, stored.folder if stored else run), episode))
        return Exit.DONE
    checked = cards.recompute(stored) if stored else None
    card = checked.card if checked else _card(session, run)
    if compare:
        baseline = cards.nearest_published(card) if compare == PUBLISHED else _card(session, compare)
        card = cards.compare(card, baseline, tolerance or GAP)
    card = cards.gated(card, fail_under=fail_under, fail_on_regression=fail_on_regression)
    deliver(session, card, renderer, out, checked, [Path(name) for name in (run, compare) if name])
    problems = [cards.tables.gate(gate) for gate in card.gates if not gate.passed]
    if checked and not checked.identical:
        problems.append(f"the records of {card.name} no longer give its published card")
    for problem in problems:
        session.error(problem)
    return Exit.CHECK_FAILED if problems else Exit.DONE


def show(session: Session, card: Card, result: bool = True) -> None:
    """Print the card for a person or, under `--json`, as the `result`."""
    if not session.as_json:
        print_card(session, card, renderer_for(None, None))
    elif result:
        session.result(card.headline, card)


def show_ranking(session: Session, ranking: cards.Ranking, result: bool = True) -> None:
    """Print a ranking for a person or, under `--json`, as the `result`."""
    if result or not session.as_json:
        deliver_ranking(session, ranking, renderer_for(None, None), None, [])


def _run(session: Session, name: Path | str | None) -> RunFolder:
    # A run's own folder opens whatever state the settings are in.
    is_folder = name and len(Path(name).parts) > 1 and Path(name, MANIFEST).is_file()
    if not is_folder and (session.config_named or session.config.exists()):
        from poisson_tasks.runs import load_settings

        return RunFolder.find(name, load_settings(session.config).runs_folder())
    return RunFolder.find(name)


def _card(session: Session, name: str | None) -> Card:
    """The card of a run, or one from a file, or a published one."""
    if name and Path(name).is_file():
        return cards.read_card(Path(name))
    try:
        run = _run(session, name)
    except Refusal:
        if found := [card for card in cards.published() if card.name == name]:
            return found[0]
        raise
    return cards.build_card(run)


def _published(session: Session, name: str | None) -> Card:
    if name:
        return cards.find_published(name)
    if not (listed := cards.published()):
        raise Refusal("this release has no published card")
    if others := [card.name for card in listed[1:]]:
        session.note(f"Also published: {', '.join(others)}")
    return listed[0]
