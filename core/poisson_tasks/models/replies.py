"""Reading a Chat Completions response as real servers send it. All providers share this reading."""

from collections.abc import Callable
from typing import Any, NamedTuple

from poisson_tasks.bundle import Call, Turn
from poisson_tasks.jsontext import dumps
from poisson_tasks.models.conversation import Conversation, count_any
from poisson_tasks.models.faults import Fault, fault_of
from poisson_tasks.models.usage import Usage

_BROKEN_ENDINGS = ("error", "abort", "insufficient_system_resource")
_MOST_TOKENS = 10**9
#: In tokens. Fewer may be just the tags around no thought, or around no call.
_SHORTEST_CALL = 13


class Reply(NamedTuple):
    """A turn, the message that it came in, and the usage, with 0 where the server gave none."""

    turn: Turn
    message: dict[str, Any]
    usage: Usage


def read_reply(response: Any, scrub: Callable[[str], str] = str) -> Reply:
    """The reply in `response`, with its text passed through `scrub`. Raises nothing but a `Fault`."""
    try:
        if error := response.get("error"):
            limited = isinstance(error, dict) and error.get("code") in (429, "429")
            raise fault_of(429 if limited else 200, dumps(response))
        choice = response["choices"][0]
        message, ending = choice["message"], choice.get("finish_reason")
        calls = tuple([_call(call["function"], scrub) for call in message.get("tool_calls") or ()])
        content = _text(message.get("content") or message.get("refusal"))
        reasoning = _text(message.get("reasoning_content") or message.get("reasoning"))
        usage = _usage(response.get("usage"))
    except (LookupError, TypeError, AttributeError, RecursionError):
        raise Fault("server", "the response holds no reply", billed=True) from None
    # A model that chooses to say nothing still has a finish_reason of stop or length.
    lost = not (calls or content) and (ending == "tool_calls" or not (ending or reasoning))
    if lost or ending in _BROKEN_ENDINGS or choice.get("error"):
        raise Fault("server", f"the reply broke off (finish_reason {ending})", billed=True)
    if ending == "content_filter" and not calls:
        raise Fault("rejected", "the provider's content filter withheld the reply", billed=True)
    ending = scrub(ending) if isinstance(ending, str) else None
    return Reply(Turn(scrub(content), calls, ending, (), scrub(reasoning)), message, usage)


def unparsed_reply(said: str) -> Reply:
    """The reply that a server kept back because it could not parse the call, marked as holding one."""
    return Reply(Turn(f"<tool_call> [the server could not parse the model's call] {said}"), {}, Usage())


def with_dropped_call(reply: Reply) -> Reply:
    """`reply`, marked as holding a call if it is empty though the model wrote enough for one."""
    turn, written = reply.turn, reply.usage.completion_tokens
    if turn.calls or turn.content.strip() or turn.reasoning.strip() or written < _SHORTEST_CALL:
        return reply
    return reply._replace(turn=unparsed_reply(f"It dropped a reply of {written} tokens.").turn)


def usage_of(reply: Reply, conversation: Conversation) -> Usage:
    """The reply's usage, with whatever the server left out counted here, so that no call is free."""
    usage, turn = reply.usage, reply.turn
    said = turn.content or turn.reasoning or turn.calls
    if usage.prompt_tokens and (usage.completion_tokens or not said):
        return usage
    written = [turn.content, turn.reasoning, *(part for call in turn.calls for part in call)]
    prompt = usage.prompt_tokens or conversation.count_tokens()
    return Usage(prompt, usage.completion_tokens or sum(map(count_any, written)), estimated=True)


def _call(function: dict[str, Any], scrub: Callable[[str], str]) -> Call:
    name, arguments = function.get("name"), function.get("arguments")
    text = arguments if isinstance(arguments, str) else "" if arguments is None else dumps(arguments)
    return Call(scrub(name) if isinstance(name, str) else "", scrub(text))


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "".join(_text(part.get("text") if isinstance(part, dict) else part) for part in content)
    return "" if content is None else dumps(content)


def _usage(usage: Any) -> Usage:
    if not isinstance(usage, dict):
        return Usage()
    prompt, details = _count(usage, "prompt_tokens"), usage.get("prompt_tokens_details")
    # Some servers count reasoning in the total alone.
    completion = max(
        _count(usage, "completion_tokens"), _count(usage, "total_tokens") - prompt if prompt else 0
    )
    cached = min(prompt, _count(details, "cached_tokens") or _count(usage, "prompt_cache_hit_tokens"))
    written = _count(details, "cache_write_tokens") or _count(details, "cache_creation_tokens")
    reasoning = min(completion, _count(usage.get("completion_tokens_details"), "reasoning_tokens"))
    return Usage(prompt, completion, cached, reasoning, False, min(prompt - cached, written))


def _count(holder: Any, name: str) -> int:
    number = holder.get(name) if isinstance(holder, dict) else None
    return int(number) if isinstance(number, int | float) and 0 < number < _MOST_TOKENS else 0
