"""Two runs, paired by arm and seed. A card holds each task's counts, so no records are needed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import astuple

from poisson_tasks.cards.card import Card, Comparison, Flip, Paired, Standing
from poisson_tasks.cards.levels import Cost, Level, TaskResult
from poisson_tasks.cards.statistics import GAP, Direction, change, mean, rounded
from poisson_tasks.errors import Refusal
from poisson_tasks.jsontext import dumps
from poisson_tasks.text import brief, counted

#: Where these differ, the same arm and seed is another task.
_MUST_AGREE = {
    "world_name": "worlds",
    "world_file_id": "world files",
    "generator_version": "generator versions",
    "split": "splits",
    "salt_id": "salts",
    "tool_set_id": "tool sets",
}
_MAY_DIFFER = {
    "provider": "provider",
    "model": "model",
    "endpoint": "endpoint",
    "system_prompt_id": "system prompt",
    "attempts": "attempts",
    "max_model_calls": "allowance of calls",
    "strictness": "strictness",
}
_STANDINGS: dict[Direction, Standing] = {
    "up": "better",
    "down": "worse",
    "level": "no difference",
    "unclear": "too few to tell",
}


class _Shared(NamedTuple):
    """An arm that both runs have, and the tasks that both have scored."""

    before: Level
    after: Level
    tasks: list[tuple[TaskResult, TaskResult]]

    def rates(self, strictness: str) -> list[tuple[float, float]]:
        return [(before.share(strictness), after.share(strictness)) for before, after in self.tasks]

    @property
    def withheld(self) -> str | None:
        if self.before.withheld and not self.after.withheld:
            return f"in the baseline, {self.before.withheld}"
        return self.after.withheld or (None if self.tasks else "no task was scored in both runs")


def unpairable(card: Card, baseline: Card) -> str | None:
    """Why the two runs cannot be paired, or None if they can."""
    ours, theirs = card.run, baseline.run
    for field, what in _MUST_AGREE.items():
        if getattr(ours, field) != getattr(theirs, field):
            return f"they have different {what}, so their tasks are not the same"
    if set(ours.arms).isdisjoint(theirs.arms):
        return f"they share no arm ({brief(' '.join(ours.arms))} against {brief(' '.join(theirs.arms))})"
    return "they share no seed" if set(ours.seeds).isdisjoint(theirs.seeds) else None


def compare(card: Card, baseline: Card) -> Card:
    """`card` with its `comparison` against `baseline`, on `card`'s strictness."""
    if reason := unpairable(card, baseline):
        cure = "run both on the same tasks"
        raise Refusal(f"{card.name} and {baseline.name} cannot be paired: {reason}; {cure}")
    strictness = card.run.strictness
    shared = [_share(baseline.arm(level.arm), level) for level in card.arms if level.arm in baseline.run.arms]
    usable = [arm for arm in shared if not arm.withheld]
    pairs = {arm.after.arm: arm.rates(strictness) for arm in usable}
    every_pair = [pair for rates in pairs.values() for pair in rates]
    seeds = [task.seed for arm in usable for task, _ in arm.tasks]
    overall = _paired("overall", every_pair, None if usable else "no arm has a rate in both runs", seeds)
    regressed = tuple(
        arm for arm, rates in pairs.items() if change(rates, among=len(pairs)).direction == "down"
    )
    flips = (
        Flip(arm.after.arm, task.seed, rounded(before), rounded(after))
        for arm in usable
        for (_, task), (before, after) in zip(arm.tasks, pairs[arm.after.arm], strict=True)
        if min(before, after) < 0.5 < max(before, after)
    )
    comparison = Comparison(
        baseline=baseline.name,
        answer=overall.answer,
        says=_sentence(overall, baseline.name, regressed),
        overall=overall,
        arms=tuple(_paired(arm.after.arm, pairs.get(arm.after.arm, ()), arm.withheld) for arm in shared),
        regressed=regressed,
        flipped=tuple(sorted(flips, key=lambda flip: flip.after > flip.before)),
        cost_before=_cost([arm.before for arm in usable]),
        cost_after=_cost([arm.after for arm in usable]),
        differed=tuple(_differences(card, baseline, shared)),
        baseline_complete=baseline.complete,
    )
    return card.at(card.folder, comparison=comparison)


def _share(before: Level, after: Level) -> _Shared:
    earlier = {task.seed: task for task in before.tasks}
    return _Shared(
        before, after, [(earlier[task.seed], task) for task in after.tasks if task.seed in earlier]
    )


def _paired(
    arm: str, pairs: Sequence[tuple[float, float]], withheld: str | None, seeds: Sequence[int] = ()
) -> Paired:
    if withheld:
        return Paired(arm, "too few to tell", None, withheld)
    # Between runs, any change that the interval bears out matters, however small.
    moved = change(pairs, gap=0, seeds=seeds)
    return Paired(arm, _STANDINGS[moved.direction], moved)


def _sentence(overall: Paired, baseline: str, regressed: tuple[str, ...]) -> str:
    moved = overall.change
    if moved is None:
        return f"Too few to tell against {baseline}: {overall.withheld}."
    joint = "than" if overall.answer in ("better", "worse") else "against"
    says = (
        f"{overall.answer.capitalize()} {joint} {baseline}: {moved} on {counted(moved.tasks, 'paired task')}"
    )
    if overall.answer == "no difference":
        says += f", which rules out a change of {GAP}"
    elif overall.answer == "too few to tell":
        says += f"; about {moved.tasks_needed:,} would do"
    but = f" But it is worse on {' and '.join(regressed)}." if regressed and overall.answer != "worse" else ""
    return f"{says}.{but}"


def _cost(levels: list[Level]) -> Cost:
    columns = zip(*(astuple(level.per_episode) for level in levels), strict=True)
    return Cost(*(None if None in column else rounded(mean(column)) for column in columns))


def _differences(card: Card, baseline: Card, shared: list[_Shared]) -> Iterator[str]:
    before, after = (
        {name: getattr(side.run, field) for field, name in _MAY_DIFFER.items()}
        | side.run.decoding
        | {"ceiling on a reply": side.run.reply_ceiling or None}
        | side.run.plugins
        for side in (baseline, card)
    )
    for name in before | after:
        if before.get(name) != after.get(name):
            yield f"{name}: {_shown(before.get(name))}, now {_shown(after.get(name))}"
    if changed := sum(one.task_id != other.task_id for arm in shared for one, other in arm.tasks):
        yield f"the content of {counted(changed, 'paired task')}"
    for one, other in ((baseline, card), (card, baseline)):
        if arms := [arm for arm in one.run.arms if arm not in other.run.arms]:
            yield f"left out, since only {one.name} has them: {' '.join(arms)}"
        if seeds := set(one.run.seeds).difference(other.run.seeds):
            yield f"left out, since only {one.name} has them: {counted(len(seeds), 'seed')}"
    if not baseline.complete:
        yield f"{baseline.name} is incomplete"


def _shown(value: object) -> str:
    return "unset" if value is None else brief(value if isinstance(value, str) else dumps(value))
