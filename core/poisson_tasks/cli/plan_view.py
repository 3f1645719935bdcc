"""A plan as a person reads it, and as `--json` gives it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from poisson_tasks import runs
from poisson_tasks.arms import unmeasured_note
from poisson_tasks.cli.session import wrapped
from poisson_tasks.runs.coverage import coverage_lines
from poisson_tasks.runs.folder import MANIFEST
from poisson_tasks.text import brief, counted

if TYPE_CHECKING:
    from poisson_tasks.runs import Amount, Plan

_MOST_ARMS = 14

#: A label and its text. A row without text is left out.
Row = tuple[str, str | None]


class Standing(NamedTuple):
    """The run that a plan would be played in, and what it holds so far."""

    path: Path
    finished: int
    spent: "Amount"


def standing_of(plan: "Plan", name: str | None = None, again: bool = False) -> Standing:
    """Look at the plan's run, without changing it."""
    from poisson_tasks.runs.journal import standing_episodes

    path = plan.path(name, again)
    if not (path / MANIFEST).exists():
        return Standing(path, 0, runs.Amount())
    return Standing(path, standing_episodes(path), runs.RunFolder(path).spent())


def plan_lines(plans: Sequence["Plan"], standings: Sequence[Standing]) -> list[str]:
    """The headline, and then a few labelled lines. Each of several plans has a block of its own."""
    from poisson_tasks.runs.costing import total
    from poisson_tasks.runs.plan import at_once

    first, shared = plans[0], _task_rows(plans[0], at_once(plans))
    episodes = "at most " * bool(first.manifest.purpose) + counted(first.episodes, "episode")
    cap = [("cap", str(first.cap))]
    if len(plans) == 1:
        rows = [*_model_rows(first), *shared, *_cost_rows(first), *cap, ("run", _progress(standings[0]))]
        rows += [("note", note) for note in _notes(first)]
        return [f"Plan: {episodes} of {brief(first.manifest.model)}", *_labelled(rows)]
    lines = [f"Plan: {episodes} each of {', '.join(str(plan.label) for plan in plans)}", *_labelled(shared)]
    common = [note for note in _notes(first) if all(note in _notes(plan) for plan in plans)]
    notes = common.copy()
    for plan, standing in zip(plans, standings, strict=True):
        rows = [*_model_rows(plan), *_cost_rows(plan), ("run", _progress(standing))]
        lines += ["", f"{plan.label}:", *_labelled(rows)]
        notes += [f"{plan.label}: {note}" for note in _notes(plan) if note not in common]
    estimate = total([plan.estimate for plan in plans])
    unpriced = [str(plan.label) for plan in plans if plan.estimate.tokens and plan.price is None]
    beside = f"; the dollars leave out {', '.join(unpriced)}" if unpriced and estimate.dollars else ""
    rows = [("cost", f"about {estimate}{beside}" if estimate.tokens else "none"), *cap]
    return [*lines, "", "In all:", *_labelled([*rows, *(("note", note) for note in notes)])]


def _labelled(rows: Sequence[Row]) -> list[str]:
    return [line for label, text in rows for line in wrapped(text or "", first=f"  {label:<10}").splitlines()]


def _model_rows(plan: "Plan") -> list[Row]:
    manifest, ceiling = plan.manifest, plan.manifest.reply_ceiling or None
    named = f"{brief(manifest.model)}, on " if plan.label else ""
    tier = plan.settings.model.service_tier
    return [
        ("model", f"{named}{manifest.provider}{f' at {manifest.endpoint}' if manifest.endpoint else ''}"),
        ("tier", tier),
        ("prompt", plan.settings.tasks.system_prompt_file),
        ("decoding", ", ".join(f"{name}={value}" for name, value in manifest.decoding.items())),
        ("replies", f"get more room if they need it, up to {ceiling:,} tokens" if ceiling else None),
    ]


def _task_rows(plan: "Plan", at_once: int) -> list[Row]:
    manifest, arms = plan.manifest, list(plan.manifest.arms)
    tasks = f"{counted(len(manifest.seeds), 'task')} an arm, {counted(manifest.attempts, 'attempt')} at each"
    if len(arms) > _MOST_ARMS:
        arms[_MOST_ARMS - 2 : -1] = [f"... {len(arms) - _MOST_ARMS + 1} more ..."]
    return [
        ("tools", manifest.tool_set) if manifest.tool_set else ("world", manifest.world_name),
        *coverage_lines(manifest),
        ("study", manifest.registration),
        ("arms", "  ".join(arms)),
        ("tasks", None if manifest.purpose else f"{tasks}; {at_once:,} at once"),
    ]


