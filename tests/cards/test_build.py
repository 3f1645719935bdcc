import subprocess
import sys

import pytest
from msgspec.structs import replace

from poisson_tasks.bundle import Call
from poisson_tasks.cards import build_card, read_card, tables
from poisson_tasks.errors import Refusal
from poisson_tasks.runs import Usage
from tests.cards.stored import card_of, passing, store


@pytest.fixture
def run(tmp_path):
    return tmp_path / "run"


def test_a_level_has_every_rate_and_count(run):
    tasks = [["passed"] * 3, ["passed", "overshoot", "bad token"], ["malformed_call_clause_3"] * 3]
    each = {"usage": Usage(900, 100), "dollars": 0.002, "seconds": 1.5}
    card = card_of(run, {"depth:d2": [how for task in tasks for how in task]}, attempts=3, each=each)
    (level,) = card.arms
    assert (level.planned, level.scored, level.instrument_failures) == (9, 9, 0)
    assert level.labels == {"passed": 4, "overshoot": 1, "wrong_state": 1, "malformed_call": 3}
    assert (level.strict.rate, level.leaky.rate, level.overshoot.rate) == pytest.approx((4 / 9, 8 / 9, 1 / 9))
    assert level.pass_at_k == pytest.approx({1: 4 / 9, 2: 5 / 9, 3: 2 / 3})
    assert level.pass_hat_k == pytest.approx({1: 4 / 9, 2: 1 / 3, 3: 1 / 3})
    assert (level.malformed_but_right, level.no_call_share) == (3, 0)
    cost = level.per_episode
    assert (cost.calls, cost.tokens, cost.seconds, cost.dollars) == pytest.approx((22 / 9, 1000, 1.5, 0.002))
    assert (card.tokens, card.dollars, card.headline) == (9000, 0.018, "a-model: 4 of 9 episodes passed")


def test_going_past_the_goal_and_not_stopping_count_whatever_the_label(run):
    def garbled_then_too_far(task):
        return [Call("nope", {}), *task.negative_controls["overshoot"].calls]

    (level,) = card_of(run, {"depth:d1": [garbled_then_too_far]}).arms
    assert (level.labels, level.overshoot.rate, level.malformed_but_right) == ({"malformed_call": 1}, 1, 0)
    (level,) = card_of(run / "b", {"depth:d1": ["passed"]}, each={"turn_limit_hit": True}).arms
    assert (level.tasks[0].leaky, level.tasks[0].stopped) == (1, 0)


def test_what_was_not_measured_is_not_zero(run):
    card = card_of(run, {"faults:f0": passing(2, 2), "faults:f1": [None, None]})
    played, unplayed = card.arms
    assert (played.overshoot, played.per_episode.tokens, played.per_episode.dollars) == (None, None, None)
    assert (card.tokens, card.dollars, unplayed.no_call_share, unplayed.strict) == (None, None, None, None)
    assert tables.costs(card).rows[0] == ("faults:f0", "2.0", "0.0", "-", "-", "-")
    assert card.frame()["dollars_per_episode"].isna().all()


@pytest.mark.parametrize(
    ("how", "count", "reason"),
    [
        ("silent", 5, None),
        ("silent", 6, "no tool call"),
        ("api_error", 1, None),
        ("api_error", 2, "instrument"),
    ],
)
def test_a_level_is_withheld_only_past_its_limit(run, how, count, reason):
    card = card_of(run, {"depth:d1": passing(50 - count, 50, how), "depth:d2": passing(50, 50)}, attempts=5)
    doubtful, sound = card.arms
    assert card.complete and sound.strict.rate == 1
    if reason:
        assert reason in doubtful.withheld and "1 of 2 levels withheld" in card.headline
        assert (doubtful.strict, doubtful.leaky, doubtful.overshoot, doubtful.pass_at_k) == (
            None,
            None,
            None,
            {},
        )
    else:
        assert doubtful.strict.rate == (1 if how == "api_error" else 0.9)


@pytest.mark.parametrize(("silent", "withheld"), [(1, False), (2, False), (3, True)])
def test_a_small_level_is_withheld_only_from_three_episodes_without_a_call(run, silent, withheld):
    assert bool(card_of(run, {"depth:d1": passing(8 - silent, 8, "silent")}).arms[0].withheld) == withheld


def test_where_making_no_call_can_be_right_it_withholds_nothing(run):
    def nothing_to_do_on_one(task):
        return replace(task, steps=(), reference_calls=()) if task.seed == 1 else task

    (level,) = card_of(run, {"depth:d1": ["silent"] * 10}, edit=nothing_to_do_on_one).arms
    assert (level.withheld, level.strict.rate, level.no_call_share) == (None, 0.1, 1)


