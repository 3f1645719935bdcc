"""One model call through verifiers' endpoint, made as the server behind it needs.

verifiers relays each API as it is. So for a model that takes tools only by the Responses API, the harness
has to speak that itself.
"""

from collections.abc import Iterator
from typing import Any

import aiohttp
import tenacity

from poisson_plugins.providers.needs import Needs
from poisson_plugins.providers.schemas import shown
from poisson_tasks.jsontext import encode, loads
from poisson_tasks.runs import fault_of

#: Under this key, a message keeps the items of the Responses API that it came in, reasoning included.
_ITEMS = "output"


async def ask(session: aiohttp.ClientSession, endpoint: str, request: dict[str, Any], needs: Needs) -> Any:
    """The assistant's next message. It and `request` are as Chat Completions has them."""
    tools = shown(request["tools"], needs.subset)
    if not needs.responses:
        body = request | {"tools": tools, "messages": needs.messages(request["messages"])}
        return (await _post(session, f"{endpoint}/chat/completions", body))["choices"][0]["message"]
    body = {
        "model": request["model"],
        # Unless told, the Responses API has the model fill in every optional argument.
        "tools": [{"type": "function", **tool["function"], "strict": False} for tool in tools],
        "input": [item for message in request["messages"] for item in _items(message)],
    }
    items = (await _post(session, f"{endpoint}/responses", body))["output"]
    calls = [{"id": item["call_id"], "function": item} for item in items if item["type"] == "function_call"]
    parts = [part for item in items if item["type"] == "message" for part in item["content"]]
    content = "".join(part.get("text", "") for part in parts)
    return {"role": "assistant", "content": content, "tool_calls": calls, _ITEMS: items}


def _items(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if _ITEMS in message:
        yield from message[_ITEMS]
    elif message["role"] == "tool":
        yield {
            "type": "function_call_output",
            "call_id": message["tool_call_id"],
            "output": message["content"],
        }
    else:
        if message.get("content"):
            yield {"role": message["role"], "content": message["content"]}
        for call in message.get("tool_calls") or ():
            yield {"type": "function_call", "call_id": call["id"], **call["function"]}


@tenacity.retry(
    retry=tenacity.retry_if_exception(lambda error: getattr(error, "kind", None) in ("server", "rate")),
    stop=tenacity.stop_after_attempt(6),
    wait=tenacity.wait_random_exponential(0.5, 30),
    reraise=True,
)
async def _post(session: aiohttp.ClientSession, url: str, body: dict[str, Any]) -> Any:
    async with session.post(url, data=encode(body)) as response:
        text = await response.text("utf-8")
    if response.status != 200:
        raise fault_of(response.status, text)
    return loads(text)
