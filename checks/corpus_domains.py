"""Measure inference against a known answer: write drawn domains as OpenAPI and MCP, and read them back."""

import argparse
import json
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from poisson_tasks.bundle import Bundle, Tool
from poisson_tasks.knobs.worlds import world_that_takes
from poisson_tasks.own import read_tools
from poisson_tasks.schemas import gist
from poisson_tasks.tasks import generate

LEAST_SHARE = 0.9
METHODS = {
    "list": "get",
    "get": "get",
    "create": "post",
    "update": "patch",
    "delete": "delete",
    "act": "post",
}


def as_mcp(tools: list[Tool]) -> Any:
    return {
        "tools": [{"name": t.name, "description": t.description, "inputSchema": t.parameters} for t in tools]
    }


def as_openapi(tools: list[Tool]) -> Any:
    paths: dict[str, dict[str, Any]] = {}
    plurals = {
        t.operation.entity: t.description[5:].partition(",")[0] for t in tools if t.operation.verb == "list"
    }
    for tool in tools:
        verb, entity, key = tool.operation.verb, tool.operation.entity, tool.operation.key
        path = "/" + plurals.get(entity, f"{entity}s").replace(" ", "-") + f"/{{{key}}}" * bool(key)
        path += f"/{tool.name}" * (verb == "act")
        properties = dict(tool.parameters["properties"])
        parameters = [{"name": key, "in": "path", "schema": properties.pop(key)}] if key else []
        operation = {"operationId": tool.name, "description": tool.description, "parameters": parameters}
        if not tool.writes:
            parameters += [{"name": name, "in": "query", "schema": each} for name, each in properties.items()]
        elif properties:
            required = [name for name in tool.parameters.get("required", ()) if name != key]
            schema = {"type": "object", "properties": properties, "required": required}
            operation["requestBody"] = {"content": {"application/json": {"schema": schema}}}
        paths.setdefault(path, {})[METHODS[verb]] = operation
    return {"openapi": "3.1.0", "paths": paths}


def compared(task: Bundle, document: Any, tally: Counter[str]) -> Iterator[str]:
    """Each thing that was not recovered."""
    toolset = read_tools(json.dumps(document).encode(), name="drawn").toolset
    uses = tomllib.loads(world_that_takes("tools").tools_file(toolset))["tool"]
    for tool in task.tools:
        operation, use = tool.operation, uses[tool.name]
        found = use["does"], use.get("entity"), use.get("key", "")
        is_right = found == (operation.verb, gist(operation.entity), operation.key)
        tally.update(operations=1, operations_found=is_right)
        yield from [] if is_right else [f"{tool.name}: {found}"]
        references = task.store.entities[operation.entity].references if operation.verb == "create" else {}
        for field in references.keys() & operation.inputs.keys():
            entity = use.get("refers", {}).get(".".join(operation.inputs[field]))
            tally.update(references=1, references_found=entity == gist(references[field].entity))
            yield from [] if entity == gist(references[field].entity) else [f"{tool.name}.{field}: {entity}"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--domains", type=int, default=100, help="how many are drawn")
    count, shares = parser.parse_args().domains, []
    tasks = [generate("block:k64", seed, world="records") for seed in range(1, count + 1)]
    for name, write in (("OpenAPI", as_openapi), ("MCP", as_mcp)):
        tally = Counter[str]()
        misses = [miss for task in tasks for miss in compared(task, write(list(task.tools)), tally)]
        for kind in ("operations", "references"):
            shares.append(tally[f"{kind}_found"] / (tally[kind] or 1))
            print(
                f"{name}: {tally[f'{kind}_found']:,} of {tally[kind]:,} {kind} recovered ({shares[-1]:.1%})"
            )
        print(*(f"  {miss}" for miss in misses[:: len(misses) // 12 + 1]), sep="\n")
    return int(min(shares) < LEAST_SHARE)


if __name__ == "__main__":
    sys.exit(main())
