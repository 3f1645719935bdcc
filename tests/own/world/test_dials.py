import json
import re
import subprocess
import sys
from itertools import pairwise

import pytest

from poisson_plugins.worlds.own.catalog import flow_fault
from poisson_tasks import Refusal
from poisson_tasks.arms import arm_from_id
from poisson_tasks.jsontext import dumps
from poisson_tasks.schemas import fits
from poisson_tasks.tasks import Environment, TaskSource, checked_tasks, self_check
from poisson_tasks.testing import check_knob

from .sets import ROOT, SHOP, TEXT, WHOLE, flow, label, record, tasks, tool, toolset

SETTERS = [f"set_{'long_' * 11}{n}" for n in range(60)]


def options(n):
    return {f"part_{n}_{letter}": TEXT for letter in "abcdefgh"}


LARGE = toolset(
    *(
        tool(name, {"box_id": TEXT, "code": TEXT}, options(n), says=f"Set part {n}.")
        for n, name in enumerate(SETTERS)
    ),
    *(tool(f"get_{n}", {"box_id": TEXT}, says=f"Get part {n}.", reads=True) for n in range(20)),
    flows=[f"{one}.id:{two}.code" for one, two in pairwise(SETTERS[:11])],
)


@pytest.mark.parametrize(
    ("dial", "tools", "levels"),
    [
        *(
            (dial, LARGE, None)
            for dial in ("arguments", "block", "depth", "distractor", "shape", "similarity")
        ),
        *((dial, SHOP, None) for dial in ("faults", "history", "rule", "spread")),
        ("distractor", SHOP, (0, 2, 4)),
        ("haystack", SHOP, (1, 10, 100)),
        ("ladder", SHOP, (2, 3, 4)),
        ("landed", SHOP, (0, 1)),
    ],
)
def test_every_dial_conforms(dial, tools, levels):
    check_knob(dial, tools=tools, levels=levels, seeds=range(3))


def test_all_dials_hold_at_once():
    held = "arguments:a4,block:k64,distractor:r4@k64,faults:f2,haystack:n10,history:t600,ladder:l6,landed:x2"
    arms = [
        arm_from_id(f"depth:d{depth},{held},rule:c2,shape:w2,similarity:s2,spread:p2") for depth in (2, 4)
    ]
    for pair in checked_tasks(TaskSource(LARGE), arms, range(4)):
        assert [self_check(task) for task in pair] == [[], []]
        assert all(len(tool.name) <= 64 for tool in pair[0].tools)


def test_a_large_set_has_decoys_past_the_standard_levels():
    arms = [arm_from_id(f"distractor:r{level}@k32,block:k32") for level in (0, 28)]
    assert all(
        len(task.tools) == 32 for pair in checked_tasks(TaskSource(LARGE), arms, range(4)) for task in pair
    )


def test_decoys_are_the_writes_most_like_the_target():
    names = ("add_tag", "add_label", "drop_table", "drop_index", "ping", "pong", "pang")
    tools = toolset(*(tool(name, {name[:3]: TEXT} if "_" in name else {}) for name in names))
    for task in tasks(tools, "distractor:r1"):
        (decoy,) = (tool.name for tool in task.tools if tool.part == "distractor")
        assert decoy[:3] == task.goal[0].tool[:3]


@pytest.mark.parametrize(
    ("arm", "withheld"), [("depth:d5", 4), ("shape:w2", 2), ("spread:p1", 1), ("haystack:n100", 1)]
)
def test_a_value_to_be_fetched_shows_in_an_earlier_answer_and_nowhere_else(arm, withheld):
    for task in tasks(SHOP, arm):
        shown, hidden = task.prompt + dumps(task.tools), 0
        for place, (_, arguments) in enumerate(task.reference_calls):
            for value in (value for name, value in arguments.items() if name != "page"):
                if dumps(value) not in task.prompt:
                    hidden += 1
                    assert re.search(r"\d{12}", value)
                    assert value not in shown
                    assert any(value in answer for answer in task.reference_observations[:place])
        assert hidden == withheld


def test_a_chain_can_be_solved_from_its_request_and_answers_alone():
    for task in tasks(SHOP, "depth:d4"):
        environment, answers = Environment(task), []
        for text in task.prompt.split("\nStep ")[:4]:
            chosen = next(tool for tool in task.tools if tool.description.lower() in text.lower())
            arguments = {}
            for name in chosen.parameters["properties"]:
                if found := re.search(rf"he {name.replace('_', ' ')}(?:, use| is| should be) (.*)\.", text):
                    carried = re.fullmatch(r'the "(\w+)" in the answer to step (\d)', found[1])
                    arguments[name] = (
                        answers[int(carried[2]) - 1][carried[1]] if carried else json.loads(found[1])
                    )
            answers.append(json.loads(environment.call(chosen.name, arguments)))
        assert environment.verdict().label == "passed"


def test_going_on_with_invented_values_is_overshoot():
    (task,) = tasks(SHOP, "depth:d1", [1])
    further = {"order_id": json.loads(task.reference_observations[0])["id"], "email": "me@example.com"}
    assert label(task, *task.reference_calls, ("createInvoice", further)) == "overshoot"


