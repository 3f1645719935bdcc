"""What an episode is expected to take, going by its task's reference solution."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from poisson_tasks.bundle import Bundle
from poisson_tasks.models.conversation import Conversation
from poisson_tasks.models.prices import Price
from poisson_tasks.models.usage import Usage

# Near enough to tokens for an estimate, without the half second that the tokenizer takes to load.
_PIECES = re.compile(r"[A-Za-z]{1,12}|[0-9]{1,3}|[!-/:-@\[-`{-~]{1,4}|[^\x00-\x7f]")
_ASSUMED_REPLY_TOKENS = 200
_SURPLUS_CALLS = 1.25


class Expectation(NamedTuple):
    """What one episode of an arm takes on average, and where that is known from."""

    calls: float
    prompt_tokens: float
    completion_tokens: float
    source: str

    def dollars(self, price: Price, caching: "Caching | None" = None) -> float:
        """Its cost, with so much of its prompts cached, or else none."""
        prompt, completion = (
            round(self.prompt_tokens / self.calls),
            round(self.completion_tokens / self.calls),
        )
        read, written = (int(prompt * share) for share in caching or (0, 0))
        return self.calls * price.of(Usage(prompt, completion, read, cache_write_tokens=written))


class Caching(NamedTuple):
    """The shares of an arm's prompt tokens that are read from the provider's cache, and written to it."""

    read: float
    written: float


def expectation_of(sample: Sequence[Bundle], allowance: int, max_tokens: int | None) -> Expectation:
    """A guess from an arm's reference solutions, for a model that makes a few calls too many."""
    calls = prompts = 0.0
    for bundle in sample:
        sizes = _prompt_tokens(bundle)
        made = min(allowance, _SURPLUS_CALLS * len(sizes))
        calls += made / len(sample)
        prompts += made * sum(sizes) / len(sizes) / len(sample)
    reply = min(max_tokens or _ASSUMED_REPLY_TOKENS, _ASSUMED_REPLY_TOKENS)
    source = f"the reference solutions, with a quarter more calls and {reply} tokens a reply"
    return Expectation(calls, prompts, calls * reply, source)


def caching_of(sample: Sequence[Bundle], minimum: int, known: set[bytes]) -> Caching:
    """How an arm's reference solutions would use a cache that takes prompts from `minimum` tokens.

    `known` has the tools and system prompts that earlier arms have cached, and gains this arm's.
    """
    read = written = total = 0.0
    for bundle in sample:
        preamble = Conversation(bundle).preamble()
        before: float = _rough_tokens(preamble) if preamble in known else 0
        known.add(preamble)
        for size in _prompt_tokens(bundle):
            found = min(before, size) if before >= minimum else 0
            read, total, before = read + found, total + size, size
            written += size - found if size >= minimum else 0
    return Caching(read / total, written / total)


def _prompt_tokens(bundle: Bundle) -> list[float]:
    """The length of each prompt of the reference solution."""
    conversation, sizes = Conversation(bundle), []
    tokens_a_byte = _rough_tokens(conversation.request()) / conversation.size
    for turn in bundle.reference_turns:
        sizes.append(tokens_a_byte * conversation.size)
        conversation.add(turn)
    return sizes


def _rough_tokens(text: bytes) -> int:
    return len(_PIECES.findall(text.decode()))
