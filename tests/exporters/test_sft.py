"""The SFT files hold the reference, in each trainer's form, and none of the task's other answers."""

import json
import re
from pathlib import Path

import pytest

from poisson_tasks.arms import arm_from_id
from poisson_tasks.export import Export, export
from poisson_tasks.registry import installed
from poisson_tasks.tasks import ChatTranscript, generate, read_bundles, task_tokens
from tests.exporters.talking import ANSWER, FOLLOW_UP, SOURCE

SHOP = Path(__file__).parents[2] / "examples" / "shop.yaml"
ARMS = ["depth:d3", "faults:f4", "history:t600", "landed:x2", "spread:p2"]


def rows(name):
    return [json.loads(line) for line in Path(f"exports/sft/{name}.jsonl").read_bytes().splitlines()]


def messages(row):
    return row.get("messages") or row["prompt"] + row["completion"]


def calls(row):
    return [call["function"] for message in messages(row) for call in message.get("tool_calls", ())]


@pytest.fixture
def tasks(cli):
    assert cli("export", "--to", "sft", *(f"--arm={arm}" for arm in ARMS), "--count", 3).exit_code == 0
    return list(read_bundles(Path("exports/sft/answers.jsonl")))


def test_the_answers_are_the_train_splits_tasks(tasks):
    assert tasks == [generate(arm_from_id(arm, split="train"), seed) for seed in (1, 2, 3) for arm in ARMS]


@pytest.mark.parametrize("name", ["huggingface", "openai"])
def test_each_row_is_a_strict_pass_on_the_exact_tool_block(tasks, name):
    for task, row in zip(tasks, rows(name), strict=True):
        verdict = ChatTranscript(messages(row)).judge(task)
        assert (verdict.strict_label, verdict.wasted_calls) == ("passed", 0)
        assert json.dumps(row["tools"]) == json.dumps([tool.definition() for tool in task.tools])


def test_faults_are_followed_by_their_retries(tasks):
    row = rows("huggingface")[ARMS.index("faults:f4")]
    answers = [message["content"] for message in messages(row) if message["role"] == "tool"]
    failed = [place for place, answer in enumerate(answers) if "unavailable" in answer]
    assert len(failed) == 4
    assert all(calls(row)[place] == calls(row)[place + 1] for place in failed)


def test_arguments_are_objects_for_hugging_face_and_text_for_openai(tasks):
    for objects, texts in zip(rows("huggingface"), rows("openai"), strict=True):
        assert set(texts) == {"messages", "tools"}
        assert [call["arguments"] for call in calls(objects)] == [
            json.loads(c["arguments"]) for c in calls(texts)
        ]
        assert all(isinstance(message["content"], str) for message in messages(objects))


def test_seeded_history_is_marked_as_not_to_be_learnt(tasks):
    for task, objects, texts in zip(tasks, rows("huggingface"), rows("openai"), strict=True):
        assert objects["prompt"][-1] == {"role": "user", "content": task.prompt}
        assert len(objects["prompt"]) == len(task.messages())
        learnt = [said for said in texts["messages"] if said["role"] == "assistant" and said.get("weight", 1)]
        assert len(learnt) == len(task.reference_calls) + 1


def test_a_row_holds_no_token_that_its_episode_did_not_earn(tasks):
    task, row = tasks[0], rows("huggingface")[0]
    tokens = re.compile(r"T\d{15}")
    assert set(tokens.findall(json.dumps(row))) == set(tokens.findall(" ".join(task.reference_observations)))
    assert not tokens.search(json.dumps(row["prompt"]))


def test_the_split_is_train_whatever_the_settings_say_unless_asked(cli):
    Path("tasks.toml").write_text('version = 1\n[tasks]\nsplit = "eval"\n')
    assert json.loads(cli("export", "--to", "sft", "--json", "--count", 2).stdout)["split"] == "train"
    assert (
        json.loads(cli("export", "--to", "sft", "--json", "--force", "--count=2", "--split", "eval").stdout)[
            "split"
        ]
        == "eval"
    )


def test_on_own_tools(cli):
    Path("tasks.toml").write_text(f"version = 1\n[own]\nfile = '{SHOP}'\n")
    assert cli("export", "--to", "sft", "--arm", "faults:f1").exit_code == 0
    for task, row in zip(read_bundles(Path("exports/sft/answers.jsonl")), rows("openai"), strict=True):
        assert task.world != "ledger"
        assert ChatTranscript(messages(row)).judge(task).strict_pass


def test_a_row_holds_the_users_later_turns_and_the_closing_line(tmp_path):
    source = SOURCE
    arm = arm_from_id("talk:t1", registry=source.registry)
    export(installed().exporters["sft"], Export([arm], [1], tmp_path, source))
    row = json.loads((tmp_path / "huggingface.jsonl").read_text())
    assert [said["content"] for said in row["completion"] if said["role"] == "user"] == [ANSWER, FOLLOW_UP]
    assert ChatTranscript(messages(row)).judge(source.generate(arm, 1)).strict_pass


def test_the_last_reply_names_the_tools_that_did_the_job_and_no_other(tasks):
    for task, row in zip(tasks, rows("huggingface"), strict=True):
        reply = row["completion"][-1]["content"]
        assert {tool.name for tool in task.tools if tool.name in reply} == {step.tool for step in task.goal}


def test_it_says_how_long_the_rows_are(cli):
    printed = cli("export", "--to", "sft", "--count", 5).stdout
    longest = max(map(task_tokens, read_bundles(Path("exports/sft/answers.jsonl"))))
    assert f"{longest:,} at most" in printed and "assistant_only_loss=True, max_length=None" in printed
