"""The server's context window: noticing what was cut to fit it, and whose fault it is when it fills."""

import re

from poisson_tasks.models.conversation import Conversation
from poisson_tasks.models.faults import Fault
from poisson_tasks.models.usage import Usage

# No tokenizer spends less than about a token on each of these.
_WORDS = re.compile(r"[A-Za-z]+|[0-9]{1,3}")
# A count at or under this is trusted unless it is the size of a window.
_SMALL = 1000
_BYTES_FOR_A_TOKEN = 6
_CURE = "raise the window (in Ollama, num_ctx)"


class Window:
    """Watches the counts of prompt tokens that one server reports."""

    def __init__(self, size: int | None, self_hosted: bool) -> None:
        self._size = size
        #: A hosted service may send each call to another backend, with counts of its own.
        self._self_hosted = self_hosted
        self._first_count: int | None = None
        #: Some servers give every call the same count, which then says nothing.
        self._counts_vary = False

    def check_prompt(self, conversation: Conversation, count: int, before: int) -> None:
        """Raise a `Fault` if `count` tokens cannot be all of `conversation`. The last call had `before`."""
        self._first_count = self._first_count or count
        self._counts_vary |= count != self._first_count
        if self._fills_a_window(count):
            cut = count <= before or count < _fewest_tokens(conversation)
        elif count <= _SMALL or not self._self_hosted:
            return
        elif before:
            cut = count <= before and self._counts_vary
        else:
            # A server that drops whole messages stops short of its window.
            sparse = conversation.size > _BYTES_FOR_A_TOKEN * count
            cut = sparse and count < 0.7 * _fewest_tokens(conversation)
        if cut:
            said = f"the server cut the prompt to {count:,} tokens to fit its context window"
            raise Fault("overflow", said, _CURE)

    def check_cut_off(self, usage: Usage, max_tokens: int) -> None:
        """Raise a `Fault` if a reply was cut off by the window, before it had all its `max_tokens`."""
        if 0 < usage.completion_tokens < max_tokens and self._fills_a_window(usage.tokens):
            said = (
                f"the server cut the reply off at {usage.tokens:,} tokens in all, to fit its context window"
            )
            raise Fault("overflow", said, _CURE)

    def _fills_a_window(self, count: int) -> bool:
        return any(size in (self._size, 256, 512) or size % 1024 == 0 for size in (count, count + 1))


def filled_by_the_model(conversation: Conversation) -> bool:
    """Whether the window filled only after more calls and answers than a whole solution has."""
    answers = [answer for turn in conversation.turns for answer in turn.answers]
    needed = conversation.bundle.reference_observations
    return len(answers) > len(needed) and sum(map(len, answers)) >= sum(map(len, needed))


def _fewest_tokens(conversation: Conversation) -> int:
    texts = [message["content"] for message in conversation.messages if message["role"] != "assistant"]
    texts += [f"{tool.name} {tool.description}" for tool in conversation.bundle.tools]
    return sum(len(_WORDS.findall(text)) for text in texts if text)
