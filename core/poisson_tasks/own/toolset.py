"""A team's tools as plain data: what the readers make of a file, and what tasks are built from.

Tools are sorted by name and the keys of every schema are in a fixed order, so nothing here shows how
the file was laid out. Tools share parts of their schemas, so treat every field as read-only.
"""

from __future__ import annotations

from functools import cached_property
from typing import Literal

from msgspec import Struct

from poisson_tasks.bundle import Idiom, Schema
from poisson_tasks.errors import Refusal, suggest
from poisson_tasks.text import brief

#: What a tool does to the data behind it, as far as is known.
Effect = Literal["read", "write", "unknown"]
#: A place in an answer: property names, with 0 for the first item of a list.
FieldPath = tuple[str | int, ...]


class OwnTool(Struct, frozen=True, kw_only=True):
    """One tool. Its schemas are draft 2020-12, and a `$ref` in one points into its own `$defs`."""

    #: The name that the model sees, which every provider accepts.
    name: str
    #: The name as its author spelled it.
    own_name: str
    description: str = ""
    #: A title or one-line summary, where the file gives one. `description` includes it.
    summary: str = ""
    #: What the model is shown: always an object with `properties`.
    parameters: Schema
    #: What calls are checked against, where that says more than `parameters` can.
    checked: Schema | None = None
    #: The author's spelling of each property name that had to be mended, by its mended name.
    own_properties: dict[str, str] = {}
    output: Schema | None = None
    effect: Effect = "unknown"
    #: Whether the settings gave the effect, and not the file.
    is_marked: bool = False
    #: As in "POST /orders/{id}/cancel", where the format has such.
    route: str = ""
    #: How a person would ask for it, where the settings say.
    intent: str = ""

    @property
    def schema(self) -> Schema:
        """What calls are checked against."""
        return self.parameters if self.checked is None else self.checked


class Flow(Struct, frozen=True):
    """A `field` of the answer of `source` is what `target` takes as `parameter`, as in "body.order_id".

    The names are those that the model sees. A source with no output schema may be given any field.
    """

    source: str
    field: FieldPath
    target: str
    parameter: str

    def __str__(self) -> str:
        """The flow as `--own-flow` takes it."""
        return f"{'.'.join(map(str, (self.source, *self.field)))}:{self.target}.{self.parameter}"


class ToolSet(Struct, frozen=True, kw_only=True, dict=True):
    """The usable tools of one file, and the flows between them."""

    name: str
    #: The name of the reader that read it.
    format: str
    tools: tuple[OwnTool, ...]
    flows: tuple[Flow, ...] = ()
    #: How a failed call is answered in this format.
    idiom: Idiom = Idiom()
    #: A hash of the tools' names and schemas, less their wording. A run records it.
    fingerprint: str
    #: The text of the team's world file, and its path. What that leaves out is inferred.
    world_text: str = ""
    world_path: str = ""

    @cached_property
    def by_name(self) -> dict[str, OwnTool]:
        """The tools, by the name that the model sees."""
        return {tool.name: tool for tool in self.tools}

    @cached_property
    def spellings(self) -> dict[str, OwnTool]:
        """The tools, by that name and by their author's."""
        return {tool.own_name: tool for tool in reversed(self.tools)} | self.by_name

    def need(self, name: str) -> OwnTool:
        """The tool called `name` in either spelling, or a refusal that suggests one."""
        if name not in self.spellings:
            raise Refusal(
                f"{self.name} has no usable tool {brief(name, 100)!r}; {suggest(name, self.by_name)}"
            )
        return self.spellings[name]
