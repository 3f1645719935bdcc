"""The Python names that scripts rely on, each used as a script would spell it."""

import dataclasses
import json
import subprocess
import sys

import pytest

from poisson_tasks import Refusal
from poisson_tasks.arms import (
    SHIPPED_KNOBS,
    arm_from_id,
    describe_pins,
    knob_status,
)
from poisson_tasks.cards import pass_rate, published, recompute
from poisson_tasks.knobs import ArmSpec, arm_id, check_pins
from poisson_tasks.outcomes import describe
from poisson_tasks.own import apply_effects, read_tools, summary
from poisson_tasks.registration import validate_preregistration
from poisson_tasks.tasks import Environment, FormatSpec, Turn, generate, verify

ARM = ArmSpec("depth", 3, None, "strict", "eval", "0")
WRONG_ANSWERS = {"wrong_state", "turn_limit", "collateral_mutation", "overshoot"}


def test_knobs_and_arms():
    named = ArmSpec(
        knob="depth", level=3, control=None, strictness="strict", split="eval", generator_version="0"
    )
    assert named == ARM == ArmSpec(**dataclasses.asdict(ARM)) and arm_id(ARM) == "depth:d3"
    assert arm_from_id("depth:d3", strictness="strict", split="eval", generator_version="0") == ARM
    assert arm_from_id(id="depth:d1+h8") == ArmSpec("depth", 1, 8)
    assert generate(ArmSpec("depth", 3), 1).generator_version == "1"
    report = check_pins({arm_id(arm): generate(arm, 1) for arm in (ARM, dataclasses.replace(ARM, level=5))})
    assert not report.refused and not report.violations and report.reported
    assert describe_pins(report).count(". ") == 0 and describe_pins(report).endswith(".")


def test_what_the_published_cards_say():
    knobs = knob_status()["knobs"]
    measured = {dial.knob for card in published() for dial in card.dials}
    assert set(SHIPPED_KNOBS) <= measured
    assert all(knobs[name]["says"] == "not measured" for name in knobs.keys() - measured)
    for card in published():
        again = recompute(card)
        assert card.name and again.identical and again.current and again.records > 0
    rate = pass_rate([5, 4, 0], [5, 5, 5])
    assert rate.low < rate.rate == 0.6 < rate.high


def test_a_bundle_played_and_judged():
    bundle = generate(arm=ARM, seed=7, tools=None)
    assert (len(bundle.task_id), bundle.arm_id, bundle.seed) == (64, "depth:d3", 7)
    assert (
        bundle.system_prompt
        and "measure" in bundle.prompt
        and (len(bundle.tools), len(bundle.goal)) == (16, 3)
    )
    assert set(bundle.negative_controls) == WRONG_ANSWERS | {f"malformed_call_clause_{n}" for n in (2, 3, 4)}

    environment = Environment(bundle)
    answers = [environment.call(name, arguments) for name, arguments in bundle.reference_calls]
    assert answers == list(bundle.reference_observations)
    turns = [Turn("", ((name, arguments),), "tool_calls") for name, arguments in bundle.reference_calls]
    direct = FormatSpec("direct", ())
    for verdict in (
        environment.verdict(),
        verify(bundle, turns),
        verify(bundle, turns, True, False, direct),
        verify(bundle=bundle, turns=turns, ended_with_reply=True, turn_limit_hit=False, fmt=direct),
    ):
        assert (verdict.label, verdict.strict_label, verdict.leaky_pass) == ("passed", "passed", True)
    left = Turn(content="CALL review", calls=(), finish_reason="stop")
    assert verify(bundle, [left], fmt=FormatSpec("mine", ("CALL",))).label == "malformed_call"
    assert describe("overshoot") == "The model took a step past the goal."


def test_a_line_of_a_tasks_file_gives_its_bundle_back_without_verifiers(cli):
    assert cli("generate", "--arm", "depth:d3", "--seeds", 7).exit_code == 0
    program = """
import json, pathlib, sys
from poisson_tasks.arms import arm_from_id
from poisson_tasks.export import ExportTaskData, bundle_from_data
from poisson_tasks.tasks import generate
line = pathlib.Path("tasks/depth-d3.jsonl").read_text()
bundle = bundle_from_data(ExportTaskData.model_validate(json.loads(line)))
assert bundle == generate(arm_from_id("depth:d3"), 7) and "verifiers" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("arm", [dataclasses.asdict(ARM), "depth:d3"])
def test_the_taskset(arm):
    from poisson_tasks.export import ExportTaskset, ExportTasksetConfig

    tasks = list(ExportTaskset(ExportTasksetConfig(arm=arm, seeds=[1, 2])).load())
    assert len({task.key for task in tasks}) == 2 and [len(task.data.tools) for task in tasks] == [16, 16]


def test_own_tools(tmp_path):
    def tool(name):
        parameters = {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}
        return {
            "type": "function",
            "function": {"name": name, "description": f"{name}.", "parameters": parameters},
        }

    (path := tmp_path / "tools.json").write_text(json.dumps([tool("frob"), tool("twiddle")]))
    reading = read_tools(path.read_bytes(), name="mine")
    assert reading.toolset.tools == read_tools(path, name="mine", format="auto").toolset.tools
    assert len(reading.toolset.tools) == 2 and not reading.refused
    assert all(
        word in summary(reading).split("\n")[0] for word in ("0 read", "0 write", "2 unmarked", "0 refused")
    )
    toolset = apply_effects(reading.toolset, read=["frob"], write=["twiddle"])
    bundle = generate(ArmSpec("faults", 1), 1, tools=toolset)
    assert {tool.name: tool.writes for tool in bundle.tools} == {"frob": False, "twiddle": True}


def test_registration():
    document = {
        "name": "a study",
        "knob": "depth",
        "levels": [1, 3],
        "controls": ["depth:d1+h3"],
        "seeds": [1],
    }
    assert validate_preregistration(document | {"horizon": 32}).horizon == 32
    with pytest.raises(Refusal, match="horizon"):
        validate_preregistration(document=document | {"horizon": 31})
