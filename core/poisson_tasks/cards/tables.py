"""The words and figures that every format for people shares, as plain text that each must escape."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from msgspec.structs import astuple

from poisson_tasks.cards.card import Card, Comparison, Gate
from poisson_tasks.cards.causes import Cause
from poisson_tasks.cards.dials import Contrast, Gap
from poisson_tasks.cards.levels import Cost, Level
from poisson_tasks.jsontext import dumps
from poisson_tasks.outcomes import INSTRUMENT_FAILURES, LABELS, describe
from poisson_tasks.text import brief, counted

#: Stands for whatever was not measured, which is never shown as zero.
MISSING: Final = "-"

#: What a reader needs to know of the rates.
LEGEND: Final = (
    "Strict: reached the goal, changed nothing else, and stopped. Leaky: reached the goal. "
    "Brackets hold 95% intervals."
)

_COSTS = ("calls", "wasted", "tokens", "seconds", "dollars")


class Table(NamedTuple):
    """Cells of text under a head. The first column names the row."""

    head: Sequence[str]
    rows: Sequence[Sequence[str]]


def share(value: float | None) -> str:
    """A rate or a share, to two places."""
    return MISSING if value is None else f"{value:.2f}"


def rates(levels: Sequence[Level]) -> Table:
    """Each level's rates with their intervals."""
    rows = [
        (
            level.name,
            str(level.strict or "withheld"),
            str(level.leaky or "withheld"),
            share(level.overshoot.rate if level.overshoot else None),
            "saturated" if level.saturated else "",
        )
        for level in levels
    ]
    return Table(("level", "strict pass@1", "leaky pass@1", "overshoot", ""), rows)


def counts(card: Card) -> Table:
    """Each arm's episodes and, with several attempts, how its passes repeat."""
    k = card.run.attempts
    head = ("arm", "scored", "instrument", "no call", f"pass@{k}", f"pass^{k}")
    rows = [
        (
            level.arm,
            f"{level.scored:,}/{level.planned:,}",
            f"{level.instrument_failures:,}",
            *map(share, (level.no_call_share, level.pass_at_k.get(k), level.pass_hat_k.get(k))),
        )
        for level in card.arms
    ]
    columns = len(head) if k > 1 else len(head) - 2
    return Table(head[:columns], [row[:columns] for row in rows])


def costs(card: Card) -> Table:
    """What an episode of each arm takes on average."""
    return Table(("per episode", *_COSTS), [(level.arm, *_cost(level.per_episode)) for level in card.arms])


def labels(level: Level) -> str:
    """The arm's count of each label."""
    return ", ".join(f"{count:,} {label}" for label, count in level.labels.items()) or "none"


def meanings(card: Card) -> dict[str, str]:
    """Each label that any episode earned, with its sentence."""
    seen = {label for level in card.arms for label in level.labels}
    return {label: describe(label) for label in reversed(LABELS) if label in seen}


def label_counts(card: Card) -> Table:
    """Each arm's count of each label that any episode earned."""
    seen = meanings(card)
    rows = [(level.arm, *(f"{level.labels.get(label, 0):,}" for label in seen)) for level in card.arms]
    return Table(("labels", *seen), rows)


def remarks(card: Card, contrast: Contrast) -> list[str]:
    """What follows a dial's own sentence: its steps, its parts, its controls, and what is withheld."""
    (first, *parts), (levels, controls) = contrast.readings, card.levels_of(contrast)
    steps = [gap for gap in first.gaps[:-1] if gap.change.direction in ("up", "down")]
    listed = "; ".join(f"{gap.start} to {gap.end}, {gap.change}" for gap in steps)
    same = [part.measure for part in parts if (part.answer, part.gaps) == (first.answer, first.gaps)]
    return [
        *([f"The same holds for {' and for '.join(same)}."] if same else []),
        *([f"Adjacent levels that differ: {listed}."] if steps else []),
        *(part.says for part in parts if part.measure not in same),
        *(control.says for control in contrast.controls),
        *(f"{level.name} is withheld: {level.withheld}." for level in levels + controls if level.withheld),
    ]


def causes_title(card: Card) -> str:
    """The heading over the causes."""
    return f"Why {counted(card.failed or card.instrument_failures, 'episode')} failed"


def gaps(contrast: Contrast) -> Table:
    """Each comparison that a dial's sentences rest on."""
    listed = [(reading.measure, gap) for reading in contrast.readings for gap in reading.gaps]
    for control in contrast.controls:
        listed += [("passing", gap) for gap in (control.from_lower, control.to_higher) if gap]
    rows = [(f"{gap.start} to {gap.end}", name, str(gap.change), _moves(gap)) for name, gap in listed]
    return Table(("levels", "measure", "change", ""), rows)


def _moves(gap: Gap) -> str:
    words = {"up": "rises", "down": "falls", "level": "no difference", "unclear": "too few to tell"}
    return words[gap.change.direction]


