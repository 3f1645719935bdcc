import pytest

from poisson_tasks.cards import tables
from tests.cards.stored import card_of, passing

LOW, HIGH, CONTROL = "faults:f0", "faults:f4", "faults:f0+len(f4)"


def contrast_of(tmp_path, passes, of, otherwise="bad token"):
    (contrast,) = card_of(
        tmp_path / "run", {arm: passing(n, of, otherwise) for arm, n in passes.items()}
    ).dials
    return contrast


@pytest.mark.parametrize(
    ("passes", "of", "answer", "says"),
    [
        ({LOW: 10, HIGH: 2}, 10, "bites", "Faults bites: the rate falls from 1.00 at f0 to 0.20 at f4."),
        ({HIGH: 2, LOW: 10}, 10, "bites", "from 1.00 at f0 to 0.20 at f4"),
        ({LOW: 2, HIGH: 10}, 10, "runs the other way", "rises from 0.20"),
        ({LOW: 20, HIGH: 20}, 20, "does not bite", "rules out a drop of 0.15"),
        ({LOW: 10, HIGH: 10}, 10, "cannot tell", "10 paired tasks are too few; about 20 would do"),
        ({LOW: 2, HIGH: 2}, 20, "cannot tell", "only 0.10 at f0, with no room to fall"),
        ({LOW: 3, HIGH: 3}, 20, "does not bite", "from 0.15 at f0"),
        ({LOW: 20, HIGH: 5, CONTROL: 5, "faults:f0+len(f1)": 20}, 20, "does not bite", "control f0+len(f4)"),
        ({LOW: 10}, 10, "cannot tell", "takes two levels"),
        (
            {LOW: 20, "faults:f2": 5, HIGH: 20},
            20,
            "cannot tell",
            "though it falls from 1.00 at f0 to 0.25 at f2",
        ),
        ({LOW: 20, HIGH: 5, CONTROL: 19}, 20, "bites", "holds against the control f0+len(f4)"),
        ({LOW: 20, HIGH: 5, CONTROL: 5}, 20, "does not bite", "length alone explains it"),
        ({LOW: 20, HIGH: 5, CONTROL: 8}, 20, "cannot tell", "against the control"),
        ({LOW: 100, HIGH: 85, CONTROL: 92}, 100, "does not bite", "(0.92) it falls by under 0.15"),
        ({LOW: 20, "faults:f2": 5, CONTROL: 5}, 20, "cannot tell", "stands in for other levels"),
        ({LOW: 20, HIGH: 5, "faults:f2+len(f4)": 5}, 20, "cannot tell", "stands in for other levels"),
        ({LOW: 20, "faults:f2": 5, "faults:f2+len(f4)": 5}, 20, "bites", "to 0.25 at f2."),
        (
            {LOW: 40, "faults:f1": 35, "faults:f2": 30, HIGH: 40},
            40,
            "cannot tell",
            "1.00 at f0 to 0.75 at f2",
        ),
    ],
)
def test_each_dial_gets_one_sentence(tmp_path, passes, of, answer, says):
    (reading,) = contrast_of(tmp_path, passes, of).readings
    assert reading.answer == answer and says in reading.says


def test_adjacent_levels_are_compared_and_then_the_ends(tmp_path):
    (reading,) = contrast_of(tmp_path, {LOW: 20, "faults:f2": 20, HIGH: 5}, 20).readings
    found = [(gap.start, gap.end, gap.change.direction) for gap in reading.gaps]
    assert found == [("f0", "f2", "level"), ("f2", "f4", "down"), ("f0", "f4", "down")]


@pytest.mark.parametrize(
    ("passes", "says"), [(19, "rules out length alone"), (5, "length alone lowers the rate")]
)
def test_a_control_stands_apart_with_what_it_rules_out(tmp_path, passes, says):
    contrast = contrast_of(tmp_path, {LOW: 20, HIGH: 5, CONTROL: passes}, 20)
    assert contrast.arms == (LOW, HIGH) and says in contrast.controls[0].says


def test_a_dial_with_a_withheld_level_is_not_cleared(tmp_path):
    arms = {LOW: passing(20, 20), "faults:f1": passing(20, 20), HIGH: ["silent"] * 20}
    (reading,) = card_of(tmp_path / "run", arms).dials[0].readings
    assert reading.answer == "cannot tell" and "there is none at f4" in reading.says


def test_a_withheld_control_leaves_the_drop_unproven(tmp_path):
    arms = {LOW: passing(10, 10), HIGH: passing(0, 10), CONTROL: ["silent"] * 10}
    assert card_of(tmp_path / "run", arms).dials[0].readings[0].answer == "cannot tell"


@pytest.mark.parametrize(
    ("otherwise", "reaching", "stopping"),
    [("overshoot", "does not bite", "bites"), ("bad token", "bites", "does not bite")],
)
def test_depth_is_read_on_reaching_and_on_stopping_separately(tmp_path, otherwise, reaching, stopping):
    contrast = contrast_of(tmp_path, {"depth:d1": 40, "depth:d3": 20}, 40, otherwise)
    answers = {reading.measure: reading.answer for reading in contrast.readings}
    assert answers == {"passing": "bites", "reaching the goal": reaching, "stopping there": stopping}


def test_parts_with_the_same_figures_as_passing_are_folded_into_one_line(tmp_path):
    card = card_of(tmp_path / "run", {"depth:d1": passing(5, 5), "depth:d3": passing(5, 5)})
    assert tables.remarks(card, card.dials[0]) == [
        "The same holds for reaching the goal and for stopping there."
    ]


def test_arms_that_hold_other_dials_differently_are_separate_contrasts(tmp_path):
    arms = {arm: ["passed"] for arm in ("depth:d2", "depth:d2,faults:f1", "depth:d3,faults:f1")}
    found = [(dial.title, len(dial.arms)) for dial in card_of(tmp_path / "run", arms).dials]
    assert found == [("depth", 1), ("depth with faults:f1", 2)]


@pytest.mark.parametrize(
    ("low", "high", "opening"),
    [
        (passing(20, 20), passing(4, 20, "cut off"), "Replies were cut off"),
        (passing(4, 20, "cut off"), passing(20, 20), "Replies were cut off"),
        (passing(0, 20, "cut off"), passing(0, 20, "cut off"), "Replies were cut off"),
        (passing(20, 20), [*passing(4, 19), "cut off"], "Depth bites"),
    ],
)
def test_a_dial_is_not_credited_with_what_the_token_limit_did(tmp_path, low, high, opening):
    card = card_of(tmp_path / "run", {"depth:d2": low, "depth:d5": high})
    assert card.dials[0].readings[0].says.startswith(opening)