@pytest.mark.parametrize(("passes", "saturated"), [(1, "floor"), (2, None), (18, None), (19, "ceiling")])
def test_saturation_begins_at_five_points_from_either_end(run, passes, saturated):
    assert card_of(run, {"depth:d1": passing(passes, 20)}).arms[0].saturated == saturated


def test_a_stopped_run_is_marked_incomplete(run):
    card = card_of(run, {"depth:d1": ["passed", "passed", None]})
    assert not card.complete and "incomplete, 2 of 3" in card.headline and "resumes" in card.notes[0]


def test_a_leaky_run_is_read_on_reaching_the_goal(run):
    card = card_of(run, {"depth:d1": ["overshoot"] * 4}, strictness="leaky")
    (level,) = card.arms
    assert (level.labels, level.strict.rate, level.pass_at_k, card.causes) == ({"passed": 4}, 0, {1: 1}, ())


def test_episodes_are_judged_again_whatever_their_stored_label(run):
    episodes = store(run, {"depth:d1": ["overshoot"]}) / "episodes.jsonl"
    episodes.write_text(episodes.read_text().replace('"label":"overshoot"', '"label":"passed"'))
    card = build_card(run)
    assert card.arms[0].labels == {"overshoot": 1} and "stored label of 1 episode" in card.notes[0]


def test_an_unparsed_call_points_to_the_servers_parser(run):
    assert "tool parser setting" in card_of(run, {"depth:d1": ["unparsed"]}).notes[0]


def test_causes_are_ranked_by_tool_and_argument_each_with_an_example(run):
    card = card_of(run, {"depth:d2": ["passed", "overshoot", "bad token", "bad token", "api_error"]})
    assert [(cause.tool, cause.argument, cause.count, cause.example) for cause in card.causes] == [
        ("review", "token", 2, "depth:d2/3/1"),
        ("measure", None, 1, "depth:d2/2/1"),
        (None, None, 1, "depth:d2/5/1"),
    ]
    asked = (
        next(each.task for each in card.transcripts() if each.id == "depth:d2/3/1").goal[0].arguments["token"]
    )
    assert tables.cause(card, card.causes[0]) == f'review.token: sent "T1", asked "{asked}", in 2 of 3'
    assert tables.cause(card, card.causes[2]) == "HTTP 500, in 1 instrument failure"


def test_one_wrong_argument_is_one_cause_whatever_label_follows(run):
    def neighbour(task):
        return task.negative_controls["collateral_mutation"].calls[-1:]

    card = card_of(run, {"depth:d1": [neighbour, lambda task: (*neighbour(task), *task.reference_calls)]})
    assert card.arms[0].labels == {"wrong_state": 1, "collateral_mutation": 1}
    assert [(cause.argument, cause.count) for cause in card.causes] == [("record_id", 2)]


def test_a_slip_that_was_mended_is_not_the_cause(run):
    def slips_then_stops_short(task):
        first = task.reference_calls[0]
        return [Call(first.name, first.arguments | {"token": "T1"}), first]

    (cause,) = card_of(run, {"depth:d2": [slips_then_stops_short]}).causes
    assert cause.text.startswith("sample: was never done")


def test_the_same_records_give_the_same_bytes_in_any_order_and_read_back(run, tmp_path):
    arms = {"depth:d1": passing(5, 8), "depth:d3": passing(3, 8, "overshoot")}
    card = card_of(run, arms, attempts=2, each={"dollars": 0.1, "seconds": 0.7})
    episodes = run / "episodes.jsonl"
    episodes.write_text("".join(reversed(episodes.read_text().splitlines(keepends=True))))
    assert build_card(run).to_json() == card.to_json()
    (tmp_path / "card.json").write_text(card.to_json().replace("\n", "\r\n"), encoding="utf-8-sig")
    assert read_card(tmp_path / "card.json") == card


def test_a_card_needs_neither_its_dials_plugin_nor_a_heavy_library(run):
    manifest = store(run, {"depth:d1": passing(2, 2), "depth:d2": passing(1, 2)}) / "run.json"
    for path in (manifest, run / "episodes.jsonl"):
        path.write_text(path.read_text().replace('"depth', '"gone'))
    program = (
        "import sys; from poisson_tasks.cards import build_card;"
        "print(build_card(sys.argv[1]).dials[0].knob, {'pandas', 'numpy', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, run], text=True) == "gone set()\n"


def test_frames_have_a_row_for_each_arm_or_episode(run):
    card = card_of(run, {"depth:d1": passing(3, 4), "depth:d2": passing(1, 4)})
    assert card.frame().set_index("arm")["strict"].to_dict() == {"depth:d1": 0.75, "depth:d2": 0.25}
    assert card.frame("episode")["label"].value_counts().to_dict() == {"passed": 4, "wrong_state": 4}


def test_a_search_has_no_card(run):
    with pytest.raises(Refusal, match="is a search"):
        card_of(run, {"depth:d1": ["passed"]}, purpose="find depth")
