"""The row for each own tool, and comparing runs whose tools differ."""

import csv
import json
import runpy
from itertools import count
from pathlib import Path
from xml.etree import ElementTree

import pytest

from poisson_tasks.cards import Screen, compare, gated
from poisson_tasks.registry import installed
from tests.cards.toolsets import JOBS, KEY, NOTE, card_on_tools


@pytest.fixture
def card(tmp_path):
    numbers = count(1)
    return lambda *ways, **options: card_on_tools(tmp_path / f"run{next(numbers)}", *ways, **options)


def gate(new, old):
    return gated(compare(new, old), fail_on_regression=True)


def test_a_row_says_what_went_wrong_and_where_to_look(card):
    ways = {"ship_order": "rival", "hold_order": "wrong comment", "refund_order": "wrong order"}
    rows = {row.tool: row for row in card(ways, not_asked={"run_code": "needs an example"}).tools}
    assert [(name, row.asked, row.passed) for name, row in rows.items()] == [
        ("hold_order", 6, 0),
        ("refund_order", 6, 0),
        ("ship_order", 6, 0),
        ("cancel_order", 6, 6),
        ("run_code", 0, 0),
    ]
    hold, refund, ship, cancel, unasked = rows.values()
    assert (ship.instead, ship.look_at) == ({"cancel_order": 6}, 'description: "Ship an order."')
    assert (hold.argument, hold.argument_wrong, refund.argument) == ("comment", 6, "order_id")
    assert hold.look_at == 'comment: {"type":"string","description":"Any text."}'
    assert (cancel.look_at, cancel.example, unasked.not_asked) == (None, None, "needs an example")


@pytest.mark.parametrize("name", ["text", "markdown", "html", "json", "csv", "junit"])
def test_every_format_has_the_rows_and_the_tools_not_asked_for(card, name):
    built = card({"ship_order": "rival"}, not_asked={"run_code": "needs an example"})
    text = installed().renderers[name].render(built, Screen())
    assert all(words in text for words in ("Ship an order.", "refund_order", "run_code", "needs an example"))
    if name in ("json", "csv"):
        rows = json.loads(text)["tools"] if name == "json" else list(csv.DictReader(text.splitlines()))[1:]
        assert (rows[0]["tool"], int(rows[0]["asked"]), int(rows[0]["passed"])) == ("ship_order", 6, 0)


def test_the_card_says_where_a_guess_decided_a_score_and_only_there(card):
    guesses = {"get_order": "read", "hold_order": "write", "cancel_order": "write"}
    ways = {"ship_order": "looks first", "refund_order": "holds too"}
    built = card(ways, guessed_effects=guesses, not_asked={"get_order": "left out"})
    failed, passed = built.notes
    assert "failed" in failed and "guessed to write: hold_order (6 episodes)" in failed
    assert "passed" in passed and "guessed to read: get_order (6 episodes)" in passed
    assert {row.tool: row.guess_decided for row in built.tools if row.guessed} == dict.fromkeys(
        guesses, 6
    ) | {"cancel_order": 0}
    # This one fails whatever cancel_order does, since it never ships.
    assert card({"ship_order": "rival"}, guessed_effects=guesses).notes == ()


def test_one_broken_tool_of_forty_fails_the_gate_by_name(card):
    jobs = (*JOBS, *(f"job{number}_order" for number in range(36)))
    checked = gate(card({"hold_order": "silent"}, jobs=jobs), card(jobs=jobs))
    assert checked.gates[0].failures["tool hold_order"] == "hold_order is worse, 1.00 to 0.00 on 6 tasks"
    assert "hold_order" in checked.comparison.says and checked.comparison.broken == ["hold_order"]
    suite = ElementTree.fromstring(installed().renderers["junit"].render(checked, Screen()))
    assert "tool hold_order" in [case.get("name") for case in suite.findall(".//testcase[failure]")]


def test_each_of_several_broken_tools_is_named(card):
    checked = gate(card({"hold_order": "silent", "ship_order": "rival"}), card())
    assert checked.comparison.broken == ["hold_order", "ship_order"]


def test_renamed_added_and_changed_tools_are_paired_by_the_job_and_named(card):
    changes = {
        "ship_order": {"name": "dispatch"},
        "hold_order": {"description": "Pause an order."},
        "cancel_order": {"parameters": {"properties": KEY | NOTE | {"why": {}}}},
    }
    checked = gate(card(jobs=("pack_order", *JOBS), changes=changes), card())
    assert checked.gates[0].passed and checked.comparison.paired_tasks == 24
    assert checked.comparison.differed[:4] == (
        "tools renamed: ship_order to dispatch",
        "tools added: pack_order",
        "descriptions changed: hold_order",
        "schemas changed: cancel_order",
    )


def test_a_rename_that_breaks_the_tool_is_caught_and_its_flips_know_both_seeds(card):
    new = card({"ship_order": "silent"}, jobs=("pack_order", *JOBS), changes={"ship_order": {"name": "go"}})
    comparison = gate(new, card()).comparison
    assert [(each.tool, each.was) for each in comparison.tools if each.worse] == [("go", "ship_order")]
    assert [(flip.seed, flip.baseline_seed) for flip in comparison.flipped[:2]] == [(2, 1), (7, 5)]


def test_a_tool_that_is_no_longer_asked_for_fails_the_gate(card):
    jobs = (*JOBS, "pack_order")
    assert (
        "asked for pack_order, which this run does not"
        in gate(card(), card(jobs=jobs)).gates[0].failures["run"]
    )


def test_simulated_runs_catch_a_broken_tool_and_seldom_raise_a_false_alarm():
    simulation = runpy.run_path(str(Path(__file__).parents[2] / "checks" / "gate_simulation.py"))
    shares = simulation["simulate"]
    assert shares(40, 0.95, runs=100, broken=1).named >= 0.95
    assert shares(40, 0.5, runs=60).worse <= 0.05
    assert shares(2, 0.95, runs=100).passed >= 0.95
