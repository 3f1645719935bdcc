"""The ledger world's filler: tools that read office documents and change nothing."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice

from poisson_plugins.worlds.ledger.vocabulary import DEEDS, DOCUMENTS, MONTHS, PEOPLE, READ_VERBS
from poisson_tasks.bundle import Call, Tool
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import RESERVED_READS, Read, strings

_DAYS_IN_ANY_MONTH = 28
_PARAMETERS = strings("id")
_REQUESTS = ("Look up {} {}.", "Check {} {}.", "Fetch {} {}.", "Pull up {} {}.")


@cache
def _reader(verb: str, document: str) -> Tool:
    description = f"{verb.capitalize()} one {document} by its id."
    return Tool(f"{verb}_{document}", description, _PARAMETERS, False, f"{verb}_{document}", sample="no news")


def filler(draws: Draws, count: int) -> list[Tool]:
    """Up to `count` readers. Once the kinds of document run out they recur, but for the reserved ones."""
    documents = draws.sample("filler", DOCUMENTS, count)
    kinds = list(zip(draws.numbers("filler-verbs", len(documents)), documents, strict=True))
    later = (
        (verb + lap, document)
        for lap in range(1, len(READ_VERBS))
        for verb, document in kinds[RESERVED_READS:]
    )
    chosen = islice(chain(kinds, later), count)
    return [_reader(READ_VERBS[verb % len(READ_VERBS)], document) for verb, document in chosen]


def reads(draws: Draws, name: str, tools: Sequence[Tool]) -> Iterator[Read]:
    """Calls to `tools` without end, each for another document."""
    done, count = 0, 16
    while tools:
        ids, numbers = draws.codes(f"{name}-ids", count, 6, "D"), draws.numbers(f"{name}-reads", count)
        for id, number in zip(ids[done:], numbers[done:], strict=True):
            tool = tools[number % len(tools)]
            # One 64-bit number makes all the choices, each from another of its bits upward.
            request = _REQUESTS[(number >> 8) % len(_REQUESTS)].format(tool.name.partition("_")[2], id)
            deed, person = DEEDS[(number >> 16) % len(DEEDS)], PEOPLE[(number >> 24) % len(PEOPLE)]
            day = f"{(number >> 32) % _DAYS_IN_ANY_MONTH + 1} {MONTHS[(number >> 48) % len(MONTHS)]}"
            yield Read(Call(tool.name, {"id": id}), request, f"{deed} by {person} on {day}", _showing)
        done, count = count, count * 2


def _showing(field: str, value: str) -> str:
    return f"{field}={value}"
