"""`verify`: judge a transcript, or check that tasks judge rightly."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import click

from poisson_tasks.cli.selection import select, selection_options
from poisson_tasks.cli.session import Session
from poisson_tasks.cli.task_view import show_verdict
from poisson_tasks.cli.verb import FILE, Exit, verb
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs import arm_from_id, arm_id
from poisson_tasks.tasks import Bundle, ChatTranscript, read_bundles, self_check
from poisson_tasks.text import counted

_PROBLEMS_SHOWN = 20


@verb(
    "verify",
    "verify --arm depth:d3 --self-check",
    "verify --tasks tasks/depth-d3.jsonl --self-check",
    "verify --arm depth:d3 --seed 7 --transcript messages.json",
)
@selection_options("task", "seed", "split")
@click.option("--tasks", "file", type=FILE, help="A file of tasks that generate wrote.")
@click.option("--self-check", "checking", is_flag=True, help="Play each task's reference and wrong answers.")
@click.option("--transcript", type=FILE, help="Judge these Chat Completions messages.")
def command(
    session: Session, file: Path | None, checking: bool, transcript: Path | None, **options: Any
) -> Exit:
    """Judge a transcript or, by default, check that tasks judge rightly.

    A transcript is judged on the chosen task whose request it holds. The exit code is 4 if it does not
    pass, or if a task fails its check.
    """
    if checking and transcript:
        raise click.UsageError("give either --self-check or --transcript")
    if file and (options.pop("world") or options.pop("world_file")):
        raise click.UsageError("a file of tasks holds their world; drop --world and --world-file")
    tasks = _stored(file, **options) if file else _generated(session, options)
    passed = _judge(session, tasks, transcript) if transcript else _check(session, tasks)
    return Exit.DONE if passed else Exit.CHECK_FAILED


def _generated(session: Session, options: dict[str, Any]) -> Iterator[Bundle]:
    chosen = select(session, **options)
    return (chosen.source.generate(arm, seed) for arm in chosen.arms for seed in chosen.seeds)


def _stored(
    file: Path, arm: tuple[str, ...], task: int | None, seed: int | None, split: str | None
) -> Iterator[Bundle]:
    ids = {arm_id(arm_from_id(id)) for id in arm}
    tasks = (
        stored
        for stored in read_bundles(file)
        if (not ids or stored.arm_id in ids) and seed in (None, stored.seed) and split in (None, stored.split)
    )
    chosen = islice(tasks, task - 1, task) if task else tasks
    if (first := next(chosen, None)) is None:
        raise Refusal(f"{file} holds no {'such ' * bool(ids or task or split or seed is not None)}task")
    yield first
    yield from chosen


def _check(session: Session, tasks: Iterator[Bundle]) -> bool:
    checked = wrong_answers = 0
    problems: list[str] = []
    for task in tasks:
        checked, wrong_answers = checked + 1, wrong_answers + len(task.negative_controls)
        problems += [f"{task.arm_id}, seed {task.seed}: {problem}" for problem in self_check(task)]
    found = f"each reference passes, and {counted(wrong_answers, 'wrong answer')} earn their labels"
    line = f"Checked {counted(checked, 'task')}: {counted(len(problems), 'problem') if problems else found}."
    session.result(
        line, {"ok": not problems, "tasks": checked, "wrong_answers": wrong_answers, "problems": problems}
    )
    for problem in problems[:_PROBLEMS_SHOWN]:
        session.say(f"  {problem}")
    return not problems


def _judge(session: Session, tasks: Iterator[Bundle], path: Path) -> bool:
    transcript = ChatTranscript.read(path)
    task = transcript.task_among(tasks)
    verdict = transcript.judge(task)
    show_verdict(session, task, verdict)
    return verdict.label == "passed"
