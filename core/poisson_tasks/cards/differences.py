"""What differed between two runs, a sentence each: their settings, their tools and their tasks."""

from collections.abc import Iterator

from poisson_tasks.cards.card import Card
from poisson_tasks.cards.pairing import Shared
from poisson_tasks.jsontext import dumps
from poisson_tasks.text import brief, counted, listed

_MAY_DIFFER = {
    "provider": "provider",
    "model": "model",
    "endpoint": "endpoint",
    "system_prompt_id": "system prompt",
    "attempts": "attempts",
    "max_model_calls": "allowance of calls",
    "strictness": "strictness",
    "world_file_id": "world file",
}


def differences(card: Card, baseline: Card, shared: list[Shared]) -> Iterator[str]:
    """How `card` differs from `baseline`, with which it has these `shared` arms."""
    before, after = (
        {name: getattr(side.run, field) or None for field, name in _MAY_DIFFER.items()}
        | side.run.decoding
        | {"ceiling on a reply": side.run.reply_ceiling or None}
        | side.run.plugins
        for side in (baseline, card)
    )
    for name in before | after:
        if before.get(name) != after.get(name):
            yield f"{name}: {_shown(before.get(name))}, now {_shown(after.get(name))}"
    if of_tools := list(_of_tools(card, baseline, shared)):
        yield from of_tools
    elif card.run.tool_set_id != baseline.run.tool_set_id:
        yield "the names or schemas of the tools"
    if changed := sum(one.task_id != other.task_id for arm in shared for one, other in arm.pairs):
        yield f"the content of {counted(changed, 'paired task')}"
    if reworded := sum(len(arm.reworded) for arm in shared):
        yield f"left out, since the request is another: {counted(reworded, 'task')}"
    matched = sum(len(arm.pairs) + len(arm.reworded) for arm in shared)
    for one, other, levels in (
        (baseline, card, [arm.before for arm in shared]),
        (card, baseline, [arm.after for arm in shared]),
    ):
        if arms := [arm for arm in one.run.arms if arm not in other.run.arms]:
            yield f"left out, since only {one.name} has them: {' '.join(arms)}"
        if tasks := sum(len(level.tasks) for level in levels) - matched:
            yield f"left out, since only {one.name} has them: {counted(tasks, 'task')}"
    if not baseline.complete:
        yield f"{baseline.name} is incomplete"


def _of_tools(card: Card, baseline: Card, shared: list[Shared]) -> Iterator[str]:
    if not (card.tools and baseline.tools):
        return
    before, after = ({row.name: row for row in side.tools or ()} for side in (baseline, card))
    jobs = {(one.tool, other.tool) for arm in shared for one, other in (*arm.pairs, *arm.reworded)}
    renamed = {
        new: old
        for old, new in sorted(jobs, key=str)
        if old and new and old not in after and new not in before
    }
    kept = [(before[was], row) for name, row in after.items() if (was := renamed.get(name, name)) in before]
    seen = [
        (old, new)
        for old, new in kept
        if old.schema_id and new.schema_id and (old.tool == new.tool or not new.case)
    ]
    changes = {
        f"{card.row_noun}s renamed": [f"{old} to {new}" for new, old in renamed.items()],
        f"{card.row_noun}s added": [name for name in after if name not in before and name not in renamed],
        f"{card.row_noun}s removed": [
            name for name in before if name not in after and name not in renamed.values()
        ],
        "descriptions changed": [new.tool for old, new in seen if old.description_id != new.description_id],
        "schemas changed": [new.tool for old, new in seen if old.schema_id != new.schema_id],
    }
    if card.run.tool_set_id == baseline.run.tool_set_id and card.row_noun == "tool":
        # The same tools are on offer, whichever of them were asked for.
        del changes[f"{card.row_noun}s added"], changes[f"{card.row_noun}s removed"]
    yield from (
        f"{what}: {listed([*dict.fromkeys(names)], most=20)}" for what, names in changes.items() if names
    )


def _shown(value: object) -> str:
    return "unset" if value is None else brief(value if isinstance(value, str) else dumps(value))
