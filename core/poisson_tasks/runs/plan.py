"""The plan: every task generated and every contrast checked, with what it will cost, before any spend."""

import tempfile
import weakref
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import UNSET

from poisson_tasks.bundle import Bundle, Tool
from poisson_tasks.errors import Refusal
from poisson_tasks.files import read_text
from poisson_tasks.jsontext import encode
from poisson_tasks.knobs import ArmSpec, arm_id, dials_of, varied_knob
from poisson_tasks.knobs.worlds import worlds_of
from poisson_tasks.models.conversation import Conversation
from poisson_tasks.models.model import Model, model_of
from poisson_tasks.models.prices import Price
from poisson_tasks.registry import Registry, installed
from poisson_tasks.runs.coverage import coverage_fields
from poisson_tasks.runs.estimate import Expectation, cap_for, expectation_of
from poisson_tasks.runs.jobs import Job, Player
from poisson_tasks.runs.records import Amount, Dial, Manifest
from poisson_tasks.runs.shelf import Shelf
from poisson_tasks.settings.settings import Settings
from poisson_tasks.tasks import TaskSource, allowance, checked_tasks

_SAMPLED_SEEDS = 3
_IN_MEMORY = 8 << 20


class Calls(NamedTuple):
    """Model calls in all: if every episode is solved at once, as expected, and if none ever stops."""

    fewest: int
    expected: int
    most: int


@dataclass(frozen=True)
class Plan:
    """What a run will do. Nothing has been written or called yet."""

    settings: Settings
    source: TaskSource
    manifest: Manifest
    player: Model | Player
    episodes: int
    calls: Calls
    #: By arm id.
    expectations: dict[str, Expectation]
    estimate: Amount
    cap: Amount
    notes: list[str]
    tasks: Shelf

    @property
    def price(self) -> Price | None:
        """The model's price, if it is known."""
        return self.player.price if isinstance(self.player, Model) else None

    @property
    def scrub(self) -> Callable[[str], str]:
        """A function that takes the key out of a text."""
        return self.player.scrub if isinstance(self.player, Model) else str

    def jobs(self) -> Iterator[Job]:
        """Seed by seed across the arms, so that a stopped run is balanced and prompt caches hit."""
        for seed in self.manifest.seeds:
            for attempt in range(1, self.manifest.attempts + 1):
                for arm in self.manifest.specs:
                    yield Job(arm, seed, attempt)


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
) -> Plan:
    """The plan of `settings`, or a refusal. `advance` is told of each seed that has been checked.

    `expected` is what has been measured, by arm id, and `registration` the name and hash of one. A caller
    that picks its own jobs gives a `purpose`, which keeps its run apart, and the most `episodes` it plays.
    """
    registry = registry or installed()
    if player and settings.limits.concurrency:
        player = player._replace(concurrency=settings.limits.concurrency)
    chosen = player or model_of(settings, registry)
    described = _described(chosen)
    source, arms = settings.task_source(registry), settings.arms(registry)
    survey = _Survey(settings, source, arms, advance)
    if isinstance(chosen, Model):
        chosen = replace(chosen, target=replace(chosen.target, most_tools=survey.most_tools))
        described = _described(chosen)  # So many tools may take another API.
    world = source.world_for(arms)
    most_calls = settings.limits.max_model_calls or allowance(survey.longest)
    ids = [arm_id(arm, registry) for arm in arms]
    knobs = {arm.knob: varied_knob(arm, registry) for arm in arms}
    manifest = Manifest(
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
    estimate = cap = Amount()
    notes = []
    if isinstance(chosen, Model) and not manifest.scripted:
        estimate = _estimate(expectations, each, chosen)
        cap = cap_for(estimate, settings.limits)
        notes = [*_cost_notes(chosen, settings, estimate, cap), *_window_notes(chosen, survey)]
        notes += chosen.provider.notes(chosen.target, list(survey.tools.values()))
    if survey.longest >= most_calls:
        needed = f"the longest solution takes {survey.longest + 1} with its reply"
        notes.append(f"max_model_calls is {most_calls}, and {needed}: one call at a time cannot pass it")
    return Plan(
        settings, source, manifest, chosen, episodes, calls, expectations, estimate, cap, notes, survey.tasks
    )


class _Survey:
    """One pass over all tasks. They are kept, in a nameless file once they are many, for the run to use."""

    def __init__(
        self, settings: Settings, source: TaskSource, arms: list[ArmSpec], advance: Callable[[int], None]
    ) -> None:
        file = tempfile.SpooledTemporaryFile(_IN_MEMORY, dir=str(settings.path(".")))  # noqa: SIM115
        self.tasks = Shelf(file)
        weakref.finalize(self.tasks, file.close)
        self.digest = sha256()
        self.sample: list[list[Bundle]] = []
        #: By arm id, the task that takes most bytes, and how many.
        self.largest: dict[str, tuple[int, Bundle]] = {}
        #: One of each tool that an arm offers, by the arm's id and the tool's name in reports.
        self.tools: dict[tuple[str, str], Tool] = {}
        self.asked: set[str] = set()
        self.longest = self.calls = self.most_tools = 0
        for bundles in checked_tasks(source, arms, settings.seeds()):
            for bundle in bundles:
                self.tasks.add((bundle.arm_id, bundle.seed), line := encode(bundle) + b"\n")
                if len(line) > self.largest.get(bundle.arm_id, (0,))[0]:
                    self.largest[bundle.arm_id] = len(line), bundle
                self.digest.update(bundle.task_id.encode())
                self.tools |= {(bundle.arm_id, tool.family or tool.name): tool for tool in bundle.tools}
                self.asked.add(bundle.asks_for or "")
                self.most_tools = max(self.most_tools, len(bundle.tools))
                self.longest = max(self.longest, bundle.reference_length)
                self.calls += bundle.reference_length + 1
            if len(self.sample) < _SAMPLED_SEEDS:
                self.sample.append(bundles)
            advance(1)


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


def _estimate(expectations: dict[str, Expectation], each: float, model: Model) -> Amount:
    tokens = each * sum(known.prompt_tokens + known.completion_tokens for known in expectations.values())
    if model.price is None:
        return Amount(round(tokens))
    return Amount(round(tokens), each * sum(known.dollars(model.price) for known in expectations.values()))


def _cost_notes(model: Model, settings: Settings, estimate: Amount, cap: Amount) -> Iterator[str]:
    if model.retired:
        yield model.retired
    if settings.limits.spend_cap and model.price is None:
        if not settings.limits.token_cap:
            cure = "give `init` its --price, or cap the run with --token-cap"
            raise Refusal(f"the price of {model} is unknown, so a cap in dollars cannot hold; {cure}")
        yield "the price is unknown, so only the cap in tokens holds"
    pairs = (estimate.tokens, cap.tokens), (estimate.dollars, cap.dollars)
    if any(most is not None and (expected or 0) > most for expected, most in pairs):
        yield "the estimate is over the cap, so the run will likely stop early; raising the cap resumes it"


def _window_notes(model: Model, survey: _Survey) -> Iterator[str]:
    if (window := model.context_window) is None:
        return
    openings = {id: Conversation(bundle) for id, (_, bundle) in survey.largest.items()}
    # No task has a token for every two bytes, and the tokenizer is slow to load.
    counts = {id: opening.count_tokens() for id, opening in openings.items() if opening.size > 2 * window}
    if over := [f"{id} opens with about {count:,} tokens" for id, count in counts.items() if count > window]:
        cure = "such episodes cannot be scored, so raise the window or lower the level"
        yield f"the context window is {window:,} tokens, and {', '.join(over)}: {cure}"
