"""The same episodes in Inspect AI. Its tools only recite their answers, and its scorer only reads the end."""

import json
import sys
import time
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, get_model
from inspect_ai.scorer import includes
from inspect_ai.solver import solver
from inspect_ai.tool import ToolDef, ToolParams

job = json.load(sys.stdin)
tasks = [json.loads(line) for line in Path(job["tasks"]).read_text().splitlines()]


@solver
def with_its_tools():
    async def solve(state, generate):
        task = tasks[state.sample_id - 1]
        answers = iter(task["answers"])

        def tool(name, description, parameters):
            async def recite(record_id: str = "", token: str = "") -> str:
                return next(answers)

            for key, schema in parameters["properties"].items():
                schema.setdefault("description", key)  # Inspect insists on one.
            return ToolDef(recite, name, description, ToolParams(**parameters)).as_tool()

        state.tools = [tool(**definition["function"]) for definition in task["tools"]]
        return await generate(state)

    return solve


def sample(number, task):
    system, user = (message["content"] for message in task["messages"])
    return Sample(
        [ChatMessageSystem(content=system), ChatMessageUser(content=user)], target="Done.", id=number
    )


began = time.process_time()
(log,) = inspect_ai.eval(
    inspect_ai.Task(
        [sample(*pair) for pair in enumerate(tasks, 1)], solver=with_its_tools(), scorer=includes()
    ),
    model=get_model("openai-api/local/stand-in", base_url=job["url"], api_key="none"),
    max_connections=job["at_once"],
    display="none",
    log_dir="logs",
)
cpu = time.process_time() - began
assert log.status == "success", log.error
print(json.dumps({"cpu": cpu, "passed": round(log.results.scores[0].metrics["accuracy"].value * len(tasks))}))
