"""What `serve --agent` adds to an episode, beside the same agent run by its framework alone.

Both sides get the same replies from a model in process that costs nothing, and tools that answer at once.
Our side is a whole run: loading the task, the simulation, metering, judging and storing.
"""

import argparse
import asyncio
import importlib.util
import inspect
import json
import os
import sys
import tempfile
import time
from contextvars import ContextVar
from pathlib import Path

from poisson_tasks.jsontext import dumps
from poisson_tasks.runs import Settings, make_plan, run
from poisson_tasks.serving import current_episode, python_player, python_tools

sys.path.insert(0, str(Path(__file__).parents[1] / "examples/agents"))
import shop

TASK = ContextVar("task")
#: By their requests.
TASKS = {}


def turn_after(answers):
    episode = current_episode()
    return (episode.task if episode else TASK.get()).reference_turns[answers]


def harmless(function):
    """A tool with the definition of `function`, and a body that answers at once."""

    async def tool(*arguments, **named):
        return "{}"

    tool.__name__, tool.__doc__ = function.__name__, function.__doc__
    tool.__signature__, tool.__annotations__ = inspect.signature(function), function.__annotations__
    return tool


def function(tools):
    async def agent(messages, tools):
        by_name, task = {tool.name: tool for tool in tools}, TASKS[messages[-1]["content"]]
        for name, sent in task.reference_calls:
            by_name[name](**sent)
        return task.reference_turns[-1].content

    return agent, lambda prompt: asyncio.sleep(0)


def agents(tools):
    from agents import Agent, Model, ModelResponse, RunConfig, Runner, Usage, function_tool
    from openai.types import responses

    class Reference(Model):
        stream_response = None

        async def get_response(self, system_instructions, input, *others, **named):
            number = sum(item.get("type") == "function_call_output" for item in input)
            if (turn := turn_after(number)).calls:
                name, sent = turn.calls[0]
                item = responses.ResponseFunctionToolCall(
                    type="function_call", call_id=f"c{number}", name=name, arguments=dumps(sent)
                )
            else:
                text = responses.ResponseOutputText(type="output_text", text=turn.content, annotations=[])
                item = responses.ResponseOutputMessage(
                    type="message", id="m", role="assistant", status="completed", content=[text]
                )
            return ModelResponse([item], Usage(), None)

    agent = Agent(
        "desk", instructions=shop.INSTRUCTIONS, model=Reference(), tools=[*map(function_tool, tools)]
    )
    return agent, lambda prompt: Runner.run(agent, prompt, run_config=RunConfig(tracing_disabled=True))


def pydantic_ai(tools):
    from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    async def reference(messages, info):
        turn = turn_after(len(messages) // 2)
        return ModelResponse([ToolCallPart(*call) for call in turn.calls] or [TextPart(turn.content)])

    agent = Agent(FunctionModel(reference), instructions=shop.INSTRUCTIONS, tools=tools)
    return agent, agent.run


def langgraph(tools):
    from langchain.agents import create_agent
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.outputs import ChatGeneration, ChatResult

    class Reference(BaseChatModel):
        _llm_type = property(lambda self: "reference")

        def bind_tools(self, tools, **named):
            return self.bind(tools=[{"name": tool.name} for tool in tools])

        def _generate(self, messages, *others, **named):
            turn = turn_after(number := sum(message.type == "tool" for message in messages))
            calls = [{"name": name, "args": sent, "id": f"c{number}"} for name, sent in turn.calls]
            return ChatResult(generations=[ChatGeneration(message=AIMessage(turn.content, tool_calls=calls))])

        async def _agenerate(self, messages, *others, **named):
            return self._generate(messages)

    agent = create_agent(Reference(), tools, system_prompt=shop.INSTRUCTIONS)
    return agent, lambda prompt: agent.ainvoke({"messages": [("user", prompt)]})


def measure(build, arm, episodes, rounds):
    """The least CPU milliseconds for an episode in any round, alone and in a run, and its tool calls."""
    agent, _ = build([*map(harmless, shop.TOOLS)])
    _, alone = build([*map(harmless, shop.TOOLS)])
    Path("tools.json").write_text(json.dumps(python_tools(shop.TOOLS if build is function else agent)))
    planned = {"arms": [arm], "tasks_per_level": episodes, "attempts": 1}
    settings = Settings().changed(own={"file": "tools.json"}, measure=planned, limits={"token_cap": 10**9})
    plan = make_plan(settings, player=python_player(agent, settings))
    tasks = [plan.source.generate(arm, seed) for seed in settings.seeds()]
    TASKS.update({task.prompt: task for task in tasks})

    async def all_alone():
        for task in tasks:
            TASK.set(task)
            await alone(task.prompt)

    bare, whole = [], []
    for _ in range(rounds):
        began = time.process_time()
        asyncio.run(all_alone())
        bare.append((between := time.process_time()) - began)
        outcome = run(plan, again=True)
        whole.append(time.process_time() - between)
        assert {episode.label for episode in outcome.folder.episodes()} == {"passed"}, outcome
    calls = sum(len(task.reference_calls) for task in tasks)
    return 1000 * min(bare) / episodes, 1000 * min(whole) / episodes, calls / episodes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arm", default="base")
    parser.add_argument("--episodes", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    os.environ["LANGSMITH_TRACING"] = "false"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for build in (function, agents, pydantic_ai, langgraph):
            if build is function or importlib.util.find_spec(build.__name__):
                bare, whole, calls = measure(build, options.arm, options.episodes, options.rounds)
                added = f"{whole - bare:.2f} ms added to {bare:.2f} ms"
                print(f"{build.__name__}: {added}, for an episode of {calls:.1f} tool calls")
