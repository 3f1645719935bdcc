"""Running plans: opening their runs under one cap, and playing all that those do not hold yet."""

import gc
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from poisson_tasks.errors import Refusal
from poisson_tasks.models.keys import check_key
from poisson_tasks.models.model import Model
from poisson_tasks.runs.budget import Budget
from poisson_tasks.runs.episodes import playing
from poisson_tasks.runs.jobs import Stop
from poisson_tasks.runs.journal import Journal, open_journal
from poisson_tasks.runs.plan import Plan, make_plan
from poisson_tasks.runs.records import Amount
from poisson_tasks.runs.runner import Advance, Outcome, Run, Watch, play_in_step
from poisson_tasks.runs.variants import make_plans
from poisson_tasks.runs.waiting import wait_for
from poisson_tasks.settings.settings import Settings

#: At its usual pace the garbage collector takes an eighth of a run's time, walking the episodes in flight.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


@asynccontextmanager
async def open_run(
    plan: Plan,
    name: str | None = None,
    again: bool = False,
    advance: Advance | None = None,
    watch: Watch | None = None,
) -> AsyncIterator[Run]:
    """Start or resume the plan's run. `advance` is told how many more episodes are stored.

    `watch` is given each new episode once it is stored, with its task and its verdict.
    """
    async with _open_runs([plan], name, again, advance, [watch]) as (opened,):
        yield opened


@asynccontextmanager
async def _open_runs(
    plans: Sequence[Plan],
    name: str | None,
    again: bool,
    advance: Advance | None,
    watches: Sequence[Watch | None],
) -> AsyncIterator[list[Run]]:
    for plan in plans:
        if isinstance(plan.player, Model):
            check_key(plan.player.target)
    paths = [plan.path(name, again) for plan in plans]
    async with AsyncExitStack() as stack:
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        runs, budget = [], None
        for plan, path, watch in zip(plans, paths, watches, strict=True):
            journal = stack.enter_context(open_journal(path, plan))
            if isinstance(player := plan.player, Model):
                budget = _budget(plan, journal, beside=budget)
                connection = playing(player, budget, plan.manifest.max_model_calls, journal.progress)
                play = await stack.enter_async_context(connection)
            else:
                if player.open_account:
                    player.open_account(journal.spent, journal.note_spent)
                play = await stack.enter_async_context(player.connect(plan))
            runs.append(Run(plan, journal, play, advance or (lambda count: None), watch))
        yield runs


def _budget(plan: Plan, journal: Journal, beside: Budget | None) -> Budget:
    tokens, dollars = journal.spent.tokens or 0, journal.spent.dollars
    if (price := plan.tariff.ceiling) is None:
        dollars = None
    elif dollars is None:
        # What was spent while the price was unknown counts at its dearest.
        dollars = price.dearest(tokens)
    episode = Amount(
        (plan.estimate.tokens or 0) // plan.episodes, (plan.estimate.dollars or 0) / plan.episodes
    )
    return Budget(plan.cap, Amount(tokens, dollars), episode, journal.note_spent, beside)


async def _run_all(
    plans: Sequence[Plan],
    name: str | None,
    again: bool,
    advance: Advance | None,
    watches: Sequence[Watch | None],
) -> list[Outcome]:
    async with _open_runs(plans, name, again, advance, watches) as runs:
        with suppress(Stop):
            await play_in_step(runs, plans[0].jobs())
    return [opened.outcome() for opened in runs]


async def run_async(
    plan: Plan | Settings,
    name: str | None = None,
    again: bool = False,
    advance: Advance | None = None,
    watch: Watch | None = None,
) -> Outcome:
    """Play all of a plan that its run does not hold yet."""
    if isinstance(plan, Settings) and plan.variant:
        raise Refusal("these settings have variants, each with a run of its own; play them with run_together")
    plan = plan if isinstance(plan, Plan) else make_plan(plan)
    return (await _run_all([plan], name, again, advance, [watch]))[0]


def run(
    plan: Plan | Settings,
    name: str | None = None,
    again: bool = False,
    advance: Advance | None = None,
    watch: Watch | None = None,
) -> Outcome:
    """`run_async` for ordinary code. It works in a notebook too, where an event loop is running."""
    return wait_for(run_async(plan, name, again, advance, watch))


def run_together(
    plans: Sequence[Plan] | Settings,
    name: str | None = None,
    again: bool = False,
    advance: Advance | None = None,
    watches: Sequence[Watch] = (),
) -> list[Outcome]:
    """Play the plans of `make_plans` in step, under their one cap. Each has a run, and may have a watch."""
    plans = make_plans(plans) if isinstance(plans, Settings) else plans
    if len({(plan.cap, plan.manifest.arms, plan.manifest.seeds, plan.episodes) for plan in plans}) != 1:
        raise Refusal("plans that are played together share their tasks and their cap; use make_plans")
    return wait_for(_run_all(plans, name, again, advance, watches or [None] * len(plans)))
