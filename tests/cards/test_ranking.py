import csv
import json

import pytest

from poisson_tasks.cards import rank
from poisson_tasks.errors import Refusal
from tests.cards.stored import card_of, passing, store

D1, D2 = "depth:d1", "depth:d2"


@pytest.fixture
def three(tmp_path):
    runs = {"weak": (10, 0.001, 1.0), "strong": (28, 0.01, 4.0), "near": (27, 0.002, None)}
    return [
        card_of(
            tmp_path / "runs" / name, {D1: passing(passes, 30)}, each={"dollars": dollars, "seconds": seconds}
        )
        for name, (passes, dollars, seconds) in runs.items()
    ]


def test_runs_are_ranked_with_paired_intervals_costs_and_ties(three):
    ranking = rank(three)
    assert [(place.rank, place.run, place.tied_with) for place in ranking.places] == [
        (1, "strong", ("near",)),
        (2, "near", ("strong",)),
        (3, "weak", ()),
    ]
    strong, near, weak = ranking.places
    assert (strong.behind, weak.behind.difference) == (None, -0.6) and weak.behind.high < 0 < near.behind.high
    assert (weak.dollars_per_pass, strong.seconds_per_episode, near.seconds_per_episode) == (0.003, 4, None)
    assert strong.rate == three[1].arms[0].strict and "cannot be told apart from near" in ranking.says


def test_only_the_tasks_of_every_run_count_and_a_seed_counts_once(tmp_path):
    wide = card_of(tmp_path / "wide", {D1: passing(4, 8), D2: passing(4, 8), "depth:d3": passing(0, 8)})
    narrow = card_of(tmp_path / "narrow", {D1: passing(0, 4), D2: passing(0, 4)}, each={"dollars": 0.1})
    ranking = rank([narrow, wide])
    assert (ranking.tasks, ranking.seeds, ranking.matches[0].change.tasks) == (8, 4, 4)
    assert [(place.rate.rate, place.dollars_per_pass) for place in ranking.places] == [(1, None), (0, None)]
    assert ranking.notes[0].startswith("wide has 16 tasks more")


def test_equal_runs_of_one_name_share_a_rank(three):
    assert [(place.rank, place.run) for place in rank([three[0]] * 2).places] == [
        (1, "weak (1)"),
        (1, "weak (2)"),
    ]


@pytest.mark.parametrize(
    ("episodes", "options", "reason"),
    [(["passed"], {"salt_id": "a"}, "salts"), (["api_error"], {}, "instrument")],
)
def test_a_run_that_cannot_be_ranked_is_refused(tmp_path, episodes, options, reason):
    with pytest.raises(Refusal, match=reason):
        rank([card_of(tmp_path / "a", {D1: ["passed"]}), card_of(tmp_path / "b", {D1: episodes}, **options)])


def test_the_command_ranks_runs_and_card_files_in_each_format(cli, three, tmp_path):
    cli("card", "near", "--out", "near.json")
    words = ("card", "weak", "strong", "near.json")
    assert json.loads(cli(*words, "--json").stdout) == json.loads(rank(three).to_json())
    for name in ("text", "markdown", "html"):
        shown = cli(*words, "--format", name).stdout
        assert "strong cannot be told apart from near" in shown and "$0.00300" in shown
    rows = csv.DictReader(cli(*words, "--format", "csv").stdout.splitlines())
    assert [(row["run"], row["tied_with"]) for row in rows] == [
        ("strong", "near"),
        ("near", "strong"),
        ("weak", ""),
    ]
    store(tmp_path / "runs" / "other", {D2: ["passed"]})
    assert "share no arm" in cli("card", "weak", "other").stderr
