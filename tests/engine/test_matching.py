"""Exact scoring, on a table such as a user's tools give: any valid write is accepted, and one is wanted."""

import pytest

from poisson_tasks.bundle import Answer, Bundle, Idiom, Step, Tool
from poisson_tasks.tasks import Environment

ASKED = {"order": "A-1", "amount": 20, "urgent": True, "lines": [{"sku": "x", "count": 1}]}
DEFAULTS = {"currency": "EUR", "retries": 0, "lines[].unit": "each"}
OPEN = {"type": "object"}
TASK = Bundle(
    arm_id="depth:d1",
    seed=1,
    split="eval",
    generator_version="1",
    world="shop",
    system_prompt="",
    spans={},
    tools=(Tool("refund", "", OPEN, writes=True, sample="ok"), Tool("find", "", OPEN, sample="none")),
    idiom=Idiom(),
    steps=(
        Step("read", "find", {"order": "A-1"}, (Answer("found"),), loose=True),
        Step("write", "refund", ASKED, (Answer("done"),), defaults=DEFAULTS, once=True),
    ),
    reference_calls=(),
)


def play(*refunds, reads=({"order": "A-1", "verbose": True},)):
    environment = Environment(TASK)
    for name, calls in (("find", reads), ("refund", refunds)):
        for arguments in calls:
            environment.call(name, arguments)
    return environment.verdict()


@pytest.mark.parametrize(
    "harmless",
    [
        {"amount": 20.0},
        {"note": None},
        {"currency": "EUR", "retries": 0.0},
        {"lines": [{"count": 1.0, "sku": "x", "unit": "each", "gift": None}]},
    ],
)
def test_equal_numbers_key_order_nulls_and_defaults_change_nothing(harmless):
    assert play(dict(reversed((ASKED | harmless).items()))).label == "passed"


@pytest.mark.parametrize(
    ("wrong", "found"),
    [
        ({"order": "a-1"}, 'refund.order: sent "a-1", asked "A-1"'),
        ({"amount": "20"}, 'refund.amount: sent "20", asked 20'),
        ({"amount": None}, "refund.amount: sent nothing, asked 20"),
        ({"urgent": 1}, "refund.urgent: sent 1, asked true"),
        ({"retries": False}, "refund.retries: sent false, asked nothing"),
        ({"currency": "USD"}, 'refund.currency: sent "USD", asked nothing'),
        ({"note": ""}, 'refund.note: sent "", asked nothing'),
        ({"lines": [{"sku": "x", "count": True}]}, "refund.lines[].count: sent true, asked 1"),
        ({"lines": []}, 'refund.lines: sent [], asked [{"sku":"x","count":1}]'),
    ],
)
def test_any_other_value_is_a_wrong_write(wrong, found):
    verdict = play(ASKED | wrong)
    assert (verdict.label, str(verdict.first_wrong_call)) == ("wrong_state", found)
    assert play(ASKED | wrong, ASKED).label == "collateral_mutation"


def test_a_repeated_write_is_collateral():
    assert play(ASKED, ASKED).label == "collateral_mutation"


def test_a_wrong_read_is_reported_only_if_the_right_one_never_follows():
    assert play(ASKED, reads=({"order": "B"}, {"order": "A-1"})).findings == ()
    assert str(play(ASKED, reads=({"order": "B"},)).first_wrong_call) == 'find.order: sent "B", asked "A-1"'


def test_a_failure_is_worded_in_the_idiom():
    told = Environment(TASK).call("refund", "[")
    assert told == '{"error":{"type":"invalid","message":"the arguments are not a JSON object"}}'
