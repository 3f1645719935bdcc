"""`run`: show the plan and its cost, ask, play the episodes, and show the card."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

import click

from poisson_tasks import cards, runs
from poisson_tasks.cli.init_options import settings_from
from poisson_tasks.cli.plan_view import Standing, plan_lines, plans_data, standing_of
from poisson_tasks.cli.run_view import Result, report, resuming
from poisson_tasks.cli.session import Session, is_terminal
from poisson_tasks.cli.verb import FILE, Exit, options, verb
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs import arm_id
from poisson_tasks.runs.folder import run_paths

if TYPE_CHECKING:
    from poisson_tasks.runs import Expectation, Plan, Settings

#: The options of any verb that plays a plan. Those that no parameter names go to `limited`.
run_options = options(
    click.option("--yes", "-y", is_flag=True, help="Start without asking."),
    click.option("--dry-run", is_flag=True, help="Show the plan, and stop."),
    click.option("--offline", is_flag=True, help="Do not try the endpoint before asking."),
    click.option("--spend-cap", type=float, metavar="DOLLARS", help="The most to spend, resumptions too."),
    click.option("--token-cap", type=int, metavar="N", help="The most tokens to use, resumptions too."),
    click.option("--concurrency", type=int, metavar="N", help="Episodes at once."),
    click.option("--service-tier", metavar="flex|default", help="OpenAI's flex is slower, at half price."),
    click.option("--run", "name", metavar="NAME", help="The run to start or resume, in runs/NAME."),
    click.option("--again", is_flag=True, help="Start a new run, even if this plan has one."),
)


@verb(
    "run",
    "run --dry-run                  the plan and its cost, and nothing more",
    "run --yes --spend-cap 5        with no question, as in CI",
    "run --run baseline             start or resume the run of that name",
    "run --model A --model B        two models on the same tasks, under one cap",
    "run --again                    the same plan once more, in a new run",
)
@click.option(
    "--model", "models", multiple=True, metavar="NAME", help="A model to run. Repeat it to compare."
)
@run_options
@click.option("--registration", type=FILE, help="Follow this pre-registered study.")
def command(
    session: Session,
    models: tuple[str, ...],
    yes: bool,
    dry_run: bool,
    offline: bool,
    name: str | None,
    again: bool,
    registration: Path | None,
    **limits: Any,
) -> Exit:
    """Run the model in tasks.toml on its plan. A run that was stopped is resumed.

    Several models, or the [[variant]] tables of tasks.toml, get a run each, and are then ranked.

    No model is called before you say yes. It exits 3 if episodes are left to play: at the cap, on a bad
    key, or where the server failed. The same command then goes on with those.
    """
    settings, followed = limited(session, limits), None
    if registration:
        from poisson_tasks.registration import follow

        settings, study, digest = follow(registration, settings)
        followed = study, digest
    prompts = {table.system_prompt_file or settings.tasks.system_prompt_file for table in settings.variant}
    with session.progress("Checking tasks", len(settings.seeds()) * (len(prompts) or 1)) as advance:
        plans = runs.make_plans(settings, models, expected=_published, advance=advance, registration=followed)
    session.scrub = lambda text: reduce(lambda scrubbed, plan: plan.scrub(scrubbed), plans, text)
    return carry_out(session, plans, yes=yes, name=name, again=again, dry_run=dry_run, offline=offline)


def limited(session: Session, limits: dict[str, Any]) -> "Settings":
    """The settings, with the keys that options give. They are checked as `init`'s are."""
    return runs.load_settings(session.config).changed(**settings_from(limits, Path()).data())


def carry_out(
    session: Session,
    plan: "Plan | Sequence[Plan]",
    *,
    yes: bool = False,
    name: str | None = None,
    again: bool = False,
    dry_run: bool = False,
    offline: bool = False,
    finish: Callable[[], Exit] | None = None,
) -> Exit:
    """Show the plan, ask, and then play it and report, or else `finish`. A complete run is only reported."""
    plans = plan if isinstance(plan, Sequence) else [plan]
    standings = [standing_of(each, name, again) for each in plans]
    for each, standing in zip(plans, standings, strict=True):
        if not (again or standing.finished):
            each.notes.extend(_left_behind(each))
    if dry_run:
        headline, *details = plan_lines(plans, standings)
        session.result(headline, plans_data(plans, standings))
        _show_details(session, details)
        return Exit.DONE
    if not finish and all(standing.finished >= plans[0].episodes for standing in standings):
        return report(session, list(map(_completed, plans, standings)), again=False)
    if not _agreed(session, plans, standings, yes, offline):
        session.say("Nothing was run.")
        return Exit.REFUSED
    return finish() if finish else _play(session, plans, name, again)


