"""An episode's messages, as Chat Completions takes them. Each is encoded once, however often it is sent."""

import re
from collections.abc import Sequence
from typing import Any

from poisson_tasks.bundle import Bundle, Turn
from poisson_tasks.engine.arguments import parse_arguments
from poisson_tasks.jsontext import dumps, encode
from poisson_tasks.tokens import count_tokens

_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


class Conversation:
    """What a provider is asked to continue. Only a script may look at `bundle`, which holds the answers."""

    def __init__(self, bundle: Bundle, attempt: int = 1) -> None:
        self.bundle = bundle
        self.attempt = attempt
        self.tools = [tool.definition() for tool in bundle.tools]
        self.messages = bundle.messages()
        #: The model's turns so far, with what their calls were told.
        self.turns: list[Turn] = []
        #: The most tokens for the next reply, where that is not the `max_tokens` of the target's decoding.
        self.max_tokens: int | None = None
        self._json = b'"tools":%b,"messages":%b' % (encode(self.tools), encode(self.messages)[:-1])
        self._ids: set[str] = set()

    @property
    def size(self) -> int:
        """The bytes of the tools and messages as JSON."""
        return len(self._json)

    def count_tokens(self) -> int:
        """The tokens of the tools and messages as JSON, in o200k_base: near what a server would count."""
        return count_any(self._json.decode())

    def request(self, fields: bytes = b"{}") -> bytes:
        """The JSON object `fields`, with the tools and the messages added to it."""
        return b"%b%b%b]}" % (fields[:-1], b"," * (len(fields) > 2), self._json)

    def add(self, turn: Turn, message: dict[str, Any] | None = None) -> None:
        """Add a turn that made calls, and their answers. Opaque fields of its `message` go back untouched."""
        message = message or {"content": turn.content or None, "tool_calls": [{}] * len(turn.calls)}
        calls = [self._mended(*pair) for pair in zip(message["tool_calls"], turn.calls, strict=True)]
        added = [message | {"role": "assistant", "tool_calls": calls}]
        for call, answer in zip(calls, turn.answers, strict=True):
            added.append({"role": "tool", "tool_call_id": call["id"], "content": answer})
        self._json += b"," + encode(added)[1:-1]
        self.messages += added
        self.turns.append(turn)

    def _mended(self, sent: dict[str, Any], call: Sequence[Any]) -> dict[str, Any]:
        """A call as any server takes it back: with an id of its own, a legal name and valid arguments."""
        id, (name, arguments) = sent.get("id"), call
        number = len(self._ids)
        while not isinstance(id, str) or not id.strip() or id in self._ids:
            id, number = f"call{number:05}", number + 1
        self._ids.add(id)
        parsed = parse_arguments(arguments)
        if not parsed or not isinstance(arguments, str) or "\\u" in arguments:
            arguments = dumps(parsed or {})
        mended = {"name": name if _NAME.fullmatch(name) else "invalid_name", "arguments": arguments}
        return sent | {"id": id, "type": "function", "function": sent.get("function", {}) | mended}


def count_any(text: str, step: int = 2000) -> int:
    """The tokens of any text. In pieces, since a very long run of one character overflows the tokenizer."""
    return sum(count_tokens(text[start : start + step]) for start in range(0, len(text), step))
