"""The regression gate on cases that pass only some of their episodes."""

from itertools import count

import pytest
from msgspec.structs import replace

from poisson_tasks.cards import compare, gated
from tests.cards.stored import card_of, passing

ATTEMPTS = 5


@pytest.fixture
def failures(tmp_path):
    """What fails the gate, given each run's passes by arm and then by case."""
    numbers = count(1)

    def as_a_case(task):
        return replace(task, case=f"c{task.seed}", job=f"c{task.seed}#1")

    def card(arms):
        hows = {arm: [how for n in passes for how in passing(n, ATTEMPTS)] for arm, passes in arms.items()}
        return card_of(tmp_path / f"run{next(numbers)}", hows, attempts=ATTEMPTS, edit=as_a_case)

    return lambda old, new: gated(compare(card(new), card(old)), fail_on_regression=True).gates[0].failures


def test_a_case_that_passed_most_of_its_episodes_and_now_does_not_fails(failures):
    assert list(failures({"depth:d1": [3, 5, 5]}, {"depth:d1": [2, 5, 5]})) == ["case c1"]
    assert not failures({"depth:d1": [4, 5, 5]}, {"depth:d1": [3, 5, 5]})


def test_a_case_that_breaks_on_one_arm_fails_though_it_passes_most_episodes(failures):
    sound = {f"depth:d{level}": [5, 5, 5] for level in (1, 2, 3)}
    assert "case c1" in failures(sound, sound | {"depth:d3": [0, 5, 5]})


def test_cases_that_all_slip_a_little_fail_by_the_tolerance(failures):
    assert "the cases pass 0.20 less" in failures({"depth:d1": [5, 5, 5]}, {"depth:d1": [4, 4, 4]})["run"]
