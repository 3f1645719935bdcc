"""The agent loop: verl's server samples each reply, and a `Rollout` answers it."""

from functools import partial
from typing import Any
from uuid import uuid4

from verl.experimental.agent_loop.agent_loop import AgentLoopBase, AgentLoopOutput
from verl.experimental.agent_loop.tool_parser import ToolParser
from verl.tools.schemas import OpenAIFunctionToolSchema
from verl.utils.profiler import simple_timer

from poisson_plugins.exporters.templates import Message, for_templates
from poisson_tasks import Refusal
from poisson_tasks.bundle import Tool
from poisson_tasks.tasks import Bundle, Rollout, decode_bundle, reward


class TaskLoop(AgentLoopBase):
    """One episode of the row's task. It ends unfinished if it outgrows `data.max_response_length`."""

    def __init__(
        self,
        *args: Any,
        partial_credit: float = 0.0,
        waste_cost: float = 0.0,
        max_model_calls: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        self._shape = {"partial_credit": partial_credit, "waste_cost": waste_cost}
        self._max_model_calls = max_model_calls
        self._parser = ToolParser.get_tool_parser(self.rollout_config.multi_turn.format, self.tokenizer)

    async def run(self, sampling_params: dict[str, Any], **row: Any) -> AgentLoopOutput:
        rollout = Rollout(decode_bundle(row["extra_info"]["task"]), self._max_model_calls)
        prompt_ids = ids = await self._prompt(rollout)
        mask: list[int] = []
        logprobs: list[float] | None = None
        metrics: dict[str, Any] = {}
        extra: dict[str, Any] = {}
        request_id, limit, experts = uuid4().hex, self.rollout_config.response_length, None
        stops = [*(sampling_params.get("stop_token_ids") or ()), *self._parser.stop_token_ids]
        sampling = sampling_params | ({"stop_token_ids": stops} if stops else {})
        while True:
            room = limit - len(mask)
            with simple_timer("generate_sequences", metrics):
                output = await self.server_manager.generate(
                    request_id=request_id, prompt_ids=ids, sampling_params=sampling | {"max_tokens": room}
                )
            # verl wants the versions of the weights that the first and the last reply came from.
            extra = output.extra_fields | {name: extra[name] for name in extra.keys() - {"max_global_steps"}}
            sampled, experts = output.token_ids[:room], output.routed_experts
            chances = output.log_probs[:room] if output.log_probs else None
            merged, mask, logprobs = await self.ct_merge_assistant_token(
                ids, sampled, mask, (logprobs or []) if chances else None, chances
            )
            ids = merged.token_ids
            if len(sampled) == room and sampled[-1] not in (*self.tokenizer.all_special_ids, *stops):
                break
            told = rollout.step(await self._reply(sampled, rollout.task))
            if rollout.done:
                break
            messages = for_templates(rollout.messages)
            merged, longer_mask, longer_logprobs = await self.ct_merge_context_msg(
                messages[: -len(told)], messages, ids, mask, logprobs, rollout.tools
            )
            if len(longer_mask) >= limit:
                break
            ids, mask, logprobs = merged.token_ids, longer_mask, longer_logprobs
        verdict = rollout.verdict()
        scores = {"acc": float(verdict.strict_pass), "progress": verdict.progress, "calls": verdict.calls}
        return AgentLoopOutput(
            prompt_ids=prompt_ids,
            response_ids=ids[len(prompt_ids) :],
            response_mask=mask,
            response_logprobs=logprobs,
            routed_experts=None if experts is None else experts[: len(ids)],
            multi_modal_data={},
            reward_score=reward(verdict, **self._shape),
            num_turns=2 * max(len(rollout.turns), 1),
            metrics=metrics,
            extra_fields=extra | {"label": verdict.strict_label, "reward_extra_info": scores},
        )

    async def _prompt(self, rollout: Rollout) -> list[int]:
        """The task's first tokens. verl's own way to them drops the start of a long prompt, tools and all."""
        build = partial(self.continuous_token_builder.build_initial_tokens, tools=rollout.tools)
        ids: list[int] = await self.loop.run_in_executor(None, build, for_templates(rollout.messages))
        if len(ids) > self.rollout_config.prompt_length:
            raise Refusal(f"a task's prompt has {len(ids):,} tokens; raise data.max_prompt_length above that")
        return ids

    async def _reply(self, ids: list[int], task: Bundle) -> Message:
        content, calls = await self._parser.extract_tool_calls(ids, [*map(_for_parsers, task.tools)])
        text, opening = self.tokenizer.decode(ids), getattr(self._parser, "tool_call_start_token", None)
        # A parser drops a call that it cannot read, which would then go unpunished.
        if opening and text.count(opening) > len(calls):
            content = text
        if ids and ids[-1] in self.tokenizer.all_special_ids:
            content = (content or "").removesuffix(self.tokenizer.decode(ids[-1:]))
        made = [{"id": c.tool_call_id, "function": {"name": c.name, "arguments": c.arguments}} for c in calls]
        return {"role": "assistant", "content": content, "tool_calls": made}


def _for_parsers(tool: Tool) -> OpenAIFunctionToolSchema:
    """As much of a tool as a parser needs to type an argument that was written as bare text."""
    properties = {
        name: {"type": _type_of(schema)} for name, schema in tool.parameters.get("properties", {}).items()
    }
    parameters = {"type": "object", "properties": properties, "required": tool.parameters.get("required", [])}
    function = {"name": tool.name, "description": tool.description, "parameters": parameters}
    return OpenAIFunctionToolSchema(type="function", function=function)


def _type_of(schema: Any) -> str:
    """The first type other than null that a schema allows."""
    if not isinstance(schema, dict):
        return "string"
    stated = schema.get("type") or [*map(_type_of, schema.get("anyOf") or schema.get("oneOf") or ())]
    names = [stated] if isinstance(stated, str) else stated
    return str(min(names, key=lambda name: name == "null", default="string"))
