import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from poisson_tasks.bundle import call_messages
from poisson_tasks.jsontext import dumps
from poisson_tasks.tasks import Environment, generate

ARM = "depth:d2,history:t300"
TASK = generate(ARM, 4)


def conversation(calls=TASK.reference_calls):
    environment = Environment(TASK)
    played = [
        message
        for n, call in enumerate(calls)
        for message in call_messages(f"c{n}", call, environment.call(*call))
    ]
    return [*TASK.messages(), *played, {"role": "assistant", "content": "Done \u2713"}]


def judge(cli, text, *options):
    Path("chat.json").write_bytes(text if isinstance(text, bytes) else text.encode())
    return cli("verify", "--transcript", "chat.json", *(options or ["--arm", ARM, "--seed", 4]))


def in_parts(message):
    return message | {"content": [{"type": "text", "text": message["content"] or ""}]}


def parallel_and_answered_backwards():
    *opening, first, first_answer, second, second_answer, reply = conversation()
    both = first | {"tool_calls": first["tool_calls"] + second["tool_calls"]}
    return [*opening, both, second_answer, first_answer, reply]


SAVED = {
    "a list": json.dumps(conversation()),
    "a request body": json.dumps({"model": "m", "messages": conversation()}),
    "from Windows": "\ufeff" + json.dumps(conversation(), indent=4, ensure_ascii=False).replace("\n", "\r\n"),
    "a message to a line": "\n".join(map(json.dumps, conversation())) + "\n\n",
    "after the request": json.dumps(conversation()[len(TASK.messages()) :]),
    "without answers": json.dumps([message for message in conversation() if message["role"] != "tool"]),
    "in parts": json.dumps(list(map(in_parts, conversation()))),
    "with blank ids": json.dumps(conversation()).replace('"c0"', '""').replace('"c1"', '""'),
    "with half an emoji": json.dumps(conversation()).replace("\\u2713", "\\ud83d"),
    "in parallel": json.dumps(parallel_and_answered_backwards()),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_transcript_passes_however_it_was_saved(cli, how):
    result = judge(cli, SAVED[how])
    assert (result.exit_code, result.stdout.split(":")[0]) == (0, "passed")


def test_a_failure_exits_4_and_shows_the_first_wrong_call(cli):
    overshoot = json.dumps(conversation(TASK.negative_controls["overshoot"].calls))
    assert "call 3, overshoot: measure: went past the goal" in judge(cli, overshoot).stdout
    result = judge(cli, overshoot, "--arm", ARM, "--json")
    verdict = json.loads(result.stdout)
    assert (result.exit_code, verdict["label"], verdict["leaky_pass"], verdict["seed"]) == (
        4,
        "overshoot",
        True,
        4,
    )
    assert verdict["first_wrong_call"]["call"] == 2


def test_the_transcript_of_another_task_is_not_blamed_on_the_model(cli):
    assert judge(cli, SAVED["a list"], "--arm", ARM, "--seed", 5).stdout.startswith("replay_mismatch")
    assert "none of these tasks" in judge(cli, SAVED["a list"], "--arm", "depth:d5").stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no assistant message"),
        ("[{'role': 'user'}]", "is not JSON"),
        (SAVED["a list"].encode("utf-16"), "not UTF-8"),
        ('[{"role": "assistant", "content": [{"type": "tool_use"}]}]', "tool_use"),
        ('[{"type": "function_call"}]', "role"),
        ("7", "not a list"),
    ],
)
def test_what_is_no_transcript_is_refused_with_the_cause(cli, text, cause):
    result = judge(cli, text)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr


def test_self_check_plays_every_wrong_answer(cli):
    result = cli("verify", "--arm", "depth:d8", "--self-check")
    assert (
        result.stdout == "Checked 10 tasks: each reference passes, and 70 wrong answers earn their labels.\n"
    )


def test_self_check_catches_a_task_that_judges_wrongly(cli):
    lenient = replace(
        TASK, steps=tuple(replace(step, role="aid") if step.role == "beyond" else step for step in TASK.steps)
    )
    Path("bad.jsonl").write_text(
        f"\ufeff{dumps(TASK)}\r\n\r\n{dumps(replace(lenient, task_id=lenient.content_id()))}"
    )
    result = cli("verify", "--tasks", "bad.jsonl", "--self-check")
    assert result.exit_code == 4
    assert "its wrong answer overshoot earns passed" in result.stdout


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.jsonl", f"{dumps(TASK)}\n{{oops", "t.jsonl, line 2: not a task"),
        ("t.jsonl", "", "holds no task"),
        ("t.parquet", "oops", "not a Parquet file"),
    ],
    ids=["torn", "empty", "not parquet"],
)
def test_a_broken_tasks_file_is_refused_with_its_place(cli, name, text, cause):
    Path(name).write_text(text)
    result = cli("verify", "--tasks", name)
    assert result.exit_code == 1
    assert cause in result.stderr
