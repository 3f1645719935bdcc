"""`find`: search a dial for the level at which a model passes a given share of tasks."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from poisson_tasks import runs
from poisson_tasks.cli.numbers import NUMBERS
from poisson_tasks.cli.run import carry_out, limited, plan_for, run_options
from poisson_tasks.cli.selection import in_world, world_options
from poisson_tasks.cli.session import Session
from poisson_tasks.cli.verb import Exit, verb
from poisson_tasks.knobs import arm_id
from poisson_tasks.search import DEFAULT_BUDGET, DEFAULT_CONFIRM, Found, Search

if TYPE_CHECKING:
    from poisson_tasks.runs import Outcome, Plan

_CAVEATS = {
    "no calls": "Over 10% of episodes made no tool call, so do not rely on this; try `poisson-tasks doctor`.",
    "not monotonic": "The dial is not monotonic: a higher level passed clearly more often than a lower one.",
    "flat": "The dial is flat: its hardest level did not pass clearly less often than its easiest.",
    "out of range": "The target is out of range: every level is too {} for it.",
    "unsettled": "The search ran out of episodes before it was sure of the level; --budget gives it more.",
}


@verb(
    "find",
    "find --knob depth --target 0.5",
    "find --knob depth --hold ladder:l32 --yes --spend-cap 5",
    "find --knob history --levels 0,2000,8000,32000 --target 0.8",
)
@click.option("--knob", required=True, metavar="NAME", help="The dial to search.")
@click.option("--target", default=0.5, metavar="RATE", show_default=True, help="The pass rate to look for.")
@click.option("--levels", type=NUMBERS, help="The levels to search. [default: all, if few]")
@click.option("--hold", multiple=True, metavar="ID", help="Hold another dial, as in ladder:l32. Repeatable.")
@click.option(
    "--budget",
    default=DEFAULT_BUDGET,
    metavar="N",
    show_default=True,
    help="The most episodes to search with.",
)
@click.option(
    "--confirm",
    "fresh",
    default=DEFAULT_CONFIRM,
    metavar="N",
    show_default=True,
    help="Episodes to confirm on.",
)
@world_options
@run_options
def command(
    session: Session,
    knob: str,
    target: float,
    levels: Sequence[int] | None,
    hold: tuple[str, ...],
    world: str | None,
    world_file: Path | None,
    budget: int,
    fresh: int,
    yes: bool,
    dry_run: bool,
    offline: bool,
    name: str | None,
    again: bool,
    **limits: Any,
) -> Exit:
    """Find the level of a dial at which the model in tasks.toml passes about the target share of tasks.

    Episodes go where they tell most, and the answer is confirmed on fresh tasks. The plan shows the most
    that a search can take. It is capped and resumed as a run is.
    """
    search = Search(knob, target, levels or (), hold, budget, fresh)
    settings = limited(session, limits)
    settings = search.settings(in_world(settings, world, world_file) if world or world_file else settings)
    plan = plan_for(session, settings, **search.plan_options())

    def finish() -> Exit:
        with session.progress("Episodes, at most", plan.episodes) as advance:
            found, outcome = runs.wait_for(search.play(plan, name, again, advance))
        if found and "cut off" not in found.caveats:
            _report(session, plan, target, found, outcome)
            return Exit.DONE
        if found:
            return _recommend_nothing(session, knob, found, outcome)
        line = f"{outcome.folder.path} is stopped after {outcome.finished:,} episodes"
        session.result(line, {"complete": False, "stopped": outcome.stopped, "folder": outcome.folder.path})
        session.error(f"{outcome.stopped} (give --run {shlex.quote(outcome.folder.path.name)} to resume)")
        return Exit.STOPPED

    return carry_out(
        session, plan, yes=yes, name=name, again=again, dry_run=dry_run, offline=offline, finish=finish
    )


def _recommend_nothing(session: Session, knob: str, found: Found, outcome: "Outcome") -> Exit:
    line = f"No level of {knob} is recommended: episodes failed because replies were cut off."
    nothing = dict.fromkeys(("arm", "level", "generate"))
    facts = {
        "complete": True,
        "caveats": found.caveats,
        "folder": outcome.folder.path,
        "spent": outcome.spent,
    }
    session.result(line, facts | nothing)
    session.say(
        "That measures the token limit, and not the dial. Raise max_tokens under [decoding].", fg="yellow"
    )
    session.say(f"The episodes are in {outcome.folder.path}.")
    return Exit.DONE


def _report(session: Session, plan: "Plan", target: float, found: Found, outcome: "Outcome") -> None:
    ids = {arm.level: arm_id(arm) for arm in plan.manifest.specs}
    generate = session.command("generate", "--split", "train", "--arm", ids[found.level], "--count", "10000")
    probes = [{"arm": ids[p.level], "passes": p.passes, "episodes": p.episodes} for p in found.probes]
    data = {
        "complete": True,
        "arm": ids[found.level],
        "level": found.level,
        "target": target,
        plan.manifest.strictness: found.rate,
        "caveats": found.caveats,
        "search_episodes": found.search_episodes,
        "confirming_episodes": found.confirming_episodes,
        "probes": probes,
        "generate": generate,
        "folder": outcome.folder.path,
        "spent": outcome.spent,
    }
    fresh = f"{found.rate} on {found.confirming_episodes} fresh tasks"
    session.result(f"{ids[found.level]} is nearest a pass rate of {target:g}: {fresh}.", data)
    for caveat in found.caveats:
        session.say(_CAVEATS[caveat].format("easy" if found.rate.rate > target else "hard"), fg="yellow")
    if not found.caveats and not found.rate.low <= target <= found.rate.high:
        session.say("Its interval misses the target, which may lie between two levels.", fg="yellow")
    if plan.manifest.scripted:
        session.say("No model ran: a script played these episodes.")
    width = max(len(ids[probe.level]) for probe in found.probes)
    session.say(f"\n  {'':{width}}  passed   {plan.manifest.strictness} pass rate, 95% interval")
    for probe in found.probes:
        session.say(f"  {ids[probe.level]:{width}}  {probe.passes:>3}/{probe.episodes:<3}  {probe.rate}")
    session.say(f"\nThe episodes are in {outcome.folder.path}. For training tasks at this level:")
    session.say(f"  {generate}", fg="cyan")
