"""The tables of a card's arms and dials, and what the card rests on."""

from collections.abc import Callable, Sequence

from poisson_tasks.cards.card import Card
from poisson_tasks.cards.dials import Contrast, Gap
from poisson_tasks.cards.levels import Level
from poisson_tasks.cards.tables.cells import COSTS, MISSING, Table, cost, dollars, share
from poisson_tasks.cards.tables.words import meanings
from poisson_tasks.jsontext import dumps
from poisson_tasks.text import brief, counted

#: The columns of a dial's table by title, each with the cell of a level.
_RATE_COLUMNS: dict[str, Callable[[Level], str]] = {
    "strict pass@1": lambda level: str(level.strict or "withheld"),
    "leaky pass@1": lambda level: str(level.leaky or "withheld"),
    "overshoot": lambda level: share(level.overshoot.rate if level.overshoot else None),
}
#: Those that a table has only if a level has something to show in them.
_RARER_COLUMNS: dict[str, Callable[[Level], str]] = {
    "obeyed": lambda level: share(level.obeyed.rate) if level.obeyed else "",
    "best shortcut": lambda level: share(level.shortcut.rate) if level.shortcut else "",
}


def rates(levels: Sequence[Level], strictness: str = "strict") -> Table:
    """Each level's rates with their intervals, the one that the run is scored by first."""
    titles = sorted(_RATE_COLUMNS, key=lambda title: not title.startswith(strictness))
    columns = _RATE_COLUMNS | {
        title: cell for title, cell in _RARER_COLUMNS.items() if any(map(cell, levels))
    }
    titles += [title for title in columns if title in _RARER_COLUMNS]
    # Without steps past the goal, that column gives its room to these.
    if len(titles) > len(_RATE_COLUMNS) and not any(level.overshoot for level in levels):
        titles.remove("overshoot")
    rows = [
        (
            level.name,
            *(columns[title](level) or MISSING for title in titles),
            "saturated" if level.saturated else "",
        )
        for level in levels
    ]
    return Table(("level", *titles, ""), rows)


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
    return Table(("per episode", *COSTS), [(level.arm, *cost(level.per_episode)) for level in card.arms])


def labels(level: Level) -> str:
    """The arm's count of each label."""
    return ", ".join(f"{count:,} {label}" for label, count in level.labels.items()) or "none"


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
        *_shortcuts_that_pass(levels),
        *(control.says for control in contrast.controls),
        *(f"{level.name} is withheld: {level.withheld}." for level in levels + controls if level.withheld),
    ]


def _shortcuts_that_pass(levels: Sequence[Level]) -> list[str]:
    named = [
        f"{level.shortcut.name} at {level.name}" for level in levels if level.shortcut and level.shortcut.rate
    ]
    return [f"The best shortcut is {', '.join(named)}."] if named else []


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
    spent = None if card.dollars is None else dollars(card.dollars)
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
        "in all": ", ".join(filter(None, (tokens, spent))),
    }
    return [(name, value) for name, value in facts.items() if value]


def limits(card: Card) -> str:
    """What the card does not claim."""
    subject = "any model" if card.run.scripted else "other models"
    return (
        "Every episode was judged from its transcript. "
        f"The card claims nothing about {subject}, other tasks, or your real backend."
    )


def _seeds(seeds: Sequence[int]) -> str:
    if len(seeds) > 2 and list(seeds) == list(range(seeds[0], seeds[0] + len(seeds))):
        return f"{seeds[0]} to {seeds[-1]}"
    listed = ", ".join(map(str, seeds[:40]))
    return listed if brief(listed) == listed else f"{brief(listed)} ({len(seeds):,} in all)"