def plan_for(session: Session, settings: "Settings", **options: Any) -> "Plan":
    """The plan, estimated from published cards where they can tell. `options` are `make_plan`'s."""
    expected = {} if options.get("player") else _published(settings)
    with session.progress("Checking tasks", len(settings.seeds())) as advance:
        plan = runs.make_plan(settings, expected=expected, advance=advance, **options)
    session.scrub = plan.scrub
    return plan


def _left_behind(plan: "Plan") -> Iterator[str]:
    """A note on the latest run of these settings that an upgrade keeps from going on, if any."""
    for path in run_paths(plan.settings.runs_folder()):
        with suppress(Refusal):
            earlier = runs.RunFolder(path).manifest
            differing = set(plan.manifest.differences(earlier)) - {"tasks_id"}
            if differing == {"generator_version"} and earlier.world_name == plan.manifest.world_name:
                yield f"{path} has the tasks of another generator, so it is kept, and this is a new run"
                return


def _agreed(
    session: Session, plans: Sequence["Plan"], standings: list[Standing], yes: bool, offline: bool
) -> bool:
    """Show the plan and ask. Refuses where nobody can be asked, or where the answer would be in vain."""
    from poisson_tasks.runs.checkup import check_reachable

    for plan in plans if yes else ():
        check_reachable(plan.player, offline=True)
    headline, *details = plan_lines(plans, standings)
    if yes and not is_terminal(sys.stdout) and not session.as_json:
        # In a pipe the result must be the first line, so the plan goes beside it.
        session.note("\n".join([headline, *details]))
    else:
        session.say(headline, bold=True)
        _show_details(session, details)
    if yes:
        return True
    if not session.interactive:
        raise Refusal("there is no terminal to ask on; add --yes to run this plan, or --dry-run to see it")
    for plan in plans:
        check_reachable(plan.player, offline)
    return click.confirm("\nRun it?")


def _show_details(session: Session, details: list[str]) -> None:
    colour = None
    for line in details:
        # The notes come last.
        colour = "yellow" if line.startswith("  note") else colour
        session.say(line, fg=colour)


def _play(session: Session, plans: Sequence["Plan"], name: str | None, again: bool) -> Exit:
    """Play the plans behind a progress bar, and report."""
    builders = [cards.CardBuilder(plan.manifest) for plan in plans]
    try:
        with session.progress("Episodes", sum(plan.episodes for plan in plans)) as advance:
            outcomes = runs.run_together(plans, name, again, advance, [builder.add for builder in builders])
    except KeyboardInterrupt:
        session.note(f"What was played is kept; {resuming(again, name if len(plans) == 1 else None)}.")
        raise
    # A builder has not seen the episodes of earlier resumptions.
    results = [
        Result.of(outcome, builder.card if outcome.complete and not outcome.kept else cards.build_card)
        for outcome, builder in zip(outcomes, builders, strict=True)
    ]
    return report(session, results, again)


def _completed(plan: "Plan", standing: Standing) -> Result:
    from poisson_tasks.runs.journal import open_journal

    # Opening it restores any lost task, and makes it the latest run.
    with open_journal(standing.path, plan):
        folder, done = runs.RunFolder(standing.path), standing.finished
    return Result.of(runs.Outcome(folder, done, done, 0, done, None, None, standing.spent), cards.build_card)


def _published(settings: "Settings") -> dict[str, "Expectation"]:
    """By arm, what an episode took on a published card of this very model and world."""
    found = {}
    wanted = set(map(arm_id, settings.arms())) if settings.own is None else set()
    for published in cards.published():
        if published.run.model != settings.model.name or published.folder is None:
            continue
        # The same arm takes many times the tokens in one world that it does in another.
        if not wanted or published.run.world_name != settings.task_source().world_for(()).name:
            continue
        episodes = [(each, each.usage) for each in runs.RunFolder(published.folder) if each.usage]
        for arm in wanted.intersection(published.run.arms):
            rows = [(len(e.turns), u.prompt_tokens, u.completion_tokens) for e, u in episodes if e.arm == arm]
            if any(calls for calls, _, _ in rows):
                calls, prompt, completion = map(fmean, zip(*rows, strict=True))
                found[arm] = runs.Expectation(calls, prompt, completion, f"the card {published.name}")
    return found
