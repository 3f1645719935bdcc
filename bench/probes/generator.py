"""The CPU for a task of each arm, and for a verdict. It uses only calls that the original has too."""

import json
import sys
import time

from poisson_tasks.arms import arm_from_id
from poisson_tasks.tasks import FormatSpec, Turn, generate, verify

job = json.load(sys.stdin)


def cpu_for_each(call):
    """After one call that is not timed, since it may load the tokenizer."""
    call(job["seed"])
    began, made = time.process_time(), 0
    while (spent := time.process_time() - began) < job["seconds"]:
        made += 1
        call(job["seed"] + made)
    return spent / made


def shown(task):
    """What a model reads, but for seeded history, whose length is the dial's level."""
    # The original's tools are such mappings already.
    tools = [tool if isinstance(tool, dict) else tool.definition()["function"] for tool in task.tools]
    # With history, its prompt is the whole conversation.
    request = task.prompt if isinstance(task.prompt, str) else task.prompt[-1]["content"]
    return [task.system_prompt, request, json.dumps(tools, default=dict, separators=(",", ":"))]


def episode(task):
    return task, (
        *(Turn("", (call,), "tool_calls") for call in task.reference_calls),
        Turn("Done.", (), "stop"),
    )


found = {"generate": {}, "shown": {}}
for id in job["arms"]:
    arm = arm_from_id(id)
    found["generate"][id] = cpu_for_each(lambda seed, arm=arm: generate(arm, seed))
    found["shown"][id] = [shown(generate(arm, job["seed"] + step)) for step in range(job["samples"])]
episodes = [episode(generate(arm_from_id(job["judged"]), job["seed"] + step)) for step in range(100)]
direct = FormatSpec("direct", ())
assert verify(*episodes[0], True, False, direct).label == "passed"
found["verify"] = cpu_for_each(lambda seed: verify(*episodes[seed % len(episodes)], True, False, direct))
print(json.dumps(found))
