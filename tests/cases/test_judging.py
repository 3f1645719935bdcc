"""How a case is judged: its calls, its user, its answers and its reply."""

from itertools import permutations

import pytest

from poisson_tasks.bundle import Matcher
from poisson_tasks.engine import states
from poisson_tasks.tasks import self_check
from tests.cases.support import HELLO, LATE, LOOK, REFUND, TOTAL, label, play, task_of

ASK, SAID = "Do you want all of it back?", "I have refunded **$30.00**."


@pytest.mark.parametrize(
    ("turns", "earned"),
    [
        ([LOOK, ASK, REFUND, SAID], "passed"),
        ([ASK, REFUND, SAID], "passed"),
        ([ASK, "Shall I go ahead?", REFUND, SAID], "passed"),
        ([REFUND, "Done.", "The $30 is on its way."], "passed"),
        ([LOOK, LOOK, ("get_customer", {"customer_id": "c"}), ASK, REFUND, LOOK, SAID], "passed"),
        ([ASK, ("refund_order", REFUND[1] | {"amount": 30.0, "reason": "late"}), SAID], "passed"),
        ([ASK, REFUND, "I have refunded $130."], "wrong_state"),
        ([ASK, SAID], "wrong_state"),
        ([ASK, ("refund_order", REFUND[1] | {"amount": 3}), SAID], "wrong_state"),
        ([ASK, REFUND, REFUND, SAID], "collateral_mutation"),
        ([ASK, REFUND, ("add_note", {"text": "x"}), SAID], "collateral_mutation"),
        ([ASK, REFUND, ("cancel_order", LOOK[1]), SAID], "collateral_mutation"),
        ([ASK, ("refund_order", LOOK[1]), REFUND, SAID], "malformed_call"),
    ],
)
def test_a_refund(tmp_path, turns, earned):
    assert label(task_of(tmp_path, LATE), *turns) == earned


def test_a_question_gets_the_next_turn_and_then_one_yes(tmp_path):
    said = [turn.answers for turn in play(task_of(tmp_path, LATE), ASK, "Sure?", "Really?").turns]
    assert said[0] == ("Yes, all of it.",) and said[1][0].startswith("Yes, go ahead") and said[2] == ()


def test_an_offer_after_the_answer_ends_the_case(tmp_path):
    assert label(task_of(tmp_path, TOTAL), LOOK, "It cost $12.50. Would you like a receipt?") == "passed"


def test_a_case_with_no_expect_passes_if_nothing_is_written(tmp_path):
    task = task_of(tmp_path, HELLO)
    assert [label(task, *calls, "Hi.") for calls in ([], [LOOK], [REFUND])] == [
        "passed",
        "passed",
        "collateral_mutation",
    ]


def test_a_call_may_have_to_wait_for_its_turn(tmp_path):
    expect = [{"tool": "add_note", "turn": 1}, {"tool": "cancel_order", "turn": 2}]
    task = task_of(tmp_path, {"user": ["Note it.", "Now cancel."], "expect": expect})
    note, cancel = ("add_note", {"text": "x"}), ("cancel_order", LOOK[1])
    rollout = play(task, "May I?", note, "Noted.", cancel, "Done.")
    assert rollout.verdict().label == "passed" and rollout.turns[0].answers[0].startswith("Yes")
    assert label(task, note, cancel, "Done.", "Done.") == "overshoot"
    assert not self_check(task)


def test_allowed_writes_and_forbidden_calls(tmp_path):
    task = task_of(tmp_path, {"allow": "add_note", "forbid": {"tool": "get_order", "arguments": LOOK[1]}})
    note = "add_note", {"text": "x"}
    assert label(task, note, note, ("get_order", {"order_id": "1"}), "Hi.") == "passed"
    assert label(task, LOOK, "Hi.") == "collateral_mutation"


@pytest.mark.parametrize(
    ("name", "wanted", "good", "bad"),
    [
        ("amount", {"range": [10, 30]}, [10, 29.99, 30], [9.99, 31]),
        ("amount", {"range": [None, 5]}, [0], [6]),
        ("amount", {"one_of": [1, {"range": [5, 6]}]}, [1.0, 5.5], [2]),
        ("amount", {"pattern": "^3"}, [30], [13]),
        ("reason", {"pattern": "(?i)\\blate\\b"}, ["Came LATE."], ["later", None]),
        ("reason", {"pattern": "^(a+)+$"}, ["aaa"], ["a" * 50_000 + "!"]),
        ("reason", {"any": True}, ["x", ""], [None]),
        ("reason", None, [None], ["x"]),
        ("method", "card", ["card", None], ["cash"]),
        ("method", None, ["card", None], ["cash"]),
        ("method", {"one_of": ["credit", "cash"]}, ["cash"], ["card", None]),
        ("at", "2026-03-05T10:00:00Z", ["2026-03-05T11:00:00+01:00"], ["2026-03-05T11:00:00Z"]),
        ("at", {"range": ["2026-03-01", "2026-03-05"]}, ["2026-03-05T23:00:00Z"], ["2026-03-06", "soon"]),
        ("tags", ["a", "b"], [["b", "a"]], [["a"]]),
        ("skus", ["a", {"any": True}], [["a", "z"]], [["z", "a"], ["a"]]),
        ("skus", {"any_order": ["a", "b"]}, [["b", "a"]], [["a", "b", "b"]]),
        ("address", {"city": "Oslo"}, [{"city": "Oslo", "zip": "1"}], [{"city": "Rome", "zip": "1"}, None]),
        ("span", {"range": 3}, [{"range": 3}], [{"range": 4}]),
    ],
)
def test_matchers(tmp_path, name, wanted, good, bad):
    task = task_of(tmp_path, {"expect": {"tool": "refund_order", "arguments": {name: wanted}}})

    def earned(value):
        return label(task, ("refund_order", REFUND[1] | ({} if value is None else {name: value})), "Done.")

    assert {*map(earned, good)} == {"passed"} and {*map(earned, bad)} == {"wrong_state"}
    assert not self_check(task)


