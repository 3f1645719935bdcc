"""An Inspect task: a solver that drives a `Rollout`, and a scorer that replays the sample's messages."""

from functools import cache
from pathlib import Path

import msgspec
from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, grouped, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

from poisson_plugins.exporters.inspect.messages import from_inspect, to_inspect, told_after, tool_info
from poisson_plugins.exporters.taskfile import TaskFile
from poisson_tasks.outcomes import describe
from poisson_tasks.tasks import Rollout

#: Inspect's stop reason for a conversation that outgrew the model's context. It comes with no reply.
_OVERFLOW = "model_length"
_tasks_in = cache(TaskFile)


def task_of(folder: Path, max_model_calls: int | None = None) -> Task:
    """The tasks of an export's folder, a sample each. A log names them, and holds none of their answers."""
    tasks = _tasks_in(str(folder))
    samples = [
        Sample(
            to_inspect(tasks[entry.task_id].messages()),
            id=f"{entry.arm_id} seed {entry.seed}",
            target="passed",
            metadata={"task_id": entry.task_id, "arm": entry.arm_id, "seed": entry.seed},
        )
        for entry in tasks.entries
    ]
    return Task(
        samples, solver=play(str(folder), max_model_calls), scorer=strict(str(folder), max_model_calls)
    )


@solver
def play(folder: str, max_model_calls: int | None) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        rollout = Rollout(_tasks_in(folder)[state.metadata["task_id"]], max_model_calls)
        # Inspect's own tool loop would answer a bad call itself, and has no user who talks back.
        tools = [*map(tool_info, rollout.task.tools)]
        while not rollout.done:
            state.output = await get_model().generate(state.messages, tools)
            if state.output.stop_reason == _OVERFLOW:
                break
            reply = state.output.message
            state.messages.extend([reply, *told_after(reply, rollout.step(from_inspect(reply)))])
        return state

    return solve


@scorer(metrics=[accuracy(), stderr(), grouped(accuracy(), "arm", all=False)])
def strict(folder: str, max_model_calls: int | None) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        rollout = Rollout(_tasks_in(folder)[state.metadata["task_id"]], max_model_calls)
        for message in state.messages[len(rollout.messages) :]:
            if message.role == "assistant" and not rollout.done:
                rollout.step(from_inspect(message))
        verdict = rollout.verdict()
        overflowed = not rollout.done and state.output.choices and state.output.stop_reason == _OVERFLOW
        if overflowed and not rollout.has_failed and not verdict.wasted_calls:
            return Score.unscored(explanation="The task does not fit in the model's context.")
        return Score(
            value=CORRECT if verdict.strict_pass else INCORRECT,
            answer=verdict.strict_label,
            explanation="\n\n".join([describe(verdict.strict_label), *map(str, verdict.findings)]),
            metadata=msgspec.to_builtins(verdict),
        )

    return score
