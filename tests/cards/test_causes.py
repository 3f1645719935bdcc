"""Causes tell what happened, and a transcript shows it beside what was wanted."""

import pytest
from msgspec.structs import replace

from poisson_tasks import cards
from poisson_tasks.bundle import Call, Closing, Cue, Spoken, User
from poisson_tasks.cards import tables
from tests.cards.stored import card_of
from tests.cards.toolsets import card_on_tools


@pytest.fixture
def run(tmp_path):
    return tmp_path / "run"


def stage(number):
    return lambda task: [Call(task.steps[number].tool, task.reference_calls[0].arguments)]


def test_a_step_that_was_never_done_says_what_was_called_in_its_place(run):
    def reads(task):
        tool = next(tool for tool in task.tools if not tool.writes)
        return [Call(tool.name, dict.fromkeys(tool.parameters["required"], "x"))]

    card = card_of(run, {"depth:d1": [stage(1), stage(2), stage(2), reads, "silent"]})
    assert [(cause.text, cause.count) for cause in card.causes] == [
        ("review: was never done, and a later step was called first", 3),
        ("review: was never done, and another tool was called", 1),
        ('made no tool call, and said "I would rather not."', 1),
    ]
    assert tables.cause(card, card.causes[0]).endswith("(measure 2, sample 1), in 3 of 5")


def test_the_published_card_tells_that_story():
    cause = cards.find_published("smollm2-depth").causes[0]
    assert "a later step was called first" in cause.text and cause.count == sum(cause.called.values()) == 44


def test_invented_tools_are_one_cause(run):
    card = card_of(run, {"depth:d1": [lambda task: [Call(f"made_up_{task.seed % 3}", {})]] * 7})
    assert [(cause.count, cause.called) for cause in card.causes] == [
        (7, {"made_up_1": 3, "made_up_0": 2, "made_up_2": 2})
    ]


def test_on_a_leaky_run_the_cause_is_why_the_goal_was_missed_and_the_words_are_leaky(run):
    def garbles_a_read_then_stops_short(task):
        return [Call(next(tool.name for tool in task.tools if not tool.writes), "{"), task.reference_calls[0]]

    card = card_of(run, {"depth:d2": ["overshoot", garbles_a_read_then_stops_short]}, strictness="leaky")
    assert card.causes[0].text.startswith("sample: was never done")
    assert tables.meanings(card)["passed"] == "The model reached the goal, whatever else it did."
    assert "1 of 2 episodes reached the goal" in card.headline


def test_on_a_store_causes_group_by_their_kind_whatever_the_records(run):
    card = card_of(run, {"hops:h1": ["collateral_mutation"] * 8}, world="records")
    assert sum(cause.count for cause in card.causes) == 8 and len(card.causes) <= 2


def test_on_drawn_tools_a_malformed_call_is_one_cause_whatever_the_tool(run):
    card = card_of(
        run, {"hops:h0": ["malformed_call_clause_2", "malformed_call_clause_4"] * 6}, world="records"
    )
    assert [cause.count for cause in card.causes] == [6, 6]


def test_on_own_tools_a_rival_and_a_wrong_value_are_told_apart(run):
    card = card_on_tools(run, {"ship_order": "rival", "hold_order": "wrong comment"})
    assert [(cause.tool, cause.text.partition(": ")[0], cause.called or None) for cause in card.causes] == [
        ("ship_order", "ship_order", {"cancel_order": 6}),
        ("hold_order", "left a wrong value", None),
    ]


def test_the_end_state_has_the_records_that_had_to_change_and_those_that_did(run):
    hows = {"hops:h1": ["passed", "silent", "collateral_mutation"] * 6}
    for transcript in card_of(run, hows, attempts=3, world="records").transcripts():
        ending, goal = transcript.end_state(), len(transcript.task.store.goal)
        expected = {1: [True] * goal, 2: [False] * goal, 3: [True] * goal + [False]}
        assert [outcome.right for outcome in ending] == expected[transcript.episode.attempt]
        if transcript.episode.attempt == 2:
            assert ending[0].got.startswith(("unchanged", "never created"))
        if transcript.episode.attempt == 3:
            assert ending[-1].wanted in ("left alone", "no such record")


@pytest.mark.parametrize("arm", ["order:g3", "ripple:e2", "silent:u2"])
def test_a_side_effect_that_the_job_allows_is_not_shown_as_wrong(run, arm):
    (transcript,) = card_of(run, {arm: ["passed"]}, world="records").transcripts()
    assert {outcome.right for outcome in transcript.end_state()} == {True}


def test_a_transcript_has_the_users_later_turns_and_the_closing_line(run):
    def talkative(task):
        replies = Spoken(0, "Now?"), Spoken(1, "Answer: 12")
        user, closing = User((Cue("Yes, now.", "route"),)), Closing("Answer", 12, "number")
        return replace(task, format_version=2, user=user, closing=closing, reference_replies=replies)

    passed, failed = card_of(run, {"depth:d1": ["passed", "silent"]}, edit=talkative).transcripts()
    assert ("user", "Yes, now.") in passed.solution()
    assert passed.end_state()[-1] == ("closing line", "Answer: 12", "Answer: 12", True)
    assert failed.end_state()[-1] == ("closing line", "Answer: 12", "no such line", False)


def test_the_deciding_line_is_the_call_that_failed_the_episode_and_not_a_mended_slip(run):
    def slips_then_goes_too_far(task):
        first = task.reference_calls[0]
        return [
            Call(first.name, first.arguments | {"token": "T1"}),
            *task.negative_controls["overshoot"].calls,
        ]

    (transcript,) = card_of(run, {"depth:d1": [slips_then_goes_too_far]}).transcripts()
    role, text = list(transcript.lines())[transcript.deciding_line()]
    assert role == "call" and text.startswith("sample_")
