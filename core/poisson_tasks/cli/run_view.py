"""Where runs stand once they have been played, with the card of one or the ranking of several."""

import shlex
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from poisson_tasks import cards
from poisson_tasks.cli import card
from poisson_tasks.cli.session import Session
from poisson_tasks.cli.verb import Exit
from poisson_tasks.errors import Refusal
from poisson_tasks.text import counted

if TYPE_CHECKING:
    from poisson_tasks.runs import Amount, Outcome, RunFolder


class Result(NamedTuple):
    """Where a run stands, and its card if any episode is finished."""

    outcome: "Outcome"
    card: cards.Card | None

    @classmethod
    def of(cls, outcome: "Outcome", card_of: Callable[["RunFolder"], cards.Card]) -> "Result":
        return cls(outcome, card_of(outcome.folder) if outcome.finished else None)

    def line(self) -> str:
        outcome = self.outcome
        return f"{outcome.folder.path} is {_state([outcome], outcome.spent)}"

    def data(self) -> dict[str, Any]:
        path = self.outcome.folder.path
        names = {"run": path.name, "folder": path, "complete": self.outcome.complete, "card": self.card}
        return self.outcome._asdict() | names


def report(session: Session, results: Sequence[Result], again: bool) -> Exit:
    """Print `results`, and why they stopped if they did."""
    outcomes = [result.outcome for result in results]
    if len(results) == 1:
        _show_one(session, results[0])
    else:
        _show_several(session, results)
    if (outcome := next((each for each in outcomes if not each.complete), None)) is None:
        return Exit.DONE
    where = f" in {outcome.folder.path}" * (len(results) > 1)
    failed = f"{counted(outcome.failed, 'episode')}{where} could not be scored: {outcome.failure}"
    name = outcome.folder.path.name if len(results) == 1 else None
    session.error(f"{outcome.stopped or failed} ({resuming(again, name)})")
    return Exit.STOPPED


def resuming(again: bool, name: str | None) -> str:
    """How to go on with a run that was started with or without `--again`."""
    if not again:
        return "the same command resumes the run"
    return f"to resume, drop --again and {f'give --run {shlex.quote(name)}' if name else 'any --run'}"


def _show_one(session: Session, result: Result) -> None:
    session.result(result.line(), result.data())
    _say_if_nothing_was_played(session, [result.outcome])
    if result.card and result.card.scored:
        session.say()
        card.show(session, result.card, result=False)


def _show_several(session: Session, results: Sequence[Result]) -> None:
    from poisson_tasks.runs.costing import total

    outcomes, ranking, unranked = [result.outcome for result in results], None, "a run has no episode yet"
    if len(built := [result.card for result in results if result.card]) == len(results):
        try:
            ranking = cards.rank(built)
        except Refusal as refusal:
            unranked = str(refusal)
    spent, complete = total([each.spent for each in outcomes]), all(each.complete for each in outcomes)
    data = {
        "complete": complete,
        "spent": spent,
        "runs": [each.data() for each in results],
        "ranking": ranking,
    }
    session.result(f"{len(results)} runs are {_state(outcomes, spent)}", data)
    for result in results:
        session.say(f"  {result.line()}")
    _say_if_nothing_was_played(session, outcomes)
    session.say()
    if ranking:
        card.show_ranking(session, ranking, result=False)
    else:
        session.say(f"There is no ranking: {unranked}.")


def _state(outcomes: Sequence["Outcome"], spent: "Amount") -> str:
    state = "complete" if all(outcome.complete for outcome in outcomes) else "stopped"
    scored = sum(outcome.finished - outcome.failed for outcome in outcomes)
    planned = counted(sum(outcome.planned for outcome in outcomes), "episode")
    return f"{state}: {scored:,} of {planned} scored{f', {spent}' if spent.tokens else ''}"


def _say_if_nothing_was_played(session: Session, outcomes: Sequence["Outcome"]) -> None:
    if all(outcome.kept == outcome.planned for outcome in outcomes):
        session.say("It was complete already; --again starts a new run.")
