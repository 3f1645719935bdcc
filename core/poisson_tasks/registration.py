"""Pre-registered studies: the plan of a sweep, fixed under its own hash before any model is called.

`register` writes one, `validate_preregistration` checks one, and `follow` turns one into settings.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Final, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from poisson_tasks.bundle import Strictness
from poisson_tasks.errors import Refusal
from poisson_tasks.files import read_text, replacing
from poisson_tasks.jsontext import encode
from poisson_tasks.knobs import ArmSpec, arm_from_id, arm_id
from poisson_tasks.tasks import TaskSource, allowance, checked_tasks, control_arms

if TYPE_CHECKING:
    from poisson_tasks.runs import Settings

__all__ = ["Registration", "follow", "register", "validate_preregistration"]

REGISTRATION_FORMAT_VERSION: Final = 1


class Registration(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A study's plan, and the fields of its JSON file."""

    format_version: int = REGISTRATION_FORMAT_VERSION
    name: Annotated[str, Meta(min_length=1, max_length=200)]
    #: What the study expects, in words. It is hashed with the rest.
    hypothesis: str = ""
    knob: str
    levels: Annotated[tuple[int, ...], Meta(min_length=1)]
    #: Other dials, by name, and the level at which each is held.
    held: dict[str, int] = {}
    #: The control arms, by id.
    controls: tuple[str, ...] = ()
    seeds: Annotated[tuple[int, ...], Meta(min_length=1, max_length=100_000)]
    attempts: Annotated[int, Meta(gt=0)] = 1
    strictness: Strictness = "strict"
    split: Literal["eval", "train"] = "eval"
    #: `register` fills in the current one.
    generator_version: str = "1"
    #: The largest allowance of model calls that any of its tasks gets.
    horizon: int
    #: The SHA-256 of all the above. A file may leave it out.
    hash: str = ""

    def content_hash(self) -> str:
        """What `hash` must be. The file's spacing and order of keys do not move it."""
        return sha256(encode(replace(self, held=dict(sorted(self.held.items())), hash=""))).hexdigest()

    def arms(self, source: TaskSource | None = None) -> list[ArmSpec]:
        """An arm for each level, and then the control arms."""
        registry = source.registry if source else None
        alike = self.strictness, self.split, self.generator_version, tuple(sorted(self.held.items()))
        arms = [ArmSpec(self.knob, level, None, *alike) for level in self.levels]
        for id in self.controls:
            named = arm_from_id(id, registry=registry)
            ours = (named.knob, named.held) == (self.knob, alike[-1])
            if not ours or named.level not in self.levels or named.control not in self.levels:
                raise Refusal(f"{id} is not a control arm of this sweep; name one between two of its levels")
            arms.append(ArmSpec(self.knob, named.level, named.control, *alike))
        return arms

    def write(self, path: Path | str) -> None:
        """Save it as JSON."""
        with replacing(Path(path)) as file:
            file.write(msgspec.json.format(encode(self)) + b"\n")


def register(
    name: str,
    knob: str,
    levels: Iterable[int],
    seeds: Iterable[int],
    *,
    source: TaskSource | None = None,
    **fields: Any,
) -> Registration:
    """A valid registration, with its control arm, horizon and hash worked out.

    `fields` are any others of `Registration`. Give `source` for a study on your own tools.
    """
    given = {"name": name, "knob": knob, "levels": tuple(levels), "seeds": tuple(seeds), "horizon": 0}
    study, source = _parsed(given | fields), source or TaskSource()
    if "generator_version" not in fields:
        study = replace(study, generator_version=source.world_for(study.arms(source)).versions[-1])
    if "controls" not in fields:
        controls = control_arms(study.arms(source), source.registry)
        study = replace(study, controls=tuple(arm_id(arm, source.registry) for arm in controls))
    study = replace(study, horizon=_checked_horizon(study, source))
    return replace(study, hash=study.content_hash())


def validate_preregistration(
    document: Mapping[str, Any] | Registration | Path | str, source: TaskSource | None = None
) -> Registration:
    """The registration that `document`, a mapping or a JSON file's path, holds, with its hash filled in.

    Refuses a horizon other than the one that its tasks give, a sweep without the control arm that its dial
    has, and a hash that is not its content's.
    """
    if isinstance(document, Path | str):
        text = read_text(Path(document))
        try:
            return validate_preregistration(msgspec.json.decode(text, type=dict), source)
        except (msgspec.DecodeError, RecursionError) as error:
            raise Refusal(f"{document}: not a JSON object ({error}); mend it") from None
        except Refusal as refusal:
            raise Refusal(f"{document}: {refusal}") from None
    study = _parsed(msgspec.to_builtins(document) if isinstance(document, Registration) else document)
    if study.horizon != (horizon := _checked_horizon(study, source or TaskSource())):
        raise Refusal(f"the horizon is {study.horizon}, but its tasks allow {horizon} calls; write {horizon}")
    if study.hash not in ("", study.content_hash()):
        raise Refusal("the registration was changed after it was hashed; restore it, or register a new study")
    return replace(study, hash=study.content_hash())


def follow(path: Path, settings: Settings) -> tuple[Settings, str, str]:
    """`settings` changed to measure what the registration at `path` names, and its name and hash."""
    source = settings.open_source()
    study = validate_preregistration(path, source)
    measure = dict.fromkeys(type(settings.measure).model_fields) | {
        "arms": [arm_id(arm) for arm in study.arms(source)],
        "seeds": study.seeds,
        "attempts": study.attempts,
        "strictness": study.strictness,
    }
    tasks = {"split": study.split, "generator_version": study.generator_version}
    changed = settings.changed(measure=measure, tasks=tasks, limits={"max_model_calls": study.horizon})
    return changed, study.name, study.hash


def _parsed(document: Mapping[str, Any]) -> Registration:
    version = document.get("format_version", REGISTRATION_FORMAT_VERSION)
    if version != REGISTRATION_FORMAT_VERSION:
        raise Refusal(
            f"it has format {version}, and this release reads {REGISTRATION_FORMAT_VERSION}; upgrade"
        )
    try:
        return msgspec.convert(document, Registration)
    except msgspec.ValidationError as error:
        fields = ", ".join(Registration.__struct_fields__)
        raise Refusal(f"not a registration ({error}); its fields are {fields}") from None


def _checked_horizon(study: Registration, source: TaskSource) -> int:
    """The horizon that the study's tasks give, provided that they can be built and make a sound sweep."""
    arms = study.arms(source)
    for what, values in (("level", study.levels), ("seed", study.seeds), ("control arm", arms)):
        if len(set(values)) < len(values):
            raise Refusal(f"a {what} is given twice; give each once")
    for wanted in control_arms(arms, source.registry):
        if all(arm.control != wanted.control for arm in arms):
            raise Refusal(
                f"the sweep lacks its control arm; add {arm_id(wanted, source.registry)} to controls"
            )
    tasks = (task for tasks in checked_tasks(source.for_arms(arms), arms, study.seeds) for task in tasks)
    return allowance(max(task.reference_length for task in tasks))
