"""The plan: every task generated and every contrast checked, with what it will cost, before any spend."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import UNSET

from poisson_tasks.files import read_text
from poisson_tasks.knobs import ArmSpec, arm_id, dials_of, varied_knob
from poisson_tasks.knobs.worlds import worlds_of
from poisson_tasks.models.model import Model, model_of
from poisson_tasks.models.prices import Price
from poisson_tasks.models.tariff import Tariff
from poisson_tasks.registry import Registry, installed
from poisson_tasks.runs.costing import cap_for, cap_notes, estimates, price_notes
from poisson_tasks.runs.coverage import coverage_fields
from poisson_tasks.runs.estimate import Expectation, expectation_of
from poisson_tasks.runs.jobs import Job, Player
from poisson_tasks.runs.journal import run_path
from poisson_tasks.runs.records import RUN_FORMAT_VERSION, SHARED_TOOLS_FORMAT, Amount, Dial, Manifest
from poisson_tasks.runs.shelf import Shelf
from poisson_tasks.runs.shortfalls import shortfall_notes
from poisson_tasks.runs.survey import Survey
from poisson_tasks.settings.settings import Settings
from poisson_tasks.tasks import TaskSource, allowance


class Calls(NamedTuple):
    """Model calls in all: if every episode is solved at once, as expected, and if none ever stops."""

    fewest: int
    expected: int
    most: int


@dataclass(frozen=True)
class Plan:
    """What a run will do. Nothing has been written or called yet."""

    settings: Settings
    survey: Survey
    manifest: Manifest
    player: Model | Player
    episodes: int
    calls: Calls
    #: By arm id.
    expectations: dict[str, Expectation]
    estimate: Amount
    #: The estimate if no prompt were cached.
    uncached: Amount
    cap: Amount
    notes: list[str]
    #: What tells it from the other plans that are played with it.
    label: str | None = None

    @property
    def source(self) -> TaskSource:
        """What generates its tasks."""
        return self.survey.source

    @property
    def tasks(self) -> Shelf:
        """Its tasks, as they will be stored."""
        return self.survey.tasks

    @property
    def tariff(self) -> Tariff:
        """The model's prices."""
        return self.player.tariff if isinstance(self.player, Model) else Tariff(self.player.price)

    @property
    def price(self) -> Price | None:
        """The model's price, if it is known."""
        return self.tariff.expected

    @property
    def scrub(self) -> Callable[[str], str]:
        """A function that takes the key out of a text."""
        return self.player.scrub if isinstance(self.player, Model) else str

    def path(self, name: str | None = None, again: bool = False) -> Path:
        """Where it is played: in the run `name`, or else in its latest run. `again` is a new run."""
        return run_path(self.settings.runs_folder(), self.manifest, name, again, self.label)

    def jobs(self) -> Iterator[Job]:
        """Seed by seed across the arms, so that a stopped run is balanced and prompt caches hit."""
        for seed in self.manifest.seeds:
            for attempt in range(1, self.manifest.attempts + 1):
                for arm in self.manifest.specs:
                    yield Job(arm, seed, attempt)


def at_once(plans: Sequence[Plan]) -> int:
    """The episodes in flight when `plans` are played together. Their models may well share a server."""
    return min(plan.player.concurrency for plan in plans)


