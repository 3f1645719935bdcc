"""An episode's messages, as Chat Completions takes them. Each is encoded once, however often it is sent."""

from typing import Any

from poisson_tasks.bundle import Bundle, Turn
from poisson_tasks.engine import Rollout
from poisson_tasks.jsontext import encode
from poisson_tasks.tokens import count_tokens

_PROMPT = b'"tools":%b,"messages":[%b'
_FRAME_BYTES = len(_PROMPT % (b"", b""))
_REQUEST = b"%b" + _PROMPT + b"]}"


class Conversation:
    """What a provider is asked to continue. Only a script may look at `bundle`, which holds the answers."""

    def __init__(self, bundle: Bundle, attempt: int = 1, max_model_calls: int | None = None) -> None:
        self.bundle = bundle
        self.attempt = attempt
        self.rollout = Rollout(bundle, max_model_calls)
        self.tools, self.messages = self.rollout.tools, self.rollout.messages
        #: The model's turns so far, with what each was told.
        self.turns = self.rollout.turns
        #: The most tokens for the next reply, where that is not the `max_tokens` of the target's decoding.
        self.max_tokens: int | None = None
        self.tools_json = encode(self.tools)
        #: The messages as the items of a JSON array, without its brackets.
        self._items = encode(self.messages)[1:-1]

    @property
    def size(self) -> int:
        """The bytes of the tools and messages as JSON."""
        return _FRAME_BYTES + len(self.tools_json) + len(self._items)

    def preamble(self) -> bytes:
        """The tools and the system prompt as JSON: the part of a prompt that other tasks may share."""
        return self.tools_json + encode(self.bundle.system_prompt)

    def count_tokens(self) -> int:
        """The tokens of the tools and messages as JSON, in o200k_base: near what a server would count."""
        return count_any((_PROMPT % (self.tools_json, self._items)).decode())

    def request(self, fields: bytes = b"{}", tools_json: bytes | None = None) -> bytes:
        """The JSON object `fields`, with the tools, or else `tools_json`, and the messages added to it."""
        opening = b"{" if fields == b"{}" else fields[:-1] + b","
        return _REQUEST % (opening, tools_json or self.tools_json, self._items)

    def add(self, turn: Turn, message: dict[str, Any] | None = None) -> Turn:
        """Play a turn, and return it with what it was told. Its `message` keeps its opaque fields."""
        played = self.rollout.play(turn, message)
        if not self.rollout.done:
            known, self.messages = len(self.messages), self.rollout.messages
            self._items += b"," + encode(self.messages[known:])[1:-1]
        return played


def count_any(text: str, step: int = 2000) -> int:
    """The tokens of any text. In pieces, since a very long run of one character overflows the tokenizer."""
    return sum(count_tokens(text[start : start + step]) for start in range(0, len(text), step))
