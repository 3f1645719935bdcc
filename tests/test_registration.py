import json
import subprocess
import sys
from pathlib import Path

import pytest

from poisson_tasks.errors import Refusal
from poisson_tasks.registration import register, validate_preregistration

STUDY = {
    "name": "s",
    "knob": "depth",
    "levels": [1, 3],
    "controls": ["depth:d1+h3"],
    "seeds": [4, 5],
    "horizon": 32,
}


def test_registering_works_out_the_control_the_horizon_and_the_hash():
    assert register("s", "depth", [1, 3], [4, 5]) == validate_preregistration(STUDY)
    assert register("s", "depth", [1, 24], [1], held={"ladder": 32}).horizon == 37


def test_the_hash_follows_the_content_and_not_its_spelling(tmp_path):
    path = tmp_path / "study.json"
    path.write_text(json.dumps(dict(reversed(STUDY.items())), indent=3), "utf-8-sig", newline="\r\n")
    assert validate_preregistration(path).hash == validate_preregistration(STUDY).hash
    assert validate_preregistration(STUDY | {"seeds": [4, 6]}).hash != validate_preregistration(STUDY).hash


def test_a_dial_with_no_control_arm_needs_none():
    assert (
        validate_preregistration(STUDY | {"knob": "spread", "levels": [1, 2], "controls": []}).controls == ()
    )


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"horizon": 31}, "write 32"),
        ({"horizon": 33}, "write 32"),
        ({"controls": []}, r"add depth:d1\+h3"),
        ({"levels": [1, 3, 8]}, r"add depth:d1\+h8"),
        ({"controls": ["depth:d3"]}, "not a control arm"),
        ({"controls": ["faults:f1+len(f3)"]}, "not a control arm"),
        ({"hash": "0" * 64}, "changed after"),
        ({"seeds": [4, 4]}, "seed is given twice"),
        ({"seeds": []}, "seeds"),
        ({"seeds": [-1]}, "a seed is a whole number"),
        ({"knob": "dept", "controls": []}, "did you mean depth"),
        ({"horizn": 32}, "horizn"),
        ({"format_version": 2}, "upgrade"),
    ],
)
def test_a_wrong_registration_is_refused(changes, reason):
    with pytest.raises(Refusal, match=reason):
        validate_preregistration(STUDY | changes)


def test_a_run_follows_it_whatever_the_settings_measure_and_the_card_names_it(cli, tmp_path):
    settings = (
        '[model]\nprovider = "scripted"\nname = "reference"\n[measure]\nrecipe = "planning"\nattempts = 3\n'
    )
    (tmp_path / "tasks.toml").write_text(settings + "[limits]\nmax_model_calls = 2\n")
    study = validate_preregistration(STUDY)
    study.write(tmp_path / "study.json")
    assert cli("run", "--yes", "--registration", "study.json").exit_code == 0
    card = json.loads(cli("card", "--json").stdout)
    assert {arm["arm"]: arm["labels"] for arm in card["arms"]} == {
        arm: {"passed": 2} for arm in ("depth:d1", "depth:d3", "depth:d1+h3")
    }
    assert study.hash in cli("card").stdout


def test_the_example_sweep_passes_in_two_turns_at_d1_and_four_at_d3(tmp_path):
    example = Path(__file__).parents[1] / "examples" / "registered_sweep.py"
    printed = subprocess.check_output([sys.executable, example], cwd=tmp_path, text=True)
    assert "depth:d1: 20 of 20 passed, in 2 turns" in printed
    assert "depth:d3: 20 of 20 passed, in 4 turns" in printed
