import runpy
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poisson_tasks.cards import Rate, change, pass_rate
from poisson_tasks.cards.statistics import any_and_all
from poisson_tasks.errors import Refusal

counts = st.lists(
    st.integers(1, 5).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))), min_size=1, max_size=12
)


def test_tasks_weigh_equally_whatever_their_attempts():
    assert pass_rate([1, 0], [1, 9]).rate == 0.5
    assert pass_rate([1, 0, 0], [1, 9, 0]).rate == 0.5


@pytest.mark.parametrize("attempts", [1, 5])
def test_agreeing_tasks_get_wilsons_interval_over_the_tasks(attempts):
    every, none = (pass_rate([passes] * 10, [attempts] * 10) for passes in (attempts, 0))
    assert (every.rate, round(every.low, 4), every.high) == (1, 0.7225, 1)
    assert (none.rate, none.low, round(none.high, 4)) == (0, 0, 0.2775)


def test_repeated_attempts_narrow_the_interval_only_as_far_as_tasks_are_alike():
    alike, all_or_nothing = pass_rate([2, 3] * 10, [5] * 20), pass_rate([0, 5] * 10, [5] * 20)
    assert (round(alike.low, 3), round(alike.high, 3)) == (0.404, 0.596)  # Wilson's, for 50 of 100
    assert all_or_nothing.low <= 0.3 and all_or_nothing.high >= 0.7


def test_the_bootstrap_is_the_same_everywhere():
    assert pass_rate([5, 4, 4, 3, 5, 0, 5, 5, 2, 5, 4, 5], [5] * 12) == Rate(
        0.783333333, 0.570655429, 0.933333333
    )


def test_a_large_run_gets_the_textbook_interval():
    found = pass_rate([1, 0] * 5000, [1] * 10_000)
    assert (found.low, found.high) == pytest.approx((0.4902, 0.5098), abs=0.001)


@given(counts)
def test_an_interval_has_width_holds_its_rate_and_ignores_order(tasks):
    found = pass_rate(*zip(*tasks, strict=True))
    assert 0 <= found.low <= found.rate <= found.high <= 1 and found.low < found.high
    assert found == pass_rate(*zip(*reversed(tasks), strict=True))


@pytest.mark.parametrize(
    ("passes", "attempts"), [([], []), ([0], [0]), ([2], [1]), ([-1], [1]), ([0.5], [1]), ([1], [1, 1])]
)
def test_impossible_counts_are_refused(passes, attempts):
    with pytest.raises(Refusal):
        pass_rate(passes, attempts)


@pytest.mark.parametrize(
    ("fell", "rose", "tasks", "direction"),
    [
        (10, 0, 10, "down"),
        (0, 6, 10, "up"),
        (3, 0, 10, "unclear"),
        (0, 0, 10, "unclear"),
        (0, 0, 20, "level"),
        (15, 0, 100, "down"),
        (14, 0, 100, "unclear"),
        (20, 0, 400, "level"),
    ],
)
def test_a_difference_needs_the_gap_and_an_interval_clear_of_zero(fell, rose, tasks, direction):
    found = change([(1, 0)] * fell + [(0, 1)] * rose + [(1, 1)] * (tasks - fell - rose))
    assert (found.direction, found.difference) == (direction, pytest.approx((rose - fell) / tasks))


def test_an_interval_widens_with_the_comparisons_that_must_hold_together():
    pairs = [(1, 0)] * 5 + [(1, 1)] * 5
    assert [change(pairs, among=among).direction for among in (1, 6)] == ["down", "unclear"]


def test_pass_at_k_is_over_the_tasks_with_k_attempts():
    assert any_and_all([(1, 2), (2, 2), (0, 1)], 2) == (1, 0.5)


@pytest.mark.parametrize("fell", [0, 2, 3])
def test_the_tasks_said_to_be_needed_settle_the_question(fell):
    pairs = [(1, 0)] * fell + [(1, 1)] * (10 - fell)
    assert change(pairs * (change(pairs).tasks_needed // 10)).direction != "unclear"


@pytest.mark.parametrize(("tasks", "attempts"), [(10, 1), (10, 5)])
def test_simulated_runs_are_covered_and_seldom_called_different(tasks, attempts):
    simulation = runpy.run_path(str(Path(__file__).parents[2] / "checks" / "coverage_simulation.py"))
    shares = simulation["worst"](tasks, attempts, 300, rates=(0.5, 0.9, 0.97), spreads=(0.3,))
    assert min(shares.rate_covered, shares.difference_covered) >= 0.92
    assert shares.levels_differ <= shares.runs_differ <= 0.05