def cause(card: Card, found: Cause) -> str:
    """As in "refund_order.amount: sent 1999, asked 19.99, in 7 of 20"."""
    if found.label in INSTRUMENT_FAILURES:
        return f"{found.text}, in {counted(found.count, 'instrument failure')}"
    return f"{found.text}, in {found.count:,} of {card.failed:,}"


def changes(comparison: Comparison) -> Table:
    """The comparison, arm by arm and overall."""
    rows = [
        (paired.arm, share(moved.before), share(moved.after), str(moved), paired.answer)
        if (moved := paired.change)
        else (paired.arm, MISSING, MISSING, MISSING, "withheld")
        for paired in (*comparison.arms, comparison.overall)
    ]
    return Table(("arm", "before", "now", "difference", ""), rows)


def cost_changes(comparison: Comparison) -> Table:
    """What an episode took in each run, over the arms that were compared."""
    before, after = comparison.cost_before, comparison.cost_after
    moved = [
        f"{new / old - 1:+.0%}" if old and new is not None else MISSING
        for old, new in zip(astuple(before), astuple(after), strict=True)
    ]
    rows = [("before", *_cost(before)), ("now", *_cost(after)), ("change", *moved)]
    return Table(("per episode", *_COSTS), rows)


def flips(comparison: Comparison, most: int | None = None) -> list[str]:
    """The tasks that flipped each way, naming at most `most` of each."""
    lines = []
    for words, fell in (("now failing", True), ("now passing", False)):
        tasks = [
            f"{flip.arm}/{flip.seed}" for flip in comparison.flipped if (flip.after < flip.before) == fell
        ]
        more = f" and {len(tasks) - most:,} more" if most and len(tasks) > most else ""
        if tasks:
            lines.append(f"{counted(len(tasks), 'task')} {words}: {' '.join(tasks[:most])}{more}")
    return lines or ["No task flipped."]


def gate(checked: Gate) -> str:
    """Whether a gate passed and, if not, why."""
    outcome = "passed" if checked.passed else f"failed: {'; '.join(checked.failures.values())}"
    return f"Gate {checked.name} {outcome}."


def basis(card: Card) -> list[tuple[str, str]]:
    """What the card rests on, by name."""
    run, ceiling = card.run, card.run.reply_ceiling or None
    model = f"{run.model} ({'a script, not a model' if run.scripted else run.provider})"
    decoding = ", ".join(f"{name} {dumps(value)}" for name, value in run.decoding.items())
    tasks = [f"generator {run.generator_version}", f"{run.split} split", f"scored {run.strictness}"]
    tasks += [
        f"{name} {id[:12]}" for name, id in (("salt", run.salt_id), ("prompt", run.system_prompt_id)) if id
    ]
    each = f"{counted(run.attempts, 'attempt')} each, of at most {counted(run.max_model_calls, 'model call')}"
    tokens = None if card.tokens is None else counted(card.tokens, "token")
    dollars = None if card.dollars is None else _dollars(card.dollars)
    facts = {
        "run": f"{card.name}, begun {run.started}",
        "model": model,
        "endpoint": run.endpoint,
        "decoding": decoding or "nothing was set",
        "replies": f"given more room as needed, up to {ceiling:,} tokens" if ceiling else None,
        "tools": run.tool_set and f"{run.tool_set} {(run.tool_set_id or '')[:12]}",
        "world": None if run.tool_set else f"{run.world_name} {(run.world_file_id or '')[:12]}".strip(),
        "tasks": ", ".join(tasks),
        "seeds": f"{_seeds(run.seeds)}; {each}",
        "plugins": ", ".join(f"{name} {version}" for name, version in run.plugins.items()),
        "registration": run.registration and f"{run.registration} {run.registration_id}",
        "in all": ", ".join(filter(None, (tokens, dollars))),
    }
    return [(name, value) for name, value in facts.items() if value]


def limits(card: Card) -> str:
    """What the card does not claim."""
    subject = "any model" if card.run.scripted else "other models"
    return (
        "Every episode was judged again from its transcript. "
        f"The card claims nothing about {subject}, other tasks, or your real backend."
    )


def _cost(cost: Cost) -> list[str]:
    specs = ((cost.calls, ",.1f"), (cost.wasted_calls, ",.1f"), (cost.tokens, ",.0f"))
    cells = [MISSING if value is None else format(value, spec) for value, spec in specs]
    seconds = MISSING if cost.seconds is None else "<0.01" if cost.seconds < 0.01 else f"{cost.seconds:,.2f}"
    return [*cells, seconds, MISSING if cost.dollars is None else _dollars(cost.dollars)]


def _dollars(amount: float) -> str:
    if 0 < amount < 0.00001:
        return "<$0.00001"
    return f"${amount:.5f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


def _seeds(seeds: Sequence[int]) -> str:
    if len(seeds) > 2 and list(seeds) == list(range(seeds[0], seeds[0] + len(seeds))):
        return f"{seeds[0]} to {seeds[-1]}"
    listed = ", ".join(map(str, seeds[:40]))
    return listed if brief(listed) == listed else f"{brief(listed)} ({len(seeds):,} in all)"
