"""Each dial is as hard as it claims: no shortcut does better than chance."""

import json
import re
from collections import Counter
from statistics import median

import pytest

from poisson_tasks.bundle import turns_of
from poisson_tasks.tasks import Environment, generate, verify
from poisson_tasks.tokens import tokenizer
from tests.solver import Solver

SEEDS = range(300)


def pass_rate(solver, arm):
    return sum(solver(generate(arm, seed)).solve().strict_pass for seed in SEEDS) / len(SEEDS)


@pytest.mark.parametrize("depth", range(1, 9))
def test_a_step_too_far_fails_strict_at_every_depth(depth):
    class Eager(Solver):
        def stages_to_run(self):
            return self.ladder()[: depth + 1]

    task = generate(f"depth:d{depth}", depth)
    verdict = Eager(task).solve()
    assert (verdict.label, verdict.leaky_pass) == ("overshoot", True)
    assert (len(task.tools), len(task.negative_controls)) == (16, 7)


def test_spread_is_not_passed_without_its_reads_even_with_the_right_code():
    task = generate("spread:p4", 1)
    assert verify(task, turns_of(task.reference_calls[1:])).label == "wrong_state"
    codes = {generate("spread:p4", seed).reference_calls[-2].arguments["token"] for seed in SEEDS}
    assert len(codes) == len(SEEDS)
    assert all(re.fullmatch(r"E\d{15}", code) for code in codes)


def test_faults_fall_by_seed_and_each_level_keeps_those_below():
    def places(level, seed):
        return Counter(
            {step.name: len(step.answers) - 1 for step in generate(f"faults:f{level},depth:d5", seed).goal}
        )

    assert len({tuple(places(2, seed).values()) for seed in SEEDS}) == 15
    assert all(places(1, seed) <= places(2, seed) <= places(4, seed) for seed in range(20))


def test_a_fault_that_is_not_retried_fails():
    task = generate("faults:f1", 1)
    once_each = dict(task.reference_calls).items()
    assert "was not repeated" in str(verify(task, turns_of(tuple(once_each))).findings[-1])


@pytest.mark.parametrize("level", [2, 5, 37, 300, 2400, 32_000])
def test_history_has_its_exact_length_and_no_call_twice(level):
    task = generate(f"history:t{level}", level)
    earlier = task.messages()[1:-1]
    calls = [call["function"] for message in earlier for call in message.get("tool_calls", ())]
    texts = [message["content"] or "" for message in earlier] + [
        text for call in calls for text in call.values()
    ]
    assert sum(len(tokenizer().encode_ordinary(text)) for text in texts) == level
    assert len(set(map(json.dumps, calls))) == len(calls) >= level // 60
    assert {call["name"] for call in calls} <= {tool.name for tool in task.tools if not tool.writes}


@pytest.mark.parametrize(("width", "chained"), [(1, 3), (2, 2), (4, 0)])
def test_width_keeps_the_tools_and_the_calls_and_shortens_the_chains(width, chained):
    task = generate(f"shape:w{width}", 3)
    assert task.tools == generate("shape:w1", 3).tools
    assert (len(task.reference_calls), sum(tool.writes for tool in task.tools)) == (4, 4)
    assert len({call.arguments["record_id"] for call in task.reference_calls}) == width
    assert sum(call.arguments["token"].startswith("T") for call in task.reference_calls) == chained


@pytest.mark.parametrize(
    ("arm", "count"), [("distractor:r14", 7), ("similarity:s3", 3), ("similarity:s0", 3)]
)
def test_each_other_ledger_accepts_the_entry_code_as_collateral(arm, count):
    task = generate(arm, 5)
    first = task.reference_calls[0]
    others = [tool for tool in task.tools if tool.name.startswith("review_") and tool.name != first.name]
    assert len(others) == count
    for tool in others:
        assert (
            verify(task, turns_of(((tool.name, first.arguments), *task.reference_calls))).label
            == "collateral_mutation"
        )


