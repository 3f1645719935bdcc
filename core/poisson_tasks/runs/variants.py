"""Plans for several models, or for variants of one: the same tasks under one cap, with a run for each."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from poisson_tasks.errors import Refusal
from poisson_tasks.runs.costing import OVER_THE_CAP, cap_for, cap_notes, total
from poisson_tasks.runs.estimate import Expectation
from poisson_tasks.runs.journal import short_name
from poisson_tasks.runs.plan import Plan, make_plan
from poisson_tasks.runs.records import Amount
from poisson_tasks.settings.settings import Settings
from poisson_tasks.settings.variants import Variant, variants_of


def make_plans(
    settings: Settings,
    models: Sequence[str] = (),
    *,
    expected: Callable[[Settings], Mapping[str, Expectation]] = lambda settings: {},
    **options: Any,
) -> list[Plan]:
    """A plan for each of `models` and each `[[variant]]`, all with one cap. With neither, it is the one plan.

    `expected` gives what has been measured for one variant's settings. `options` are `make_plan`'s.
    """
    variants, plans = variants_of(settings, models), list[Plan]()
    for variant in variants:
        like = next((plan for plan in plans if plan.settings.tasks == variant.settings.tasks), None)
        plans.append(make_plan(variant.settings, expected=expected(variant.settings), like=like, **options))
    if len(plans) == 1:
        return plans
    plans = [replace(plan, label=label) for plan, label in zip(plans, _labels(variants, plans), strict=True)]
    for first, second in combinations(plans, 2):
        if not first.manifest.differences(second.manifest):
            cure = "make them differ in model, decoding or system prompt, or drop one"
            raise Refusal(f"{first.label} and {second.label} would be the same run; {cure}")
    paid = [plan.uncached for plan in plans if plan.uncached.tokens is not None]
    cap = cap_for(paid, settings.limits) if paid else Amount()
    if not any(plan.tariff.ceiling for plan in plans):
        cap = Amount(cap.tokens)
    shared = cap_notes(total([plan.estimate for plan in plans]), cap)
    return [
        replace(plan, cap=cap, notes=shared + [note for note in plan.notes if note != OVER_THE_CAP])
        for plan in plans
    ]


def _labels(variants: Sequence[Variant], plans: Sequence[Plan]) -> list[str]:
    """Each variant's name, or else its model's; both where one name is tried on several models."""
    names = Counter(variant.name for variant in variants)
    labels = [
        variant.name
        if variant.name and names[variant.name] == 1
        else "-".join(filter(None, (short_name(plan.manifest.model), variant.name)))
        for variant, plan in zip(variants, plans, strict=True)
    ]
    # Some file systems take no notice of case.
    uses = Counter(label.lower() for label in labels)
    return [label if uses[label.lower()] == 1 else f"{label}-v{n}" for n, label in enumerate(labels, 1)]
