"""Scripts that play in place of a model, for trying the product and for testing it.

`reference` plays each task's solution. `noisy`, or `noisy-7` for another seed, slips as models do: at
any call it may garble a value, break the JSON or give up, and at the end it may go too far. So longer
tasks go wrong more often.
"""

import re
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

from poisson_tasks import Refusal, hookimpl
from poisson_tasks.bundle import CLOSING_REPLY, Bundle, Call, Turn
from poisson_tasks.draws import Draws
from poisson_tasks.jsontext import dumps
from poisson_tasks.runs import Client, Provider, Target

if TYPE_CHECKING:
    from poisson_tasks.runs import Conversation

#: Chances in a hundred: at each call, and at the end by the name of the task's wrong answer.
SLIPS = {"gives up": 4, "garbles and gives up": 3, "breaks the JSON": 2, "garbles and corrects it": 5}
LAST_SLIPS = {"overshoot": 10, "collateral_mutation": 4}


class Scripted(Provider):
    name = "scripted"
    title = "A script in place of a model, to try things out"
    rank = 90
    model = "noisy"
    concurrency = 1
    scripted = True

    def decoding(self, target: Target) -> dict[str, Any]:
        _policy(target.model)
        return {}

    @asynccontextmanager
    async def connect(self, target: Target) -> AsyncIterator[Client]:
        policy = _policy(target.model)

        async def reply(conversation: "Conversation") -> dict[str, Any]:
            turns = policy(conversation.bundle, conversation.attempt)
            turn = turns[min(len(conversation.turns), len(turns) - 1)]
            calls = [{"function": call._asdict()} for call in turn.calls]
            message = {"tool_calls": calls} if calls else {"content": turn.content}
            return {"choices": [{"message": message, "finish_reason": "tool_calls" if calls else "stop"}]}

        yield reply


def _policy(name: str) -> Callable[[Bundle, int], Sequence[Turn]]:
    if name == "reference":
        return lambda bundle, attempt: bundle.reference_turns
    if re.fullmatch("noisy(-[0-9]+)?", name):
        return lambda bundle, attempt: _noisy(bundle, Draws(f"{name} {attempt}", bundle.split, bundle.seed))
    raise Refusal(f"no script is called {name!r}; choose reference, noisy, or noisy-7 for another seed")


def _noisy(bundle: Bundle, draws: Draws) -> list[Turn]:
    turns: list[Turn] = []
    *solution, last_reply = bundle.reference_turns
    last, *numbers = draws.numbers(bundle.arm_id, len(solution) + 1)
    for turn, number in zip(solution, numbers, strict=True):
        slip = _drawn(SLIPS, number) if turn.calls else ""
        if slip.startswith("garbles"):
            turns.append(Turn(calls=(_garbled(turn.calls[0]),)))
        elif slip == "breaks the JSON":
            name, arguments = turn.calls[0]
            turns.append(Turn(calls=(Call(name, dumps(arguments)[:-1]),)))
        if slip.endswith("gives up") and turns:
            return [*turns, Turn(CLOSING_REPLY)]
        turns.append(turn)
    wrong = bundle.negative_controls.get(_drawn(LAST_SLIPS, last))
    return [*turns, Turn(calls=wrong.calls[-1:]), last_reply] if wrong else [*turns, last_reply]


def _drawn(chances: dict[str, int], number: int) -> str:
    slips = [slip for slip, chance in chances.items() for _ in range(chance)]
    return slips[number % 100] if number % 100 < len(slips) else ""


def _garbled(call: Call) -> Call:
    """`call` with the last character of its last text lost."""
    texts = [name for name, value in call.arguments.items() if isinstance(value, str)]
    return Call(call.name, call.arguments | {name: call.arguments[name][:-1] for name in texts[-1:]})


@hookimpl
def poisson_providers() -> list[Provider]:
    return [Scripted()]
