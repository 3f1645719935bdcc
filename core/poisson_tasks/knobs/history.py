"""Earlier conversation of an exact length, and neutral text to make up a length with."""

import re
from collections.abc import Iterable
from itertools import cycle, islice

from msgspec.structs import replace

from poisson_tasks.bundle import Answer, Exchange, Idiom
from poisson_tasks.engine import word
from poisson_tasks.knobs.length import exchange_tokens
from poisson_tasks.knobs.world import Read

_REPLIES = (
    "Done.",
    "That is all it says.",
    "There it is.",
    "Here you are.",
    "That is the entry.",
    "Found it.",
)
_GREETING = "Hello"
# Each word and mark here is one token, so any start of it has a known length.
_NEUTRAL = re.findall(
    r" \w+|[,.]",
    " The office keeps its usual hours this week. The front desk opens early, and the post comes before"
    " noon. Visitors sign in at the door. The kitchen is on the second floor, next to the small meeting"
    " room. The lights in the hall go off at night. The garden is quiet in winter, and busy in summer."
    " Parking is behind the building. The library has long tables and good light. Lunch is at one.",
)


def neutral_text(tokens: int) -> str:
    """Text that asks for nothing and, put after a sentence, adds `tokens` tokens."""
    return "".join(islice(cycle(_NEUTRAL), tokens))


def earlier_work(part: str, tokens: int, reads: Iterable[Read], idiom: Idiom) -> list[Exchange]:
    """A history of `tokens` tokens: as many of `reads` as fit, and small talk for the rest."""
    history: list[Exchange] = []
    for number, (read, reply) in enumerate(zip(reads, cycle(_REPLIES), strict=False), 1):
        exchange = Exchange(part, read.request, reply, read.call, word(idiom, number, Answer(read.answer)))
        if (length := exchange_tokens(exchange)) > tokens:
            break
        history.append(exchange)
        tokens -= length
    if history:
        history[-1] = replace(history[-1], reply=history[-1].reply + neutral_text(tokens))
    elif tokens > 0:
        history.append(Exchange(part, _GREETING, _GREETING + neutral_text(max(tokens - 2, 0))))
    return history
