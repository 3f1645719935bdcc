"""The server's context window: noticing what was cut to fit it, and whose fault it is when it fills."""

from collections.abc import Iterable

from poisson_tasks.models.conversation import Conversation, count_any
from poisson_tasks.models.faults import Fault
from poisson_tasks.models.usage import Usage

# No tokenizer spends less than this share of what o200k_base does.
_THRIFTIEST = 0.8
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

    def recall(self, counts: Iterable[int]) -> None:
        """Take in the counts of an episode that goes on from an earlier run."""
        for count in filter(None, counts):
            self._note(count)

    def check_prompt(self, conversation: Conversation, count: int, before: int) -> None:
        """Raise a `Fault` if `count` tokens cannot be all of `conversation`. The last call had `before`."""
        self._note(count)
        if self._fills_a_window(count):
            cut = count <= before or count < _fewest_tokens(conversation)
        elif count <= _SMALL or not self._self_hosted:
            return
        elif before:
            cut = count <= before and self._counts_vary
        else:
            # A server that drops whole messages stops short of its window.
            sparse = conversation.size > _BYTES_FOR_A_TOKEN * count
            cut = sparse and count < _fewest_tokens(conversation)
        if cut:
            said = f"the server cut the prompt to {count:,} tokens to fit its context window"
            raise Fault("overflow", said, _CURE)

    def cut_off(self, usage: Usage, max_tokens: int) -> Fault | None:
        """The fault, if it was the window that cut a reply off, before it had all its `max_tokens`."""
        written = usage.completion_tokens
        if not (usage.prompt_tokens and 0 < written < max_tokens and self._fills_a_window(usage.tokens)):
            return None
        said = f"the server cut the reply off at {usage.tokens:,} tokens in all, to fit its context window"
        return Fault("overflow", said, _CURE)

    def _note(self, count: int) -> None:
        self._first_count = self._first_count or count
        self._counts_vary |= count != self._first_count

    def _fills_a_window(self, count: int) -> bool:
        return any(size in (self._size, 256, 512) or size % 1024 == 0 for size in (count, count + 1))


def filled_by_the_model(conversation: Conversation) -> bool:
    """Whether the window filled only after more calls and answers than a whole solution has."""
    answers = [answer for turn in conversation.turns if turn.calls for answer in turn.answers]
    needed = conversation.bundle.reference_observations
    return len(answers) > len(needed) and sum(map(len, answers)) >= sum(map(len, needed))


def _fewest_tokens(conversation: Conversation) -> float:
    """Fewer tokens than any server makes of `conversation`: a template may leave out schemas and calls."""
    messages, opening = conversation.messages, len(conversation.bundle.messages())
    # It may also leave out what the model said beside its calls.
    shown = messages[:opening] + [message for message in messages[opening:] if message["role"] != "assistant"]
    texts = [message["content"] for message in shown if message["content"]]
    texts += [f"{tool.name} {tool.description}" for tool in conversation.bundle.tools]
    return _THRIFTIEST * (count_any("\n".join(texts)) + len(shown))
