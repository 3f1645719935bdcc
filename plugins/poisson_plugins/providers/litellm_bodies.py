"""Undoing what litellm loses in translation: the tools of a request, and a reply's ending and cost."""

from collections.abc import Iterator
from typing import Any

from poisson_plugins.providers.schemas import Tools
from poisson_tasks import runs
from poisson_tasks.jsontext import dumps
from poisson_tasks.runs import Fault

#: Where Anthropic, Bedrock, Ollama, Gemini and Cohere say why a reply ended.
_ENDING_FIELDS = ("stop_reason", "stopReason", "done_reason", "finishReason", "finish_reason")
#: In any of their words, or those of the Responses API.
_FINISHED = ("stop", "end_turn", "stop_sequence", "complete", "completed", "tool_use", "tool_call")
_CUT_OFF = ("length", "max_tokens", "max_output_tokens")
_UNPARSED = ("malformed_function_call", "unexpected_tool_call", "malformed_tool_use")
_UNTOLD = object()


def with_our_tools(request: Any, tools: Tools) -> Any:
    """The body that litellm wrote, with each tool's schema put back as it is in `tools`."""
    schemas = {tool["function"]["name"]: tool["function"]["parameters"] for tool in tools}
    for declared, field in _declarations(request):
        if (schema := schemas.get(declared.get("name"))) is not None:
            if field != "parameters":
                declared.pop("parameters", None)
            declared[field] = schema
    return request


def _declarations(request: Any) -> Iterator[tuple[dict[str, Any], str]]:
    """Each tool in `request`, and the field in which its API takes JSON Schema."""
    for tool in request.get("tools") or ():
        if functions := tool.get("function_declarations") or tool.get("functionDeclarations"):
            yield from ((function, "parametersJsonSchema") for function in functions)
        elif "input_schema" in tool:
            yield tool, "input_schema"
        elif "function" in tool:
            yield tool["function"], "parameters"
        elif tool.get("type") == "function":
            # Unless told, the Responses API has the model fill in every optional argument.
            tool["strict"] = False
            yield tool, "parameters"


def is_plain_chat(response: Any) -> bool:
    """Whether `response` needs no translation. Its message then goes back just as it came."""
    try:
        return not any(isinstance(choice["message"].get("content"), list) for choice in response["choices"])
    except (LookupError, TypeError, AttributeError):
        return False


def vetted(response: Any) -> Any:
    """`response`, unless it is a fault that litellm would pass off as an empty reply."""
    if not isinstance(response, dict) or response.get("error"):
        raise runs.fault_of(200, dumps(response))
    if [] in (response.get("candidates"), response.get("choices")):
        raise Fault("server", "the response holds no reply", billed=True)
    ending = str(_ending(response)).lower()
    if ending == "model_context_window_exceeded":
        raise Fault("overflow", "the reply was cut off by the model's context window", billed=True)
    # What follows are the model's own replies, which litellm would fail to read. Usage of 0 is "not given".
    if ending in _UNPARSED:
        raise Fault("unparsed", dumps(response.get("candidates", [response])[0]), billed=True)
    for candidate in response.get("candidates", ()):
        response.setdefault("usageMetadata", {})
        for part in candidate.get("content", {}).get("parts", ()):
            part.get("functionCall", {}).setdefault("args", {})
    if response.get("type") == "message":
        response.setdefault("usage", {"input_tokens": 0, "output_tokens": 0})
    kinds = {item.get("type") for item in response["output"]} if response.get("object") == "response" else ()
    if kinds == {"reasoning"} and response.get("status") == "completed":
        silence = [{"type": "output_text", "text": "", "annotations": []}]
        message = {"type": "message", "id": "", "role": "assistant", "status": "completed"}
        response["output"].append(message | {"content": silence})
    return response


def with_its_ending(translation: dict[str, Any], response: dict[str, Any]) -> dict[str, Any]:
    """litellm's `translation` of `response`, in which an ending that it does not know would be "stop"."""
    if "choices" in response:
        for choice, original in zip(translation["choices"], response["choices"], strict=False):
            choice |= {field: original.get(field) for field in ("finish_reason", "error")}
        return translation
    ending = _ending(response)
    for choice in translation["choices"] if ending is not _UNTOLD else ():
        if ending is None:
            choice["finish_reason"] = None
        elif str(ending).lower() in _CUT_OFF:
            choice["finish_reason"] = "length"
        elif str(ending).lower() not in _FINISHED and choice["finish_reason"] != "content_filter":
            raise Fault("server", f"the reply broke off (finish_reason {ending})", billed=True)
    return translation


def with_its_charge(translation: dict[str, Any], response: dict[str, Any]) -> dict[str, Any]:
    """litellm's `translation` of `response`, with only the server's own word on the tier and the cost."""
    usage = response.get("usage") or {}
    reported = {field: usage.get(field) for field in ("cost", "cost_details", "is_byok")}
    charge = {"service_tier": response.get("service_tier"), "usage": translation.get("usage", {}) | reported}
    return translation | charge


def _ending(response: dict[str, Any]) -> Any:
    """Why the reply ended, in the server's own word: None if it left that out, where its API has one."""
    if response.get("object") == "response":
        return (response.get("incomplete_details") or {}).get("reason") or response.get("status")
    if response.get("done") is False:
        return "not done"
    holder = (response.get("candidates") or [response])[0]
    expected = "candidates" in response or response.get("type") == "message"
    return next((holder[field] for field in _ENDING_FIELDS if field in holder), None if expected else _UNTOLD)