def make_plan(
    settings: Settings,
    *,
    expected: Mapping[str, Expectation] | None = None,
    registration: tuple[str, str] | None = None,
    purpose: str | None = None,
    episodes: int | None = None,
    player: Player | None = None,
    registry: Registry | None = None,
    advance: Callable[[int], None] = lambda count: None,
    like: Plan | None = None,
) -> Plan:
    """The plan of `settings`, or a refusal. `advance` is told of each seed that has been checked.

    `expected` is what has been measured, by arm id, and `registration` the name and hash of one. A caller
    that picks its own jobs gives a `purpose`, which keeps its run apart, and the most `episodes` it plays.
    `like` is a plan of the very same tasks, which are then not generated again.
    """
    registry = registry or installed()
    if player and settings.limits.concurrency:
        player = player._replace(concurrency=settings.limits.concurrency)
    chosen = player or model_of(settings, registry)
    described = _described(chosen)
    survey = like.survey if like else Survey(settings, registry, advance)
    source, arms = survey.source, survey.arms
    if isinstance(chosen, Model):
        chosen = replace(chosen, target=replace(chosen.target, most_tools=survey.most_tools))
        described = _described(chosen)  # So many tools may take another API.
    world = source.world_for(arms)
    most_calls = settings.limits.max_model_calls or allowance(survey.longest)
    ids = [arm_id(arm, registry) for arm in arms]
    knobs = {arm.knob: varied_knob(arm, registry) for arm in arms}
    manifest = Manifest(
        format_version=SHARED_TOOLS_FORMAT if source.tools else RUN_FORMAT_VERSION,
        name="",
        started="",
        arms=tuple(ids),
        specs=tuple(arms),
        dials={name: Dial(knob.varies, knob.tests_stopping) for name, knob in knobs.items()},
        seeds=tuple(settings.seeds()),
        attempts=settings.attempts(),
        strictness=settings.measure.strictness,
        split=settings.tasks.split,
        generator_version=str(arms[0].generator_version),
        world=world.name,
        max_model_calls=most_calls,
        tasks_id=survey.digest.hexdigest(),
        purpose=purpose,
        plugins=_plugins(arms, world.name, chosen, registry),
        registration=registration[0] if registration else None,
        registration_id=registration[1] if registration else None,
        shortfalls=survey.shortfalls or UNSET,
        **described,
        **_provenance(source),
        **coverage_fields(world.coverage(source.tools), survey.asked),
    )
    tasks = len(arms) * len(manifest.seeds)
    episodes = episodes or tasks * manifest.attempts
    expectations = {
        id: (expected or {}).get(id) or expectation_of(sample, most_calls, settings.decoding.max_tokens)
        for id, sample in zip(ids, zip(*survey.sample, strict=True), strict=True)
    }
    each = episodes / len(arms)
    fewest, most = min(round(survey.calls * episodes / tasks), episodes * most_calls), episodes * most_calls
    usual = round(each * sum(expectation.calls for expectation in expectations.values()))
    calls = Calls(fewest, min(max(fewest, usual), most), most)
    estimate = uncached = cap = Amount()
    notes = []
    if isinstance(chosen, Model) and not manifest.scripted:
        estimate, uncached = estimates(list(expectations.values()), survey, each, chosen.tariff)
        cap = cap_for([uncached], settings.limits)
        cap = cap if chosen.tariff.ceiling else Amount(cap.tokens)
        notes = [*price_notes(chosen, settings), *cap_notes(estimate, cap)]
        notes += survey.window_notes(chosen.context_window)
        notes += chosen.provider.notes(chosen.target, survey.tools())
    notes += shortfall_notes(survey.shortfalls)
    if survey.longest >= most_calls:
        needed = f"the longest solution takes {survey.longest + 1} with its reply"
        notes.append(f"max_model_calls is {most_calls}, and {needed}: one call at a time cannot pass it")
    plan = Plan(
        settings, survey, manifest, chosen, episodes, calls, expectations, estimate, uncached, cap, notes
    )
    return chosen.review(plan) if isinstance(chosen, Player) and chosen.review else plan


def _described(player: Model | Player) -> dict[str, Any]:
    if isinstance(player, Player):
        return {"provider": player.provider, "model": player.model, "code_id": player.code_id or UNSET}
    provider, target = player.provider, player.target
    return {
        "provider": provider.name,
        "model": target.model,
        "endpoint": target.base_url,
        "scripted": provider.scripted,
        "decoding": provider.decoding(target),
        "reply_ceiling": UNSET if provider.scripted else target.reply_ceiling,
    }


def _provenance(source: TaskSource) -> dict[str, Any]:
    def hashed(text: str | None) -> str | None:
        return sha256(text.encode()).hexdigest()[:16] if text else None

    return {
        "salt_id": hashed(source.salt),
        "system_prompt_id": hashed(source.system_prompt),
        "tool_set": getattr(source.tools, "name", None),
        "tool_set_id": getattr(source.tools, "fingerprint", None),
        "world_file_id": hashed(read_text(Path(source.world_file))) if source.world_file else UNSET,
    }


def _plugins(arms: list[ArmSpec], world: str, player: Model | Player, registry: Registry) -> dict[str, str]:
    used = [registry.knobs.owners[knob.name] for arm in arms for knob, _ in dials_of(arm, registry)]
    used.append(worlds_of(registry).owners[world])
    if isinstance(player, Model):
        used.append(registry.providers.owners[player.provider.name])
    return dict(sorted((plugin.package or plugin.name, plugin.version) for plugin in used))
