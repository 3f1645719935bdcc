"""What an earlier release stored. format1/ was written once, and must never be written again."""

from pathlib import Path

from poisson_tasks.cards import build_card
from poisson_tasks.runs import RunFolder, load_settings

FOLDER = Path(__file__).with_name("format1")
LABELS = ["passed", "wrong_state", "api_error", "malformed_call"]


def test_a_run_of_format_1_opens_and_is_judged_as_it_was():
    run = RunFolder(FOLDER / "stored")
    assert [episode.label for episode in run] == LABELS
    assert [episode.judge(run.task(episode)).label for episode in run] == LABELS
    card = build_card(run)
    assert (card.planned, card.scored, card.instrument_failures) == (4, 3, 1)
    assert card.tokens == run.spent().tokens > 0


def test_settings_of_format_1_give_the_plan_that_they_gave():
    settings, manifest = load_settings(FOLDER / "tasks.toml"), RunFolder(FOLDER / "stored").manifest
    assert (tuple(settings.arms()), tuple(settings.seeds())) == (manifest.specs, manifest.seeds)
    assert (settings.attempts(), settings.model.price.output, settings.tasks.salt) == (4, 4, "pepper")
    assert settings.decoding.model_dump(exclude_none=True) == manifest.decoding
