"""The files for TRL, verl and Inspect, which are written without those. tests/trainers runs them for real."""

import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import yaml

from poisson_plugins.exporters.taskfile import TaskFile
from poisson_tasks import Refusal
from poisson_tasks.tasks import Mix, decode_bundle, generate

SEEDS = range(1, 5)


def test_a_row_for_trl_names_its_task_and_holds_none_of_it(cli):
    assert "train.py --model MODEL" in cli("export", "--to", "trl", "--count", 4).stdout
    rows = [json.loads(line) for line in Path("exports/trl/dataset.jsonl").read_text().splitlines()]
    tasks = [Mix.recommended().task(seed) for seed in SEEDS]
    assert rows == [{"prompt": task.task_id, "arm": task.arm_id, "seed": task.seed} for task in tasks]
    assert [TaskFile("exports/trl")[row["prompt"]] for row in rows] == tasks
    with pytest.raises(Refusal, match="has no task 'other'"):
        TaskFile("exports/trl")["other"]
    with pytest.raises(Refusal, match="name a folder that `export` wrote"):
        TaskFile("exports")


def test_verl_gets_rows_to_train_and_to_validate_on_and_the_loop_that_they_name(cli):
    Path("tasks.toml").write_text("version = 1\n[limits]\nmax_model_calls = 9")
    assert cli("export", "--to", "verl", "--count", 4).exit_code == 0
    (loop,) = yaml.safe_load(Path("exports/verl/agent_loop.yaml").read_text())
    assert loop["max_model_calls"] == 9
    for name, split in (("train", "train"), ("val", "eval")):
        rows = pq.read_table(f"exports/verl/{name}.parquet").to_pylist()
        tasks = [decode_bundle(row["extra_info"]["task"]) for row in rows]
        assert tasks == [Mix.recommended(split).task(seed) for seed in SEEDS]
        assert {row["agent_name"] for row in rows} == {loop["name"]}


def test_inspect_gets_the_eval_split(cli):
    printed = cli("export", "--to", "inspect", "--arm", "hops:h2", "--count", 4).stdout
    assert "inspect eval exports/inspect/task.py" in printed
    file = TaskFile("exports/inspect")
    assert [file[entry.task_id] for entry in file.entries] == [generate("hops:h2", seed) for seed in SEEDS]
