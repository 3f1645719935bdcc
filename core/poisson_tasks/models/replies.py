"""Reading a Chat Completions response as real servers send it. All providers share this reading."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from poisson_tasks.bundle import Call, Turn
from poisson_tasks.jsontext import dumps
from poisson_tasks.models.conversation import Conversation, count_any
from poisson_tasks.models.faults import Fault, fault_of
from poisson_tasks.models.unparsed import ends_unparsed
from poisson_tasks.models.usage import Charge, Usage

_USUAL_ENDINGS = ("stop", "tool_calls", "length")
_MODELS_ENDINGS = (
    "stop",
    "length",
    "eos",
    "eos_token",
    "end_turn",
    "stop_sequence",
    "complete",
    "repetition",
)
_CUT_OFF = ("max_tokens", "max_output_tokens", "model_length")
_BROKEN_ENDING = re.compile(
    "error|abort|cancel|fail|interrupt|timed?.?out|insufficient|overload", re.IGNORECASE
)
_BRACKET = re.compile(r"[<{\[]|\w\(")
_MOST_TOKENS = 10**9
#: In tokens. Fewer may be just the tags around no thought, or around no call.
_SHORTEST_CALL = 13


class Reply(NamedTuple):
    """A turn, the message that it came in, and the usage, with 0 where the server gave none."""

    turn: Turn
    message: dict[str, Any]
    usage: Usage
    charge: Charge = Charge()


def read_reply(response: Any, scrub: Callable[[str], str] = str) -> Reply:
    """The reply in `response`, with its text passed through `scrub`. Raises nothing but a `Fault`."""
    try:
        if response.get("error"):
            raise _fault_in(response)
        choices = response["choices"]
        for choice in choices:
            _check_ending(choice)
        message, ending = choices[0]["message"], choices[-1].get("finish_reason")
        if len(choices) > 1:
            message = _joined([choice["message"] for choice in choices])
        calls = tuple([_call(call["function"], scrub) for call in message.get("tool_calls") or ()])
        content = _text(message.get("content") or message.get("refusal"))
        reasoning = _text(message.get("reasoning_content") or message.get("reasoning"))
        usage = _usage(response.get("usage"))
        charge = Charge(_reported_cost(response.get("usage")), response.get("service_tier"))
    except (LookupError, TypeError, AttributeError, RecursionError):
        raise Fault("server", "the response holds no reply", billed=True) from None
    ending = ("length" if ending.lower() in _CUT_OFF else scrub(ending)) if isinstance(ending, str) else None
    if not calls:
        if ending == "content_filter":
            raise Fault("rejected", "the provider's content filter withheld the reply", billed=True)
        if _is_lost(content, reasoning, ending):
            raise _broke_off(ending)
    return Reply(Turn(scrub(content), calls, ending, (), scrub(reasoning)), message, usage, charge)


def _fault_in(holder: dict[str, Any]) -> Fault:
    """The fault of an error that came under a 200, in place of the response or of one choice."""
    error = holder["error"]
    limited = isinstance(error, dict) and error.get("code") in (429, "429")
    fault = fault_of(429 if limited else 200, dumps({"error": error}))
    fault.billed |= "message" in holder
    return fault


def _check_ending(choice: dict[str, Any]) -> None:
    """Raise a `Fault` if the server says that it gave up on `choice`. OpenRouter has a second field."""
    ending, native = choice.get("finish_reason"), choice.get("native_finish_reason")
    for said in (ending, native):
        if isinstance(said, str) and said not in _USUAL_ENDINGS and ends_unparsed(said):
            raise Fault("unparsed", f"finish_reason {said}", billed=True)
    if choice.get("error"):
        raise _fault_in(choice)
    for said in (ending, native):
        if isinstance(said, str) and said not in _USUAL_ENDINGS and _BROKEN_ENDING.search(said):
            raise _broke_off(said)


def _broke_off(ending: str | None) -> Fault:
    return Fault("server", f"the reply broke off (finish_reason {ending})", billed=True)


def _is_lost(content: str, reasoning: str, ending: str | None) -> bool:
    """Whether a reply with no call is less than the model wrote."""
    if ending == "tool_calls":
        # A call that is left in the text is the model's to answer for.
        return not _BRACKET.search(content + reasoning)
    # A model that chooses to say nothing still has a finish_reason of stop or length.
    return not content and (ending.lower() not in _MODELS_ENDINGS if ending else not reasoning)


def _joined(messages: list[dict[str, Any]]) -> dict[str, Any]:
    """One reply that a gateway has split over choices. Only one was asked for, so none is a spare."""
    joined = {field: value for message in reversed(messages) for field, value in message.items() if value}
    content = "".join(_text(message.get("content")) for message in messages)
    calls = [call for message in messages for call in message.get("tool_calls") or ()]
    return joined | {"content": content or None, "tool_calls": calls}


def kept_back(fault: Fault, scrub: Callable[[str], str]) -> Reply | None:
    """What stands for the model's reply, if `fault` says that it wrote one and the server kept it back."""
    if fault.kind == "cut_off":
        return Reply(Turn(finish_reason="length"), {}, Usage())
    return _unparsed_reply(scrub(fault.said)) if fault.kind == "unparsed" else None


def _unparsed_reply(said: str) -> Reply:
    """The reply that a server kept back because it could not parse the call, marked as holding one."""
    return Reply(Turn(f"<tool_call> [the server could not parse the model's call] {said}"), {}, Usage())


def with_dropped_call(reply: Reply) -> Reply:
    """`reply`, marked as holding a call if it is empty though the model wrote enough for one."""
    turn, written = reply.turn, reply.usage.completion_tokens
    said = turn.calls or turn.content.strip() or turn.reasoning.strip()
    if said or written < _SHORTEST_CALL or turn.finish_reason == "length":
        return reply
    return reply._replace(turn=_unparsed_reply(f"It dropped a reply of {written} tokens.").turn)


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


def _reported_cost(usage: Any) -> float | None:
    """OpenRouter's `cost`. On a key of the user's own that is only its fee, and the host bills the rest."""
    if not isinstance(usage, dict) or "cost" not in usage:
        return None
    parts = [usage["cost"]]
    if usage.get("is_byok"):
        details = usage.get("cost_details")
        parts.append(details.get("upstream_inference_cost") if isinstance(details, dict) else None)
    return float(sum(parts)) if all(type(part) in (int, float) and part >= 0 for part in parts) else None


def _count(holder: Any, name: str) -> int:
    number = holder.get(name) if isinstance(holder, dict) else None
    return int(number) if number and isinstance(number, (int, float)) and 0 < number < _MOST_TOKENS else 0