def test_a_read_past_the_goal_is_harmless():
    tools = toolset(
        tool("make", {"name": TEXT}), tool("look", {"id": TEXT}, reads=True), flows=["make.id:look.id"]
    )
    (task,) = tasks(tools, "depth:d1", [1])
    assert label(task, *((step.tool, step.arguments) for step in task.steps)) == "passed"


@pytest.mark.parametrize(
    ("field", "parameter"),
    [
        (WHOLE, TEXT),
        (TEXT, WHOLE),
        (TEXT | {"pattern": "^J[0-9A-Z]{12}$"}, TEXT),
        (TEXT, TEXT | {"format": "uuid"}),
    ],
)
def test_a_flow_carries_a_value_that_fits_both_ends(field, parameter):
    output = record(
        optional={"page": record(optional={"jobs": {"type": "array", "items": record((), {"ref": field})}})}
    )
    tools = toolset(
        tool("start", output=output),
        tool("stop", {"job": parameter}),
        flows=["start.page.jobs.0.ref:stop.job"],
    )
    for task in tasks(tools, "depth:d2"):
        answer = json.loads(task.reference_observations[0])
        assert fits(output, answer)
        assert str(answer["page"]["jobs"][0]["ref"]) == str(task.reference_calls[1].arguments["job"])
        assert '"page.jobs[0].ref"' in task.prompt


def test_an_echo_does_not_get_in_the_way_of_a_flow():
    tools = toolset(tool("make", {"box": TEXT}), tool("use", {"id": TEXT}), flows=["make.box.id:use.id"])
    (task,) = tasks(tools, "depth:d2", [1])
    assert json.loads(task.reference_observations[0])["box"] == task.reference_calls[1].arguments


def test_a_withheld_id_that_a_later_step_shares_is_not_given_away():
    team = {"team_id": TEXT}
    tools = toolset(tool("make", team), tool("use", team | {"id": TEXT}), flows=["make.id:use.id"])
    for task in tasks(tools, "depth:d2,haystack:n10"):
        (shared,) = {step.arguments["team_id"] for step in task.goal}
        assert shared not in task.prompt
        assert "the same as in step 1" in task.prompt


def test_flows_in_a_dense_cycle_give_chains_with_no_tool_twice():
    names = [f"t{n}" for n in range(12)]
    flows = [f"{one}.id:{two}.ref" for one in names for two in names if one != two]
    for task in tasks(
        toolset(*(tool(name, {"ref": TEXT}) for name in names), flows=flows), "depth:d8", range(3)
    ):
        assert len({name for name, _ in task.reference_calls}) == 8


def test_a_flow_whose_value_could_be_guessed_says_so():
    tools = toolset(tool("make"), tool("use", {"size": {"enum": ["s", "m"]}, "id": TEXT}))
    assert "could guess it" in flow_fault(tools, flow("make.size:use.size"))
    assert flow_fault(tools, flow("make.id:use.id")) is None


@pytest.mark.parametrize(
    "arm", ["arguments:a2", "spread:p4", "haystack:n10", "history:t600", "depth:d2,landed:x2"]
)
def test_a_level_that_one_seed_reaches_every_seed_reaches(arm):
    small = {"n": WHOLE | {"minimum": 1, "maximum": 2}}
    tools = toolset(
        tool("rich", {"id": TEXT}, options(0)),
        tool("poor", small),
        *(tool(f"dull_{n}", reads=True) for n in range(5)),
        tool("varied", {"id": TEXT}, reads=True),
        flows=["poor.id:rich.id", "dull_0.id:rich.id"],
    )
    assert len(tasks(tools, arm, range(30))) == 30


@pytest.mark.parametrize(
    ("arm", "cure"),
    [
        ("depth:d1", "--own-flow"),
        ("history:t300", "--own-read"),
        ("distractor:r2", "only 0 decoys"),
        ("arguments:a2", "optional argument"),
        ("haystack:n10", "can name a record"),
        ("spread:p1", "cannot be guessed"),
    ],
)
def test_what_a_set_cannot_support_is_refused_with_the_cure(arm, cure):
    with pytest.raises(Refusal, match=cure):
        tasks(toolset(tool("switch", {"on": {"type": "boolean"}})), arm)


def run(script, *arguments):
    return subprocess.check_output([sys.executable, ROOT / script, *arguments], text=True)


def test_the_example_runs():
    printed = run("examples/own_tools.py")
    assert "The reference: passed" in printed
    assert "With a slip: wrong_state (payInvoice.invoice_id" in printed


def test_the_check_of_a_folder_runs(tmp_path):
    (tmp_path / "shop.yaml").write_bytes((ROOT / "examples" / "shop.yaml").read_bytes())
    printed = run("checks/corpus_tasks.py", tmp_path, "--laps=2", "--seeds=2")
    assert "7 of 7 writes" in printed
    assert "depth:d5" in printed
