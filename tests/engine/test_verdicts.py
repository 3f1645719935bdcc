import json

import pytest
from msgspec.structs import replace

from poisson_tasks import Refusal
from poisson_tasks.arms import arm_from_id
from poisson_tasks.bundle import turns_of
from poisson_tasks.outcomes import LABELS, describe
from poisson_tasks.tasks import Call, Environment, Finding, FormatSpec, Turn, generate, verify

TASK = generate("depth:d3", 7)
REFERENCE = TASK.reference_calls
BEYOND = TASK.negative_controls["overshoot"].calls[-1]
STRAY = TASK.negative_controls["collateral_mutation"].calls[-1]
FIRST = REFERENCE[0]
AS_TEXT = json.dumps({"name": FIRST.name, "arguments": FIRST.arguments})


def judge(*calls, task=TASK, **options):
    return verify(task, turns_of(calls), **options)


def changed(call, **arguments):
    return Call(call.name, call.arguments | arguments)


def test_the_reference_passes_with_nothing_to_report():
    verdict = verify(TASK, TASK.reference_turns, True, False, FormatSpec("direct", ()))
    assert (verdict.label, verdict.leaky_pass, verdict.findings) == ("passed", True, ())
    assert (verdict.progress, verdict.calls, verdict.wasted_calls, verdict.first_wrong_call) == (
        1,
        3,
        0,
        None,
    )


def test_calls_may_be_plain_pairs_with_json_text_and_share_a_turn():
    calls = tuple((name, json.dumps(arguments)) for name, arguments in REFERENCE)
    assert verify(TASK, [Turn("", calls, "tool_calls")]).label == "passed"


def test_stopping_early_is_wrong_state_with_partial_progress():
    verdict = judge(*REFERENCE[:2])
    assert (verdict.label, verdict.leaky_pass) == ("wrong_state", False)
    assert verdict.progress == pytest.approx(2 / 3)
    assert str(verdict.findings[0]) == "measure: was never done (2 of 3 steps done)"


def test_labels_come_in_order_and_none_hides_another():
    malformed = Call("nope", {})
    verdict = judge(STRAY, *REFERENCE, BEYOND, malformed, turn_limit_hit=True)
    kinds = ["collateral_mutation", "overshoot", "malformed_call", "turn_limit"]
    assert [finding.kind for finding in verdict.findings] == kinds
    assert (verdict.label, verdict.leaky_pass, verdict.first_wrong_call.call) == ("malformed_call", True, 0)
    assert verdict.wasted_calls == 3
    assert judge(STRAY, *REFERENCE, BEYOND, turn_limit_hit=True).label == "turn_limit"
    assert judge(STRAY, *REFERENCE, BEYOND).label == "overshoot"
    assert judge(STRAY).label == "wrong_state"
    assert judge(STRAY, *REFERENCE).label == "collateral_mutation"


def test_overshoot_on_one_record_outranks_the_wrong_state_of_another():
    task = generate("shape:w2", 1)
    verdict = judge(*task.reference_calls[:2], task.negative_controls["overshoot"].calls[-1], task=task)
    assert (verdict.label, verdict.leaky_pass) == ("overshoot", False)


def test_a_leaky_arm_passes_whenever_the_goal_was_reached():
    task = generate(arm_from_id("depth:d3", strictness="leaky"), 7)
    assert task.task_id == TASK.task_id
    verdict = judge(*REFERENCE, BEYOND, task=task)
    assert (verdict.label, verdict.strict_label, verdict.strict_pass) == ("passed", "overshoot", False)
    assert judge(FIRST, task=task).label == "wrong_state"


@pytest.mark.parametrize("label", ["api_error", "wall_timeout"])
def test_an_instrument_failure_is_never_a_pass_nor_the_models(label):
    task = replace(TASK, strictness="leaky")
    verdict = judge(Call("nope", {}), *REFERENCE, task=task, failure=Finding(label, "it broke"))
    assert (verdict.label, verdict.leaky_pass, verdict.scored) == (label, False, False)


