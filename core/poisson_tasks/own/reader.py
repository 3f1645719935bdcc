"""A tool source, or reader: a plugin that finds the tools in one format of file.

A reader only says where things are. Resolving `$ref`s, normalising schemas and mending names are done
for every format alike.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from poisson_tasks.bundle import Idiom
from poisson_tasks.errors import Refusal
from poisson_tasks.own.toolset import Effect

if TYPE_CHECKING:
    from poisson_tasks.own.parsing.document import Document


class Definition(NamedTuple):
    """A tool as its file gives it. Schemas may be in any dialect, and may hold `$ref`s."""

    name: str
    description: str = ""
    #: None means that it takes no arguments.
    parameters: Any = None
    output: Any = None
    effect: Effect = "unknown"
    summary: str = ""
    #: A request body. Its properties join the parameters, or else it becomes the parameter "body".
    body: Any = None
    body_required: bool = True
    #: The method and the path, as in "POST /orders/{id}/cancel", where the format has them.
    route: str = ""


class Refused(NamedTuple):
    """A tool that cannot be used, and why, in one line."""

    name: str
    reason: str


class Link(NamedTuple):
    """A flow that the file declares. `pointer` is a JSON pointer into the answer of `source`."""

    source: str
    pointer: str
    target: str
    parameter: str


class Note(NamedTuple):
    """A line for the summary, on something in the file that the user should know."""

    text: str


class ToolSource(ABC):
    """Subclass this, set the attributes, and offer an instance from `poisson_tool_sources`."""

    #: What `--own-format` calls it.
    name: str
    #: What it reads, as in "an OpenAPI document".
    reads: str = ""
    #: How a failed call is answered.
    idiom: Idiom = Idiom()
    #: Whether "#" in a `$ref` is the file, as in OpenAPI. Otherwise each schema is its own root.
    shares_schemas: bool = False
    #: Whether its shape is so plain that any other reader that recognises a file is preferred.
    fallback: bool = False
    #: Whether it has a `list_server` and a `list_url`.
    lists_servers: bool = False

    @abstractmethod
    def recognises(self, data: Any) -> bool:
        """Whether `data`, which may be any JSON value, has this format's shape."""

    @abstractmethod
    def read(self, document: Document) -> Iterable[Definition | Refused | Link | Note]:
        """What the file holds, in any order. Raise `Refusal` only if none of it can be read."""

    def list_server(self, command: str, timeout: float) -> Any:
        """The content of a file that lists the tools of the server that `command` starts."""
        raise NotImplementedError

    def list_url(self, url: str, token: str, timeout: float) -> Any:
        """`list_server` for a server that is running at `url`. `token` may be empty."""
        raise Refusal(f"the format {self.name} cannot list the tools at an address; give a tool file")


def text_at(holder: Any, *keys: str) -> str:
    """The first text that `holder` has under one of `keys`, trimmed, or "" if it has none."""
    values = map(holder.get, keys) if isinstance(holder, dict) else ()
    return next((value.strip() for value in values if isinstance(value, str) and value.strip()), "")
