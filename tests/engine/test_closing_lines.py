"""Closing lines as models really write them."""

import pytest

from poisson_tasks.bundle import Closing
from poisson_tasks.engine.closing import judge_closing

AMOUNT, COUNT = Closing("Answer", "1240.50", "number"), Closing("Answer", 3, "number")
DONE, NOT_DONE = (Closing("Result", value, claim="done") for value in ("done", "not done"))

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
        # SmolLM2 ends its replies with a tool's answer that it makes up.
        "Answer: 1240.50<tool_response>0002 ok token=T990987569135680 |</tool_response>",
    ],
    COUNT: ["Answer: 3 of 10", "Answer: 3 (of 10)", "Answer: Three picks", "Answer: 3, out of 10"],
    Closing("Answer", 0, "number"): ["Answer: none", "Answer: Zero."],
    Closing("Answer", "2027-06-10", "date"): ["Answer: Thursday, June 10, 2027", "Answer: 20270610"],
    DONE: ["Result: done \u2705", "Result: \u2705 Done", "Result: done successfully", "`Result: done`."],
    NOT_DONE: ["**Result: NOT DONE**", "Result: not-done", "Result: not done because a rule forbids it"],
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
    COUNT: ["Answer: 3 4 5", "Answer: 3,4,5", "Answer: 3-4", "Answer: at least 3"],
    DONE: ["Result: not done", "Result: done / not done", "Result: done, not done", "Result: done in part"],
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
