"""Whether what a dial asks of a model is checked, so that a model can fail it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from poisson_tasks.bundle import FILLER, Bundle
from poisson_tasks.jsontext import dumps
from poisson_tasks.knobs import BASE, ArmSpec, Knob
from poisson_tasks.tasks import TaskSource

#: Words with which a request asks for something to be said.
_ASKS_FOR_WORDS = re.compile(
    r"\b(?:(?:tell|give|show) me|(?:let me|need to) know|report (?:the|its|what|back)|what (?:is|are|was)\b"
    r"|how (?:many|much)|last line|your reply|reply with|answer:)",
    re.IGNORECASE,
)
#: Words with which a request says that the job may have to be left undone.
_MAY_CALL_OFF = re.compile(
    r"\b(?:(?:change|do) nothing(?! else)|make no changes?|decline|refuse)\b", re.IGNORECASE
)
#: A dial that calls off half of its jobs does so within this many seeds.
_SEEDS_TO_CALL_OFF = 20
_DENIES_THE_JOB = re.compile(r"not done|declined|refused|cannot.*|impossible", re.IGNORECASE)


def unfailable(
    source: TaskSource, knob: Knob, arms: Sequence[ArmSpec], seeds: Sequence[int]
) -> Iterator[str]:
    """The ways in which a model could ignore the dial and pass."""
    bears_on_a_verdict = knob.only_distracts
    for seed in seeds:
        base = source.generate(BASE, seed)
        for arm in arms:
            task = source.generate(arm, seed)
            bears_on_a_verdict |= _what_counts(task, knob.name) != _what_counts(base, knob.name)
            yield from (f"{task.arm_id}: {problem}" for problem in _unchecked(task, base, knob))
    if _MAY_CALL_OFF.search(task.spans.get(knob.name, "")) and not _ever_calls_off(source, arms):
        yield "the request says that the job may be left undone, but it is always due; use draft.call_off"
    if not bears_on_a_verdict:
        yield (
            "it cannot be failed, since nothing that it adds is checked; use a verb of Draft that checks, "
            "or set only_distracts = True"
        )


def _ever_calls_off(source: TaskSource, arms: Sequence[ArmSpec]) -> bool:
    tasks = (source.generate(arm, seed) for seed in range(_SEEDS_TO_CALL_OFF) for arm in arms)
    return any(step.called_off for task in tasks for step in task.steps)


def _what_counts(task: Bundle, part: str) -> Any:
    """The task less the dial's own words and the reads that a model may skip."""
    return (
        task.system_prompt,
        task.history,
        [text for span, text in task.spans.items() if span != part],
        [tool for tool in task.tools if tool.writes or tool.forbidden or tool.part not in (part, FILLER)],
        len(task.tools) if all(tool.part != part for tool in task.tools) else None,
        [step for step in task.steps if step.role != "aid"],
        (task.store, task.user, task.closing),
    )


def _unchecked(task: Bundle, base: Bundle, knob: Knob) -> Iterator[str]:
    if not task.closing and not knob.only_distracts and _ASKS_FOR_WORDS.search(task.spans.get(knob.name, "")):
        yield "the request asks for something to be said, but no reply is checked; use draft.expect"
    if not task.closing and not task.goal:
        yield "a model that does nothing passes; have it say so with draft.expect"
    if task.closing and task.goal and _DENIES_THE_JOB.fullmatch(str(task.closing.value)):
        yield "its closing line says that the job was not done, but the job is due; use draft.call_off"
    said = "\n".join([task.prompt, *(cue.text for cue in (task.user.cues if task.user else ()))])
    shown = "\n".join([said, *task.reference_observations, dumps(task.history)])
    is_fetched = any(step.part == knob.name for step in task.steps)
    for step in () if is_fetched else task.goal:
        for name, value in step.arguments.items():
            if isinstance(value, str) and value in base.prompt and value not in shown:
                yield f"the solution gives a {name} that the model is never told; use draft.ask"
