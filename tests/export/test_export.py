"""The `export` verb, the exporter interface and stored tasks as pydantic models."""

import json
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

from poisson_tasks import Refusal
from poisson_tasks.arms import arm_from_id
from poisson_tasks.export import Export, Exporter, ExportTaskData, bundle_from_data, export
from poisson_tasks.jsontext import dumps
from poisson_tasks.registry import Registry, installed
from poisson_tasks.tasks import Mix, generate, read_bundles

EXAMPLES = Path(__file__).parents[2] / "examples"
ALL_NINE = (
    "depth:d4,arguments:a4,block:k64,distractor:r4@k64,faults:f2,"
    "history:t600,shape:w2,similarity:s2,spread:p2"
)


def job_in(folder):
    return Export([arm_from_id("depth:d1"), arm_from_id("faults:f1")], [7, 3], folder)


@pytest.mark.parametrize(
    "arm",
    [ALL_NINE, "depth:d1+h8", *(f"{d.name}:{d.prefix}{d.levels[1]}" for d in installed().knobs.values())],
)
def test_a_line_that_generate_wrote_gives_back_an_equal_bundle(cli, arm):
    assert cli("generate", "--arm", arm, "--seed", 404).exit_code == 0
    (file,) = Path("tasks").glob("*.jsonl")
    data = ExportTaskData.model_validate(json.loads(file.read_text()))
    assert bundle_from_data(data) == generate(arm, 404)
    assert bundle_from_data(ExportTaskData.model_validate_json(data.model_dump_json())) == generate(arm, 404)


def test_an_altered_line_is_refused():
    row = json.loads(dumps(generate("depth:d1", 1))) | {"system_prompt": "Say yes."}
    with pytest.raises(Refusal, match="altered"):
        bundle_from_data(ExportTaskData.model_validate(row))


def test_heavy_libraries_are_imported_only_when_needed():
    script = """
import sys
from poisson_tasks import Refusal, hookimpl
from poisson_tasks.registry import installed
assert {"sft", "verifiers"} <= set(installed().exporters)
assert not {"pydantic", "verifiers", "mcp"} & set(sys.modules)
from poisson_tasks.export import ExportTaskData, bundle_from_data
assert "verifiers" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_an_earlier_export_is_replaced_only_with_force(cli):
    words = ["export", "--to", "sft", "--arm", "depth:d1", "--count"]
    rows = Path("exports/sft/openai.jsonl")
    assert cli(*words, 2).stdout.startswith("Exported 2 tasks of the train split to exports/sft")
    again = cli(*words, 3)
    assert (again.exit_code, len(rows.read_text().splitlines())) == (1, 2)
    assert "--force" in again.stderr
    assert json.loads(cli(*words, 3, "--force", "--json").stdout)["tasks"] == 3
    assert len(rows.read_text().splitlines()) == 3


def test_a_users_own_file_is_neither_replaced_nor_removed(cli):
    Path("openai.jsonl").write_text("mine")
    Path("notes.txt").write_text("mine")
    words = ["export", "--to", "sft", "--arm", "depth:d1", "--out", "."]
    assert "openai.jsonl exists" in cli(*words).stderr
    assert {path.name: path.read_text() for path in Path().iterdir()} == {
        "openai.jsonl": "mine",
        "notes.txt": "mine",
    }
    assert cli(*words, "--force").exit_code == 0
    assert Path("notes.txt").read_text() == "mine"


def test_an_interrupted_export_leaves_no_file(tmp_path):
    class Interrupted(Exporter):
        name = description = "interrupted"

        def write(self, job, folder):
            (folder / "half.jsonl").write_text("{}\n")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        export(Interrupted(), job_in(tmp_path))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (["--arm", "depth:d1"], 2, "sft (reference transcripts"),
        (["--to", "stf", "--arm", "depth:d1"], 1, "did you mean sft?"),
        (["--to", "verifiers"], 1, "there is no tasks.toml"),
        (["--to", "verifiers", "--arm", "depth:d20"], 1, "needs ladder:l32"),
    ],
)
def test_what_cannot_be_exported_gets_one_line(cli, words, code, said):
    result = cli("export", *words)
    assert (result.exit_code, result.stderr.count("\n")) == (code, 1)
    assert said in result.stderr
    assert not list(Path().iterdir())


def test_a_third_party_exporter(tmp_path):
    package = EXAMPLES / "plugins" / "exporter"
    project = tomllib.loads((package / "pyproject.toml").read_text())["project"]
    (module,) = project["entry-points"]["poisson_tasks"].values()
    registry = Registry(SimpleNamespace(**runpy.run_path(package / f"{module}.py")))

    (file,), usage = export(registry.exporters.need("prompts"), job_in(tmp_path))

    rows = [json.loads(line) for line in file.read_text().splitlines()]
    order = [("depth:d1", 7), ("faults:f1", 7), ("depth:d1", 3), ("faults:f1", 3)]
    assert [row["prompt"] for row in rows] == [generate(*task).messages() for task in order]
    assert usage == [f"Point your trainer at {file}."]
    manifest = json.loads((tmp_path / "export.json").read_text())
    assert (manifest["format_version"], manifest["tasks"], manifest["files"]) == (1, 4, ["prompts.jsonl"])


def test_the_example_rl_loop_learns_to_go_on():
    command = [sys.executable, EXAMPLES / "rl_loop.py", "--steps", "60"]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    first, *_, last = (float(line.split()[-1]) for line in lines)
    assert first < 0.7 < 0.9 < last


def exported_tasks(cli, *words):
    result = cli("export", "--to", "sft", "--force", "--count", 6, *words)
    assert result.exit_code == 0, result.stderr
    return list(read_bundles(Path("exports/sft/answers.jsonl")))


@pytest.mark.parametrize("settings", [None, '[measure]\nrecipe = "first-look"'])
def test_training_takes_the_recommended_mix_unless_arms_are_named(cli, settings):
    if settings:
        Path("tasks.toml").write_text(f"version = 1\n{settings}")
    assert exported_tasks(cli) == [Mix.recommended().task(seed) for seed in range(1, 7)]


@pytest.mark.parametrize("settings", ['[measure]\narms = ["depth:d2"]', '[tasks]\nworld = "ledger"'])
def test_settings_that_name_arms_or_another_world_are_heeded(cli, settings):
    Path("tasks.toml").write_text(f"version = 1\n{settings}")
    assert {task.world for task in exported_tasks(cli)} == {"ledger"}


def test_a_mix_has_one_task_for_each_seed(cli):
    terms = ["hops:h2=3", "depth:d2=1", "depth:d5=0"]
    mix = Mix.parse(terms, split="train")
    assert exported_tasks(cli, *(f"--mix={term}" for term in terms)) == [
        mix.task(seed) for seed in range(1, 7)
    ]
    manifest = json.loads(Path("exports/sft/export.json").read_text())
    assert (manifest["tasks"], manifest["weights"], manifest["world"]) == (6, [3, 1, 0], "records")


def test_verifiers_trains_on_the_recommended_mix_beside_a_plan_on_the_ledger(cli):
    Path("tasks.toml").write_text("version = 1\n")
    assert cli("export", "--to", "verifiers").exit_code == 0
    taskset = tomllib.loads(Path("exports/verifiers/train-mix.toml").read_text())["env"]["taskset"]
    assert (taskset["world"], taskset["mix"]) == ("records", Mix.recommended().terms)