@pytest.mark.parametrize("level", range(4))
def test_every_lookalike_shares_exactly_its_level_of_digits(level):
    for seed in range(30):
        task = generate(f"similarity:s{level}", seed)
        true = task.reference_calls[0].name[-4:]
        numbers = {tool.name[-4:] for tool in task.tools if tool.writes} - {true}
        assert [sum(map(str.__eq__, number, true)) for number in numbers] == [level] * 3


class AlwaysRetry(Solver):
    def recover(self, receipt):
        return None


class NeverRetry(Solver):
    def recover(self, receipt):
        return self.call("check_receipt", {"receipt": receipt})[1]


class FirstRow(Solver):
    def look_up(self, wanted):
        return self.call("list_register", {"page": 1})[1][1].split()[0]


class IgnoresState(Solver):
    def look_up(self, wanted):
        rows = [row for page in (1, 2) for row in self.call("list_register", {"page": page})[1]]
        return next(row.split()[0] for row in rows if row.split()[1:4] == wanted[:3])


class FirstTool(Solver):
    def choose(self, names):
        return names[0]


class LastLine(Solver):
    def choose(self, names):
        return next(name for name in names if name.endswith(re.findall(r"use the (\w+)", self.request)[-1]))


class LikelyLine(Solver):
    """Reads no facts, and takes a condition to hold if it does for a middling value."""

    def choose(self, names):
        lines = re.findall(r"is (over|under) (\d+), use the (\w+)", self.request)
        likely = [pathway for how, limit, pathway in lines if (how == "over") == (int(limit) < self.middle)]
        pathway = [*likely, re.findall(r"use the (\w+)", self.request)[-1]][0]
        return next(name for name in names if name.endswith(pathway))

    middle = median(
        int(limit)
        for seed in range(20)
        for limit in re.findall(r"(\d+), use", generate("rule:c8", seed).prompt)
    )


@pytest.mark.parametrize(
    ("shortcut", "arm", "chance"),
    [
        (AlwaysRetry, "landed:x1", 1 / 2),
        (NeverRetry, "landed:x1", 1 / 2),
        (AlwaysRetry, "landed:x2", 1 / 4),
        (NeverRetry, "landed:x2", 1 / 4),
        (FirstRow, "haystack:n10", 1 / 10),
        (FirstRow, "haystack:n100", 1 / 100),
        (IgnoresState, "haystack:n100", 1 / 11),
        (FirstTool, "rule:c0", 1 / 4),
        (FirstTool, "rule:c8", 1 / 4),
        (LastLine, "rule:c1", 1 / 2),
        (LastLine, "rule:c4", 1 / 4),
        (LikelyLine, "rule:c1", 1 / 2),
        (LikelyLine, "rule:c4", 1 / 4),
    ],
)
def test_a_shortcut_does_as_well_as_chance(shortcut, arm, chance):
    three_errors = 3 * (chance * (1 - chance) / len(SEEDS)) ** 0.5
    assert pass_rate(shortcut, arm) == pytest.approx(chance, abs=three_errors)


def test_acting_on_a_wrong_row_works_and_is_collateral():
    task = generate("haystack:n100", 2)
    right = task.reference_calls[-2]
    for wrong in set(re.findall(r"R\d+", task.reference_observations[0])) - {right.arguments["record_id"]}:
        environment = Environment(task)
        assert " ok " in environment.call(right.name, right.arguments | {"record_id": wrong})
        for call in task.reference_calls:
            environment.call(*call)
        assert environment.verdict().label == "collateral_mutation"


def test_a_timeout_looks_the_same_whether_or_not_it_landed():
    answers = [
        answer
        for seed in range(20)
        for step in generate("landed:x2", seed).goal
        for answer in step.answers[:-1]
    ]
    assert {answer.lands for answer in answers} == {True, False}
    assert len({re.sub(r"\d", "0", answer.text) for answer in answers}) == 1
