"""The wall time of playing the plan in this folder, once it is made and aiohttp is imported."""

import time

import aiohttp  # noqa: F401

from poisson_tasks.runs import load_settings, make_plan, run

plan = make_plan(load_settings())
began = time.perf_counter()
assert run(plan).complete
print(time.perf_counter() - began)