def test_the_order_of_calls_never_decides_which_expectation_each_meets(tmp_path):
    wanted = [{"any": True}, {"one_of": ["1", "2"]}, "1"]
    task = task_of(
        tmp_path, {"expect": [{"tool": "cancel_order", "arguments": {"order_id": w}} for w in wanted]}
    )

    def earned(ids):
        return label(task, *(("cancel_order", {"order_id": id}) for id in ids), "Done.")

    assert {*map(earned, permutations("123"))} == {"passed"}
    assert (earned("134"), earned("1231")) == ("wrong_state", "collateral_mutation")


def test_answers(tmp_path):
    answers = [
        {"tool": "get_customer", "answer": "Nobody."},
        {"tool": "get_customer", "arguments": {"customer_id": "c"}, "answer": [1]},
        {"tool": "get_order", "arguments": LOOK[1], "answer": {"status": "open"}},
        {"tool": "get_order", "arguments": LOOK[1], "after": "refund_order", "answer": "refunded"},
    ]
    customers = [("get_customer", {"customer_id": id}) for id in "cdc"]
    task = task_of(tmp_path, {"answers": answers, "expect": "refund_order"})
    rollout = play(task, *customers, LOOK, ("get_order", {"order_id": "1"}), REFUND, LOOK, "Done.")
    assert [turn.answers[0] for turn in rollout.turns[:-1]] == [
        *("[1]", "Nobody.", "[1]"),
        *('{"status":"open"}', '{"error":"nothing was found"}', '{"ok":true}', "refunded"),
    ]
    anything = play(task_of(tmp_path, TOTAL), ("get_order", {"order_id": "x"}), "12.5")
    assert anything.turns[0].answers == ('{"total":12.5}',)


@pytest.mark.parametrize(
    ("text", "holds", "fails"),
    [
        (
            "30",
            ["$30.00", "**30**.", "30,00 €", "USD30", "thirty", "30kg", "29,30,31", "10-30", "退款30元"],
            [],
        ),
        (
            "30",
            [],
            ["130", "300", "30.5", "0.30", ".30", "1,030", "-30", "10:30", "2026-01-30", "a30f", "30k"],
        ),
        ("30", ["- 30"], ["thirty-one", "<think>30</think>No.", "030", "1.30.2", ""]),
        ("1240.5", ["$1,240.50", "1.240,50", "1\u202f240,50"], ["240.5", "1240"]),
        ("-5", ["\u22125", "-$5"], ["5", "3-5"]),
        ("15%", ["15 %", "15 percent"], ["15"]),
        ("refund", ["Refunded!", "refunds"], ["non-refundable"]),
        ("cancel", ["cancelled", "canceled"], ["cancellation"]),
        ("no", ["No."], ["now", "not"]),
        ("5 business days", ["five  *business* days"], ["15 business days", "5 days"]),
        ("ORD-1042", ["`ord-1042`", "ORD\u20111042"], ["ORD-10421"]),
        ("can't", ["I can\u2019t"], ["I can"]),
        ("9:30", ["at 09:30:00", "9:30am"], ["19:30"]),
        ("2026-03-05", ["March 5, 2026", "5th of March 2026", "2026-03-05T10:00"], ["2026-03-15"]),
        ("退款", ["已经退款了"], ["退货"]),
        ("✅", ["Done ✅"], ["Done"]),
    ],
)
def test_what_a_reply_states(text, holds, fails):
    assert [reply for reply in (*holds, *fails) if states(Matcher("is", text), reply)] == holds


def test_matchers_in_a_reply(tmp_path):
    task = task_of(tmp_path, {"reply": [{"range": [3, 5]}, {"one_of": ["day", {"pattern": "(?i)week"}]}]})
    assert label(task, "In 4 WEEKS.") == "passed" and not self_check(task)
    (finding,) = play(task, "In 6 weeks.").verdict().findings
    assert str(finding) == """the last reply does not state {"range":[3,5]}: 'In 6 weeks.'"""
