import pytest

from poisson_tasks import Refusal
from poisson_tasks.bundle import call_messages
from poisson_tasks.tasks import Call, ChatTranscript, generate, reward

TASK = generate("depth:d1", 1)
SOLVED = call_messages("a", TASK.reference_calls[0], TASK.reference_observations[0])


def label(**closing):
    return ChatTranscript([*SOLVED, {"role": "assistant", **closing}]).judge(TASK).label


@pytest.mark.parametrize("content", ["Done \ud83d", {"done": "\ud83d"}])
def test_half_an_emoji_is_judged_like_any_text(content):
    assert label(content=content) == "passed"


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_a_call_left_in_the_reasoning_is_seen_under_either_name(field):
    assert label(**{field: "<tool_call>{}"}) == "malformed_call"


@pytest.mark.parametrize("role", ["\ud83d", "x" * 9000, object()], ids=["half", "long", "no JSON"])
def test_what_is_no_message_is_refused_in_a_short_line(role):
    with pytest.raises(Refusal, match=r"^the transcript is not a list.{,250}$"):
        ChatTranscript([{"role": role}])


DONE = {"role": "assistant", "content": "Done."}


@pytest.mark.parametrize("opening", [TASK.messages(), []], ids=["whole", "completion"])
@pytest.mark.parametrize("call", [Call("invented", {}), Call(TASK.reference_calls[0].name, {"wrong": 1})])
def test_a_bad_call_that_the_trainer_answered_itself_is_the_models_failure(opening, call):
    messages = [*opening, *call_messages("b", call, "{'error': 'Tool not found.'}"), *SOLVED, DONE]
    verdict = ChatTranscript(messages).judge(TASK)
    assert (verdict.label, reward(verdict)) == ("malformed_call", 0)


def test_a_wrong_answer_before_any_bad_call_is_still_a_mismatch():
    forged = call_messages("a", TASK.reference_calls[0], "ok")
    messages = [*forged, *call_messages("b", Call("invented", {}), "No."), DONE]
    assert ChatTranscript(messages).judge(TASK).label == "replay_mismatch"


def test_another_tasks_conversation_is_still_a_mismatch():
    assert (
        ChatTranscript([*TASK.messages(), *SOLVED, DONE]).judge(generate("depth:d1", 2)).label
        == "replay_mismatch"
    )
