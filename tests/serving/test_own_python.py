"""`init --own-python` with a list of typed functions."""

from pathlib import Path

import pytest

from tests.serving.projects import listed, project, refusal

__all__ = ["project"]


def test_typed_functions_become_a_tool_file(project):
    assert project.init("shop:TOOLS").exit_code == 0
    refund = listed()["refund_order"]
    assert refund["description"] == "Refund an order."
    assert refund["parameters"]["required"] == ["order_id", "amount"]
    assert refund["parameters"]["properties"]["amount"]["description"] == "In euros."
    assert "status" in refund["output_schema"]["properties"]


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("def f(a): ...\ntools = [f]", "no type for a"),
        ("def f(*a: int): ...\ntools = [f]", "named parameters"),
        ("import io\ndef f(a: io.StringIO): ...\ntools = [f]", "JSON cannot carry"),
        ("tools = [3]", "holds a int"),
        ("tools = []", "has no tools"),
        ("def tools(messages, tools): ...", "defines no tools"),
    ],
)
def test_what_is_no_list_of_tools_is_refused(project, code, said):
    project.write(code)
    assert said in refusal(project.init("mine:tools")) and not Path("tasks.toml").exists()


def test_a_python_file_is_no_tool_file(project):
    assert "--own-python shop.py:agent" in refusal(project.cli("init", "--yes", "--own-file", "shop.py"))
