"""One operation as a tool: its parameters and its body as arguments, and its success as the answer."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from poisson_tasks import Refusal
from poisson_tasks.own import Definition, Link, text_at

if TYPE_CHECKING:
    from poisson_tasks.own import Document

_METHODS = ("get", "head", "options", "trace", "query", "post", "put", "patch", "delete")
#: The methods that HTTP and WebDAV define as safe.
_READS = ("get", "head", "options", "trace", "query", "propfind", "report", "search")

#: Where an argument can be sent. Of two with one name, the earlier keeps it.
_PLACES = ("path", "query", "querystring", "formdata", "header")
#: A query string that says no more than this is a parameter for each property.
_FLAT = {"type", "properties", "required", "title", "description", "example", "examples"}
#: An HTTP client sets these, so a model is never asked to.
_CLIENT_HEADERS = {"accept", "authorization", "content-length", "content-type", "user-agent"}
_MEDIA = ("application/json", "merge-patch+json", "json", "x-www-form-urlencoded", "multipart/", "*/*")
_FROM_BODY = re.compile(r"\{?\$response\.body#(.*?)\}?")


def mapping(value: Any) -> dict[str, Any]:
    """`value` if it is an object, and an empty one otherwise."""
    return value if isinstance(value, dict) else {}


def operations_of(item: dict[str, Any]) -> dict[str, Any]:
    """The operations of a path, by method in lower case."""
    others = mapping(item.get("x-oai-additionalOperations")) | mapping(item.get("additionalOperations"))
    usual = {method: item[method] for method in _METHODS if method in item}
    return {method.lower(): fields for method, fields in others.items()} | usual


class Operation:
    def __init__(self, document: Document, path: str, method: str, item: dict[str, Any], fields: Any) -> None:
        self.document, self.path, self.method, self.item = document, path, method, item
        self.fields = self._object(fields)
        words = re.findall(r"\w+", re.sub(r"\{(.*?)\}", r"by_\1", path))
        self.name = text_at(self.fields, "operationId") or "_".join([method, *words])

    def definition(self) -> Definition:
        parameters = self._parameters()
        body, required = self._body(parameters)
        return Definition(
            self.name,
            self._text("description"),
            self._arguments(parameters),
            self._output(),
            "read" if self.method in _READS else "write",
            self._text("summary"),
            body,
            required,
            f"{self.method.upper()} {self.path}",
        )

    def links(self, names: dict[tuple[str, str], str]) -> Iterator[Link]:
        """The links that pass on a field of the answer. `names` are the tools' by path and method."""
        for given in mapping(self._success().get("links")).values():
            try:
                link = self._object(given)
            except Refusal:
                continue
            pointer = unquote(text_at(link, "operationRef")).replace("/additionalOperations/", "/")
            *_, path, method = ["", *pointer.split("/")]
            path = path.replace("~1", "/").replace("~0", "~")
            target = text_at(link, "operationId") or names.get((path, method.lower()), f"{method} {path}")
            for name, value in (mapping(link.get("requestBody")) | mapping(link.get("parameters"))).items():
                if isinstance(value, str) and (found := _FROM_BODY.fullmatch(value)):
                    yield Link(self.name, found[1], target, re.sub(r"^(path|query|header)\.", "", name))

    def _object(self, value: Any) -> dict[str, Any]:
        return mapping(self.document.follow(value))

    def _text(self, key: str) -> str:
        """The operation's summary or description, which may be given by `$ref`."""
        return text_at({key: self.document.follow(self.fields.get(key))}, key)

    def _parameters(self) -> dict[tuple[str, str], dict[str, Any]]:
        """By place and name. The operation's own replace those of its path."""
        lists = [self.document.follow(holder.get("parameters")) for holder in (self.item, self.fields)]
        if any(given and not isinstance(given, list) for given in lists):
            raise Refusal("its parameters are not a list; give each as an item with `name` and `in`")
        listed = [each for given in lists for one in given or () for each in self._spread(self._object(one))]
        undeclared = [
            {"in": "path", "name": name, "type": "string"} for name in re.findall(r"\{([\w.-]+)\}", self.path)
        ]
        found = {(text_at(one, "in").lower(), text_at(one, "name")): one for one in undeclared + listed}
        for place, name in found:
            if name and place not in (*_PLACES, "body", "cookie"):
                raise Refusal(
                    f"its parameter {name} is in {place or 'no place'!r}; set `in` to query, path or header"
                )
        return {
            (place, name): one
            for (place, name), one in found.items()
            if name and (place != "header" or name.lower() not in _CLIENT_HEADERS)
        }

    def _spread(self, parameter: dict[str, Any]) -> list[dict[str, Any]]:
        """`parameter`, or if it is a whole query string of plain fields, one for each of them."""
        if parameter.get("in") != "querystring":
            return [parameter]
        schema = self._object(self._media(parameter).get("schema"))
        rules = {key for key in schema if schema[key] is not False and not key.startswith("x-")}
        if not _FLAT.issuperset(rules) or not (fields := self._object(schema.get("properties"))):
            return [{"name": "query"} | parameter]
        required = schema["required"] if isinstance(schema.get("required"), list) else []
        return [
            {"in": "query", "name": name, "schema": field, "required": name in required}
            for name, field in fields.items()
        ]

    def _arguments(self, parameters: dict[tuple[str, str], dict[str, Any]]) -> dict[str, Any]:
        properties: dict[str, Any] = {}
        required = []
        for wanted in _PLACES:
            for (place, name), parameter in parameters.items():
                if place == wanted:
                    while name in properties:
                        name = f"{place}_{name}"
                    properties[name] = self._parameter_schema(parameter)
                    if place == "path" or parameter.get("required") is True:
                        required.append(name)
        return {"type": "object", "properties": properties, "required": required}

    def _parameter_schema(self, parameter: dict[str, Any]) -> dict[str, Any]:
        schema = parameter.get("schema") or self._media(parameter).get("schema")
        if schema is None:
            # Swagger writes the schema's keywords on the parameter itself.
            schema = {key: value for key, value in parameter.items() if key not in ("required", "examples")}
        notes = {key: parameter[key] for key in ("description", "deprecated") if key in parameter}
        examples = [parameter.get("example", parameter.get("x-example"))]
        with suppress(Refusal):
            examples += [
                self._object(one).get("value") for one in mapping(parameter.get("examples")).values()
            ]
        # The parameter is sent even if the schema that it shares with an answer is read-only.
        return {
            "allOf": [schema],
            "examples": [one for one in examples if one is not None],
            "readOnly": False,
        } | notes

    def _body(self, parameters: dict[tuple[str, str], dict[str, Any]]) -> tuple[Any, bool]:
        """The body's schema, if there is a body, and whether it must be sent."""
        older = [parameter for (place, _), parameter in parameters.items() if place == "body"]
        body = older[0] if older else self._object(self.fields.get("requestBody"))
        schema = body.get("schema", self._media(body).get("schema"))
        if schema is None:
            schema = self._unstated_schema(body)
        described = {"allOf": [{"description": body.get("description")}, schema]}
        return None if schema is None else described, body.get("required") is True

    def _unstated_schema(self, body: dict[str, Any]) -> dict[str, Any] | None:
        """What can be told of a body that has no `schema`. None if nothing shows that there is one."""
        content = {kind: self._object(media) for kind, media in mapping(body.get("content")).items()}
        if items := [media["itemSchema"] for media in content.values() if "itemSchema" in media]:
            return {"type": "array", "items": items[0]}
        if any("json" not in kind for kind in content):
            return {"type": "string"}
        examples = [media["example"] for media in content.values() if media.get("example")]
        return {"examples": examples} if examples or body.get("required") is True else None

    def _media(self, holder: dict[str, Any]) -> dict[str, Any]:
        """Of the media types that have a schema, the one most like JSON."""
        content = {kind: self._object(media) for kind, media in mapping(holder.get("content")).items()}
        kinds = [kind for kind, media in content.items() if "schema" in media]
        liked = (kind for wanted in _MEDIA for kind in kinds if wanted in kind)
        return content[next(liked, kinds[0])] if kinds else {}

    def _success(self) -> dict[str, Any]:
        """The first successful response. A tool is usable without one, so a broken `$ref` is passed over."""
        with suppress(Refusal):
            responses = self._object(self.fields.get("responses"))
            codes = [code for code in responses if code.startswith("2")]
            if codes or responses.keys() == {"default"}:
                return self._object(responses[min(codes, default="default")])
        return {}

    def _output(self) -> Any:
        response = self._success()
        return response.get("schema", self._media(response).get("schema"))
