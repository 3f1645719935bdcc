"""The CPU for reading each tool file, and its usable tools. It uses only calls that the original has too."""

import json
import sys
import time
from pathlib import Path

from poisson_tasks.own import read_tools

job, found = json.load(sys.stdin), {}
for file in job["files"]:
    source = Path(file).read_bytes() if job.get("as_bytes") else Path(file)
    began = time.process_time()
    try:
        tools = len(read_tools(source, name="tools").toolset.tools)
    except ValueError:
        tools = 0
    found[file] = {"cpu": time.process_time() - began, "tools": tools}
print(json.dumps(found))
