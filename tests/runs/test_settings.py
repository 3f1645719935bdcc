"""tasks.toml, as people really save it."""

from pathlib import Path

import pytest

from poisson_tasks import Refusal
from poisson_tasks.knobs import arm_id
from poisson_tasks.runs import Settings, load_settings, recipes, run
from poisson_tasks.settings.writing import mend_settings

CLEAN = 'version = 1\n[model]\nprovider = "scripted"\n\n[measure]\nknob = "depth"\nlevels = [1, 3]\n'


def load(content):
    Path("tasks.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings()


def ids(**measure):
    return [arm_id(arm) for arm in Settings().changed(measure=measure).arms()]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "  # caf\u00e9\n\t").replace('"', "'").rstrip(),
    ],
)
def test_other_ways_of_saving_give_the_same_settings(saved):
    assert load(saved).data() == load(CLEAN).data()


@pytest.mark.parametrize(
    ("saved", "says"),
    [
        (CLEAN.replace("levels", "levles"), "line 7: measure.levles: unknown key; did you mean levels?"),
        (CLEAN.replace("[measure]", "[mesure]"), "line 5: mesure: unknown key; did you mean measure?"),
        (
            CLEAN + "temperature = 0\n",
            "line 8: measure.temperature: unknown key here; move it under [decoding]",
        ),
        (CLEAN + 'attempts = "2"\n', "line 8: measure.attempts: should be a whole number, with no quotes"),
        (CLEAN + "attempts = 0\n", "line 8: measure.attempts: should be greater than 0"),
        (CLEAN + 'recipe = "card"\n', "line 5: measure: the recipe card has its own arms"),
        (CLEAN + "[limits]\nspend_cap = nan\n", "line 9: limits.spend_cap: should be a finite number"),
        (CLEAN + "[model.price]\ninput = 1\n", "line 8: model.price.output: it is missing"),
        (CLEAN + 'knob = "faults"\n', "line 8: not TOML (cannot overwrite a value); give each key"),
        (CLEAN + '[own]\nfile = "C:\\tools.json"\nname = "a\\q"', "write a path with /"),
        (CLEAN.replace('"depth"', "depth"), 'line 6: not TOML (invalid value); write key = "text"'),
        (
            CLEAN.replace('"depth"', "\u201cdepth\u201d"),
            "line 6: not TOML (invalid value); it has curly quotes",
        ),
        (CLEAN.replace("version = 1", "version = 2"), "line 1: version: this release reads version 1"),
        (CLEAN.encode("utf-16"), "is not UTF-8"),
    ],
)
def test_a_wrong_file_is_refused_with_its_line_and_cure(saved, says):
    with pytest.raises(Refusal) as refusal:
        load(saved)
    assert says in str(refusal.value)


@pytest.mark.parametrize(
    "line", ['api_key = "%s"', 'api_key_env = "%s"', 'base_url = "https://me:%s@x.test"', "api_key_env = %s"]
)
def test_a_pasted_key_is_refused_and_not_repeated(line):
    key = "gsk_0123456789abcdefghijklmn"
    with pytest.raises(Refusal, match="line 2") as refusal:
        load(f"[model]\n{line % key}\n")
    assert key not in str(refusal.value)


def test_mending_keeps_comments_and_the_old_file():
    slips = (
        "[Model]\nprovider = \u201cvllm\u201d  # ours\napi-key-env = '$MY_KEY'\nbase_url = 'localhost:1/v1'\n"
        "temperature = '0.5'\n[measure]\nattemps = 2\narms = 'depth:d1'\ncontrols = 'True'\n"
    )
    Path("tasks.toml").write_text(slips)
    assert mend_settings(Path("tasks.toml"))
    assert load_settings().data() == {
        "model": {"provider": "vllm", "api_key_env": "MY_KEY", "base_url": "http://localhost:1/v1"},
        "measure": {"attempts": 2, "arms": ["depth:d1"], "controls": True},
        "decoding": {"temperature": 0.5},
    }
    assert "# ours" in Path("tasks.toml").read_text() and Path("tasks.toml.bak").read_text() == slips
    assert mend_settings(Path("tasks.toml")) == []


def test_paths_are_relative_to_the_file():
    Path("project").mkdir()
    Path("project/prompt.txt").write_text("Be brief.\n")
    Path("project/t.toml").write_text('[tasks]\nsystem_prompt_file = "prompt.txt"\n')
    settings = load_settings("project/t.toml").changed(limits={"concurrency": 2})
    assert settings.runs_folder() == Path("project/runs")
    assert settings.task_source().generate("depth:d1", 1).system_prompt == "Be brief."


def test_recipes_give_their_arms():
    assert ids() == ["depth:d1", "depth:d3", "depth:d8"]
    assert ids(knob="faults", levels=[0, 4], controls=True) == ["faults:f0", "faults:f4", "faults:f0+len(f4)"]
    assert len(ids(recipe="profile")) == 2 * 13
    card = Settings().changed(measure={"recipe": "card"})
    assert len(card.arms()) * len(card.seeds()) * card.attempts() == 4200


@pytest.mark.parametrize("name", [name for name in recipes() if name != "custom"])
def test_every_recipe_runs_and_its_reference_passes(name):
    measure = {"recipe": name, "tasks_per_level": 1, "attempts": 1}
    outcome = run(Settings().changed(model={"provider": "scripted", "name": "reference"}, measure=measure))
    assert {episode.label for episode in outcome.folder} == {"passed"}
