"""Stands in for another party's verifiers harness: it gets its tools over MCP, and renames them."""

import json

import aiohttp
import verifiers.v1 as vf
from mcp import Client

__all__ = ["McpHarness"]

PREFIX = "mcp__"


class McpHarness(vf.Harness[vf.HarnessConfig]):
    APPENDS_SYSTEM_PROMPT = SUPPORTS_MCP = True
    EXECUTES_CODE = NEEDS_CONTAINER = False

    async def launch(self, ctx, trace, runtime, endpoint, secret, mcp_urls, data):
        messages = [
            {"role": "system", "content": data.system_prompt},
            {"role": "user", "content": data.prompt},
        ]
        headers = {"Authorization": f"Bearer {secret}"}
        async with Client(*mcp_urls.values()) as client, aiohttp.ClientSession(headers=headers) as session:
            listed = (await client.list_tools()).tools
            functions = [
                {"name": PREFIX + t.name, "description": t.description, "parameters": t.input_schema}
                for t in listed
            ]
            request = {
                "messages": messages,
                "tools": [{"type": "function", "function": f} for f in functions],
            }
            while True:
                async with session.post(f"{endpoint}/chat/completions", json=request) as response:
                    messages.append((await response.json())["choices"][0]["message"])
                if not messages[-1].get("tool_calls"):
                    return vf.ProgramResult(exit_code=0, stdout="", stderr="")
                for call in messages[-1]["tool_calls"]:
                    name, answer = call["function"]["name"], "error: unknown tool"
                    if name.startswith(PREFIX):
                        arguments = json.loads(call["function"]["arguments"])
                        answer = (
                            (await client.call_tool(name.removeprefix(PREFIX), arguments)).content[0].text
                        )
                    messages.append({"role": "tool", "tool_call_id": call["id"], "content": answer})