def test_answers_of_another_task_are_a_replay_mismatch():
    other = generate("depth:d3", 8)
    assert verify(TASK, turns_of(REFERENCE, other.reference_observations)).label == "replay_mismatch"


def test_each_of_a_turns_answers_is_held_to_its_own_call():
    answers = TASK.reference_observations
    assert verify(TASK, [Turn("", REFERENCE, answers=answers)]).label == "passed"
    assert verify(TASK, [Turn("", REFERENCE, answers=answers[:1] * 3)]).label == "replay_mismatch"


def test_what_cannot_be_judged_is_a_verifier_error():
    verdict = verify(TASK, [None])
    assert (verdict.label, verdict.scored) == ("verifier_error", False)


def test_an_episode_without_a_closing_reply_was_cut_off():
    assert verify(TASK, TASK.reference_turns[:-1], False).label == "turn_limit"


@pytest.mark.parametrize(
    ("call", "clause", "argument"),
    [
        (Call(FIRST.name, '{"record_id": "R1'), 2, None),
        (Call(FIRST.name, "[1]"), 2, None),
        (Call(FIRST.name, '{"token": NaN}'), 2, None),
        (Call(FIRST.name, '{"a":' * 300 + "1" + "}" * 300), 2, None),
        (Call(FIRST.name, "[" * 100_000), 2, None),
        (Call("nope \ud83d", {}), 3, None),
        (Call(FIRST.name, ""), 4, "record_id"),
        (changed(FIRST, token=5), 4, "token"),
        (changed(FIRST, token=10**400), 4, "token"),
        (changed(FIRST, extra="x"), 4, "extra"),
    ],
)
def test_a_malformed_call_gets_an_error_and_play_goes_on(call, clause, argument):
    verdict = judge(call, *REFERENCE)
    assert (verdict.label, verdict.leaky_pass) == ("malformed_call", True)
    assert (verdict.first_wrong_call.clause, verdict.first_wrong_call.argument) == (clause, argument)


@pytest.mark.parametrize(
    "half", [changed(FIRST, token="\ud83d"), Call(FIRST.name, '{"record_id":"\\ud83d","token":""}')]
)
def test_half_an_emoji_in_an_argument_is_just_a_wrong_value(half):
    verdict = judge(half, *REFERENCE)
    assert (verdict.label, verdict.first_wrong_call.kind) == ("passed", "refused_call")


@pytest.mark.parametrize(
    "turn",
    [Turn("<tool_call>{"), Turn(f"```json\n{AS_TEXT}\n```"), Turn("", reasoning=f"<tool_call>{AS_TEXT}")],
)
def test_a_call_left_in_the_text_is_malformed(turn):
    verdict = verify(TASK, [turn])
    assert (verdict.label, verdict.findings[0].clause) == ("malformed_call", 1)
    assert verify(TASK, [turn], fmt=FormatSpec("direct", ())).label == "wrong_state"


def test_a_call_that_is_drafted_or_quoted_and_also_made_is_not_malformed():
    drafted = Turn(f"<tool_call>{AS_TEXT}", (FIRST,), reasoning=f"<tool_call>{AS_TEXT}")
    quoted = Turn(f"Done. I began with {AS_TEXT}", reasoning=f"I sent <tool_call>{AS_TEXT}")
    assert verify(TASK, [drafted, *turns_of(REFERENCE[1:])[:-1], quoted]).label == "passed"


def as_text(call):
    return json.dumps({"name": call.name, "arguments": call.arguments})


READ = next(Call(tool.name, {"id": "x"}) for tool in TASK.tools if not tool.writes)


