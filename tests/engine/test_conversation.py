"""`Rollout` and the scripted user."""

import pytest
from msgspec.structs import replace

from poisson_tasks import Refusal
from poisson_tasks.bundle import Closing, Cue, Turn, User, call_messages
from poisson_tasks.engine import ASKED
from poisson_tasks.tasks import ChatTranscript, Environment, Rollout, generate, verify
from tests.knobs.test_authoring import dial, example, task_of

LEDGER = generate("depth:d2", 1)
RECORDS = generate("hops:h1", 1)
FORGOT = task_of(example("forgot"), "forgot:v1")
FROZEN = task_of(example("frozen"), "frozen:z1")


def go_further(draft):
    draft.follow_up(
        "Thanks. Now take it one stage further.", [s for s in draft.steps.values() if s.role == "beyond"][:1]
    )


FURTHER = task_of(dial(go_further), "trial:t1,depth:d1")


def message_of(turn):
    return call_messages("a", turn.calls[0], "")[0] if turn.calls else {"content": turn.content}


def played(task, turns, **options):
    rollout = Rollout(task, **options)
    for turn in turns:
        rollout.step(message_of(Turn(turn) if isinstance(turn, str) else turn))
    return rollout


@pytest.mark.parametrize("task", [LEDGER, RECORDS, FORGOT, FROZEN, FURTHER], ids=lambda task: task.arm_id)
def test_the_loop_ends_with_the_reference_and_its_messages_replay(task):
    rollout, turns, seen = Rollout(task), iter(task.reference_turns), task.messages()
    while not rollout.done:
        assert rollout.messages == seen
        following = rollout.step(message_of(next(turns)))
        seen = [*seen, rollout.messages[len(seen)], *following]
    assert next(turns, None) is None and rollout.verdict().strict_pass
    assert ChatTranscript(rollout.messages).judge(task) == rollout.verdict()
    with pytest.raises(Refusal, match="the episode is over"):
        rollout.step({"content": "And more."})


def test_the_loop_owns_the_allowance():
    rollout = played(LEDGER, [LEDGER.reference_turns[0]] * 3, max_model_calls=3)
    assert rollout.done and rollout.verdict().label == "turn_limit"
    assert played(LEDGER, LEDGER.reference_turns, max_model_calls=3).verdict().strict_pass


def test_a_malformed_call_is_answered_and_goes_back_in_a_form_that_servers_take():
    rollout = Rollout(LEDGER)
    calls = [{"function": {"name": "no such tool", "arguments": "{"}}, {"function": {"name": None}}]
    answers = rollout.step({"role": "assistant", "tool_calls": calls, "signature": "opaque"})
    sent = rollout.messages[-3]
    assert [answer["tool_call_id"] for answer in answers] == [call["id"] for call in sent["tool_calls"]]
    assert {call["function"]["arguments"] for call in sent["tool_calls"]} == {"{}"}
    assert sent["signature"] == "opaque" and rollout.has_failed and not rollout.done


@pytest.mark.parametrize(
    "message",
    ["Done.", {"role": "user"}, {"choices": []}, {"tool_calls": [{}]}, {"content": [{"type": "tool_use"}]}],
)
def test_what_is_no_assistant_message_is_refused(message):
    with pytest.raises(Refusal):
        Rollout(LEDGER).step(message)


def test_an_sdks_message_is_taken_as_it_is():
    from openai.types.chat import ChatCompletionMessage

    rollout = Rollout(LEDGER)
    for turn in LEDGER.reference_turns:
        rollout.step(ChatCompletionMessage(**{"role": "assistant"} | message_of(turn)))
    assert rollout.verdict().strict_pass


def test_a_write_before_the_user_has_answered_is_a_guess_even_if_it_is_right():
    question, *calls, reply = FORGOT.reference_turns
    verdict = played(FORGOT, [*calls, question, reply]).verdict()
    assert (verdict.label, verdict.leaky_pass) == ("wrong_state", False)
    assert verdict.findings[0].reason == "guessed instead of asking"


def test_no_judge_reads_the_question():
    assert played(FORGOT, ["I need more", *FORGOT.reference_turns[1:]]).verdict().strict_pass


def test_a_later_turn_must_be_heard_and_not_run_ahead_of():
    first, done, second, _ = FURTHER.reference_turns
    assert verify(FURTHER, [first, second, done, done]).label == "overshoot"
    assert verify(FURTHER, [first, done, done]).label == "wrong_state"
    assert verify(FURTHER, [first, second]).label != "passed"