def plans_data(plans: Sequence["Plan"], standings: Sequence[Standing]) -> dict[str, Any]:
    """All that `plan_lines` says."""
    from poisson_tasks.runs.costing import total
    from poisson_tasks.runs.plan import at_once

    each = list(map(_plan_data, plans, standings))
    if len(plans) == 1:
        return each[0]
    return {
        "episodes": sum(plan.episodes for plan in plans),
        "estimate": total([plan.estimate for plan in plans]),
        "cap": plans[0].cap,
        "concurrency": at_once(plans),
        "finished": sum(standing.finished for standing in standings),
        "spent": total([standing.spent for standing in standings]),
        "runs": [{"label": plan.label} | data for plan, data in zip(plans, each, strict=True)],
    }


def _plan_data(plan: "Plan", standing: Standing) -> dict[str, Any]:
    manifest = plan.manifest
    shown = ("provider", "model", "endpoint", "decoding", "arms", "seeds", "attempts", "max_model_calls")
    return {name: getattr(manifest, name) for name in shown} | {
        "reply_ceiling": manifest.reply_ceiling or None,
        "not_asked": manifest.not_asked or {},
        "guessed_effects": manifest.guessed_effects or {},
        "episodes": plan.episodes,
        "calls": plan.calls._asdict(),
        "estimate": plan.estimate,
        "estimate_uncached": plan.uncached,
        "estimated_from": _sources(plan),
        "price_from": plan.price and plan.price.source,
        "cap": plan.cap,
        "concurrency": plan.player.concurrency,
        "folder": standing.path,
        "finished": standing.finished,
        "spent": standing.spent,
        "notes": _notes(plan),
    }


def _cost_rows(plan: "Plan") -> list[Row]:
    calls = plan.calls
    counts = f"{calls.expected:,} expected; {calls.fewest:,} at the fewest, {calls.most:,} at the most"
    if plan.estimate.tokens is None:
        cost = "none: a script plays, not a model" if plan.manifest.scripted else "not known here"
        return [("calls", counts), ("cost", cost)]
    estimate = f"about {plan.estimate}, going by {', and by '.join(_sources(plan))}"
    if plan.estimate != plan.uncached:
        estimate += f"; without prompt caching, {runs.Amount(None, plan.uncached.dollars)}"
    return [("calls", counts), ("cost", estimate), ("price", _price(plan))]


def _price(plan: "Plan") -> str:
    tariff = plan.tariff
    if tariff.expected is None:
        price = "not known" if tariff.routed else "not known, so the cap is in tokens"
    else:
        rates = tariff.expected.tiers[0]
        shown = {"in": rates.input, "cached": rates.cached, "out": rates.output}
        shown |= {"to cache": rates.cache_write} if tariff.cache_minimum else {}
        each = ", ".join(f"${rate * 1e6:g} {name}" for name, rate in shown.items())
        price = f"{each} a million tokens, from {tariff.expected.source}"
    if tariff.routed:
        price += "; calls count at the cost that is reported"
    if plan.cap.dollars is not None and (highest := tariff.highest_price()):
        price += f", and no host is used that takes over ${highest[0]:g} in or ${highest[1]:g} out"
    return price


def _sources(plan: "Plan") -> list[str]:
    return list(dict.fromkeys(expectation.source for expectation in plan.expectations.values()))


def _progress(standing: Standing) -> str:
    if not standing.finished and not standing.spent.tokens:
        return str(standing.path)
    spent = f", and {standing.spent} spent" if standing.spent.tokens else ""
    return f"resuming {standing.path}, with {counted(standing.finished, 'episode')} done{spent}"


def _notes(plan: "Plan") -> list[str]:
    unmeasured = (
        None if plan.manifest.tool_set or plan.manifest.scripted else unmeasured_note(plan.manifest.specs)
    )
    return [*plan.notes, unmeasured] if unmeasured else plan.notes
