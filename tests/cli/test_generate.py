import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from poisson_tasks.tasks import Mix, TaskSource, generate, read_bundles, write_tasks

BULK = ["generate", "--split", "train", "--mix", "depth:d3=2", "--mix", "ladder:l64"]


def seeds_in(path):
    return [task.seed for task in read_bundles(Path(path))]


def test_an_arm_needs_no_settings_and_gets_a_file_of_its_own(cli):
    result = cli("generate", "--arm", "depth:d1")
    assert result.stdout.startswith("Wrote 10 eval tasks to tasks.\n")
    lines = Path("tasks/depth-d1.jsonl").read_text().splitlines()
    assert [json.loads(line)["task_id"] for line in lines] == [
        generate("depth:d1", n).task_id for n in range(1, 11)
    ]


@pytest.mark.parametrize(
    "typed", [["404", "55", "7-8"], ["404,55,7,8"], ["404,", "55,", "7..8"], ["404 55 7 8"]]
)
def test_numbers_are_read_however_they_are_typed(cli, typed):
    assert cli("generate", "--seeds", *typed, "--arm", "depth:d1", "--out", "here").exit_code == 0
    assert seeds_in("here/depth-d1.jsonl") == [404, 55, 7, 8]


def test_a_dial_with_its_control(cli):
    result = cli("--json", "generate", "--knob", "faults", "--levels", "0", "4", "--controls", "--count", 2)
    assert json.loads(result.stdout)["arms"] == ["faults:f0", "faults:f4", "faults:f0+len(f4)"]
    assert seeds_in("tasks/faults-f0-len-f4.jsonl") == [1, 2]


def test_the_settings_fill_in_what_the_options_leave_open(cli):
    Path("tasks.toml").write_text('[measure]\narms = ["shape:w2"]\nseeds = [404, 55]\n[tasks]\nsalt = "s"\n')
    shown = json.loads(cli("generate", "--show", "--task", 2, "--json").stdout)
    assert shown["task_id"] == generate("shape:w2", 55, salt="s").task_id
    assert cli("generate", "--arm", "depth:d2").exit_code == 0
    assert [path.name for path in Path("tasks").iterdir()] == ["depth-d2.jsonl"]
    assert seeds_in("tasks/depth-d2.jsonl") == [404, 55]


def test_show_prints_the_task_and_writes_nothing(cli):
    result, task = (
        cli("generate", "--arm", "haystack:n100,history:t300", "--show", "--seed", 3),
        generate("haystack:n100", 3),
    )
    assert task.spans["entry-code"] in result.stdout
    assert task.reference_observations[-1][4:] in result.stdout
    assert list(Path().iterdir()) == []


def test_a_file_is_replaced_only_by_force(cli):
    cli("generate", "--arm", "depth:d1")
    refused = cli("generate", "--arm", "depth:d1", "--count", 1)
    assert (refused.exit_code, len(seeds_in("tasks/depth-d1.jsonl"))) == (1, 10)
    cli("generate", "--arm", "depth:d1", "--count", 1, "--force")
    assert seeds_in("tasks/depth-d1.jsonl") == [1]


@pytest.mark.parametrize(
    ("options", "code", "said"),
    [
        ("", 1, "there is no tasks.toml"),
        ("--arm depth:d03", 1, "write one as d3"),
        ("--arm depth:d1 --arm depth:d20", 1, "needs ladder:l32"),
        ("--knob depth --levels 99", 1, "no level 99"),
        ("--arm depth:d1 --config other.toml", 1, "other.toml"),
        ("--arm depth:d1 --generator-version 7", 1, "7"),
        ("--arm depth:d1 --seeds 1,2 --task 3", 1, "only 2 tasks"),
        ("--arm depth:d1 --seeds 1-5,3", 2, "3 is given twice"),
        ("--arm depth:d1 --seeds 9-5", 2, "such as 1-100"),
        ("--arm depth:d1 --seeds 1 --count 3", 2, "give either"),
        ("--knob history --levels 2-1200", 2, "at most 1,000 levels"),
        ("--levels 1", 2, "--levels needs --knob"),
        ("--mix depth:d1 --arm depth:d2", 2, "takes the place"),
        ("--amr depth:d1", 2, "--arm"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(cli, options, code, said):
    result = cli("generate", *options.split())
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (code, "", 1)
    assert result.stderr.startswith("error: ")
    assert said in result.stderr
    assert list(Path().iterdir()) == []


def test_the_tasks_are_the_same_whatever_the_workers_and_the_format(cli):
    for out, options in {
        "one": ["--workers", 1],
        "two": ["--workers", 2],
        "table": ["--format", "parquet"],
    }.items():
        assert cli(*BULK, "--count", 2000, "--out", out, *options).exit_code == 0
    assert Path("one/mix.jsonl").read_bytes() == Path("two/mix.jsonl").read_bytes()
    assert list(read_bundles(Path("table/mix.parquet"))) == list(read_bundles(Path("one/mix.jsonl")))
    assert seeds_in("two/mix.jsonl") == list(range(1, 2001))


def test_parquet_keeps_what_the_model_sees_apart_from_the_answers(tmp_path):
    import pandas

    (path,) = write_tasks(TaskSource(), Mix.parse(["depth:d2"]), [5], tmp_path, format="parquet")
    row, task = pandas.read_parquet(path).iloc[0], generate("depth:d2", 5)
    assert json.loads(row["messages"]) == task.messages()
    token = task.reference_calls[1].arguments["token"]
    assert [column for column, value in row.items() if token in str(value)] == ["task"]


@pytest.mark.parametrize(("how", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_job_leaves_no_file_that_looks_whole(tmp_path, how, code):
    command = [sys.executable, "-m", "poisson_tasks", *BULK, "--count", "200000", "--workers", "2"]
    job = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    while not any(path.stat().st_size for path in tmp_path.glob("tasks/.*")):
        assert job.poll() is None
        time.sleep(0.05)
    os.kill(job.pid, how)
    # The pipe closes only once every worker has ended too.
    assert "Traceback" not in job.communicate(timeout=60)[1]
    assert job.returncode == code
    assert [path.suffix for path in tmp_path.glob("tasks/*")] == [".partial"] * (how == signal.SIGKILL)
