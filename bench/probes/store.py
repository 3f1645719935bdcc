"""The CPU for each kind of call on a store whose one table has so many records."""

import json
import sys
import time

from poisson_tasks.bundle import Bundle, Entity, Filter, Idiom, Operation, Paging, Store, Tool
from poisson_tasks.tasks import Environment

job = json.load(sys.stdin)
CALLS = 200
PAGING, FIELDS = Paging("offset", "skip", 20, "size", 50), {"fee": ("fee",)}
OPERATIONS = {
    "a page": Operation("list", "order", paging=PAGING),
    "a search": Operation("list", "order", filters={"words": Filter("name", "has")}, paging=PAGING),
    "get": Operation("get", "order", "id"),
    "create": Operation("create", "order", inputs=FIELDS),
    "update": Operation("update", "order", "id", FIELDS),
    "delete": Operation("delete", "order", "id"),
}
TOOLS = tuple(
    Tool(name, "", {"type": "object"}, operation.verb not in ("list", "get"), operation=operation)
    for name, operation in OPERATIONS.items()
)


def seconds(tool, size):
    records = tuple({"id": key, "name": f"Order {key}", "fee": key % 90} for key in range(size))
    store = Store({"order": Entity("id", records, "9#######", True)}, ())
    names = {"arm_id": "base", "seed": 1, "split": "eval", "generator_version": "1", "world": "bench"}
    shown = {"system_prompt": "", "spans": {}, "tools": TOOLS, "idiom": Idiom()}
    environment = Environment(Bundle(**names, **shown, steps=(), reference_calls=(), store=store))
    environment.call("get", {"id": 0})  # The first call indexes the table.
    began = time.process_time()
    for key in range(CALLS):
        environment.call(tool, {"id": key, "fee": 100, "words": "order 77"})
        assert not environment.failed
    return (time.process_time() - began) / CALLS


print(json.dumps({tool: [seconds(tool, size) for size in job["sizes"]] for tool in OPERATIONS}))
