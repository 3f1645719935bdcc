"""Tasks for a second of CPU, for each arm that a tool file can carry."""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path

from poisson_tasks import Refusal
from poisson_tasks.own import load_toolset
from poisson_tasks.tasks import TaskSource

job, rates = json.load(sys.stdin), {}
source = TaskSource(load_toolset(Path(job["file"])))
for arm in job["arms"]:
    with suppress(Refusal):
        source.generate(arm, job["seed"])  # It may load the tokenizer.
        began = time.process_time()
        for step in range(job["count"]):
            source.generate(arm, job["seed"] + 1 + step)
        rates[arm] = job["count"] / (time.process_time() - began)
print(json.dumps(rates))
