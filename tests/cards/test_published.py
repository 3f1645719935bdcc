import json
import runpy
from pathlib import Path

import pytest

from poisson_tasks import cards
from poisson_tasks.errors import Refusal
from poisson_tasks.runs import Usage
from tests.cards.stored import passing, store

ARMS = {"depth:d1": passing(10, 10), "depth:d3": passing(1, 10)}


@pytest.fixture
def shelf(tmp_path, monkeypatch):
    """Stands in for the cards that ship, with one called "small"."""
    folder = tmp_path / "shelf"
    cards.publish(store(tmp_path / "source", ARMS), folder, "small")
    monkeypatch.setattr(cards.shipped, "PLACES", (folder,))
    return folder


def test_every_card_that_ships_is_identical_and_current():
    rebuilt = {card.name: cards.recompute(card) for card in cards.published()}
    assert [name for name, found in rebuilt.items() if not (found.identical and found.current)] == []


def test_a_published_card_is_rebuilt_from_its_records(shelf, cli):
    (card,) = cards.published()
    assert (card.name, cards.recompute(card)[1:]) == ("small", (True, True, 20))
    for words in (["--published"], ["--published", "small"]):
        assert cli("card", *words).stdout.startswith(
            "small, rebuilt from 20 records: identical and current\n"
        )
    assert json.loads(cli("card", "--published", "--json").stdout)["identical"] is True
    assert (
        cli("card", "--published", "--format", "json").stdout == (shelf / "small" / "card.json").read_text()
    )
    assert "first wrong call" in cli("card", "--published", "small", "--episode", "depth:d3/2").stdout
    assert "did you mean small?" in cli("card", "--published", "smal").stderr


def test_an_altered_card_is_not_identical_and_fails_the_check(shelf, cli):
    stored = shelf / "small" / "card.json"
    stored.write_text(stored.read_text().replace('"rate": 0.1,', '"rate": 0.9,'))
    result = cli("card", "--published")
    assert result.exit_code == 4 and "NOT identical" in result.stdout


def test_a_card_whose_tasks_are_generated_otherwise_is_not_current(shelf):
    manifest = shelf / "small" / "run.json"
    manifest.write_text(manifest.read_text().replace('"split":"eval"', '"split":"train"'))
    assert not cards.recompute(cards.published()[0]).current


def test_a_run_is_compared_with_the_published_card_nearest_it(shelf, cli, tmp_path):
    cards.publish(store(tmp_path / "other", {"faults:f0": ["passed"]}), shelf, "another")
    store(tmp_path / "runs" / "mine", dict.fromkeys(ARMS, passing(10, 10)))
    for other in ("published", "small"):
        assert cli("card", "--compare", other).stdout.startswith("Better than small")


def test_a_dial_is_described_by_the_published_cards_alone(shelf):
    knobs = cards.knob_status()["knobs"]
    assert knobs["depth"]["says"].startswith("a-model: Depth bites") and knobs["depth"]["levels"] == [1, 3]
    assert (knobs["faults"]["says"], knobs["faults"]["levels"]) == ("not measured", [])
    assert cards.shipped_knobs() == ("depth",)


@pytest.mark.parametrize(("episodes", "options"), [(["passed"], {"scripted": True}), (["passed", None], {})])
def test_a_script_or_an_unfinished_run_is_not_published(tmp_path, episodes, options):
    with pytest.raises(Refusal, match="cannot be published"):
        cards.publish(store(tmp_path / "run", {"depth:d1": episodes}, **options), tmp_path / "shelf")


def test_the_example_rebuilds_it(shelf, capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", ["published_card.py"])
    assert runpy.run_path(str(Path(__file__).parents[2] / "examples" / "published_card.py"))["main"]() == 0
    assert "small: 20 records, identical: True, current: True" in capsys.readouterr().out


def test_a_card_estimates_a_run_only_in_its_own_world(tmp_path, monkeypatch, cli):
    source = store(tmp_path / "source", ARMS, each={"usage": Usage(900, 50)})
    cards.publish(source, tmp_path / "shelf", "small")
    monkeypatch.setattr(cards.shipped, "PLACES", (tmp_path / "shelf",))
    model = ["--provider", "openai-compatible", "--base-url", "http://localhost:1/v1", "--model", "a-model"]
    for world, is_measured in (("ledger", True), ("records", False)):
        cli("init", "--yes", "--force", *model, "--arm", "depth:d1", "--world", world, "--seeds", 1)
        sources = json.loads(cli("run", "--dry-run", "--json").stdout)["estimated_from"]
        assert (sources == ["the card small"]) == is_measured
