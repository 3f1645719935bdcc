"""A request and its reply, whichever API carries them."""

import json
from dataclasses import dataclass, field


@dataclass
class Request:
    """A model call. `answers` are what this episode's calls were told, and `reply` the stand-in's own."""

    api: str
    body: dict
    prompt: str
    tools: dict
    answers: list
    number: int = 0
    headers: dict = field(default_factory=dict)
    size: int = 0
    path: str = ""
    reply: "Reply | None" = None


@dataclass
class Reply:
    """`calls` are pairs of name and arguments. `usage` is prompt and completion tokens; () leaves it out."""

    content: str | None = None
    calls: tuple = ()
    usage: tuple | None = None
    finish_reason: str | None = None


@dataclass
class Raw:
    """A response as it is: data, text or bytes. With `hang_up`, the connection is closed instead."""

    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    hang_up: bool = False

    def encoded(self):
        text = self.body if isinstance(self.body, str | bytes) else json.dumps(self.body)
        return text if isinstance(text, bytes) else text.encode()


def error(status, message="it failed", headers=None, **fields):
    return Raw({"error": {"message": message, **fields}}, status, headers or {})
