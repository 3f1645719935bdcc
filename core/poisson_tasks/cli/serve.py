"""`serve`: offer tasks to the user's own agent, in process or over MCP."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from itertools import chain, count, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from poisson_tasks.cli.numbers import AtLeast
from poisson_tasks.cli.openenv import openenv_options, served_openenv
from poisson_tasks.cli.outputs import check_out
from poisson_tasks.cli.selection import Selection, select, selection_options
from poisson_tasks.cli.session import Session, is_terminal
from poisson_tasks.cli.verb import FILE, Exit, verb
from poisson_tasks.errors import Refusal
from poisson_tasks.files import replacing
from poisson_tasks.jsontext import dumps, encode
from poisson_tasks.tasks import allowance
from poisson_tasks.text import counted

if TYPE_CHECKING:
    from poisson_tasks.runs import Plan

_LIMITS = ("concurrency", "spend_cap", "token_cap")
_OF_A_RUN = ("yes", "dry_run", "attempts", "name", "again", "agent_context", *_LIMITS)


@verb(
    "serve",
    "serve --arm depth:d3 --task 1 --out verdict.json",
    "serve --knob depth --yes -- python agent.py",
    "serve --agent myagent:agent --yes",
    "serve --openenv --curriculum hops,depth",
)
@selection_options()
@click.option("--agent", "named", metavar="MODULE:NAME", help="Play this function or agent in process.")
@click.option("--agent-context", metavar="MODULE:NAME", help="Its context or deps, or what makes them.")
@click.option("--out", type=FILE, help="With no command: also write the verdict here, as JSON.")
@click.option("--yes", "-y", is_flag=True, help="Start the agent without asking.")
@click.option("--dry-run", is_flag=True, help="Show the plan, and start nothing.")
@click.option("--attempts", type=AtLeast(1), help="Episodes for each task.")
@click.option("--concurrency", type=AtLeast(1), help="Agents at once. [default: 4]")
@click.option("--spend-cap", type=float, metavar="DOLLARS", help="The most for a framework's agent to spend.")
@click.option("--token-cap", type=AtLeast(1), help="The most tokens for it to use.")
@click.option("--run", "name", metavar="NAME", help="The run to start or resume.")
@click.option("--again", is_flag=True, help="Start a new run, even if one could be resumed.")
@openenv_options
@click.argument("agent", nargs=-1, metavar="[-- COMMAND ...]")
def command(
    session: Session, agent: tuple[str, ...], named: str | None, out: Path | None, **options: Any
) -> Exit:
    """Offer tasks to your own agent, in process or over MCP.

    --agent names `def agent(messages, tools)`, or an agent of the OpenAI Agents SDK, pydantic-ai or
    LangGraph. That keeps its prompt, model and tool definitions, and the tools' bodies never run.

    With no command, one task is served on standard input and output. When the client leaves, the verdict
    goes to standard error, and the exit code is 4 if it is not a pass.

    With a command, that is run once for each episode of the plan, and `card` reads the run. It finds the
    request in $POISSON_PROMPT and its MCP address in $POISSON_MCP_URL, and both as JSON on its standard
    input. --debug shows what it prints. A stopped run is resumed, unless the agent's code has changed.

    With --openenv, a trainer plays episodes over a WebSocket, by default of the recommended mix.
    """
    if (ended := served_openenv(session, options, agent, named, out)) is not None:
        return ended
    running = {key: options.pop(key) for key in _OF_A_RUN}
    if agent and named:
        raise click.UsageError("give either --agent or a command after --")
    if not named and (running["agent_context"] or running["spend_cap"] or running["token_cap"]):
        raise click.UsageError("--agent-context, --spend-cap and --token-cap need --agent")
    player = named or agent
    if not player and any(running.values()):
        raise click.UsageError("the options for a run need an agent, as in `serve --yes -- python agent.py`")
    if player and out:
        raise click.UsageError("--out is for one served task; name an agent's run with --run")
    if (
        not player
        and not options["task"]
        and max(options["tasks_per_level"] or 0, len(options["seeds"] or ())) > 1
    ):
        raise click.UsageError("one task is served at a time; pick it with --task, or give an agent after --")
    chosen = select(session, **options)
    return _run_agent(session, chosen, player, **running) if player else _serve_one(session, chosen, out)


def _run_agent(
    session: Session,
    chosen: Selection,
    agent: str | tuple[str, ...],
    attempts: int | None,
    agent_context: str | None,
    **how: Any,
) -> Exit:
    from poisson_tasks import serving
    from poisson_tasks.cli.run import carry_out, plan_for

    settings = chosen.settings
    settings = settings.changed(
        measure={"seeds": chosen.seeds, "tasks_per_level": None, "attempts": attempts or settings.attempts()},
        limits={key: value for key in _LIMITS if (value := how.pop(key)) is not None},
    )
    if isinstance(agent, str):
        player = serving.python_player(agent, settings, agent_context, session.config)
    else:
        player = serving.agent_player(agent, session.note if session.debug else None, session.config)
    plan = plan_for(session, settings, player=player)
    firsts = (plan.source.generate(arm, chosen.seeds[0]) for arm in chosen.arms)
    if isinstance(agent, tuple) and any(task.history for task in firsts):
        plan.notes.append("a seeded history counts only if the agent starts from `messages`, on its input")
    if not how["again"]:
        how["name"] = _unfinished_run(plan, how["name"])
    with _signals_as_interrupts():
        return carry_out(session, plan, **how)


def _unfinished_run(plan: "Plan", name: str | None) -> str:
    """The name of the run to resume, or else of a new one.

    A finished run is never the result, since an agent can change in ways that its files do not show.
    """
    from poisson_tasks.cli.plan_view import standing_of
    from poisson_tasks.runs import RunFolder
    from poisson_tasks.runs.folder import MANIFEST

    runs = plan.settings.runs_folder()
    if name is None:
        standing = standing_of(plan)
        return (standing if standing.finished < plan.episodes else standing_of(plan, again=True)).path.name
    series = chain([name], (f"{name}-{number}" for number in count(2)))
    *_, latest = name, *takewhile(lambda each: (runs / each / MANIFEST).exists(), series)
    begun = (runs / latest / MANIFEST).exists()
    if begun and plan.manifest.differences(RunFolder(runs / latest).manifest) == ["code_id"]:
        why = "was played by another version of the agent"
    elif standing_of(plan, latest).finished >= plan.episodes:
        why = "is complete"
    else:
        return latest
    plan.notes.append(f"{runs / latest} {why}, so this is a new run")
    return standing_of(plan, name, again=True).path.name


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """Agents have sessions of their own, so they would outlive a `kill` or a closed terminal."""

    def interrupt(number: int, frame: Any) -> None:
        # While a run is on, Ctrl-C's handler is asyncio's, which waits for a safe moment.
        handler = signal.getsignal(signal.SIGINT)
        (handler if callable(handler) else signal.default_int_handler)(number, frame)

    fatal = [
        number for number in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(number) == signal.SIG_DFL
    ]
    for number in fatal:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def _serve_one(session: Session, chosen: Selection, out: Path | None) -> Exit:
    if len(chosen.arms) > 1:
        arms = counted(len(chosen.arms), "arm")
        raise Refusal(f"one task is served at a time, not {arms}; pass one --arm, or an agent after --")
    import asyncio

    from poisson_tasks.cli.task_view import show_verdict
    from poisson_tasks.serving import ServedEpisode, serve_stdio

    task = chosen.source.generate(chosen.arms[0], chosen.seeds[0])
    episode = ServedEpisode(task, chosen.settings.limits.max_model_calls or allowance(task.reference_length))

    if out:
        check_out(session, out, dumps({"format_version": 1, "task_id": task.task_id, "arm": task.arm_id}))

    def report() -> None:
        # Standard output belongs to the protocol.
        with redirect_stdout(sys.stderr):
            data = show_verdict(session, task, episode.verdict())
        if out:
            with replacing(out) as file:
                file.write(encode({"format_version": 1, **data, "turns": episode.turns}) + b"\n")

    if is_terminal(sys.stdin):
        session.note(
            "Waiting for an MCP client on standard input, which should start this command. Ctrl-D ends."
        )
    asyncio.run(serve_stdio(episode, report))
    return Exit.DONE if episode.verdict().label == "passed" else Exit.CHECK_FAILED
