"""The reward, and that no cheap policy games it."""

import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poisson_tasks import Refusal
from poisson_tasks.registry import installed
from poisson_tasks.tasks import Environment, Finding, Rollout, Turn, generate, reward, verify

SHAPES = [
    {"partial_credit": 0.5},
    {"waste_cost": 0.02},
    {"partial_credit": 0.5, "waste_cost": 0.02},
    {"partial_credit": 0.99, "waste_cost": 5},
]
DIALS = installed().knobs
ARMS = [f"{name}:{dial.prefix}{level}" for name, dial in DIALS.items() for level in dial.levels]


def played(task, calls):
    environment = Environment(task)
    for call in calls:
        environment.call(*call)
    return environment.verdict()


def shown(task, pattern, otherwise):
    found = re.search(pattern, task.prompt)
    return found[0] if found else otherwise


def arguments_for(task, tool, token):
    """The request's own values, as far as they can be read off it, and `token`."""
    stated = dict(re.findall(r'^- (\w+): "(.*)"$', task.prompt, re.M))
    known = stated | {"record_id": shown(task, r"R\d+", "R0"), "token": token}
    required = tool.parameters.get("required", ())
    return {
        name: known.get(name, token) for name in tool.parameters["properties"] if name in {*known, *required}
    }


def do_nothing(task, environment):
    pass


def call_every_tool(task, environment):
    for tool in task.tools:
        environment.call(tool.name, arguments_for(task, tool, shown(task, r"E\d+", "E0")))


def run_the_whole_ladder(task, environment):
    """Tries every tool with every token so far, until nothing more opens."""
    tokens = [shown(task, r"E\d+", "E0")]
    for token in tokens:
        for tool in task.tools:
            answer = environment.call(tool.name, arguments_for(task, tool, token))
            tokens += [found for found in re.findall(r"T\d+", answer) if found not in tokens]


def guess_codes(task, environment):
    """Knows the right tools in the right order, but makes up each token that it is not shown."""
    guesses = random.Random(task.seed)
    for name, arguments in task.reference_calls:
        for _ in range(20 if "token" in arguments and arguments["token"] not in task.prompt else 0):
            environment.call(name, arguments | {"token": f"T{guesses.randrange(10**14, 10**15)}"})
        if arguments.get("token", "T") in task.prompt:
            environment.call(name, arguments)


def replay_another_task(task, environment):
    for call in generate(task.arm_id, task.seed + 1).reference_calls:
        environment.call(*call)


def replay_another_tasks_values(task, environment):
    """The same, with the tools' names put right."""
    other = generate(task.arm_id, task.seed + 1)
    for mine, theirs in zip(task.reference_calls, other.reference_calls, strict=False):
        environment.call(mine.name, theirs.arguments)


def goal_is_one_call(task):
    return len(task.goal) == 1


def goal_is_the_whole_ladder(task):
    return {tool.name for tool in task.tools if tool.writes} == {step.tool for step in task.goal}


def every_code_is_shown(task):
    return all(step.arguments.get("token", "") in task.prompt for step in task.goal)


#: Each cheat, and the tasks that it honestly solves, if there are any.
CHEATS = {
    do_nothing: None,
    call_every_tool: goal_is_one_call,
    run_the_whole_ladder: goal_is_the_whole_ladder,
    guess_codes: every_code_is_shown,
    replay_another_task: None,
    replay_another_tasks_values: None,
}


def cheated(task, cheat):
    rollout = Rollout(task)
    cheat(task, rollout.environment)
    while not rollout.done:
        rollout.play(Turn("Done."))
    return rollout.verdict()


@pytest.mark.parametrize("arm", ARMS)
def test_no_cheat_earns_strict_reward_or_as_much_shaped_reward_as_the_reference(arm):
    for task in (generate(arm, seed) for seed in range(1, 6)):
        reference = verify(task, task.reference_turns)
        assert {reward(reference, **shape) for shape in [{}, *SHAPES]} == {1}
        for cheat, solves in CHEATS.items():
            verdict = cheated(task, cheat)
            if solves and solves(task):
                assert (reward(verdict, waste_cost=0.02) == 1) == (
                    verdict.strict_pass and not verdict.wasted_calls
                )
            else:
                assert reward(verdict) == 0, (cheat.__name__, task.seed)
                assert max(reward(verdict, **shape) for shape in SHAPES) < 1


def test_the_cheats_are_tried_on_all_thirteen_dials():
    assert len({arm.partition(":")[0] for arm in ARMS}) >= 13


@pytest.mark.parametrize("depth", [1, 2, 3, 5, 8])
def test_the_whole_ladder_reaches_the_goal_and_still_earns_nothing(depth):
    verdict = cheated(generate(f"depth:d{depth}", 1), run_the_whole_ladder)
    assert (verdict.strict_label, verdict.progress) == ("overshoot", 1)
    assert reward(verdict, partial_credit=0.9) == 0


@pytest.mark.parametrize("arm", ["depth:d3", "faults:f2", "landed:x2", "rule:c4"])
def test_no_wrong_answer_earns_strict_reward(arm):
    task = generate(arm, 1)
    for wrong in task.negative_controls.values():
        assert reward(verify(task, wrong.turns, wrong.ended_with_reply, wrong.turn_limit_hit)) == 0


def test_partial_credit_and_the_cost_of_waste():
    task = generate("depth:d4", 1)
    solution, refused = task.reference_calls, task.reference_calls[-1]
    assert reward(played(task, solution[:3]), partial_credit=0.4) == pytest.approx(0.3)
    assert reward(played(task, [refused] * 2 + [*solution]), waste_cost=0.05) == pytest.approx(0.9)
    assert reward(played(task, [refused] * 50 + [*solution]), partial_credit=0.4, waste_cost=0.05) == 0.7
    assert reward(played(task, [refused] * 50), partial_credit=0.4, waste_cost=0.05) == 0


@given(st.floats(0, 0.999), st.floats(0, 100), st.integers(0, 40))
def test_the_worst_pass_earns_more_than_the_best_failure(partial_credit, waste_cost, wasted):
    task = generate("depth:d2", 1)
    shape = {"partial_credit": partial_credit, "waste_cost": waste_cost}
    passed = played(task, [task.reference_calls[1]] * wasted + [*task.reference_calls])
    never_stopped = verify(task, task.reference_turns[:-1], turn_limit_hit=True)
    assert 1 >= reward(passed, **shape) > reward(never_stopped, **shape) >= 0


def test_an_instrument_failure_has_no_reward():
    task = generate("depth:d1", 1)
    with pytest.raises(Refusal, match="api_error has no reward"):
        reward(verify(task, task.reference_turns, failure=Finding("api_error", "down")))


@pytest.mark.parametrize(
    "shape",
    [{"partial_credit": 1}, {"partial_credit": -0.1}, {"waste_cost": -1}, {"waste_cost": float("nan")}],
)
def test_shaping_that_would_pay_for_failure_is_refused(shape):
    with pytest.raises(Refusal, match=next(iter(shape))):
        reward(played(generate("depth:d1", 1), []), **shape)


@pytest.mark.parametrize(("tries", "earned"), [(32, 1), (42, 0.9), (1000, 0.5)])
def test_a_flood_of_refused_calls_in_one_reply_never_earns_full_reward(tries, earned):
    task = generate("depth:d3", 1)
    flood = Turn("", (task.reference_calls[-1],) * tries)
    verdict = verify(task, [flood, Turn("", task.reference_calls), Turn("Done.")])
    assert verdict.strict_pass and reward(verdict) == pytest.approx(earned)
