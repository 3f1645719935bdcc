"""Write tasks as plain JSON Lines: what the model is shown, and what its right calls are told."""

import json
import sys
from pathlib import Path

from poisson_tasks.jsontext import encode
from poisson_tasks.tasks import generate

job, path = json.load(sys.stdin), Path("scripts.jsonl").absolute()
with path.open("wb") as file:
    for seed in range(job["first"], job["first"] + job["count"]):
        task = generate(job["arm"], seed)
        shown = {"messages": task.messages(), "tools": [tool.definition() for tool in task.tools]}
        file.write(encode(shown | {"answers": task.reference_observations}) + b"\n")
print(json.dumps(str(path)))
