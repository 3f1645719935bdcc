"""The default harness: a chat loop that plays the tools in process, with no subprocess or MCP server."""

import sys
from functools import partial
from typing import Any

import aiohttp
import verifiers.v1 as vf
from verifiers.v1.dialects.chat import message_to_wire

from poisson_plugins.exporters.verifiers.endpoint import ask
from poisson_plugins.providers.needs import learning, needs_of
from poisson_plugins.providers.schemas import Subset
from poisson_tasks.export import bundle_from_data
from poisson_tasks.runs import Fault, Target
from poisson_tasks.tasks import Rollout, Verdict


class ExportHarnessConfig(vf.HarnessConfig):
    """What the server needs, where its address does not show it."""

    responses: bool = False
    """Whether to call the Responses API, in place of Chat Completions."""
    subset: Subset = "all"
    """The part of JSON Schema that the server takes."""


class ExportHarness(vf.Harness[ExportHarnessConfig]):
    """Calls the model through verifiers, which records the trace and keeps the limits on turns and time."""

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
        # The task's stop condition keeps the allowance.
        rollout = Rollout(bundle_from_data(data), sys.maxsize)
        prompt = [vf.UserMessage(content=data.prompt)] if isinstance(data.prompt, str) else data.prompt
        messages = [message_to_wire(said) for said in (vf.SystemMessage(content=data.system_prompt), *prompt)]
        tools = rollout.tools
        request = {"model": ctx.model, "messages": messages, "tools": tools}
        headers = {"Authorization": f"Bearer {secret}", "Content-Type": "application/json"}
        sampling = ctx.sampling.model_dump(exclude_none=True)
        needs = needs_of(
            Target(ctx.model, ctx.client.base_url, sampling, most_tools=len(tools)), self.config.subset
        )
        needs = needs._replace(responses=needs.responses or self.config.responses, caches=False)
        try:
            async with aiohttp.ClientSession(headers=headers, timeout=aiohttp.ClientTimeout()) as session:
                send = learning(partial(ask, session, endpoint), needs)
                while not rollout.done:
                    reply = await send(request)
                    # Sent back untouched: a mended reply would not be the one whose tokens were sampled.
                    messages += [reply, *rollout.step(reply)]
        except Fault as fault:
            if fault.kind == "unparsed":
                trace.info["unparsed_call"] = fault.said
            elif not _brought_on_by_the_model(fault, rollout.verdict_if_it_stops()):
                return vf.ProgramResult(exit_code=1, stdout="", stderr=fault.said)
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")


def _brought_on_by_the_model(fault: Fault, so_far: Verdict) -> bool:
    """Whether the episode is scored all the same, so that a failure cannot escape as the server's.

    Some servers refuse a history that holds a malformed call, and surplus calls can fill the context.
    """
    return so_far.strict_label == "malformed_call" or (fault.kind == "overflow" and so_far.wasted_calls > 0)
