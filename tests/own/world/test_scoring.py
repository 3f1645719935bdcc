import json

import pytest

from poisson_tasks.schemas import fits
from poisson_tasks.tasks import Environment

from .sets import SHOP, TEXT, WHOLE, label, record, task_for, tasks, tool, toolset

ITEM = record({"sku": TEXT}, {"unit": TEXT | {"default": "each"}})
ORDERS = toolset(
    tool(
        "place_order",
        {"customer_id": TEXT, "count": {"type": "number"}, "items": {"type": "array", "items": ITEM}},
        {"rush": {"type": "boolean", "default": False}, "note": {"type": ["string", "null"]}},
    ),
    tool("get_customer", {"customer_id": TEXT}, {"verbose": {"type": "boolean"}}, reads=True),
)
TASK = task_for(ORDERS, "place_order")
((NAME, ASKED),) = TASK.reference_calls
(ASKED_ITEM,) = ASKED["items"]


@pytest.mark.parametrize(
    ("change", "earns"),
    [
        ({}, "passed"),
        ({"count": float(ASKED["count"])}, "passed"),
        ({"rush": False}, "passed"),
        ({"note": None}, "passed"),
        ({"items": [ASKED_ITEM | {"unit": "each"}]}, "passed"),
        ({"rush": True}, "wrong_state"),
        ({"note": ""}, "wrong_state"),
        ({"customer_id": ASKED["customer_id"].upper()}, "wrong_state"),
        ({"count": ASKED["count"] + 1}, "wrong_state"),
        ({"items": [ASKED_ITEM | {"unit": "box"}]}, "wrong_state"),
        ({"items": [{"sku": "other"}]}, "wrong_state"),
        ({"items": [ASKED_ITEM, ASKED_ITEM]}, "wrong_state"),
        ({"count": "3"}, "malformed_call"),
    ],
)
def test_a_write_must_have_the_stated_values_and_no_others(change, earns):
    assert label(TASK, (NAME, dict(reversed((ASKED | change).items())))) == earns


def test_an_extra_read_is_harmless_and_an_extra_write_is_not():
    read, right = ("get_customer", {"customer_id": "anyone"}), (NAME, ASKED)
    assert label(TASK, read, right, read) == "passed"
    assert label(TASK, right, right) == "collateral_mutation"
    assert label(TASK, (NAME, ASKED | {"customer_id": "other"}), right) == "collateral_mutation"


def test_a_set_of_reads_asks_for_a_read_which_may_have_more_arguments():
    reads = toolset(tool("find", {"query": TEXT}, {"limit": WHOLE}, reads=True))
    (task,) = tasks(reads, seeds=[1])
    ((name, asked),) = task.reference_calls
    assert label(task, (name, {"query": "else"}), (name, asked | {"limit": 3}), (name, asked)) == "passed"
    assert label(task, (name, {"query": "else"})) == "wrong_state"


def test_an_option_is_never_asked_to_be_what_leaving_it_out_means():
    options = {"mode": {"enum": ["a", "b"], "default": "a"}, "force": {"type": "boolean"}}
    for task in tasks(toolset(tool("reset", {"id": TEXT}, options | {"fixed": {"const": 1, "default": 1}}))):
        asked = task.reference_calls[0].arguments
        assert asked == {"id": asked["id"], "mode": "b", "force": True}


@pytest.mark.parametrize(
    "rule",
    [
        {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]},
        {"dependentRequired": {"b": ["a"], "c": ["d"]}},
        {"if": record({"mode": {"const": "x"}}), "then": {"required": ["a"]}},
        {"not": {"required": ["a", "b"]}},
        {"minProperties": 3},
    ],
)
@pytest.mark.parametrize("arm", ["faults:f0", "arguments:a2"])
def test_rules_that_tie_arguments_together_hold_on_every_seed(rule, arm):
    options = dict.fromkeys("abcde", TEXT) | {"mode": {"enum": ["x", "y"]}}
    for task in tasks(toolset(tool("edit", {"id": TEXT}, options, **rule)), arm, range(40)):
        assert fits(record({"id": TEXT}, options, **rule), task.reference_calls[0].arguments)


def test_an_answer_echoes_the_call_and_shows_an_earlier_write():
    task = task_for(SHOP, "createOrder")
    ((name, asked),), environment = task.reference_calls, Environment(task)
    made = json.loads(environment.call(name, asked))
    assert made.items() >= asked.items()
    assert json.loads(environment.call("getOrder", {"order_id": made["id"]})).items() >= made.items()


def test_a_read_with_no_output_schema_shows_a_write_to_the_same_thing_only():
    environment = Environment(TASK)
    environment.call(NAME, ASKED)
    assert json.loads(environment.call("get_customer", {"customer_id": ASKED["customer_id"]}))["items"]
    assert "items" not in json.loads(environment.call("get_customer", {"customer_id": "other"}))


def test_an_answer_fits_its_schema_stays_short_and_reports_no_trouble():
    output = record(
        {
            "success": {"type": "boolean"},
            "state": {"enum": ["failed", "queued", "done"]},
            "error": {"type": ["string", "null"]},
            "has_more": {"type": "boolean"},
            "title": TEXT | {"pattern": "^[0-9]+$"},
        },
        {f"detail_{number}": TEXT for number in range(80)} | {"body": TEXT},
    )
    (task,) = tasks(toolset(tool("post", {"title": TEXT, "body": TEXT}, output=output)), seeds=[1])
    for text in (
        *task.reference_observations,
        Environment(task).call("post", {"title": "", "body": "x" * 9999}),
    ):
        answer = json.loads(text)
        assert fits(output, answer)
        assert len(text) < 300
        assert answer.items() >= {"success": True, "state": "done", "error": None, "has_more": False}.items()


def test_an_answer_says_that_the_tool_did_its_job():
    output = record(
        {"status": {"enum": ["completed", "cancelling", "cancelled"]}, "is_cancelled": {"type": "boolean"}}
    )
    (task,) = tasks(toolset(tool("cancel_job", output=output)), seeds=[1])
    assert json.loads(task.reference_observations[0]) == {"status": "cancelled", "is_cancelled": True}


def test_a_failure_is_worded_as_the_format_words_it():
    (task,) = tasks(SHOP, "faults:f1", [1])
    assert "503" in task.reference_observations[0]
