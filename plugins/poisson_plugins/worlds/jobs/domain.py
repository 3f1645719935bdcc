"""A domain: one business as data. It has entities, their fields and actions, and the words people use."""

import re
from functools import cached_property
from typing import Annotated, Final, Literal

from msgspec import Meta, Struct, field

DOMAIN_FORMAT_VERSION: Final = 1
#: In a phrase, the record that is acted on, and the value that it is given.
IT, VALUE = "it", "value"
#: The fields that an entity has by having a `name` and `states`.
NAME, STATE = "name", "state"
PLACEHOLDER: Final = re.compile(r"\{([^{}]*)\}")

Kind = Literal["one_of", "ref", "number", "money", "date", "time", "code", "text", "tags", "flag", "contact"]
KINDS: Final[tuple[Kind, ...]] = Kind.__args__  # type: ignore[attr-defined]

Phrase = Annotated[str, Meta(min_length=1, max_length=300)]
Phrases = Annotated[tuple[Phrase, ...], Meta(max_length=200)]


class Part(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, dict=True):
    """A table of a domain's file."""


class Field(Part, frozen=True, kw_only=True, cache_hash=True):
    """A field of a record. One of the first eleven keys gives its kind and its values."""

    one_of: Phrases = ()
    #: The entity whose key it holds.
    ref: str = ""
    number: tuple[float, float] | None = None
    money: tuple[float, float] | None = None
    #: The first and last day, counted from today.
    date: tuple[int, int] | None = None
    #: The first and last hour.
    time: tuple[int, int] | None = None
    #: A pattern in which "#" is a digit and "?" a capital letter.
    code: str = ""
    text: Phrases = ()
    tags: Phrases = ()
    flag: bool = False
    contact: Literal["email", "phone"] | None = None

    #: How the value picks a record out: before its noun, as "{}", or after it, as "due on {}".
    adjective: str = ""
    which: str = ""
    #: For a reference, how the other record is known by this one, as "patient who has {}".
    back: str = ""
    on_delete: Literal["refuse", "cascade", "clear"] = "refuse"
    #: Ways to ask for another value, and for a flag, to turn it on and off.
    change: Phrases = ()
    on: Phrases = ()
    off: Phrases = ()
    #: Sentences that give a reason for the change, and ask for nothing.
    why: Phrases = ()

    @cached_property
    def kind(self) -> Kind:
        return next(kind for kind in KINDS if getattr(self, kind))

    @property
    def describes(self) -> bool:
        return bool(self.adjective or self.which)

    @property
    def is_changeable(self) -> bool:
        return bool(self.change or self.on or self.off)


class Action(Part, frozen=True, kw_only=True):
    """A write with a name of its own. One that leads `to` no state is kept among the record's events."""

    #: The first sentence of its tool's description.
    does: Phrase
    ask: Phrases
    #: The states in which it is allowed. None is all.
    from_: Phrases = field(default=(), name="from")
    to: str = ""
    why: Phrases = ()
    #: Whether it is done only once the record's dates have passed.
    afterwards: bool = False
    #: Whether it is a natural next step for a record that has just been created.
    onward: bool = False

    @cached_property
    def takes(self) -> list[str]:
        """The fields that it is given values for."""
        return [name for name in placeholders(self.ask[0]) if name != IT]


class Entity(Part, frozen=True, kw_only=True):
    """One kind of record. Its `key` in the file, with spaces for underscores, is its noun."""

    key: str = ""
    plural: str = ""
    #: A record's name: a person's, a company's, or a word from each of two lists.
    name: Literal["person", "company"] | tuple[Phrases, Phrases] | None = None
    #: How a request calls a record by its name, as "Dr {}".
    called: str = ""
    #: The first is that of a new record.
    states: Phrases = ()
    fields: dict[str, Field] = {}
    actions: dict[str, Action] = {}
    #: Ways to ask for a new record, and for deleting one.
    create: Phrases = ()
    delete: Phrases = ()

    @cached_property
    def noun(self) -> str:
        return self.key.replace("_", " ")

    @cached_property
    def nouns(self) -> str:
        """The plural of its noun."""
        if self.plural:
            return self.plural
        if re.search("[^aeiou]y$", self.noun):
            return f"{self.noun[:-1]}ies"
        return self.noun + ("es" if re.search("(s|x|z|ch|sh)$", self.noun) else "s")

    @cached_property
    def traits(self) -> list[str]:
        """The fields, other than references, by which a request can pick a record out."""
        return [name for name, field in self.fields.items() if field.describes and not field.ref]

    @cached_property
    def label(self) -> str:
        """The field that tells a record from all others by itself, if one does: its name, or a code."""
        codes = (name for name in self.traits if self.fields[name].code)
        return NAME if self.name else next(codes, "")

    @cached_property
    def references(self) -> dict[str, str]:
        """The entity that each reference is to."""
        return {name: field.ref for name, field in self.fields.items() if field.ref}

    @cached_property
    def changeable(self) -> list[str]:
        return [name for name, field in self.fields.items() if field.is_changeable]

    @cached_property
    def created_with(self) -> list[str]:
        """The fields that a new record is given, its name among them."""
        return placeholders(self.create[0]) if self.create else []

    @cached_property
    def set_by_actions(self) -> dict[str, str]:
        """The fields that only an action fills, and the state that it leads to."""
        taken = {name: action.to for action in self.actions.values() for name in action.takes}
        return {name: state for name, state in taken.items() if name not in self.created_with}

    @cached_property
    def filled_in(self) -> dict[str, set[str]]:
        """For each field that only an action fills, the states that lie past that action."""
        filled: dict[str, set[str]] = {name: set() for name in self.set_by_actions}
        for action in self.actions.values():
            past = {action.to} - {""}
            for _ in self.states:
                past |= {later.to for later in self.actions.values() if past.intersection(later.from_)}
            for name in filled.keys() & action.takes:
                filled[name] |= past.difference(action.from_)
        return filled

    @cached_property
    def open_states(self) -> list[str]:
        """The states in which a record is still worked on."""
        reached = {action.to for action in self.actions.values() if action.onward}
        leaving = {state for action in self.actions.values() if action.to for state in action.from_}
        return [*self.states[:1], *(state for state in self.states[1:] if state in reached & leaving)]

    @cached_property
    def keeps_events(self) -> bool:
        return any(not action.to for action in self.actions.values())


class Domain(Part, frozen=True, kw_only=True):
    """One business. It is named after its file."""

    version: int = DOMAIN_FORMAT_VERSION
    key: str = ""
    #: As in "a family medical clinic".
    business: Phrase
    entity: dict[str, Entity]


def placeholders(phrase: str) -> list[str]:
    """The names in braces, each once."""
    return list(dict.fromkeys(PLACEHOLDER.findall(phrase)))
