"""The four APIs: for each, how to read a request and how to write a reply."""

import json

from tests.standin.exchange import Request

SIGNATURE = "c2lnbmVkIHRob3VnaHQ="


def _text(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def _json(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _request(api, body, tools, events):
    """`events` are pairs of "user" or "tool" and a text. The last of the user's is the prompt."""
    start = max(place for place, (role, _) in enumerate(events) if role == "user")
    described = {tool["name"]: tool.get("description", "") for tool in tools}
    return Request(api, body, events[start][1], described, [text for _, text in events[start + 1 :]])


def read_chat(body):
    messages = body["messages"]
    ids = [call["id"] for message in messages for call in message.get("tool_calls") or ()]
    if len(set(ids)) < len(ids) or ids != [m["tool_call_id"] for m in messages if m["role"] == "tool"]:
        raise ValueError("tool calls and their answers do not pair up")
    for message in messages:
        for call in message.get("tool_calls") or ():
            dict(json.loads(call["function"]["arguments"]))
    events = [(m["role"], _text(m["content"])) for m in messages if m["role"] in ("user", "tool")]
    return _request("chat", body, [tool["function"] for tool in body.get("tools", ())], events)


def write_chat(request, reply):
    message = {"role": "assistant", "content": reply.content}
    if reply.calls:
        message["tool_calls"] = [
            {"id": id, "type": "function", "function": {"name": name, "arguments": _json(arguments)}}
            for id, name, arguments in _numbered(request, reply)
        ]
    ending = reply.finish_reason or ("tool_calls" if reply.calls else "stop")
    choice = {"index": 0, "message": message, "finish_reason": ending}
    head = {"id": "chat", "object": "chat.completion", "created": 1, "model": request.body.get("model")}
    return head | {"choices": [choice]} | _usage(reply, "usage", "prompt_tokens", "completion_tokens")


def read_responses(body):
    events = []
    for item in body["input"]:
        if item.get("type") == "function_call_output":
            events.append(("tool", _text(item["output"])))
        elif item.get("role") == "user":
            events.append(("user", _text(item["content"])))
    return _request("responses", body, body["tools"], events)


def write_responses(request, reply):
    output = [
        {"type": "reasoning", "id": f"rs_{request.number}", "summary": [], "encrypted_content": SIGNATURE}
    ]
    for id, name, arguments in _numbered(request, reply):
        call = {"id": f"fc_{id}", "call_id": id, "name": name, "arguments": _json(arguments)}
        output.append({"type": "function_call", "status": "completed"} | call)
    if not reply.calls:
        text = {"type": "output_text", "text": reply.content or "", "annotations": []}
        output.append({"type": "message", "id": "msg", "role": "assistant", "status": "completed"})
        output[-1]["content"] = [text]
    head = {"id": "resp", "object": "response", "created_at": 1, "status": "completed"}
    usage = _usage(reply, "usage", "input_tokens", "output_tokens")
    return head | {"model": request.body["model"], "output": output} | usage


def read_anthropic(body):
    events = []
    for message in body["messages"]:
        content = message["content"] if message["role"] == "user" else []
        for part in [{"text": content}] if isinstance(content, str) else content:
            events.append(("user", part["text"]) if "text" in part else ("tool", _text(part["content"])))
    return _request("anthropic", body, body["tools"], events)


def write_anthropic(request, reply):
    content = [{"type": "thinking", "thinking": "Next step.", "signature": SIGNATURE}]
    content += [{"type": "text", "text": reply.content}] * bool(reply.content)
    for id, name, arguments in _numbered(request, reply):
        content.append({"type": "tool_use", "id": id, "name": name, "input": arguments})
    head = {"id": "msg", "type": "message", "role": "assistant", "model": request.body["model"]}
    ending = reply.finish_reason or ("tool_use" if reply.calls else "end_turn")
    usage = _usage(reply, "usage", "input_tokens", "output_tokens")
    return head | {"content": content, "stop_reason": ending} | usage


def read_gemini(body):
    events = []
    for content in body["contents"]:
        for part in content["parts"] if content.get("role") != "model" else ():
            if answer := part.get("function_response") or part.get("functionResponse"):
                told = answer["response"]
                events.append(("tool", told["content"] if list(told) == ["content"] else json.dumps(told)))
            else:
                events.append(("user", part["text"]))
    tools = body["tools"][0]
    return _request(
        "gemini", body, tools.get("function_declarations") or tools["functionDeclarations"], events
    )


def write_gemini(request, reply):
    parts = [{"text": reply.content}] * bool(reply.content)
    for _, name, arguments in _numbered(request, reply):
        parts.append({"functionCall": {"name": name, "args": arguments}, "thoughtSignature": SIGNATURE})
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": reply.finish_reason or "STOP"}
    usage = _usage(reply, "usageMetadata", "promptTokenCount", "candidatesTokenCount", "totalTokenCount")
    return {"candidates": [candidate]} | usage


def _numbered(request, reply):
    return [(f"call_{request.number}_{place}", *call) for place, call in enumerate(reply.calls)]


def _usage(reply, key, prompt, completion, total="total_tokens"):
    if not reply.usage:
        return {}
    return {key: {prompt: reply.usage[0], completion: reply.usage[1], total: sum(reply.usage)}}


#: By the end of the request's path.
DIALECTS = {
    "/chat/completions": (read_chat, write_chat),
    "/responses": (read_responses, write_responses),
    "/messages": (read_anthropic, write_anthropic),
    ":generateContent": (read_gemini, write_gemini),
}
