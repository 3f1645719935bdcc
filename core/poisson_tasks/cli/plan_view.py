"""A plan as a person reads it, and as `--json` gives it."""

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


class Standing(NamedTuple):
    """The run that a plan would be played in, and what it holds so far."""

    path: Path
    finished: int
    spent: "Amount"


def standing_of(plan: "Plan", name: str | None = None, again: bool = False) -> Standing:
    """Look at the plan's run, without changing it."""
    from poisson_tasks.runs.journal import run_path, standing_episodes

    path = run_path(plan.settings.runs_folder(), plan.manifest, name, again)
    if not (path / MANIFEST).exists():
        return Standing(path, 0, runs.Amount())
    return Standing(path, standing_episodes(path), runs.RunFolder(path).spent())


def plan_lines(plan: "Plan", standing: Standing) -> list[str]:
    """The headline, and then a few labelled lines."""
    manifest, calls = plan.manifest, plan.calls
    tasks = f"{counted(len(manifest.seeds), 'task')} an arm, {counted(manifest.attempts, 'attempt')} at each"
    decoding = ", ".join(f"{name}={value}" for name, value in manifest.decoding.items())
    arms, ceiling = list(manifest.arms), manifest.reply_ceiling or None
    if len(arms) > _MOST_ARMS:
        arms[_MOST_ARMS - 2 : -1] = [f"... {len(arms) - _MOST_ARMS + 1} more ..."]
    rows = [
        ("model", f"{manifest.provider}{f' at {manifest.endpoint}' if manifest.endpoint else ''}"),
        ("decoding", decoding),
        ("replies", f"get more room if they need it, up to {ceiling:,} tokens" if ceiling else None),
        ("tools", manifest.tool_set) if manifest.tool_set else ("world", manifest.world_name),
        *coverage_lines(manifest),
        ("study", manifest.registration),
        ("arms", "  ".join(arms)),
        ("tasks", None if manifest.purpose else f"{tasks}; {plan.player.concurrency:,} at once"),
        ("calls", f"{calls.expected:,} expected; {calls.fewest:,} at the fewest, {calls.most:,} at the most"),
        *_cost(plan),
        ("run", _progress(standing)),
        *(("note", note) for note in _notes(plan)),
    ]
    episodes = "at most " * bool(manifest.purpose) + counted(plan.episodes, "episode")
    lines = [
        line for label, text in rows for line in wrapped(text or "", first=f"  {label:<10}").splitlines()
    ]
    return [f"Plan: {episodes} of {brief(manifest.model)}", *lines]


def plan_data(plan: "Plan", standing: Standing) -> dict[str, Any]:
    """All that `plan_lines` says."""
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


def _cost(plan: "Plan") -> list[tuple[str, str]]:
    if plan.estimate.tokens is None:
        return [("cost", "none: a script plays, not a model" if plan.manifest.scripted else "not known here")]
    estimate = f"about {plan.estimate}, going by {', and by '.join(_sources(plan))}"
    if plan.estimate != plan.uncached:
        estimate += f"; without prompt caching, {runs.Amount(None, plan.uncached.dollars)}"
    return [("cost", estimate), ("price", _price(plan)), ("cap", str(plan.cap))]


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
