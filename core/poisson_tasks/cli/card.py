"""`card`: report on a run, compare it with another, or print one of its episodes."""

import shlex
import shutil
import sys
from pathlib import Path

import click
import msgspec

from poisson_tasks import cards
from poisson_tasks.cards import Card, CardRenderer, Screen
from poisson_tasks.cli.outputs import check_out
from poisson_tasks.cli.session import Session, is_terminal
from poisson_tasks.cli.task_view import show_episode
from poisson_tasks.cli.verb import FILE, Exit, verb
from poisson_tasks.errors import Refusal
from poisson_tasks.files import replacing
from poisson_tasks.registry import installed
from poisson_tasks.runs import RunFolder
from poisson_tasks.runs.folder import MANIFEST
from poisson_tasks.text import counted

PUBLISHED = "published"


def _a_rate(context: click.Context, option: click.Parameter, rate: float | None) -> float | None:
    if rate is not None and not 0 <= rate <= 1:
        raise click.BadParameter(f"a rate is from 0 to 1, as in 0.8, not {rate:g}")
    return rate


@verb(
    "card",
    "card                           the latest run",
    "card --out card.html           plots and transcripts",
    "card --episode depth:d3/7/1    one episode, its mistakes marked",
    "card new --compare old --fail-on-regression",
    "card --published",
)
@click.argument("run", required=False)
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
@click.option("--fail-on-regression", is_flag=True, help="Exit 4 if the run is worse than the baseline.")
def command(
    session: Session,
    run: str | None,
    format_name: str | None,
    out: Path | None,
    episode: str | None,
    published: str | None,
    compare: str | None,
    fail_under: float | None,
    fail_on_regression: bool,
) -> Exit:
    """Report on RUN, a run's name or folder, or else on the latest run.

    Every episode is judged again from its transcript. An incomplete or withheld result never passes
    --fail-under or --fail-on-regression.
    """
    if fail_on_regression and not compare:
        raise click.UsageError("--fail-on-regression needs a baseline; add --compare OTHER")
    if run and published:
        raise click.UsageError("name a run or a published card, not both")
    if episode and (format_name or out or compare or fail_under is not None):
        raise click.UsageError("--episode prints one episode, and takes no format, file, baseline or gate")
    out = None if out == Path("-") else out
    renderer = _renderer(format_name, out)
    stored = None if published is None else _published(session, published or run)
    if episode:
        show_episode(session, cards.find_transcript(_run(session, stored.folder if stored else run), episode))
        return Exit.DONE
    checked = cards.recompute(stored) if stored else None
    card = checked.card if checked else _card(session, run)
    if compare:
        baseline = cards.nearest_published(card) if compare == PUBLISHED else _card(session, compare)
        card = cards.compare(card, baseline)
    card = cards.gated(card, fail_under=fail_under, fail_on_regression=fail_on_regression)
    _deliver(session, card, renderer, out, checked, [Path(name) for name in (run, compare) if name])
    problems = [cards.tables.gate(gate) for gate in card.gates if not gate.passed]
    if checked and not checked.identical:
        problems.append(f"the records of {card.name} no longer give its published card")
    for problem in problems:
        session.error(problem)
    return Exit.CHECK_FAILED if problems else Exit.DONE


def show(session: Session, card: Card, result: bool = True) -> None:
    """Print the card for a person or, under `--json`, as the `result`."""
    if not session.as_json:
        _print(session, card, _renderer(None, None))
    elif result:
        session.result(card.headline, card)


def _deliver(
    session: Session,
    card: Card,
    renderer: CardRenderer,
    out: Path | None,
    checked: cards.Recomputed | None,
    read: list[Path],
) -> None:
    if out is None and renderer.needs_file and is_terminal(sys.stdout) and not session.as_json:
        out = Path(f"card-{Path(card.name).name}{''.join(renderer.suffixes[:1])}")
    if out:
        _write(session, card, renderer, out, read)
    if session.as_json:
        found = {"identical": checked.identical, "current": checked.current} if checked else {}
        session.result(card.headline, msgspec.to_builtins(card) | found)
        return
    if out:
        session.result(f"Wrote {out}. {card.comparison.says if card.comparison else card.headline}", card)
    if checked:
        (session.say if out or renderer.default else session.note)(_check_line(checked))
    if not out:
        _print(session, card, renderer, published=bool(checked))


def _print(session: Session, card: Card, renderer: CardRenderer, published: bool = False) -> None:
    screen = (
        Screen(shutil.get_terminal_size().columns, session.colour) if is_terminal(sys.stdout) else Screen()
    )
    click.echo(session.scrub(renderer.render(card, screen)), nl=False)
    if renderer.default and card.causes and card.folder and not card.comparison:
        run = ["--published", card.name] if published else [str(card.folder)]
        words = ["poisson-tasks", "card", *run, "--episode", card.causes[0].example]
        session.say(f"\nRead a failure:  {shlex.join(words)}")


def _write(session: Session, card: Card, renderer: CardRenderer, out: Path, read: list[Path]) -> None:
    text = session.scrub(renderer.render(card, Screen()))
    check_out(session, out, text, *read)
    with replacing(out) as file:
        file.write(text.encode())


def _renderer(name: str | None, out: Path | None) -> CardRenderer:
    renderers = installed().renderers
    if name:
        return renderers.need(name)
    if out and out.suffix:
        endings = {suffix: each for each in renderers.values() for suffix in each.suffixes}
        if out.suffix.lower() not in endings:
            raise Refusal(f"no card format ends in {out.suffix}; use {', '.join(endings)}, or add --format")
        return endings[out.suffix.lower()]
    chosen = next((each for each in renderers.values() if each.default), None)
    if chosen is None:
        raise Refusal("no card format is the default; name one with --format, or use --json")
    return chosen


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


def _check_line(checked: cards.Recomputed) -> str:
    same = "identical" if checked.identical else "NOT identical"
    current = "current" if checked.current else "not current, as its tasks have changed"
    return f"{checked.card.name}, rebuilt from {counted(checked.records, 'record')}: {same} and {current}"
