"""Checking that a finished task judges rightly."""

from poisson_tasks.bundle import Bundle
from poisson_tasks.engine import verify


def self_check(bundle: Bundle) -> list[str]:
    """What is wrong with the task: nothing, if its id, its reference and each wrong answer hold."""
    problems = []
    if bundle.task_id != bundle.content_id():
        problems.append("its id is not the hash of its content")
    verdict = verify(bundle, bundle.reference_turns)
    if not verdict.strict_pass:
        problems.append(f"its reference earns {verdict.strict_label} ({verdict.findings[0]})")
    for name, wrong in bundle.negative_controls.items():
        label = verify(bundle, wrong.turns, wrong.ended_with_reply, wrong.turn_limit_hit).strict_label
        if label != wrong.label:
            problems.append(f"its wrong answer {name} earns {label}")
    return problems
