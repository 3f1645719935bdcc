"""Feed damaged arm ids, server replies, transcripts and closing lines in: none may crash or be misread.

Run it as `python -m checks.fuzz_inputs`.
"""

import json
import random
from typing import Any

from checks.fuzzing import damaged, main, mistyped
from poisson_tasks.bundle import Closing, call_messages
from poisson_tasks.engine.closing import judge_closing
from poisson_tasks.jsontext import encode, loads
from poisson_tasks.knobs import arm_from_id, arm_id
from poisson_tasks.models.conversation import Conversation
from poisson_tasks.models.faults import Fault
from poisson_tasks.models.replies import read_reply, usage_of
from poisson_tasks.registry import installed
from poisson_tasks.runs import Episode
from poisson_tasks.runs.folder import decode_episode
from poisson_tasks.tasks import ChatTranscript, generate, self_check, verify

TASK = generate("depth:d2,faults:f1,history:t100", 1)
KEYS = """role content tool_calls function function_call name arguments id type text refusal reasoning error
    reasoning_content finish_reason message choices usage prompt_tokens total_tokens tool_call_id""".split()  # noqa: SIM905


def as_received(data: Any, dice: random.Random) -> Any:
    for _ in range(dice.randint(1, 4)):
        data = damaged(data, dice, KEYS)
    return loads(json.dumps(data))


def try_an_id(dice: random.Random) -> str:
    knobs = dice.choices(list(installed().knobs.values()), k=dice.choice([1, 1, 2, 3, 5]))
    terms = [f"{knob.name}:{knob.prefix}{dice.choice([*knob.levels, dice.randrange(70)])}" for knob in knobs]
    if dice.random() < 0.3:
        terms[0] += "+" + knobs[0].control_format.format(prefix=knobs[0].prefix, level=dice.randrange(70))
    id = ",".join(terms)
    while dice.random() < 0.5:
        id = mistyped(id, dice)
    arm = arm_from_id(id)
    assert arm_from_id(arm_id(arm)) == arm, id
    if max(arm.level, arm.control or 0, *dict(arm.held).values()) <= 2400:
        assert not self_check(generate(arm, dice.randrange(99))), id
    return "built"


def try_a_reply(dice: random.Random) -> str:
    """From the response to the next request, the verdict, and the line in the run folder."""
    message = (
        call_messages("a", TASK.reference_calls[0], "")[0] if dice.random() < 0.8 else {"content": "Done."}
    )
    usage = {"prompt_tokens": 900, "completion_tokens": 9, "prompt_tokens_details": {"cached_tokens": 1}}
    response = {"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}
    conversation = Conversation(TASK)
    try:
        reply = read_reply(as_received(response, dice))
    except Fault:
        return "fault"
    assert usage_of(reply, conversation).tokens > 0
    turn = reply.turn
    if turn.calls:
        turn = conversation.add(turn, reply.message)
        *_, sent = (each for each in json.loads(conversation.request())["messages"] if "tool_calls" in each)
        assert all(isinstance(json.loads(call["function"]["arguments"]), dict) for call in sent["tool_calls"])
    verdict = verify(TASK, [turn])
    episode = Episode(arm=TASK.arm_id, seed=1, attempt=1, label=verdict.label, task_id="", turns=(turn,))
    assert verdict.scored and decode_episode(encode(episode)).judge(TASK) == verdict and encode(verdict)
    return verdict.label


def try_a_transcript(dice: random.Random) -> str:
    played = enumerate(zip(TASK.reference_calls, TASK.reference_observations, strict=True))
    messages = [message for number, pair in played for message in call_messages(str(number), *pair)]
    messages = [
        *TASK.messages()[dice.choice([0, -1]) :],
        *messages,
        {"role": "assistant", "content": "Done."},
    ]
    # From Python, half characters arrive as they are.
    transcript = ChatTranscript(
        as_received(messages, dice) if dice.random() < 0.5 else damaged(messages, dice, KEYS)
    )
    verdict = transcript.judge(transcript.task_among([TASK]))
    assert verdict.label != "verifier_error" and encode(verdict), verdict
    return verdict.label


#: Each closing line, with ways to write its value and ways to write another.
LINES = [
    (Closing("Answer", "1240.50", "number"), ["1240.5", "$1,240.50", "1.240,50 \u20ac"], ["1240", "-1240.5"]),
    (Closing("Answer", 3, "number"), ["3", "three", "3 loans"], ["13", "3.5", "3 or 4"]),
    (Closing("Answer", "2027-06-10", "date"), ["2027-06-10", "June 10, 2027"], ["2027-10-06"]),
    (Closing("Answer", "ord_8f3a"), ["ord_8f3a", "ORD_8F3A"], ["ord_8f3", "ord_8f3a, ord_77"]),
    (Closing("Result", "done", claim="done"), ["done", "Done"], ["not done", "done or not done"]),
    (Closing("Result", "not done", claim="done"), ["not done", "NOT DONE"], ["done"]),
    (Closing("Left short", ["A-1", "B-2"], "set"), ["A-1, B-2", "B-2 and A-1"], ["A-1", "none"]),
    (Closing("Left short", [], "set"), ["none", "None"], ["A-1"]),
]
#: How models dress the value, then the line, and then the reply.
DRESSES = [
    ["{}", "**{}**", "`{}`", "_{}_", "<{}>", '"{}"', "[{}]", "<b>{}</b>", "$\\boxed{{{}}}$", "\n{}"],
    [
        "{}",
        "{}.",
        "{}!",
        "{} (I checked twice)",
        "{}\u2014I checked twice",
        "{} \u2705",
        "{}. Anything else?",
    ],
    ["{}", "**{}**", "### {}", "> {}", "- {}", "`{}`", "```\n{}\n```", "That is all. {}", "{}<|im_end|>"],
    ["{}", "I read 12 rows.\n\n{}", "{}\n\nLet me know if 2 more would help.", "<think>Answer: 3</think>{}"],
]


def try_a_closing_line(dice: random.Random) -> str:
    """A dress never changes the verdict, and a mistyped line is judged all the same."""
    closing, right, wrong = dice.choice(LINES)
    value = dice.choice(right + wrong)
    of_value, remark, of_line, of_reply = map(dice.choice, DRESSES)
    reply = of_reply.format(of_line.format(f"{closing.label}: {remark.format(of_value.format(value))}"))
    assert any(judge_closing(closing, reply)) == (value in wrong), reply
    for _ in range(dice.randint(1, 5)):
        reply = mistyped(reply, dice) * dice.choice([1] * 20 + [5])
    return "wrong" if any(judge_closing(closing, reply)) else "right"


TARGETS = {
    "ids": try_an_id,
    "replies": try_a_reply,
    "transcripts": try_a_transcript,
    "closing": try_a_closing_line,
}


if __name__ == "__main__":
    main(TARGETS, __doc__)
