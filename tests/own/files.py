"""Small tool files, built in place."""

import json

from poisson_tasks.own import read_tools

TEXT = {"type": "string"}
NUMBER = {"type": "integer"}


def obj(*required, **properties):
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


def function(name, parameters=None, **more):
    return {"name": name, "description": f"Do {name}.", "parameters": parameters or obj(), **more}


def read(data, **options):
    return read_tools(data if isinstance(data, bytes) else json.dumps(data).encode(), name="set", **options)


def tool_of(parameters, **more):
    (tool,) = read([function("act", parameters, **more)]).toolset.tools
    return tool


def json_of(schema):
    return {"content": {"application/json": {"schema": schema}}}


def api(paths, **schemas):
    return {"openapi": "3.0.3", "paths": paths, "components": {"schemas": schemas}}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}
