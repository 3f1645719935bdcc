"""Checking what a run really needs, with the cure for each thing that is amiss."""

import asyncio
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from poisson_tasks.engine import verify
from poisson_tasks.engine.verdict import LEFT_IN_THE_TEXT
from poisson_tasks.errors import Refusal, suggest
from poisson_tasks.knobs import ArmSpec
from poisson_tasks.knobs.worlds import world_that_takes
from poisson_tasks.models.conversation import Conversation
from poisson_tasks.models.faults import Fault
from poisson_tasks.models.keys import check_key
from poisson_tasks.models.model import Model, model_of
from poisson_tasks.registry import Registry, installed
from poisson_tasks.runs.budget import Budget
from poisson_tasks.runs.episodes import playing
from poisson_tasks.runs.jobs import Job, Played, Player, Stop
from poisson_tasks.runs.plan import Plan, make_plan
from poisson_tasks.runs.records import Amount
from poisson_tasks.runs.waiting import wait_for
from poisson_tasks.settings.reading import load_settings
from poisson_tasks.settings.settings import Settings
from poisson_tasks.tasks import TaskSource, decode_bundle
from poisson_tasks.text import counted
from poisson_tasks.tokens import tokenizer

if TYPE_CHECKING:
    from poisson_tasks.own import Reading

T = TypeVar("T")

_LISTING_SECONDS = 20
_TRIAL_TURNS = 2


class Check(NamedTuple):
    """One thing that was checked. Where it `failed`, `says` has the cause and the cure."""

    name: str
    state: Literal["ok", "note", "skipped", "failed"]
    says: str


class Checkup:
    """Checks the project whose settings are at `path`. Unless `offline`, that takes two model calls."""

    def __init__(self, path: Path, offline: bool = False, registry: Registry | None = None) -> None:
        self.checks: list[Check] = []
        registry = registry or installed()
        self.settings = self._check("settings", lambda: load_settings(path), lambda _: str(path))
        self.checks += _plugins(registry)
        self._check("tokenizer", tokenizer, lambda encoding: encoding.name)
        self.reading = None
        if (settings := self.settings) is None:
            return
        if own := settings.own:
            self.reading = self._check(
                "tool file", lambda: _understood(settings, registry), lambda _: own.file
            )
        self._check("folder", lambda: _writable(settings.runs_folder()), str)
        if (model := self._check("provider", lambda: model_of(settings, registry), str)) is None:
            return
        plan = None if own and not self.reading else self._plan(settings, registry)
        if model.provider.scripted:
            return
        if not self._check("key", lambda: _key(model), str):
            return
        if offline:
            self.checks += [Check(name, "skipped", "--offline") for name in ("endpoint", "model")]
        elif (served := self._check("endpoint", lambda: served_models(model), _listed)) is not None and plan:
            self._check("model", lambda: _trial(plan, model, served), str)

    @property
    def ready(self) -> bool:
        """Whether no check failed."""
        return all(check.state != "failed" for check in self.checks)

    def _check(self, name: str, attempt: Callable[[], T], says: Callable[[T], str]) -> T | None:
        try:
            found = attempt()
        except Refusal as refusal:
            self.checks.append(Check(name, "failed", str(refusal)))
            return None
        self.checks.append(Check(name, "ok", says(found)))
        return found

    def _plan(self, settings: Settings, registry: Registry) -> Plan | None:
        def says(plan: Plan) -> str:
            cost = f", about {plan.estimate}" if plan.estimate.tokens else ""
            return f"{counted(plan.episodes, 'episode')} on {counted(len(plan.manifest.arms), 'arm')}{cost}"

        plan = self._check("plan", lambda: make_plan(settings, registry=registry), says)
        self.checks += [Check("plan", "note", note) for note in (plan.notes if plan else ())]
        return plan


def served_models(model: Model) -> list[str]:
    """The models that the endpoint lists, which costs nothing. Refuses if it is down or rejects the key."""
    try:
        return wait_for(asyncio.wait_for(model.provider.models(model.target), _LISTING_SECONDS)) or []
    except TimeoutError:
        raise Refusal(f"{model.target.base_url} does not answer; check the server and base_url") from None
    except Fault as fault:
        raise Refusal(fault.explained(model.scrub)) from None


def check_reachable(player: Model | Player, offline: bool = False) -> None:
    """Refuse a missing key and, unless `offline`, an endpoint that is down or rejects the key."""
    if isinstance(player, Model):
        check_key(player.target)
        if not offline:
            served_models(player)


def dial_reach(source: TaskSource, seed: int) -> dict[str, dict[int, str | None]]:
    """For each standard level of each dial, why it cannot be built on `source`, or None if it can."""

    def obstacle(arm: ArmSpec) -> str | None:
        reason = source.obstacle(arm, seed)
        return reason and (reason.partition(" cannot be built: ")[2] or reason)

    knobs = (source.registry or installed()).knobs
    return {name: {level: obstacle(ArmSpec(name, level)) for level in knobs[name].levels} for name in knobs}


def _understood(settings: Settings, registry: Registry) -> "Reading | None":
    """The user's tools, once their world file has been found sound too."""
    if reading := settings.reading(registry):
        world_that_takes("tools", registry).coverage(reading.toolset)
    return reading


def _plugins(registry: Registry) -> Iterator[Check]:
    broken = [plugin for plugin in registry.plugins if plugin.problem]
    yield Check("plugins", "ok", f"{len(registry.plugins) - len(broken)} loaded")
    for plugin in broken:
        cure = f"mend or uninstall {plugin.package or 'it'}"
        yield Check("plugins", "note", f"{plugin.name} did not load: {plugin.problem}; {cure}")


def _writable(folder: Path) -> Path:
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise Refusal(f"runs cannot be written to {folder}; allow that, or set runs under [output]")
    return folder


def _key(model: Model) -> str:
    check_key(model.target)
    if (variable := model.target.key_variable) is None:
        return f"left to {model.provider.name} to find"
    return f"{variable} is set" if variable else "none is sent"


def _listed(models: list[str]) -> str:
    return f"it lists {counted(len(models), 'model')}" if models else "it lists no models"


def _trial(plan: Plan, model: Model, served: list[str]) -> str:
    """Play two turns of the first seed's longest task. Some servers refuse only the second."""
    seed = plan.manifest.seeds[0]
    bundles = [decode_bundle(plan.tasks.get((arm, seed)) or b"") for arm in plan.manifest.arms]
    bundle, arm = max(zip(bundles, plan.manifest.specs, strict=True), key=lambda p: Conversation(p[0]).size)

    async def call() -> Played:
        budget = Budget(plan.cap, Amount(), Amount(), lambda spent: None)
        async with playing(replace(model, retries=min(model.retries, 1)), budget, _TRIAL_TURNS) as play:
            return await play(bundle, Job(arm, seed))

    try:
        played = wait_for(call())
        if played.failure:
            which = "the second turn failed: " if played.turns else ""
            raise Stop(which + played.failure.reason)
    except Stop as stop:
        unlisted = served and model.target.model not in served
        aside = f" (the endpoint does not list it; {suggest(model.target.model, served)})" if unlisted else ""
        raise Refusal(f"{stop}{aside}") from None
    used = Amount(played.usage.tokens if played.usage else None, played.dollars)
    if played.turns[0].calls:
        return f"it called a tool and took the answer, for {used}"
    if any(finding.clause == LEFT_IN_THE_TEXT for finding in verify(bundle, played.turns).findings):
        return f"it answered, for {used}, but left its call in the text; check the server's tool parser"
    return f"it answered, for {used}, but called no tool, so no second turn was tried"
