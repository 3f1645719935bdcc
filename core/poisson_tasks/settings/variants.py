"""Variants: the settings of each model, prompt or decoding that one command compares."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from poisson_tasks.errors import Refusal
from poisson_tasks.settings.sections import ModelSection, VariantSection
from poisson_tasks.settings.settings import Settings

#: Keys of [model], and those that describe only what it names. A key must never follow to another server.
_DESCRIBED_BY = {
    "provider": ("name", "base_url", "api_key_env", "service_tier", "price", "context_window"),
    "base_url": ("api_key_env", "service_tier", "price", "context_window"),
    "name": ("price", "context_window"),
}


class Variant(NamedTuple):
    """The settings of one run, and the name of the `[[variant]]` that they come from, if it has one."""

    name: str | None
    settings: Settings


def variants_of(settings: Settings, models: Sequence[str] = ()) -> list[Variant]:
    """Each `[[variant]]` of `settings` on each of `models`. With neither, that is just `settings`."""
    if not all(name.strip() for name in models):
        raise Refusal("a model's name is empty; spell it as its provider does")
    if models and any(table.model for table in settings.variant):
        raise Refusal("a [[variant]] has a model of its own, so --model cannot apply; add a variant instead")
    base = settings.with_variants([])
    chosen: list[ModelSection | None] = [ModelSection(name=name) for name in models]
    return [
        Variant(table.name, _overridden(base, table, model or table.model))
        for model in chosen or [None]
        for table in settings.variant or [VariantSection()]
    ]


def _overridden(settings: Settings, table: VariantSection, model: ModelSection | None) -> Settings:
    given = model.model_dump(exclude_unset=True, exclude_none=True) if model else {}
    changes: dict[str, dict[str, Any]] = {
        "model": dict.fromkeys(_outdated_by(given, settings.model)) | given,
        "decoding": table.decoding.model_dump(exclude_none=True),
        "tasks": {"system_prompt_file": table.system_prompt_file} if table.system_prompt_file else {},
    }
    return settings.changed(**changes)


def _outdated_by(given: dict[str, Any], model: ModelSection) -> list[str]:
    """The keys of `model` that were about another model or server than the `given` one."""
    changed = (key for key in _DESCRIBED_BY if given.get(key, getattr(model, key)) != getattr(model, key))
    # A file that names no model, or no provider, describes whichever is given.
    return [old for key in changed if getattr(model, key) or key == "base_url" for old in _DESCRIBED_BY[key]]
