from itertools import count

import pytest
from msgspec.structs import replace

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
    assert gated(compared, fail_on_regression=True).gates[0].passed == (answer in ("better", "no difference"))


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


@pytest.mark.parametrize(("bad_seeds", "answer"), [(1, "too few to tell"), (5, "worse")])
def test_one_seed_that_fails_on_every_arm_counts_as_one_piece_of_evidence(card, bad_seeds, answer):
    old, new = (card({f"depth:d{d}": passing(10 - bad, 10) for d in range(1, 9)}) for bad in (0, bad_seeds))
    assert compare(new, old).comparison.answer == answer


def test_a_marginal_arm_among_many_does_not_fail_the_gate(card):
    steady = {f"depth:d{level}": passing(10, 10) for level in (2, 3, 4, 5)}
    old = card({D1: passing(10, 10), "depth:d6": passing(5, 10)} | steady)
    compared = compare(card({D1: passing(5, 10), "depth:d6": passing(10, 10)} | steady), old)
    assert compared.comparison.arms[0].answer == "worse"
    assert compared.comparison.regressed == ()
    assert D1 not in gated(compared, fail_on_regression=True).gates[0].failures


def test_ten_seeds_six_times_over_are_ten_pieces_of_evidence(card):
    def both(seeds):
        run = card({f"depth:d{level}": passing(seeds, seeds) for level in range(1, 7)})
        return gated(compare(run, run), fail_on_regression=True)

    few = both(10)
    assert "on 10 seeds (60 paired tasks); about 20 tasks a level would do" in few.comparison.says
    assert "cannot rule out a drop of 0.15" in few.gates[0].failures["run"]
    assert both(few.comparison.overall.change.tasks_needed).gates[0].passed


@pytest.mark.parametrize(("tolerance", "passes"), [(0.05, False), (0.15, True)])
def test_the_tolerance_is_the_drop_that_must_be_ruled_out(card, tolerance, passes):
    run = card({D1: passing(20, 20)})
    checked = gated(compare(run, run, tolerance), fail_on_regression=True)
    assert checked.gates[0].passed == passes
    assert passes or "about 60 tasks a level" in checked.gates[0].failures["run"]


def test_a_run_that_may_be_better_but_is_not_worse_passes(card):
    compared = compare(card({D1: passing(20, 20)}), card({D1: passing(18, 20)}))
    assert "rules out a drop of 0.15 but not a rise" in compared.comparison.says
    assert gated(compared, fail_on_regression=True).gates[0].passed


def test_an_arm_that_is_gone_fails_the_gate_and_a_new_one_does_not(card):
    one, two = card({D1: passing(20, 20)}), card({D1: passing(20, 20), D2: passing(20, 20)})
    assert gated(compare(two, one), fail_on_regression=True).gates[0].passed
    assert f"measured {D2}" in gated(compare(one, two), fail_on_regression=True).gates[0].failures["run"]


def test_a_task_with_another_request_is_left_out_and_fails_the_gate(card):
    def reworded(task):
        return replace(task, spans=task.spans | {"more": "Quickly."}) if task.seed == 3 else task

    checked = gated(
        compare(card({D1: passing(30, 30)}, edit=reworded), card({D1: passing(30, 30)})),
        fail_on_regression=True,
    )
    assert (checked.comparison.reworded, checked.comparison.paired_tasks) == ((f"{D1}/3",), 29)
    assert "the request is not that of run2 in 1 task" in checked.gates[0].failures["run"]


def test_another_system_prompt_is_the_same_request(card):
    new = card({D1: passing(20, 20)}, edit=lambda task: replace(task, system_prompt="Be brief."))
    assert gated(compare(new, card({D1: passing(20, 20)})), fail_on_regression=True).gates[0].passed


def test_an_episode_with_no_call_is_a_failure_like_any_other_to_a_gate(card):
    sound, quiet = card({D1: passing(20, 20)}), card({D1: passing(12, 20, "silent")})
    assert quiet.arms[0].withheld and gated(quiet, fail_under=0.6).gates[0].passed
    assert "passes 0.6 (8 of 20 episodes made no" in gated(quiet, fail_under=0.7).gates[0].failures[D1]
    assert [compare(*runs).comparison.answer for runs in ((quiet, sound), (sound, quiet))] == [
        "worse",
        "better",
    ]


def test_two_runs_that_pass_nothing_do_not_pass_the_gate(card):
    run = card({D1: ["silent"] * 30})
    assert "no drop could show" in gated(compare(run, run), fail_on_regression=True).gates[0].failures["run"]


@pytest.mark.parametrize(
    ("arm", "options", "reason"),
    [
        (D2, {}, "share no arm"),
        (D1, {"seeds": (7,)}, "share no seed"),
        (D1, {"salt_id": "ab"}, "different salts"),
        (D1, {"split": "train"}, "different splits"),
        (D1, {"world_file_id": "ab"}, "different world files"),
        (D1, {"generator_version": "0"}, "different generator versions"),
    ],
)
def test_runs_that_cannot_be_paired_are_refused_with_the_reason(card, arm, options, reason):
    with pytest.raises(Refusal, match=reason):
        compare(card({D1: ["passed"]}), card({arm: ["passed"]}, **options))


@pytest.mark.parametrize("flaw", [None, "api_error"])
def test_an_incomplete_or_unmeasured_result_never_passes_a_gate(card, flaw):
    sound, flawed = (card({D1: passing(30, 30), D2: passing(29, 30, last)}) for last in ("passed", flaw))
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


def test_a_drop_that_is_sure_fails_the_gate_however_wide_the_tolerance(card):
    compared = compare(card({D1: passing(90, 100)}), card({D1: passing(100, 100)}), tolerance=0.5)
    assert "worse overall" in gated(compared, fail_on_regression=True).gates[0].failures["run"]


def test_a_narrow_tolerance_holds_for_each_arm_too(card):
    old = card({D1: passing(100, 100), D2: passing(88, 100)})
    new = card({D1: passing(88, 100), D2: passing(100, 100)})
    assert [compare(new, old, tolerance).comparison.regressed for tolerance in (0.05, 0.15)] == [(D1,), ()]
