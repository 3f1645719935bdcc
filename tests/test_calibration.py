import json
from pathlib import Path

import pytest

from poisson_tasks.runs import load_settings, make_plan
from tests.standin import StandIn

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("name", ["openai", "qwen3-8b"])
def test_the_settings_plan_the_full_card(name):
    settings = load_settings(ROOT / "calibration" / name / "tasks.toml")
    assert len(settings.arms()) * len(settings.seeds()) * settings.attempts() == 4200


@pytest.mark.parametrize("recipe", ["everyday", "frontier"])
def test_the_settings_for_a_hosted_model_plan_their_recipe_under_a_cap_in_dollars(recipe):
    settings = load_settings(ROOT / "calibration" / recipe / "tasks.toml")
    plan = make_plan(settings.changed(measure={"tasks_per_level": 1}))
    assert settings.measure.recipe == recipe
    assert plan.episodes == len(settings.arms()) and plan.cap.dollars


def test_the_notebooks_run_and_card_cells_work(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    notebook = json.loads((ROOT / "calibration/qwen3-8b/colab.ipynb").read_text())
    cells = {cell["id"]: "".join(cell["source"]) for cell in notebook["cells"]}
    with StandIn() as server:
        names = {"CLONE": ROOT, "RUNS": tmp_path / "runs", "BASE_URL": server.url, "TASKS_PER_LEVEL": 2}
        exec(cells["run"] + "\n" + cells["card"], names)
    assert "140 of 140 episodes passed" in capsys.readouterr().out
    assert "Qwen3-8B" in Path("card.html").read_text()
