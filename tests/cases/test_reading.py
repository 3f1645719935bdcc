"""The file of cases: its forms, and what is refused with its line."""

import json

import pytest
import yaml

from poisson_tasks import Refusal
from tests.cases.support import HELLO, LATE, TOTAL, init, source_of, task_of


def refund(arguments):
    return f"  expect:\n    - tool: refund_order\n      arguments: {{{arguments}}}"


@pytest.mark.parametrize(
    ("rest", "line", "says"),
    [
        (refund("order_id: 1042"), 6, "refund_order.order_id cannot be 1042.*put it in quotes"),
        (refund("amount: lots"), 6, 'not of type "number"'),
        (refund("amount: -1"), 6, "minimum"),
        (refund("amout: 1"), 6, "did you mean amount"),
        (refund("address: {town: Oslo}"), 6, "refund_order.address takes no 'town'"),
        (refund("method: {one_of: [card, cheque]}"), 6, 'cannot be "cheque"'),
        (refund("method: {oneof: [card]}"), 6, "did you mean one_of"),
        (refund("amount: {range: [-9, -1]}"), 6, "no value was found"),
        (refund("amount: {range: [9, 1]}"), 6, "lower end first"),
        (refund("amount: {range: 9}"), 6, "two numbers"),
        (refund("reason: {pattern: '(a)\\1'}"), 6, "no usable regular expression"),
        (refund("reason: {pattern: a, example: b}"), 6, "the example does not fit"),
        (refund("order_id: null"), 5, "no valid call of refund_order"),
        ("  expect: [refund]", 4, "did you mean refund_order"),
        ("  expect: [{tool: add_note, turn: 2}]", 4, "the user has 1 turn"),
        ("  expect: [add_note]\n  forbid: [add_note]", 4, "both expected and forbidden"),
        ("  answers:\n    get_ordr: 1", 5, "did you mean get_order"),
        ("  answers: [{tool: get_order, after: add_note, answer: 1}]", 4, "no call of add_note is expected"),
        ("  reply: [{pattern: 'x*'}]", 4, "every reply passes"),
        ("  reply: [true]", 4, "put it in quotes"),
        ("  expects: []", 4, "did you mean expect"),
        ("  user: Again", 4, "'user' is given twice"),
        ("  note: Order #1042", 4, "put the text in quotes"),
        ("  reply: [1,240.50]", 4, "cuts the number in two"),
        ("  answers: {get_order: {total: 1,240}}", 4, "cuts the number in two"),
        ("- {name: hello, user: Hi}", 4, "'hello' on line 1 has this name"),
        ("- {name: third}", 4, "what the user says is missing"),
        ('- {name: "a\\e[0m", user: Hi}', 4, "control character"),
        ("- Just words", 4, "a case is a mapping"),
    ],
)
def test_a_fault_is_refused_with_its_line(tmp_path, rest, line, says):
    with pytest.raises(Refusal, match=rf"cases.yaml, line {line}\b.*{says}"):
        task_of(tmp_path, f"{HELLO}- name: second\n  user: Hi\n{rest}\n")


CASES = yaml.safe_load(LATE + TOTAL)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cases.json", json.dumps(CASES, indent="\t")),
        ("cases.json", json.dumps({"cases": CASES})),
        ("cases.jsonl", "\n\n".join(map(json.dumps, CASES))),
        ("cases.yaml", yaml.safe_dump_all(CASES)),
        ("cases.yaml", "\ufeff" + (LATE + TOTAL).replace("\n", "\r\n")),
    ],
)
def test_every_form_gives_the_same_tasks_and_names_the_line(tmp_path, name, text):
    usual = source_of(tmp_path, LATE + TOTAL).generate("base", 2)
    assert source_of(tmp_path, text, name).generate("base", 2) == usual
    line = text[: text.index("cancel_order")].count("\n") + 1
    with pytest.raises(Refusal, match=f"line {line}, case 'late order'"):
        source_of(tmp_path, text.replace("cancel_order", "cancel"), name).generate("base", 1)


def test_init_refuses_a_wrong_case_and_writes_no_settings(cli, tmp_path):
    result = init(cli, tmp_path, HELLO + LATE.replace("amount: 30", "amount: thirty"))
    assert result.exit_code == 1 and "cases.yaml, line 5, case 'late order'" in result.stderr
    assert not (tmp_path / "tasks.toml").exists()
    assert "--own-file" in cli("init", "--yes", "--own-cases", "cases.yaml").stderr


def test_a_comma_parts_the_two_numbers_of_a_range(tmp_path):
    task = task_of(tmp_path, HELLO.replace("}", ", reply: [{range: [1,240]}]}"))
    assert task.statements[0].value == [1, 240]
