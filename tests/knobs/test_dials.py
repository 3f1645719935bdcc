"""What holds for every dial, alone and composed."""

import json
import re

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from poisson_tasks import Refusal
from poisson_tasks.knobs import ArmSpec
from poisson_tasks.tasks import (
    Environment,
    TaskSource,
    checked_tasks,
    control_arms,
    generate,
    self_check,
    task_tokens,
)
from poisson_tasks.testing import check_knob
from tests.dials import dials_on
from tests.solver import Solver

KNOBS = dials_on("ledger")
STANDARD_ARMS = [ArmSpec(name, level) for name, knob in KNOBS.items() for level in knob.levels]


@st.composite
def compositions(draw):
    """A varied dial, and others held at levels that leave room for each other."""
    varied, *others = draw(st.lists(st.sampled_from(list(KNOBS)), min_size=2, max_size=13, unique=True))
    held = {name: draw(st.sampled_from(KNOBS[name].levels[:3])) for name in others}
    roomy = {"block": 128, "depth": 4}
    held |= {
        name: level for name, level in roomy.items() if name != varied and (name in held or name == "block")
    }
    return [ArmSpec(varied, level, held=held) for level in KNOBS[varied].levels]


def buildable(arms, seed):
    for arm in arms:
        try:
            generate(arm, seed)
        except Refusal as refusal:
            assert re.search("needs block|does not divide|hold a depth", str(refusal))
        else:
            yield arm


@pytest.mark.parametrize("name", KNOBS)
def test_each_dial_conforms(name):
    check_knob(name, seeds=range(1, 5))


@pytest.mark.parametrize("arm", STANDARD_ARMS + control_arms(STANDARD_ARMS), ids=repr)
def test_a_solver_that_sees_only_the_request_and_answers_passes_and_idling_never_does(arm):
    for seed in range(12):
        task = generate(arm, seed)
        verdict = Solver(task).solve()
        assert (verdict.label, verdict.wasted_calls) == ("passed", 0)
        assert not Environment(task).verdict().leaky_pass


@settings(max_examples=150)
@given(compositions(), st.integers(0, 2**63 - 1))
def test_compositions_keep_their_pins_and_stay_solvable(arms, seed):
    arms = list(buildable(arms, seed))
    if not arms:
        reject()
    (tasks,) = checked_tasks(TaskSource(), arms + control_arms(arms), [seed])
    for task in tasks:
        assert self_check(task) == []
        assert Solver(task).solve().label == "passed"
        assert_values_are_given_or_fetched(task)


def assert_values_are_given_or_fetched(task):
    opening = json.dumps([task.messages(), [tool.definition() for tool in task.tools]])
    answers = ""
    for (_, arguments), answer in zip(task.reference_calls, task.reference_observations, strict=True):
        pieces = "".join(re.findall(r"piece=(\w+)", answers))
        for value in (value for value in arguments.values() if isinstance(value, str)):
            fetched = value == pieces or (value in answers and value[0] in "TQR")
            assert (value in task.prompt) != fetched
            assert not (fetched and value in opening)
        answers += answer


@pytest.mark.parametrize("control", control_arms(STANDARD_ARMS), ids=repr)
def test_a_control_has_the_lower_levels_solution_and_the_higher_levels_length(control):
    for seed in range(10):
        task = generate(control, seed)
        lower, higher = (
            generate(ArmSpec(control.knob, level), seed) for level in (control.level, control.control)
        )
        assert task.reference_calls == lower.reference_calls
        assert task_tokens(lower) < task_tokens(task) == pytest.approx(task_tokens(higher), abs=1)
