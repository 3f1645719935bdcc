"""A plan and cases as tests of a team's own suite."""

import subprocess
import sys

import pytest

from poisson_tasks import Refusal
from poisson_tasks.runs import load_settings
from poisson_tasks.testing import assert_passes, case_names
from tests.cases.support import HELLO, LATE, TOTAL, forgetting, init
from tests.standin import StandIn, error


def test_each_case_passes_or_fails_with_its_own_causes_on_one_run(cli, tmp_path):
    init(cli, tmp_path, LATE + TOTAL + HELLO)
    player = forgetting("total")
    assert case_names() == ["late order", "total", "hello"]
    assert assert_passes(case="late order", agent=player).scored == 15
    with pytest.raises(AssertionError, match=r"""'total' passed 0 of 5 episodes\n  5 x .*not state "12.5"""):
        assert_passes(case="total", agent=player)
    with pytest.raises(AssertionError, match=r"base passes 0.6667(.|\n)*--episode base/"):
        assert_passes(agent=player)
    assert assert_passes(fail_under=0.6, agent=player).gates[0].passed
    assert len([*tmp_path.glob("runs/*/run.json")]) == 1
    with pytest.raises(Refusal, match="did you mean total"):
        assert_passes(case="totl")


def test_an_agent_in_process_and_a_baseline(cli, tmp_path):
    init(cli, tmp_path, LATE + HELLO)
    amounts = [30]

    def agent(messages, tools):
        if messages[-1]["content"] == "Yes, all of it.":
            next(tool for tool in tools if tool.name == "refund_order")(order_id="1042", amount=amounts[0])
        return "That is $30."

    (tmp_path / "baseline.json").write_text(assert_passes(agent=agent).to_json())
    amounts[0] = 3
    assert assert_passes(agent=agent, baseline="baseline.json").gates[0].passed
    (tmp_path / "cases.yaml").write_text(HELLO + LATE)
    with pytest.raises(AssertionError, match=r"late order passed 1.00, and now 0.00(.|\n)*sent 3, asked 30"):
        assert_passes(agent=agent, baseline="baseline.json")


def test_a_run_that_stops_fails_every_test_and_is_not_paid_for_again(cli, tmp_path):
    with StandIn(script=lambda request: error(401, "Incorrect API key provided")) as server:
        init(cli, tmp_path, LATE + HELLO)
        model = {"provider": "openai-compatible", "name": "m", "base_url": server.url, "api_key_env": ""}
        settings, made = load_settings(tmp_path / "tasks.toml").changed(model=model), []
        for case in case_names():
            with pytest.raises(AssertionError, match="the run is incomplete"):
                assert_passes(settings, case=case)
            made.append(len(server.requests))
    assert made[0] == made[1] > 0


def test_parallel_workers_share_one_run(cli, tmp_path):
    init(cli, tmp_path, LATE + TOTAL + HELLO)
    (tmp_path / "test_mine.py").write_text(
        "import pytest\nfrom poisson_tasks.testing import assert_passes, case_names\n"
        "@pytest.mark.parametrize('case', case_names())\ndef test_case(case): assert_passes(case=case)\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "-n2", "test_mine.py"]
    assert "3 passed" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert len([*tmp_path.glob("runs/*/run.json")]) == 1
