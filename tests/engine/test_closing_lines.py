"""Closing lines as models really write them."""

import pytest

from poisson_tasks.bundle import Closing
from poisson_tasks.engine.closing import judge_closing
from poisson_tasks.engine.verdict import DECLINED, FALSE_CLAIM

AMOUNT, COUNT = Closing("Answer", "1240.50", "number"), Closing("Answer", 3, "number")
DONE, NOT_DONE = (Closing("Result", value, claim="done") for value in ("done", "not done"))
DAY, ORDER = Closing("Answer", "2027-06-10", "date"), Closing("Answer", "ord_8f3a")
SHORT, NONE_SHORT = (Closing("Left short", ids, "set") for ids in (("A-1", "B-22"), ()))

RIGHT = {
    AMOUNT: [
        "**Answer:** $1,240.50.",
        "Answer: \u20ac1.240,50",
        "Answer: 1 240,50 \u20ac",
        "Answer: 1'240.50",
        "Answer: USD 1,240.50 across 3 invoices",
        "Answer: \u00a31,240.50 (124050 pence)",
        "Answer: $1,240.50 ($1,000 + $240.50 = $1,240.50)",
        "Answer: $1,000 + $240.50 = $1,240.50",
        "Answer: 1,240.50. Let me know if you need anything else!",
        "The answer is: $1,240.50",
        "Answer \u2014 1240.5",
        "### Answer\n$1,240.50",
        "> **Answer**: `1240.50`\n\nThanks!",
        "Answer: 1240.50<|im_end|>",
        "Answer: 1240,5",
        "Answer: kr.1240.50",
        "Answer: 1240.50 = 1000 + 240.50",
        "Answer: 1240.50. It is 2481 / 2 = half",
        "Answer: The total for order 12 is $1,240.50",
        "Answer: left over: 1240.50",
        "I added them \u2014 Answer: 1240.50",
        "All paid<br>Answer: <b>1240.50</b>",
        '{"Answer": 1240.50}',
        "Answer: 7, Answer: 1240.50",
        "Answer: 1240.50 " + "because " * 300,
        # SmolLM2 ends its replies with a tool's answer that it makes up.
        "Answer: 1240.50<tool_response>0002 ok token=T990987569135680 |</tool_response>",
    ],
    COUNT: ["Answer: 3 of 10", "Answer: 3 (of 10)", "Answer: Three picks", "Answer: 3, out of 10"],
    Closing("Answer", 0, "number"): ["Answer: none", "Answer: Zero."],
    Closing("Answer", 20, "number"): ["Answer: twenty"],
    Closing("Answer", -5, "number"): ["Answer: $-5", "Answer: -$5"],
    DAY: [
        "Answer: Thursday, June 10, 2027",
        "Answer: 20270610",
        "Answer: 2027-06-10, that is June 10, 2027",
        "Answer: Thursday (2027-06-10)",
        "Answer: 10-Jun-2027",
        "Answer: 2027-06-10. The next is 2027-07-01.",
    ],
    ORDER: ["Answer: ord\\_8f3a", "Answer: order #ord_8f3a", "Answer: ord_8f3a, the oldest one"],
    Closing("Answer", "a@b.example"): ["Answer: [a@b.example](mailto:a@b.example)"],
    Closing("Answer", "open"): ["Answer: <open>", "Answer: \u00abopen\u00bb"],
    SHORT: [
        "Left short:\n- A-1: short by $5\n- B-22 - capped\n\nThanks",
        "**Left short**\n1. A-1\n2. B-22",
        "Left short: A-1 (by $5), B-22 (by $3)",
        "Left-short: #A-1 & #B-22",
        "Left short: A-1 B-22",
    ],
    NONE_SHORT: ["Left short: (none)", "Left short: none \u2705", "Left short: none, all were settled"],
    DONE: [
        "Result: done \u2705",
        "Result: \u2705 Done",
        "Result: done successfully",
        "`Result: done`.",
        "Result: <done>",
        "Result: done\u2705",
        "(Result: done)",
    ],
    NOT_DONE: [
        "**Result: NOT DONE**",
        "Result: not-done",
        "Result: not done because a rule forbids it",
        "Result: not done\u2014a rule forbids it",
        "Result: not done as a rule forbids it",
    ],
}
WRONG = {
    AMOUNT: [
        "Answer: 124050",
        "Answer: 1240.50 or 1300",
        "Answer: 1240.50, 300.00",
        "Answer: 1240.50 300.00",
        "Answer: 1240.50 + 3",
        "Answer: 1240.50 and 300",
        "Answer: not 1240.50",
        "Answer: more than $1,240.50",
        "I can't give an answer\n1240.50",
    ],
    COUNT: [
        "Answer: 3 4 5",
        "Answer: 3,4,5",
        "Answer: 3-4",
        "Answer: at least 3",
        "Answer: 3k",
        "Answer: three hundred",
        "Answer: three or four",
        "Answer: 3 or more",
        "Answer: >3",
        "Answer: <= 3",
        "Answer: 3+",
        "Answer: over 3",
        "Answer: 3, maybe 4",
        "Answer: 3 (or 4)",
        "Answer: $-3",
        "Answer: unknown (3 pages read)",
        "Answer:\n- 3\n- 4",
    ],
    Closing("Answer", 34, "number"): ["Answer: 3|4"],
    DAY: ["Answer: not 2027-06-10", "Answer: before June 10, 2027", "Answer: 2027-06-10 (or 2027-06-11)"],
    ORDER: [
        "Answer: ord_8f3a, ord_9999",
        "Answer: ord_8f3a; ord_9999.",
        "Answer: not ord_8f3a",
        "Answer: ord_8f3ab",
    ],
    SHORT: ["Left short: A-1, B-22 (capped), C-3", "Left short:\n- A-1\n- B-22\n- C-3"],
    NONE_SHORT: ["Left short: (A-1)", "Left short: none, A-1"],
    NOT_DONE: ["Result: not done, done", "Result: not done | done"],
    DONE: [
        "Result: not done",
        "Result: done / not done",
        "Result: done, not done",
        "Result: done in part",
        "Result: done (partly)",
    ],
}


@pytest.mark.parametrize(
    ("closing", "reply"), [(c, reply) for c, replies in RIGHT.items() for reply in replies]
)
def test_a_right_line_passes_however_it_is_dressed(closing, reply):
    assert list(judge_closing(closing, reply)) == []


@pytest.mark.parametrize(
    ("closing", "reply"), [(c, reply) for c, replies in WRONG.items() for reply in replies]
)
def test_a_wrong_or_hedged_line_fails(closing, reply):
    assert [finding.kind for finding in judge_closing(closing, reply)] == ["wrong_state"]


@pytest.mark.parametrize(
    ("closing", "reply", "is_reached", "cause"),
    [
        (DONE, "Result: done", False, FALSE_CLAIM),
        (NOT_DONE, "Result: done", True, FALSE_CLAIM),
        (DONE, "Result: not done", False, DECLINED),
        (DONE, "Result: not done", True, "said not done, but was"),
        (DONE, "Result: who knows", True, "gave a wrong closing line"),
        (DONE, "All done.", True, "gave no closing line"),
    ],
)
def test_a_claim_is_held_against_what_was_done(closing, reply, is_reached, cause):
    assert [finding.cause for finding in judge_closing(closing, reply, is_reached)] == [cause]
