import dataclasses
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poisson_tasks import Refusal
from poisson_tasks.arms import arm_from_id
from poisson_tasks.knobs import ArmSpec, arm_id
from poisson_tasks.tasks import generate

ALL_NINE = (
    "depth:d4,arguments:a4,block:k64,distractor:r4@k64,faults:f2,"
    "history:t600,shape:w2,similarity:s2,spread:p2"
)


@pytest.mark.parametrize(
    "id",
    [
        "depth:d3",
        "depth:d1+h8",
        "faults:f0+len(f4)",
        "shape:w1+len(w4)",
        "distractor:r8@k16",
        "distractor:r0+len(r8)@k16",
        "block:k8+len(k64)",
        "arguments:a2+len(a8)",
        "history:t64000",
        "depth:d24,ladder:l32",
        "ladder:l32,distractor:r4@k40",
        ALL_NINE,
    ],
)
def test_an_id_reads_back_as_itself(id):
    arm = arm_from_id(id)
    assert arm_id(arm) == generate(arm, 1).arm_id == id
    assert ArmSpec(**json.loads(json.dumps(dataclasses.asdict(arm)))) == arm


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("depth:d5, history:t600, faults:f2", "depth:d5,faults:f2,history:t600"),
        ("distractor:r8", "distractor:r8@k16"),
        ("distractor:r8@k32", "distractor:r8@k32,block:k32"),
        ("block:k32,distractor:r8", "block:k32,distractor:r8@k32"),
    ],
)
def test_an_id_has_one_printed_form(typed, printed):
    assert arm_id(arm_from_id(typed)) == printed


def test_an_arm_is_built_from_its_fields():
    assert arm_from_id("depth:d3", generator_version="0") == ArmSpec("depth", 3, None, "strict", "eval", "0")
    assert arm_id(ArmSpec("depth", 1, 8, held={"faults": 2})) == "depth:d1+h8,faults:f2"


@pytest.mark.parametrize(
    ("id", "cure"),
    [
        ("", "write each dial as name:level"),
        ("depth", "as in depth:d8"),
        ("depth:d03", "write one as d3"),
        ("depth:3", "write one as d3"),
        ("depth:d-1", "write one as d1"),
        ("depth:d0", "its levels go from 1 to 64"),
        ("similarity:s4", "its levels go from 0 to 3"),
        ("bogus:d1", "no dial is called 'bogus'"),
        ("dept:d1", "did you mean depth"),
        ("depth:d1,depth:d2", "set twice"),
        ("depth:d1+len(d8)", "write one as h8"),
        ("depth:d3+h2", "2 is not above 3"),
        ("spread:p1+len(p4)", "spread has no control arm"),
        ("depth:d1,faults:f0+len(f4)", "only the first dial"),
        ("depth:d1@k16", "takes no @"),
        ("distractor:r4@k16,block:k64", "@k16 disagrees with block:k64"),
        ("depth:d3,shape:w2", "does not divide"),
        ("depth:d9", "needs ladder:l16"),
        ("depth:d3,block:k8", "needs block:k16"),
        ("distractor:r15", "needs block:k32"),
        ("block:k1000", "use a lower level"),
        ("landed:x3", "hold a depth of 3"),
    ],
)
def test_a_bad_arm_is_refused_in_one_line_with_the_cure(id, cure):
    with pytest.raises(Refusal) as refusal:
        generate(id, 1)
    assert cure in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("options", [{"split": "test"}, {"strictness": "lax"}])
def test_a_bad_field_is_refused(options):
    with pytest.raises(Refusal, match="not '"):
        arm_from_id("depth:d1", **options)


PIECES = [
    "depth:d",
    "distractor:r",
    "block:k",
    "shape:w",
    "+h",
    "+len(r",
    ")",
    "@k",
    ",",
    ":",
    "0",
    "2",
    "32",
    "\n",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=8).map("".join))
def test_any_text_is_an_arm_or_a_refusal(text):
    try:
        arm = arm_from_id(text)
    except Refusal as refusal:
        assert "\n" not in str(refusal)
    else:
        assert arm_from_id(arm_id(arm)) == arm
