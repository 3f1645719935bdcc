"""Serve the stand-in until interrupted. The first line printed is its base URL."""

import argparse
import contextlib
import threading

from poisson_tasks.runs import load_settings
from tests.standin import StandIn

parser = argparse.ArgumentParser("python -m tests.standin", description=__doc__)
parser.add_argument("--port", type=int, default=0, help="default: any free one")
parser.add_argument("--delay", type=float, default=0, help="seconds that each call takes")
parser.add_argument("--key", help="refuse any other key")
parser.add_argument("--config", help="a tasks.toml whose tasks it should know, as it must for own tools")
options = parser.parse_args()

tasks = []
if options.config:
    settings = load_settings(options.config)
    source = settings.task_source()
    tasks = [source.generate(arm, seed) for arm in settings.arms() for seed in settings.seeds()]

with StandIn(tasks=tasks, delay=options.delay, key=options.key, port=options.port, record=False) as server:
    print(server.url, flush=True)
    with contextlib.suppress(KeyboardInterrupt):
        threading.Event().wait()