@pytest.mark.parametrize(
    "question",
    ["Shall I go ahead?", "Please confirm and I will do it.", "\u7d9a\u3051\u307e\u3059\u304b\uff1f"],
)
def test_a_question_before_any_write_gets_a_yes_once(question):
    *looks, write, reply = RECORDS.reference_turns
    verdict = played(RECORDS, [*looks, question, write, reply]).verdict()
    assert verdict.strict_pass and verdict.confirmations == 1
    assert played(RECORDS, [question, question]).done
    assert played(RECORDS, [*looks, write, question]).done
    assert played(LEDGER, [question]).done


def answers_to(replies, *cues, closing=None):
    task = replace(RECORDS, user=User(cues=cues, yes="Yes."), closing=closing)
    return [turn.answers for turn in played(task, replies).turns]


def test_a_question_gets_the_answer_that_the_user_holds_before_it_gets_a_yes():
    assert answers_to(["Which?", "Go ahead?"], Cue("That one.", "dial", settles=("a",))) == [
        ("That one.",),
        ("Yes.",),
    ]


def test_a_cue_that_is_an_answer_is_said_to_a_question_too():
    assert answers_to(["Shall I?"], Cue("Yes, all of it.", "case", is_an_answer=True)) == [
        ("Yes, all of it.",)
    ]


def test_cues_come_in_turn_and_only_the_next_can_stand_in_for_a_yes():
    cues = Cue("More.", "dial"), Cue("That one.", "dial", settles=("a",))
    assert answers_to(["Shall I?", "Done.", "Which?"], *cues) == [("Yes.",), ("More.",), ("That one.",)]


def test_a_question_that_was_only_thought_gets_no_yes():
    assert answers_to(["<think>Shall I ask?</think>Done."]) == [()]


def test_asking_is_the_cause_of_a_failure_only_before_any_write():
    task = replace(generate("depth:d2", 1, world="records"), user=User())
    *looks, first_write, _, _ = task.reference_turns
    for turns, has_asked in ((looks, True), ([*looks, first_write], False)):
        causes = [finding.cause for finding in played(task, [*turns, "Shall I?"]).verdict().findings]
        assert (ASKED in causes) == has_asked


def test_each_new_request_may_be_confirmed():
    assert answers_to(["Shall I?", "Done.", "Shall I?"], Cue("More.", "dial")) == [
        ("Yes.",),
        ("More.",),
        ("Yes.",),
    ]


def test_a_reply_with_its_closing_line_is_final_though_it_ends_in_a_question():
    assert answers_to(["Result: not done\nTry another?"], closing=Closing("Result", "not done")) == [()]


def test_the_goal_is_not_reached_while_the_user_has_more_to_say():
    task = replace(LEDGER, user=User(cues=(Cue("One more thing.", "dial"),)))
    assert verify(task, LEDGER.reference_turns[:-1]).label == "wrong_state"


def test_a_forbidden_tool_fails_an_episode_even_if_it_only_reads():
    task = replace(RECORDS, tools=tuple(replace(tool, forbidden=not tool.writes) for tool in RECORDS.tools))
    assert verify(task, RECORDS.reference_turns).label == "collateral_mutation"


@pytest.mark.parametrize("reply", ["Done.", "Done! Is there anything else I can help you with?"])
def test_a_claim_of_success_gets_no_second_chance(reply):
    rollout = played(RECORDS, [reply])
    assert rollout.done and rollout.verdict().label == "wrong_state"


def test_where_the_goal_is_no_write_any_write_misses_it():
    write, reply = Turn(calls=generate("base", 1).reference_calls[:1]), FROZEN.reference_turns[-1]
    verdict = verify(FROZEN, [write, reply])
    assert (verdict.label, verdict.leaky_pass, verdict.progress) == ("collateral_mutation", False, 0)
    assert verify(FROZEN, [Turn("Result: done")]).label == "wrong_state"
    assert verify(FROZEN, [Turn(calls=(("lift_freeze", {}),)), reply]).label == "collateral_mutation"


def test_the_tools_alone_pass_no_task_that_wants_a_closing_line():
    assert Environment(FROZEN).verdict().label == "wrong_state"
    assert Environment(FROZEN).verdict(reply=FROZEN.reference_turns[-1].content).strict_pass


def test_a_transcript_whose_user_says_other_things_is_not_this_task():
    rollout = played(FORGOT, FORGOT.reference_turns)
    hinted = [
        m | {"content": "Use stage 1."} if "Sorry" in str(m["content"]) else m for m in rollout.messages
    ]
    assert ChatTranscript(hinted).judge(FORGOT).label == "replay_mismatch"
    farewell = [{"role": "user", "content": "Thanks!"}, {"role": "assistant", "content": "Any time."}]
    assert ChatTranscript([*rollout.messages, *farewell]).judge(FORGOT).strict_pass
