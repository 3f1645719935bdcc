"""A reader of OpenRPC documents, which describe JSON-RPC services. Each method is a tool.

pip install ./examples/plugins/reader
poisson-tasks init --own-file examples/plugins/reader/library.json
"""

from poisson_tasks import Refusal, hookimpl
from poisson_tasks.bundle import Idiom
from poisson_tasks.own import Definition, Refused, ToolSource, text_at


class OpenRpc(ToolSource):
    name = "openrpc"
    reads = "an OpenRPC document"
    idiom = Idiom(failure='{"jsonrpc":"2.0","error":{"code":-32000,"message":$message}}')
    shares_schemas = True

    def recognises(self, data):
        return isinstance(data, dict) and "openrpc" in data

    def read(self, document):
        for method in document.data["methods"]:
            try:
                yield definition(document, document.follow(method))
            except Refusal as refusal:
                yield Refused(text_at(method, "name", "$ref"), str(refusal))


def definition(document, method):
    params = [document.follow(param) for param in method["params"]]
    return Definition(
        name=method["name"],
        description=text_at(method, "description"),
        summary=text_at(method, "summary"),
        parameters={
            "properties": {param["name"]: param["schema"] for param in params},
            "required": [param["name"] for param in params if param.get("required")],
        },
        output=document.follow(method.get("result", {})).get("schema"),
    )


@hookimpl
def poisson_tool_sources():
    return [OpenRpc()]
