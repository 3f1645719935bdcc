"""OpenAPI 3 and Swagger 2.0: each operation is a tool, and its method gives its effect."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from poisson_plugins.sources.openapi.operation import Operation, mapping, operations_of
from poisson_tasks import Refusal, hookimpl
from poisson_tasks.bundle import Idiom
from poisson_tasks.own import Definition, Link, Refused, ToolSource

if TYPE_CHECKING:
    from poisson_tasks.own import Document


class OpenApi(ToolSource):
    name = "openapi"
    reads = "an OpenAPI or Swagger document"
    idiom = Idiom(failure='{"status":$code,"error":"$status","message":$message}')
    shares_schemas = True

    def recognises(self, data: Any) -> bool:
        return isinstance(data, dict) and ("openapi" in data or "swagger" in data)

    def read(self, document: Document) -> Iterator[Definition | Refused | Link]:
        paths = mapping(document.follow(mapping(document.data).get("paths")))
        names: dict[tuple[str, str], str] = {}
        operations = []
        for path in (path for path in paths if not path.startswith("x-")):
            try:
                item = mapping(document.follow(paths[path]))
            except Refusal as refusal:
                yield Refused(path, str(refusal))
                continue
            for method, fields in operations_of(item).items():
                name = f"{method.upper()} {path}"
                try:
                    operation = Operation(document, path, method, item, fields)
                    name = operation.name
                    yield operation.definition()
                except Refusal as refusal:
                    yield Refused(name, str(refusal))
                else:
                    names[path, method] = name
                    operations.append(operation)
        for operation in operations:
            yield from operation.links(names)


@hookimpl
def poisson_tool_sources() -> list[ToolSource]:
    return [OpenApi()]
