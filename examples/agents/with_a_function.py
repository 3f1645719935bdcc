"""An agent that is a plain function, on the openai SDK. It reads OPENAI_API_KEY and OPENAI_BASE_URL."""

import json

from openai import OpenAI

client = OpenAI()


def agent(messages, tools):
    by_name = {tool.name: tool for tool in tools}
    functions = [{"name": t.name, "description": t.description, "parameters": t.parameters} for t in tools]
    offered = [{"type": "function", "function": function} for function in functions]
    while True:
        response = client.chat.completions.create(model="gpt-5-mini", messages=messages, tools=offered)
        reply = response.choices[0].message
        if not reply.tool_calls:
            return reply.content
        messages.append(reply.model_dump(exclude_none=True))
        for call in reply.tool_calls:
            answer = by_name[call.function.name](**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": answer})
