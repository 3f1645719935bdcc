"""One task as verifiers carries it, and its reward: the verdict on a replay of the trace."""

import json
import sys
from functools import cached_property
from typing import Any, Self

import msgspec
import verifiers.v1 as vf
from pydantic import Field
from verifiers.v1.dialects.chat import parse_message, parse_tools

from poisson_plugins.exporters.verifiers import TASKSET_ID
from poisson_plugins.exporters.verifiers.toolset import ExportToolset, ServedCalls
from poisson_tasks import Refusal
from poisson_tasks.engine import parse_arguments
from poisson_tasks.jsontext import dumps
from poisson_tasks.tasks import (
    Bundle,
    Call,
    Finding,
    Rollout,
    Turn,
    allowance,
    decode_bundle,
    reward,
    self_check,
)


class TaskRow(vf.TaskData):
    arm_id: str
    seed: int
    #: The tool block, as the model sees it.
    tools: list[vf.Tool]
    #: The whole task, answers and all. It travels as text, since its id rests on the order of its keys.
    line: str

    @classmethod
    def of(cls, bundle: Bundle) -> Self:
        conversation = [parse_message(message) for message in bundle.messages()[1:]]
        return cls(
            id=bundle.task_id,
            name=f"{bundle.arm_id} seed {bundle.seed}",
            system_prompt=bundle.system_prompt,
            prompt=conversation if bundle.history else bundle.prompt,
            arm_id=bundle.arm_id,
            seed=bundle.seed,
            tools=parse_tools([tool.definition() for tool in bundle.tools]),
            line=dumps(bundle),
        )


class ExportTaskConfig(vf.TaskConfig):
    max_model_calls: int | None = Field(None, ge=1)
    """The model calls that an episode may use. Unset, 32, or more for a long task."""
    partial_credit: float = Field(0.0, ge=0, lt=1)
    """What a harmless failure earns, times its share of the goal's steps."""
    waste_cost: float = Field(0.0, ge=0, allow_inf_nan=False)
    """What each wasted call costs."""
    mcp: bool = False
    """Whether the tools are served over MCP. The taskset's own env sets it to suit the harness."""
    tools: vf.ToolsetConfig = vf.ToolsetConfig()
    """Where that MCP server runs."""


class ExportTask(vf.Task[TaskRow, ServedCalls, ExportTaskConfig]):
    @cached_property
    def bundle(self) -> Bundle:
        return decode_bundle(self.data.line)

    @property
    def key(self) -> str:
        return self.bundle.task_id

    @classmethod
    def toolsets(cls, config: ExportTaskConfig) -> list[vf.Toolset]:
        return [ExportToolset(config.tools)] if config.mcp else []

    async def validate(self, runtime: vf.Runtime) -> bool:
        return not self_check(self.bundle)

    async def setup(self, trace: vf.Trace) -> None:
        if not self.config.mcp and not plays_in_process(trace.agent.config.harness):
            raise Refusal("this harness would get no tools; pass --env.taskset.task.mcp true")

    async def finalize(self, trace: vf.Trace) -> None:
        # The state is not saved with a trace, and a saved trace can be scored again.
        if self.config.mcp:
            trace.info["served_calls"] = trace.state.calls

    @vf.stop
    async def turn_limit(self, trace: vf.Trace) -> bool:
        most = self.config.max_model_calls or allowance(self.bundle.reference_length)
        return bool(trace.num_turns >= most)

    @vf.reward
    async def strict(self, trace: vf.Trace) -> dict[str, float]:
        """The strict pass, and any shaping as a term of its own. An instrument failure is an error."""
        turns = _turns(trace)
        if "served_calls" in trace.info:
            turns = _served_turns(self.bundle, trace, turns)
        rollout = Rollout(self.bundle, sys.maxsize)
        for turn in turns:
            rollout.play(turn)
        verdict = rollout.verdict(_ending(trace))
        trace.info["verdict"] = msgspec.to_builtins(verdict)
        strict = reward(verdict)
        trace.record_metrics(
            {
                "leaky": verdict.leaky_pass,
                "progress": verdict.progress,
                "calls": verdict.calls,
                "wasted_calls": verdict.wasted_calls,
            }
        )
        shape: dict[str, Any] = self.config.model_dump(include={"partial_credit", "waste_cost"})
        shaping = {"shaping": reward(verdict, **shape) - strict} if any(shape.values()) else {}
        return {"strict": strict} | shaping


def plays_in_process(harness: vf.HarnessConfig | None) -> bool:
    """Whether `harness` is the taskset's own, as it is by default."""
    return harness is None or harness.id.replace("_", "-") == TASKSET_ID


def _ending(trace: vf.Trace) -> Finding | None:
    """What ended the episode, where no turn shows it."""
    if trace.is_timeout:
        return Finding("wall_timeout", trace.stop_condition)
    if said := trace.info.get("unparsed_call"):
        return Finding("malformed_call", f"wrote a call that the server could not parse ({said})", clause=1)
    return None


def _turns(trace: vf.Trace) -> list[Turn]:
    """What the model said, without the seeded history."""
    replies = [(trace.nodes[call.node].message, call) for call in trace.calls if call.node is not None]
    return [
        Turn(
            reply.content or "",
            tuple(Call(made.name, made.arguments) for made in reply.tool_calls or ()),
            call.finish_reason,
            reasoning=reply.reasoning_content or "",
        )
        for reply, call in replies
    ]


def _served_turns(bundle: Bundle, trace: vf.Trace, turns: list[Turn]) -> list[Turn]:
    """The episode under another harness, which may rename the tools and have some of its own.

    So the server's record says what was done. To it are added the calls too malformed for a harness to
    pass on, which had no effect, and the closing reply.
    """
    from poisson_tasks.serving import ServedEpisode

    served = ServedEpisode(bundle, sys.maxsize)
    for name, arguments in trace.info["served_calls"]:
        served.call(name, json.loads(arguments))
    offered = {tool.name for tool in trace.tools}
    objects = {tool.name for tool in trace.tools if tool.type == "function"}
    malformed = [
        Turn(calls=(call,))
        for turn in turns
        for call in turn.calls
        if call.name not in offered or (call.name in objects and parse_arguments(call.arguments) is None)
    ]
    closing = [turn for turn in turns[-1:] if not turn.calls]
    if closing and served.rollout.ended_with_reply:
        closing = [Turn(f"{served.turns[-1].content}\n{closing[0].content}")]
    return [*served.turns, *malformed, *closing]
