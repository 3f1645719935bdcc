"""Where a card or a ranking goes, and in which format: to the terminal, a pipe or a file."""

import shlex
import shutil
import sys
from pathlib import Path

import click
import msgspec

from poisson_tasks import cards
from poisson_tasks.cards import Card, CardRenderer, Ranking, Screen
from poisson_tasks.cli.outputs import check_out
from poisson_tasks.cli.session import Session, is_terminal
from poisson_tasks.errors import Refusal
from poisson_tasks.files import replacing
from poisson_tasks.registry import installed
from poisson_tasks.text import counted


def deliver(
    session: Session,
    card: Card,
    renderer: CardRenderer,
    out: Path | None,
    checked: cards.Recomputed | None,
    read: list[Path],
) -> None:
    """Write the card to `out`, which may be none of the files that were `read`, or else print it."""
    if out := out or _file_needed(session, renderer, f"card-{Path(card.name).name}"):
        _write(session, renderer.render(card, Screen()), out, read)
    if session.as_json:
        found = {"identical": checked.identical, "current": checked.current} if checked else {}
        session.result(card.headline, msgspec.to_builtins(card) | found)
        return
    if out:
        session.result(f"Wrote {out}. {card.comparison.says if card.comparison else card.headline}", card)
    if checked:
        (session.say if out or renderer.default else session.note)(_check_line(checked))
    if not out:
        print_card(session, card, renderer, published=bool(checked))


def print_card(session: Session, card: Card, renderer: CardRenderer, published: bool = False) -> None:
    """Print the card and, for a person, the command that shows its commonest failure."""
    click.echo(session.scrub(renderer.render(card, _screen(session))), nl=False)
    if renderer.default and card.causes and card.folder and not card.comparison:
        run = ["--published", card.name] if published else [str(card.folder)]
        words = ["poisson-tasks", "card", *run, "--episode", card.causes[0].example]
        session.say(f"\nRead a failure:  {shlex.join(words)}")


def deliver_ranking(
    session: Session, ranking: Ranking, renderer: CardRenderer, out: Path | None, read: list[Path]
) -> None:
    """`deliver`, for a ranking."""
    if out := out or _file_needed(session, renderer, "ranking"):
        _write(session, renderer.render_ranking(ranking, Screen()), out, read)
    if out or session.as_json:
        session.result(f"Wrote {out}. {ranking.says}", ranking)
    else:
        click.echo(session.scrub(renderer.render_ranking(ranking, _screen(session))), nl=False)


def _screen(session: Session) -> Screen:
    return Screen(shutil.get_terminal_size().columns, session.colour) if is_terminal(sys.stdout) else Screen()


def _file_needed(session: Session, renderer: CardRenderer, stem: str) -> Path | None:
    if renderer.needs_file and is_terminal(sys.stdout) and not session.as_json:
        return Path(f"{stem}{''.join(renderer.suffixes[:1])}")
    return None


def _write(session: Session, text: str, out: Path, read: list[Path]) -> None:
    text = session.scrub(text)
    check_out(session, out, text, *read)
    with replacing(out) as file:
        file.write(text.encode())


def renderer_for(name: str | None, out: Path | None) -> CardRenderer:
    """The format called `name`, or the one that the ending of `out` picks, or the default."""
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


def _check_line(checked: cards.Recomputed) -> str:
    same = "identical" if checked.identical else "NOT identical"
    current = "current" if checked.current else "not current, as its tasks have changed"
    return f"{checked.card.name}, rebuilt from {counted(checked.records, 'record')}: {same} and {current}"
