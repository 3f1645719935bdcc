"""What is known of a team's tools beside their schemas: the content of world.toml.

Tasks are drawn from this and from the schemas, and never from a description.
"""

from typing import Annotated, Any, Final, Literal

from msgspec import Meta, Struct

WORLD_FORMAT_VERSION: Final = 1

#: A "read" is any read but a listing or a get, and an "act" any write that is none of the others.
Does = Literal["list", "get", "read", "create", "update", "delete", "act"]
#: The list that is sent takes the place of the record's, or adds what that lacks, or is added as it is.
ListWrite = Literal["replaces", "merges", "appends"]
READS: Final = ("list", "get", "read")


class Table(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A table of the file."""


class Use(Table, frozen=True, kw_only=True):
    """What one tool is for. Its table's name is its job. An argument within others has a dotted path."""

    #: The tool's name, if that is no longer the job's.
    name: str = ""
    #: What a person would ask for, with {it} for the record.
    ask: str = ""
    does: Does = "act"
    #: Whether it is only a guess that the tool reads, or that it writes.
    guessed: bool = False
    entity: str = ""
    #: The argument that names the record.
    key: str = ""
    #: For each other argument that names a record, its entity.
    refers: dict[str, str] = {}
    #: The entities whose records a get shows along with the one that they are within.
    shows: tuple[str, ...] = ()
    #: The arguments that every request states, though the schema leaves them optional.
    needs: tuple[str, ...] = ()
    #: The optional arguments that a request may state, the likeliest first.
    options: tuple[str, ...] = ()
    #: By argument, the values to draw from. While a required argument has none, the tool is not asked for.
    examples: dict[str, tuple[Any, ...]] = {}
    #: By argument, what the write does to the record's list of that name.
    lists: dict[str, ListWrite] = {}
    #: Whether no request is for it, and whether it is not even offered.
    skip: bool = False
    hide: bool = False

    @property
    def writes(self) -> bool:
        return self.does not in READS


class Thing(Table, frozen=True, kw_only=True):
    """One entity."""

    #: The entity that each of its records belongs to.
    within: str = ""
    #: An id of the form that its records have.
    id: str = ""


class Profile(Table, frozen=True, kw_only=True):
    """The whole file."""

    version: int = WORLD_FORMAT_VERSION
    #: The dial hops asks only for the jobs that lie so many look-ups away.
    hops: Annotated[int, Meta(ge=1, le=3)] = 1
    #: The arguments that the application supplies, in every tool that takes them.
    fixed: dict[str, str | int] = {}
    entity: dict[str, Thing] = {}
    tool: dict[str, Use] = {}

    def ancestors(self, entity: str) -> list[str]:
        """The entities that one lies within, the nearest first."""
        found: list[str] = []
        while (thing := self.entity.get((found or [entity])[-1])) and thing.within not in (
            "",
            entity,
            *found,
        ):
            found.append(thing.within)
        return found
