"""Feed damaged arm ids, server replies and transcripts in: each must give a result or a one-line refusal."""

import argparse
import copy
import json
import random
import sys
import time
import traceback
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from poisson_tasks import Refusal
from poisson_tasks.bundle import call_messages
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
MARKS = [*':,+@()=-.{}[]"\\ \n\0hk019', "len(", "@k16", "\ud83d", "\u0663", "\x1b", "<tool_call>", "</think>"]
KEYS = """role content tool_calls function function_call name arguments id type text refusal reasoning error
    reasoning_content finish_reason message choices usage prompt_tokens total_tokens tool_call_id""".split()  # noqa: SIM905
DEEP = "[" * 400 + "]" * 400
VALUES = [None, True, 0, -1, 1.5, 10**30, 1e308, [], {}, [[]], [None], [{}], "", "{", "null", "x" * 3000]
VALUES += ["tool", "assistant", "tool_calls", "length", DEEP, json.loads(DEEP), {"": "\ud83d"}, *MARKS[-5:]]


def mistyped(text: str, dice: random.Random) -> str:
    at = dice.randrange(len(text) + 1)
    return text[:at] + dice.choice([*MARKS, "", text[at:]]) + text[at + dice.choice([0, 1, 1, 9]) :]


def damaged(data: Any, dice: random.Random) -> Any:
    """`data` with one value somewhere in it dropped, added, mistyped or replaced."""
    if isinstance(data, str) and dice.random() < 0.6:
        return mistyped(data, dice)
    if not isinstance(data, dict | list) or not data or dice.random() < 0.05:
        return dice.choice(VALUES)
    data = copy.copy(data)
    key = dice.choice(list(data) if isinstance(data, dict) else range(len(data)))
    if (chance := dice.random()) < 0.1:
        del data[key]
    elif chance < 0.2:
        data = (
            data | {dice.choice(KEYS): dice.choice(VALUES)} if isinstance(data, dict) else [*data, data[key]]
        )
    else:
        data[key] = damaged(data[key], dice)
    return data


def as_received(data: Any, dice: random.Random) -> Any:
    for _ in range(dice.randint(1, 4)):
        data = damaged(data, dice)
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
    transcript = ChatTranscript(dice.choice([as_received, damaged])(messages, dice))
    verdict = transcript.judge(transcript.task_among([TASK]))
    assert verdict.label != "verifier_error" and encode(verdict), verdict
    return verdict.label


TARGETS = {"ids": try_an_id, "replies": try_a_reply, "transcripts": try_a_transcript}


def outcomes(target: str, seed: int) -> Iterator[str]:
    """What comes of each input, without end: a result, "refused", or a traceback."""
    dice = random.Random(seed)
    while True:
        try:
            yield TARGETS[target](dice)
        except Exception as error:
            clear = isinstance(error, Refusal) and str(error).isprintable() and len(str(error)) < 500
            yield "refused" if clear else traceback.format_exc(-3)


def fuzz(target: str, seconds: float, seed: int) -> bool:
    """Print what came of the inputs, and return whether none crashed."""
    deadline = time.monotonic() + seconds
    tally = Counter(takewhile(lambda _: time.monotonic() < deadline, outcomes(target, seed)))
    inputs, crashes = tally.total(), [outcome for outcome in tally if "Traceback" in outcome]
    crashed = sum(map(tally.pop, crashes))
    print(*crashes[:5], f"{inputs:,} {target}, {crashed:,} crashed: {dict(tally)}", sep="\n", flush=True)
    return not crashes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=120, help="for each kind of input")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    sound = [
        fuzz(target, options.seconds, options.seed) for target in TARGETS if options.only in (None, target)
    ]
    sys.exit(not all(sound))
