"""A plan and cases as tests of a team's own suite."""

import subprocess
import sys

import pytest

from poisson_tasks import Refusal
from poisson_tasks.testing import assert_passes, case_names
from tests.cases.support import HELLO, LATE, TOTAL, forgetting, init


def test_each_case_passes_or_fails_with_its_own_causes_on_one_run(cli, tmp_path):
    init(cli, tmp_path, LATE + TOTAL + HELLO)
    player = forgetting("total")
    assert case_names() == ["late order", "total", "hello"]
    assert assert_passes(case="late order", player=player).scored == 15
    with pytest.raises(AssertionError, match=r"""'total' passed 0 of 5 episodes\n  5 x .*not state "12.5"""):
        assert_passes(case="total", player=player)
    with pytest.raises(AssertionError, match=r"base passes 0.6667(.|\n)*--episode base/"):
        assert_passes(player=player)
    assert assert_passes(fail_under=0.6, player=player).gates[0].passed
    assert len([*tmp_path.glob("runs/*/run.json")]) == 1
    with pytest.raises(Refusal, match="did you mean total"):
        assert_passes(case="totl")


def test_parallel_workers_share_one_run(cli, tmp_path):
    init(cli, tmp_path, LATE + TOTAL + HELLO)
    (tmp_path / "test_mine.py").write_text(
        "import pytest\nfrom poisson_tasks.testing import assert_passes, case_names\n"
        "@pytest.mark.parametrize('case', case_names())\ndef test_case(case): assert_passes(case=case)\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "-n2", "test_mine.py"]
    assert "3 passed" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert len([*tmp_path.glob("runs/*/run.json")]) == 1
