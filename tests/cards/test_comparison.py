from itertools import count

import pytest

from poisson_tasks.cards import compare, gated
from poisson_tasks.errors import Refusal
from tests.cards.stored import card_of, passing

D1, D2 = "depth:d1", "depth:d2"


@pytest.fixture
def card(tmp_path):
    numbers = count(1)
    return lambda arms, **options: card_of(tmp_path / f"run{next(numbers)}", arms, **options)


@pytest.mark.parametrize(
    ("before", "after", "of", "answer"),
    [
        (20, 8, 20, "worse"),
        (8, 20, 20, "better"),
        (15, 15, 20, "no difference"),
        (9, 7, 10, "too few to tell"),
        (100, 90, 100, "worse"),
    ],
)
def test_the_answer_and_the_gate(card, before, after, of, answer):
    compared = compare(card({D1: passing(after, of)}), card({D1: passing(before, of)}))
    assert compared.comparison.answer == answer and compared.comparison.says.lower().startswith(answer)
    assert compared.comparison.overall.change.difference == pytest.approx((after - before) / of)
    assert gated(compared, fail_on_regression=True).gates[0].passed == (answer != "worse")


def test_it_pairs_by_arm_and_seed_and_tells_flips_cost_and_settings(card):
    old = card({D1: ["passed", "overshoot", "passed"], D2: passing(3, 3)}, each={"dollars": 0.01})
    new = card(
        {D1: ["overshoot", "passed", "passed"]},
        seeds=(3, 2, 9),
        each={"dollars": 0.03},
        model="b-model",
        decoding={"temperature": 0},
    )
    comparison = compare(new, old).comparison
    assert [(flip.seed, flip.before, flip.after) for flip in comparison.flipped] == [(3, 1, 0), (2, 0, 1)]
    assert (comparison.overall.change.tasks, [paired.arm for paired in comparison.arms]) == (2, [D1])
    assert (comparison.cost_before.dollars, comparison.cost_after.dollars) == (0.01, 0.03)
    assert comparison.differed[:3] == (
        "model: a-model, now b-model",
        "temperature: unset, now 0",
        "left out, since only run1 has them: depth:d2",
    )


def test_one_collapsed_arm_fails_the_gate_though_the_mean_holds(card):
    old, new = (
        card({D1: passing(20, 20), D2: passing(0, 20)}),
        card({D1: passing(0, 20), D2: passing(20, 20)}),
    )
    checked = gated(compare(new, old), fail_on_regression=True)
    assert checked.comparison.answer != "worse" and list(checked.gates[0].failures) == [D1]


@pytest.mark.parametrize(("bad_seeds", "answer"), [(1, "too few to tell"), (4, "worse")])
def test_one_seed_that_fails_on_every_arm_counts_as_one_piece_of_evidence(card, bad_seeds, answer):
    old, new = (card({f"depth:d{d}": passing(10 - bad, 10) for d in range(1, 9)}) for bad in (0, bad_seeds))
    assert compare(new, old).comparison.answer == answer


def test_a_marginal_arm_among_many_does_not_fail_the_gate(card):
    steady = {f"depth:d{level}": passing(10, 10) for level in (2, 3, 4, 5)}
    old = card({D1: passing(10, 10), "depth:d6": passing(5, 10)} | steady)
    compared = compare(card({D1: passing(5, 10), "depth:d6": passing(10, 10)} | steady), old)
    assert compared.comparison.arms[0].answer == "worse"
    assert gated(compared, fail_on_regression=True).gates[0].passed


@pytest.mark.parametrize(
    ("arm", "options", "reason"),
    [
        (D2, {}, "share no arm"),
        (D1, {"seeds": (7,)}, "share no seed"),
        (D1, {"salt_id": "ab"}, "different salts"),
        (D1, {"split": "train"}, "different splits"),
        (D1, {"tool_set_id": "ab"}, "different tool sets"),
        (D1, {"generator_version": "0"}, "different generator versions"),
    ],
)
def test_runs_that_cannot_be_paired_are_refused_with_the_reason(card, arm, options, reason):
    with pytest.raises(Refusal, match=reason):
        compare(card({D1: ["passed"]}), card({arm: ["passed"]}, **options))


@pytest.mark.parametrize("flaw", [None, "silent", "api_error"])
def test_an_incomplete_or_withheld_result_never_passes_a_gate(card, flaw):
    sound, flawed = (card({D1: passing(4, 4), D2: passing(3, 4, last)}) for last in ("passed", flaw))
    assert not gated(flawed, fail_under=0).gates[0].passed
    for one, other in ((sound, flawed), (flawed, sound)):
        assert not gated(compare(one, other), fail_on_regression=True).gates[0].passed


def test_fail_under_holds_each_level_to_the_rate_but_no_control(card):
    found = card({D1: passing(10, 10), D2: passing(7, 10), "depth:d1+h2": passing(1, 10)})
    assert gated(found, fail_under=0.7).gates[0].passed
    assert gated(found, fail_under=0.71).gates[0].failures == {D2: "depth:d2 passes 0.7"}


def test_gates_and_comparisons_go_by_the_runs_own_strictness(card):
    eager = card({D1: ["overshoot"] * 20}, strictness="leaky")
    checked = gated(compare(eager, card({D1: passing(20, 20)})), fail_under=1, fail_on_regression=True)
    assert [gate.passed for gate in checked.gates] == [True, True]
