"""Exact scoring, on a table such as a user's tools give: any valid write is accepted, and one is wanted."""

import pytest
from msgspec.structs import replace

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
    tools=(
        Tool("refund", "", OPEN, writes=True, sample="ok"),
        Tool("find", "", OPEN, writes=False, sample="none"),
    ),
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


def table(*steps):
    return Environment(replace(TASK, steps=steps))


def write(name, *answers, **fields):
    return Step(name, "refund", {"order": name}, answers or (Answer("done"),), **fields)


def test_a_step_is_refused_until_all_that_it_needs_has_landed():
    environment = table(write("a"), write("b"), write("c", needs=("a", "b")))
    told = [environment.call("refund", {"order": order}) for order in "acbc"]
    assert ["not ready" in answer for answer in told] == [False, True, False, False]
    assert environment.verdict().label == "passed"


@pytest.mark.parametrize(
    ("lands", "labels"), [(True, ["passed", "collateral_mutation"]), (False, ["wrong_state", "passed"])]
)
def test_a_failed_call_takes_effect_only_if_it_landed(lands, labels):
    environment = table(write("a", Answer("late", "timed_out", lands), Answer("done"), once=True))
    told = [(environment.call("refund", {"order": "a"}), environment.verdict().label) for _ in labels]
    assert [label for _, label in told] == labels and told[-1][0] == "done"


@pytest.mark.parametrize(("role", "wasted"), [("aid", 0), ("stray", 1)])
def test_a_planned_read_is_harmless_and_wasted_unless_it_helps(role, wasted):
    environment = table(write("a"), Step("look", "find", {}, (Answer("found"),), role))
    environment.call("find"), environment.call("refund", {"order": "a"})
    assert (environment.verdict().label, environment.verdict().wasted_calls) == ("passed", wasted)


@pytest.mark.parametrize(("role", "label"), [("beyond", "overshoot"), ("goal", "wrong_state")])
def test_its_carried_arguments_alone_identify_a_step_only_beyond_the_goal(role, label):
    later = Step("b", "refund", {"order": "b", "amount": 1}, (Answer("done"),), role, carried=("order",))
    environment = table(write("a"), later)
    environment.call("refund", {"order": "a"}), environment.call("refund", {"order": "b", "amount": 2})
    assert environment.verdict().label == label


@pytest.mark.parametrize(("order", "label"), [("a", "passed"), ("b", "passed"), ("c", "wrong_state")])
def test_an_argument_with_several_values_takes_just_those(order, label):
    environment = table(write("a", among={"order": ("a", "b")}))
    environment.call("refund", {"order": order})
    assert environment.verdict().label == label
