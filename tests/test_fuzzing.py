"""A short, seeded turn of each fuzzer in checks/."""

from itertools import islice

import pytest

from checks import fuzz_files, fuzz_inputs
from checks.fuzzing import outcomes

#: By kind of input, its target and how many are tried.
TURNS = {name: (target, 300) for name, target in fuzz_inputs.TARGETS.items()}
TURNS |= {name: (target, 25) for name, target in fuzz_files.TARGETS.items()}


@pytest.mark.parametrize("name", TURNS)
def test_damaged_input_gives_a_result_or_a_refusal(name):
    target, count = TURNS[name]
    assert [outcome for outcome in islice(outcomes(target, seed=1), count) if "Traceback" in outcome] == []
