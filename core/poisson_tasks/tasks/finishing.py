"""From a draft to a task: its reference solution is played, and must pass."""

from msgspec import UNSET
from msgspec.structs import replace

from poisson_tasks.bundle import CLOSING_REPLY, FORMAT_VERSIONS, Bundle, Call, Spoken, Turn, User
from poisson_tasks.engine import Environment, Rollout
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs import ArmSpec, Draft


def finish(draft: Draft, arm: ArmSpec, arm_id: str, seed: int) -> Bundle:
    """The task that `draft` has become, without its wrong answers and its id."""
    if draft.is_called_off:
        _drop_the_writes(draft)
    calls: list[Call] = []
    replies = []
    for entry in draft.solution:
        if isinstance(entry, Turn):
            replies.append(Spoken(len(calls), entry.content))
        else:
            calls.append(draft.steps[entry].call)
    replies.append(Spoken(len(calls), draft.last_reply))
    world, cues = draft.world, draft.cues
    says_more = len(replies) > 1 or draft.last_reply != CLOSING_REPLY
    is_plain = not (says_more or draft.store or draft.yes or any(tool.forbidden for tool in draft.block))
    bundle = Bundle(
        format_version=FORMAT_VERSIONS[0] if is_plain and not draft.is_called_off else FORMAT_VERSIONS[1],
        arm_id=arm_id,
        seed=seed,
        split=arm.split,
        generator_version=arm.generator_version or world.versions[-1],
        strictness=arm.strictness,
        world=f"{world.name}:{world.scenario}" if world.scenario else world.name,
        system_prompt=draft.system_prompt,
        history=tuple(draft.history),
        spans=draft.spans,
        tools=tuple(draft.block),
        idiom=draft.idiom,
        steps=tuple(draft.steps.values()),
        reference_calls=tuple(calls),
        store=draft.store or UNSET,
        user=User(cues, draft.yes) if cues or draft.yes else UNSET,
        closing=draft.closing or UNSET,
        reference_replies=tuple(replies) if says_more else UNSET,
        asks_for=draft.asks_for or UNSET,
        job=draft.job or UNSET,
        case=draft.case or UNSET,
        statements=draft.statements or UNSET,
    )
    return _solved(bundle)


def _drop_the_writes(draft: Draft) -> None:
    """Turn every write that the job leads to into a stray, and end the solution before the first."""
    writers = {tool.name for tool in draft.block if tool.writes}
    writes = [s for s in draft.steps.values() if s.role in ("goal", "beyond") and s.tool in writers]
    names = [step.name for step in writes]
    first = next((place for place, entry in enumerate(draft.solution) if entry in names), len(draft.solution))
    dropped = [draft.steps[entry] for entry in draft.solution[first:] if isinstance(entry, str)]
    for step in (*writes, *(step for step in dropped if step.role == "goal")):
        draft.change(step, role="stray", called_off=step.role == "goal")
    del draft.solution[first:]
    draft.store = draft.store and replace(draft.store, goal=())


def _solved(bundle: Bundle) -> Bundle:
    """`bundle` with the answers that its reference gets, provided that the reference passes."""
    if bundle.closing or bundle.statements or (bundle.user and bundle.user.cues):
        rollout = Rollout(bundle)
        turns = [rollout.play(turn) for turn in bundle.reference_turns]
        observations = tuple([turn.answers[0] for turn in turns if turn.calls])
        findings = rollout.verdict().findings
    else:
        # No reply counts, so the calls alone are quicker to play.
        environment = Environment(bundle)
        observations = tuple([environment.call(*call) for call in bundle.reference_calls])
        findings = environment.verdict().findings
    if findings:
        raise Refusal(f"its reference fails on seed {bundle.seed}: {findings[0]}")
    return replace(bundle, reference_observations=observations)