@pytest.mark.parametrize(
    ("closing", "label"),
    [
        (Turn(f"Done. I also ran {as_text(READ)}"), "passed"),
        (Turn("Done.", reasoning=f"Next would be {as_text(BEYOND)}, but I must stop."), "passed"),
        (Turn(f"<think>Not {as_text(BEYOND)}; no <tool_call> now.</think>Done."), "passed"),
        (Turn(json.dumps({"name": "R1", "stage": "measure"})), "passed"),
        (Turn(f"Next: {as_text(BEYOND)}"), "malformed_call"),
        (Turn("", reasoning=as_text(BEYOND)), "malformed_call"),
        (Turn("Done.", reasoning=f"<tool_call>{as_text(BEYOND)}"), "malformed_call"),
        (Turn(f"<think><tool_call>{AS_TEXT}</think>"), "malformed_call"),
        (Turn(as_text(STRAY)), "malformed_call"),
        (Turn(f"```json\n[{as_text(Call('finish', {}))}]\n```"), "malformed_call"),
        (Turn(f'[{BEYOND.name}(record_id="R1", token="T1")]'), "malformed_call"),
    ],
)
def test_a_closing_reply_is_malformed_only_if_it_tries_a_call(closing, label):
    assert verify(TASK, [*turns_of((READ, *REFERENCE))[:-1], closing]).label == label


def test_a_refused_call_that_is_tried_again_as_text_is_malformed():
    refused = turns_of((changed(FIRST, token="E1"),))[0]
    assert verify(TASK, [refused, Turn(f"Again: {AS_TEXT}")]).label == "malformed_call"


def test_thinking_that_a_server_leaves_in_the_text_is_reasoning():
    plan = Turn(f"<think>In <tool_call> tags: {FIRST.name}, then {REFERENCE[1].name}.</think>", (FIRST,))
    assert verify(TASK, [plan, *turns_of(REFERENCE[1:])]).label == "passed"


def test_a_second_call_left_beside_a_parsed_one_is_malformed():
    turn = Turn(f'<tool_call>{{"name": "{REFERENCE[1].name}"', (FIRST,))
    assert verify(TASK, [turn, *turns_of(REFERENCE[1:])]).label == "malformed_call"


def test_a_reply_cut_off_at_the_token_limit_is_noted():
    verdict = verify(TASK, [Turn("Let me think", (), "length")])
    assert [finding.kind for finding in verdict.findings] == ["cut_off", "wrong_state"]


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (changed(FIRST, token="E1"), "bad token"),
        (changed(FIRST, record_id="R1"), "unknown record_id"),
        (REFERENCE[1], "not ready"),
        (changed(REFERENCE[2], token=FIRST.arguments["token"]), "not ready"),
        (BEYOND, "not ready"),
    ],
)
def test_a_refused_call_says_why_and_has_no_effect(call, told):
    environment = Environment(TASK)
    assert environment.call(*call).startswith(f"0001 refused     {told}")
    assert environment.failed
    assert environment.verdict().progress == 0
    verdict = judge(call, *REFERENCE)
    assert (verdict.label, verdict.wasted_calls) == ("passed", 1)


def test_a_wrong_value_is_reported_beside_the_right_one():
    finding = judge(changed(FIRST, token="E1")).first_wrong_call
    assert str(finding) == f'review.token: sent "E1", asked "{FIRST.arguments["token"]}"'


def test_repeating_a_stage_and_reading_are_harmless_but_wasted():
    verdict = judge(FIRST, FIRST, READ, *REFERENCE[1:])
    assert (verdict.label, verdict.wasted_calls) == ("passed", 2)


def test_every_line_of_every_answer_has_one_width():
    environment = Environment(TASK)
    calls = [FIRST, changed(FIRST, token="x"), changed(FIRST, **{"y" * 150: 1}), Call("nope", {})]
    assert {len(line) for call in calls for line in environment.call(*call).split("\n")} == {66}


def test_each_label_has_its_own_sentence():
    assert len(set(map(describe, LABELS))) == 10
    with pytest.raises(Refusal, match="did you mean passed"):
        describe("pased")
