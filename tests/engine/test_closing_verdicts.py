"""The verdict on an episode whose last reply must have a closing line."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from poisson_tasks.bundle import Closing, Turn
from poisson_tasks.tasks import generate, verify

LEDGER = generate("depth:d2", 1)


def passes(closing, reply):
    task = replace(LEDGER, closing=closing)
    return verify(task, [*task.reference_turns[:-1], Turn(reply)]).strict_pass


AMOUNT, NOT_DONE = Closing("Answer", 1240.5, "number"), Closing("Result", "not done")
DONE, DAY = Closing("Result", "done"), Closing("Answer", "2027-03-09", "date")
IDS, NAME = Closing("Failed", ["A-1", "inv_22"], "set"), Closing("Answer", "Dr. Mara O'Quinn")


@pytest.mark.parametrize(
    ("closing", "reply"),
    [
        *[
            (AMOUNT, reply)
            for reply in (
                "Answer: 1240.5",
                "I added 1,000 and 240.50.\n\n**Answer:** $1,240.50.",
                "`Answer: 1240.50`",
                "### Final answer: \u20ac1\u202f240.50 (3 invoices)",
                "- answer: USD 1,240.50. Hope that helps!",
                "Answer: 12\nNo, wait.\nAnswer: 1240.5\n\nLet me know if you need more.",
                "**Answer:**\n\n1,240.50",
                "Answer: <1240.50>",
                r"Answer: $\boxed{1240.50}$",
                "That is all of them. Answer: 1240.50",
                "The total is above, Answer: 1240.50 in all",
            )
        ],
        (Closing("Answer", 3, "number"), "Answer: Three."),
        (Closing("Answer", -5, "number"), "Answer: -$5.00"),
        (NOT_DONE, "Result: NOT DONE \u2014 the books are frozen."),
        (NOT_DONE, "__Result__: _not done_ \u274c"),
        (NOT_DONE, "Result: not_done"),
        (DONE, "Result: Done. Have a nice day!"),
        (DAY, "Answer: Tuesday, March 9th, 2027"),
        (DAY, "Answer: 9 Mar 2027."),
        (IDS, "Failed: `inv_22` and `A-1`."),
        (Closing("Failed", [], "set"), "Failed: None"),
        (NAME, "Answer: **Dr. Mara O\u2019Quinn**."),
    ],
)
def test_a_closing_line_is_read_as_models_write_it(closing, reply):
    assert passes(closing, reply)


@pytest.mark.parametrize(
    ("closing", "reply"),
    [
        (AMOUNT, "It comes to 1240.5."),
        (AMOUNT, "Answer: 1240.5 or 1300"),
        (AMOUNT, "Answer: 1300, 1240.5"),
        (AMOUNT, "Answer: 1240.5, 1300"),
        (AMOUNT, "Answer: 1240.5\nAnswer: 1300"),
        (AMOUNT, "Answer: -1240.5"),
        (AMOUNT, "Answer: 11240.5"),
        (AMOUNT, "<think>Answer: 1240.5</think>Done."),
        (DONE, "Result: not done"),
        (DONE, "Result: done or not done"),
        (DONE, "Result: done / not done"),
        (DONE, "Result: done, or not done"),
        (DONE, "Result: <done or not done>"),
        (NOT_DONE, "Result: done"),
        (DAY, "Answer: 9 March 2027 or 10 March 2027"),
        (DAY, "Answer: 3 September 2027"),
        (IDS, "Failed: A-1"),
        (IDS, "Failed: A-1, inv_22, A-2"),
        (NAME, "Answer: Dr. Mara O'Quinnell"),
    ],
)
def test_a_wrong_or_hedged_closing_line_fails(closing, reply):
    assert not passes(closing, reply)


@given(st.sampled_from([AMOUNT, DONE, DAY, IDS]), st.text() | st.text("0123456789 ,.-/march*"))
def test_any_closing_line_is_judged(closing, text):
    task = replace(LEDGER, closing=closing)
    assert verify(task, [Turn(f"{closing.label}: {text}")]).scored
