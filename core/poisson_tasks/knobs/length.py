"""How long a task is: the tokens of its text, without the framing that differs between providers."""

from collections.abc import Iterable
from functools import lru_cache

from poisson_tasks.bundle import Bundle, Call, Exchange, Tool
from poisson_tasks.jsontext import dumps, encode
from poisson_tasks.tokens import count_tokens


def task_tokens(bundle: Bundle) -> int:
    """The tokens of all that a model has read and written once it has made the reference's calls."""
    texts = (bundle.system_prompt, bundle.prompt, *bundle.reference_observations)
    shown = sum(map(count_tokens, texts)) + history_tokens(bundle.history) + block_tokens(bundle)
    if bundle.user and bundle.user.cues:
        replies = [reply.text for reply in (bundle.reference_replies or ())[:-1]]
        shown += sum(map(count_tokens, (*replies, *(cue.text for cue in bundle.user.cues))))
    return shown + sum(map(_call_tokens, bundle.reference_calls))


def block_tokens(bundle: Bundle) -> int:
    """The tokens of the tools' names, descriptions and schemas."""
    return tools_tokens(bundle.tools)


def tools_tokens(tools: Iterable[Tool]) -> int:
    return sum([_tool_tokens(tool.name, tool.description, encode(tool.parameters)) for tool in tools])


@lru_cache(maxsize=1024)
def _tool_tokens(name: str, description: str, parameters: bytes) -> int:
    return count_tokens(name) + count_tokens(description) + count_tokens(parameters.decode())


def history_tokens(history: Iterable[Exchange]) -> int:
    """The tokens of all the text in `history`."""
    return sum(map(exchange_tokens, history))


def exchange_tokens(exchange: Exchange) -> int:
    talk = count_tokens(exchange.request) + count_tokens(exchange.reply)
    return talk + _call_tokens(exchange.call) + count_tokens(exchange.answer) if exchange.call else talk


def _call_tokens(call: Call) -> int:
    return count_tokens(call.name) + count_tokens(dumps(call.arguments))
