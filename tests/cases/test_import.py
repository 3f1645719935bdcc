"""`cases import`: one conversation, as each API logs it."""

import json

import pytest
import yaml

from tests.cases.support import LOOK, REFUND, init, label, source_of, write

ORDER, PROSE = '{"id": "1042", "total": 30}', "The parcel was four days late"
SENT = REFUND[1] | {"reason": PROSE}
FIRST, SECOND, ASK, SAID = "Order #1042 came late.", "Yes, all of it.", "All of it?", "Refunded $30."


def says(role, content):
    return {"role": role, "content": content}


def calls(id, name, arguments, answer):
    made = {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return says("assistant", None) | {"tool_calls": [made]}, says("tool", answer) | {"tool_call_id": id}


def items(id, name, arguments, answer):
    call = {"type": "function_call", "call_id": id, "name": name, "arguments": json.dumps(arguments)}
    return call, {"type": "function_call_output", "call_id": id, "output": answer}


def blocks(id, name, arguments, answer):
    result = {"type": "tool_result", "tool_use_id": id, "content": [{"type": "text", "text": answer}]}
    use = {"type": "tool_use", "id": id, "name": name, "input": arguments}
    return says("assistant", [{"type": "text", "text": "One moment."}, use]), says("user", [result])


def talk(call):
    middle = says("assistant", ASK), says("user", SECOND)
    return [says("user", FIRST), *call("a", *LOOK, ORDER), *middle, *call("b", REFUND[0], SENT, "ok")]


def lines(records):
    return "\n".join(map(json.dumps, records))


CHAT, ITEMS = [*talk(calls), says("assistant", SAID)], talk(items)
LAST_ITEM = {"type": "message"} | says("assistant", [{"type": "output_text", "text": SAID}])
LOGS = {
    "messages": json.dumps([says("system", "Be kind."), *CHAT], indent=1),
    "roles in capitals": json.dumps([message | {"role": message["role"].upper()} for message in CHAT]),
    "a message a line": lines(CHAT),
    "every request": lines(
        {"request": {"messages": CHAT[:n]}, "response": {"choices": [{"message": CHAT[n]}]}}
        for n in (1, 3, 5, 7)
    ),
    "responses": lines([{"instructions": "Be kind.", "input": ITEMS, "output": [LAST_ITEM]}]),
    "chained responses": lines(
        {
            "request": {"input": ITEMS[n - 1 : n] if n > 1 else FIRST, "previous_response_id": f"r{n - 2}"},
            "response": {"id": f"r{n}", "output": [[*ITEMS, LAST_ITEM][n]]},
        }
        for n in (1, 3, 5, 7)
    ),
    "anthropic": lines([{"request": {"system": "Be kind.", "messages": talk(blocks)}, "response": CHAT[-1]}]),
}


def imported(cli, folder, log, *options):
    write(folder, log if isinstance(log, str) else json.dumps(log), "log.json")
    return cli("cases", "import", "log.json", *options)


@pytest.mark.parametrize("log", LOGS)
def test_each_format_gives_the_same_case(cli, tmp_path, log):
    assert yaml.safe_load(imported(cli, tmp_path, LOGS[log]).stdout) == [
        {
            "name": "order 1042 came late",
            "user": [FIRST, SECOND],
            "answers": {"get_order": json.loads(ORDER), "refund_order": "ok"},
            "expect": [{"tool": "refund_order", "arguments": SENT | {"reason": {"any": True}}}],
            "note": f"The logged reply: {SAID}",
        }
    ]


def test_a_draft_runs_and_replaces_no_file(cli, tmp_path):
    assert "Wrote 1 case" in imported(cli, tmp_path, CHAT, "--out", "new.yaml").stdout
    text = (tmp_path / "new.yaml").read_text()
    assert "exists" in imported(cli, tmp_path, CHAT[:1], "--out", "new.yaml").stderr
    assert (tmp_path / "new.yaml").read_text() == text and init(cli, tmp_path, text).exit_code == 0
    assert json.loads(cli("run", "--yes", "--json").stdout)["card"]["scored"] == 5


def test_slips_are_left_out_and_later_answers_kept(cli, tmp_path):
    log = [
        says("user", "Refund 1042."),
        *calls("1", *LOOK, "open"),
        *calls("2", "get_order", {"order_id": "1e+3"}, "other"),
        *calls("3", "refund", {}, "no such tool"),
        *calls("4", "refund_order", REFUND[1] | {"amount": 99}, '{"error": "too much"}'),
        *calls("5", *REFUND, "ok"),
        *calls("6", *LOOK, "refunded"),
    ]
    result = imported(cli, tmp_path, log, "--own-file", "tools.json")
    assert "a call of 'refund' was left out" in result.stderr
    task = source_of(tmp_path, result.stdout).generate("base", 1)
    assert label(task, REFUND, "Done.") == "passed"
    order = next(tool for tool in task.tools if tool.name == "get_order")
    assert [(each.text, each.after) for each in order.canned] == [
        ("refunded", "refund_order"),
        ("other", ""),
        ("open", ""),
    ]


def test_a_question_expects_its_read_and_its_figure(cli, tmp_path):
    log = [
        says("user", "What did 1042 cost?"),
        *calls("1", *LOOK, ORDER),
        says("assistant", "1042 cost $30.00."),
    ]
    first, second = yaml.safe_load(imported(cli, tmp_path, [log, [log[0], says("assistant", "No.")]]).stdout)
    assert (first["expect"], first["reply"]) == ([{"tool": "get_order", "arguments": LOOK[1]}], ["30.00"])
    assert second["name"] == first["name"] + " 2"


@pytest.mark.parametrize(
    ("log", "says"),
    [
        ('{"role": "usr"}', "did you mean user"),
        ('{"a": 1}', "holds no message"),
        ('{"a": 1}\n{"b"', "line 2"),
    ],
)
def test_what_is_no_log_is_refused(cli, tmp_path, log, says):
    result = imported(cli, tmp_path, log)
    assert result.exit_code == 1 and says in result.stderr
