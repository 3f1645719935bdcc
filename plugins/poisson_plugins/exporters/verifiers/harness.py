"""The default harness: a chat loop that plays the tools in process, with no subprocess or MCP server."""

from typing import Any

import aiohttp
import tenacity
import verifiers.v1 as vf
from verifiers.v1.dialects.chat import message_to_wire
from verifiers.v1.harnesses.utils.compaction import CONTEXT_OVERFLOW_MARKERS

from poisson_tasks.export import bundle_from_data
from poisson_tasks.jsontext import encode, loads
from poisson_tasks.tasks import Environment, Verdict


class ExportHarness(vf.Harness[vf.HarnessConfig]):
    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: Any,
    ) -> vf.ProgramResult:
        environment = Environment(bundle_from_data(data))
        prompt = [vf.UserMessage(content=data.prompt)] if isinstance(data.prompt, str) else data.prompt
        messages = [message_to_wire(said) for said in (vf.SystemMessage(content=data.system_prompt), *prompt)]
        tools = [tool.definition() for tool in environment.bundle.tools]
        request = {"model": ctx.model, "messages": messages, "tools": tools}
        headers = {"Authorization": f"Bearer {secret}", "Content-Type": "application/json"}
        # verifiers keeps the time limits, and refuses the call that would pass the allowance.
        async with aiohttp.ClientSession(headers=headers, timeout=aiohttp.ClientTimeout()) as session:
            while True:
                status, body = await _post(session, f"{endpoint}/chat/completions", encode(request))
                if status != 200:
                    excused = _brought_on_by_model(body, environment.verdict())
                    return vf.ProgramResult(exit_code=0 if excused else 1, stdout="", stderr=body)
                reply = loads(body)["choices"][0]["message"]
                if not reply.get("tool_calls"):
                    return vf.ProgramResult(exit_code=0, stdout="", stderr="")
                # Sent back untouched: a mended reply would no longer be the one whose tokens were sampled.
                messages.append(reply)
                for call in reply["tool_calls"]:
                    answer = environment.call(call["function"]["name"], call["function"]["arguments"])
                    messages.append({"role": "tool", "tool_call_id": call["id"], "content": answer})


@tenacity.retry(
    retry=tenacity.retry_if_result(lambda answer: answer[0] in (408, 429) or answer[0] >= 500),
    stop=tenacity.stop_after_attempt(6),
    wait=tenacity.wait_random_exponential(0.5, 30),
    retry_error_callback=lambda attempts: attempts.outcome and attempts.outcome.result(),
)
async def _post(session: aiohttp.ClientSession, url: str, request: bytes) -> tuple[int, str]:
    async with session.post(url, data=request) as response:
        return response.status, await response.text("utf-8")


def _brought_on_by_model(error: str, so_far: Verdict) -> bool:
    """Whether to score an episode whose next call failed, so that the model's fault is not the server's.

    Some servers refuse a history that holds a malformed call, and surplus calls can fill the context.
    """
    overflow = any(
        marker in error.casefold() for marker in (*CONTEXT_OVERFLOW_MARKERS, "exceed_context_size")
    )
    return so_far.strict_label == "malformed_call" or (overflow and so_far.wasted_calls > 0)
