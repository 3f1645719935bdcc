"""One task, one episode, or the verdict on it, as a person reads them."""

import shutil
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict

from poisson_tasks.bundle import Bundle
from poisson_tasks.cli.session import Session, wrapped
from poisson_tasks.jsontext import dumps
from poisson_tasks.outcomes import describe
from poisson_tasks.tasks import Rollout, Verdict
from poisson_tasks.text import brief, counted

if TYPE_CHECKING:
    from poisson_tasks.cards import Transcript

_COLOURS = {"call": "cyan", "finding": "yellow", "first wrong call": "red", "wrong call": "red"}
_WIDTH = 78
_ANSWER_LINES = 3
_FINDINGS_SHOWN = 20


def heading(task: Bundle) -> str:
    """The line that names a task."""
    return f"{task.arm_id}, seed {task.seed} ({task.split} split, task {task.task_id[:12]})"


def show_task(session: Session, task: Bundle) -> None:
    """Print what the model is given, and the reference solution."""
    if task.case:
        _section(session, "Case", task.case)
    _section(session, "System prompt", task.system_prompt)
    if task.history:
        first = task.history[0].request
        _section(session, f"History ({counted(len(task.history), 'earlier request')})", f"{first} ...")
    _section(session, "Request", task.prompt)
    _section(session, f"Tools ({len(task.tools)})", ", ".join(tool.name for tool in task.tools))
    session.say(f"Reference solution ({counted(len(task.reference_calls), 'call')})", fg="cyan")
    rollout = Rollout(task)
    for turn in map(rollout.play, task.reference_turns):
        if not turn.calls:
            # A reply is shown where it counts, or where the user answers it.
            for who, words in zip(("model", "user"), (turn.content, *turn.answers), strict=False):
                for line in words.split("\n") if turn.answers or task.closing or task.statements else ():
                    session.say(wrapped(line, _WIDTH, f"  {who}: "))
            continue
        (name, arguments), answer = turn.calls[0], turn.answers[0]
        session.say(wrapped(f"{name} {dumps(arguments)}", _WIDTH, "  ", "    "))
        lines = answer.split("\n")
        for line in lines[:_ANSWER_LINES]:
            session.say(f"    {line if len(line) <= _WIDTH - 4 else brief(line, _WIDTH - 4)}", dim=True)
        if len(lines) > _ANSWER_LINES:
            session.say(f"    ... {counted(len(lines) - _ANSWER_LINES, 'more line')}", dim=True)


def show_verdict(session: Session, task: Bundle, verdict: Verdict) -> dict[str, Any]:
    """Print the verdict as the result, and return it as data."""
    about = {"task_id": task.task_id, "arm": task.arm_id, "seed": task.seed}
    data = about | asdict(verdict) | {"first_wrong_call": verdict.first_wrong_call}
    session.result(f"{verdict.label}: {describe(verdict.label, task.strictness)}", data)
    session.say(heading(task), dim=True)
    calls = f"{counted(verdict.calls, 'call')}, {verdict.wasted_calls} wasted"
    leaky = "passes" if verdict.leaky_pass else "fails"
    session.say(f"Strict: {verdict.strict_label}. Leaky {leaky}. {verdict.progress:.0%} done in {calls}.")
    for finding in verdict.findings[:_FINDINGS_SHOWN]:
        place = "" if finding.call is None else f"call {finding.call + 1}, "
        session.say(f"  {place}{finding.kind}: {finding}")
    return data


def show_episode(session: Session, transcript: "Transcript") -> None:
    """Print a stored episode as the result, with its wrong calls marked."""
    episode, task, verdict = transcript
    data = {"episode": episode, "verdict": verdict, "messages": task.messages()}
    session.result(f"{transcript.id}{f' ({task.case})' if task.case else ''}: {verdict.label}", data)
    session.say(describe(verdict.label, task.strictness))
    _show_lines(session, transcript.lines())
    if verdict.label == "passed" or not verdict.scored:
        return
    session.say("\nThe end state", bold=True)
    for outcome in transcript.end_state():
        line = f"{outcome.what}: wanted {outcome.wanted}; got {outcome.got}"
        session.say(wrapped(line, _WIDTH, "right     " if outcome.right else "wrong     ", " " * 10))
    session.say("\nThe right solution", bold=True)
    _show_lines(session, (line for line in transcript.solution() if line.role != "answer"))


def _show_lines(session: Session, lines: Iterable[tuple[str, str]]) -> None:
    width = max(shutil.get_terminal_size().columns, 40)
    for role, text in lines:
        wrong = role.endswith("wrong call")
        if not wrong and role != "answer":
            session.say()
        lead, text = (">>>", f"{role}: {text}") if wrong else (role, text)
        for paragraph in session.styled(text).splitlines():
            for line in textwrap.wrap(paragraph, width - 10, break_on_hyphens=False) or [""]:
                session.say(f"{lead:<10}{line}".rstrip(), fg=_COLOURS.get(role), bold=wrong)
                lead = ""


def _section(session: Session, title: str, text: str) -> None:
    session.say(title, fg="cyan")
    for line in text.split("\n"):
        session.say(wrapped(line, _WIDTH, "  "))
