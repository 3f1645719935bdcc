"""An argument as a request speaks of it: what it is called, and what kind of thing its value is."""

import re
from dataclasses import dataclass
from functools import cached_property

from poisson_plugins.worlds.own.binding import Binding
from poisson_plugins.worlds.own.saying import spoken
from poisson_plugins.worlds.own.slots import WRAPPERS, Slot
from poisson_tasks.schemas import gist, is_identifier, singular

#: Names that say nothing without that of the object which holds them.
_BARE = ("id", "type", "value", "enabled")
_TEXT = re.compile(r"((rich|comment|message|note) )?(body|text|content|message|comment)")
_ACRONYMS = re.compile(r"\b(id|sid|url|uri|ip|ttl|sms|api|gb|sql|html|dns|cpu|ssh|tls|uuid|vpc)(?=s?\b)")


@dataclass
class Stated:
    """An argument whose value a request gives, in the place that `field` holds in a phrase."""

    binding: Binding
    slot: Slot
    field: str

    @property
    def value(self) -> str:
        return f"{{{self.field}}}"

    @property
    def entity(self) -> str:
        """The kind of record that it names, if that can be looked up. Any other id is a plain value."""
        entity = self.binding.refers.get(self.slot, "")
        return entity if entity and self.binding.catalog.kind(entity).finder else ""

    @cached_property
    def sayings(self) -> list[str]:
        """Each of its values in words."""
        return [] if self.slot in self.binding.refers else list(self.binding.pool(self.slot))

    @property
    def is_plain(self) -> bool:
        """Whether its value can stand within a sentence, as an object in words cannot."""
        return self.slot.is_flat or all(re.fullmatch('"[^"]*"', each) for each in self.sayings)

    @property
    def switch(self) -> bool | None:
        """What a flag is set to, if that is always the same."""
        return {"yes": True, "no": False}.get(" ".join(self.sayings)) if self.slot.kind == "boolean" else None

    @cached_property
    def others(self) -> list[Slot]:
        return [slot for slot in self.binding.slots.all.values() if slot is not self.slot]

    @property
    def is_the_body(self) -> bool:
        """Whether it is all that the call sends, and so has no name of its own."""
        return self.slot.name in WRAPPERS and not self.slot.is_flat and self.slot.name != "data"

    @property
    def is_the_text(self) -> bool:
        """Whether it holds what is said, and no other argument could."""
        is_free = not self.slot.choices and self.slot.shape.note("format") != "binary"
        return (
            is_free
            and bool(_TEXT.fullmatch(self.label))
            and not any(_TEXT.fullmatch(gist(s.name)) for s in self.others)
        )

    @property
    def is_the_name(self) -> bool:
        """Whether it holds what its record is called, and no other argument could."""
        is_a_name = (
            self.binding.kind.field_of(self.slot) == self.binding.kind.name_field or self.label == "name"
        )
        is_the_only = not any(gist(other.name).split()[-1:] == ["name"] for other in self.others)
        return is_a_name and self.label.split()[-1] == "name" and is_the_only

    @cached_property
    def label(self) -> str:
        """Its own words, with those of its holder if they are not enough."""
        slot = self.slot
        is_shared = any(spoken(other.name) == spoken(slot.name) for other in self.others)
        is_bare = slot.name.lower() in _BARE and not self._is_just_wrapped
        names = slot.path[-2:] if is_shared or is_bare else slot.path[-1:]
        label = " ".join(map(spoken, names)).strip() or slot.name.replace("{", "(").replace("}", ")")
        if self.entity and is_identifier(slot.name):
            return label.rpartition(" ")[0] or self.entity
        if label == "body" and slot.shape.note("format") == "binary":
            return label if any("file" in gist(other.name) for other in self.others) else "file"
        if self._is_a_list_of_one:
            start, space, last = label.rpartition(" ")
            return start + space + ("id" if last == "ids" else singular(last))
        return label

    @property
    def noun(self) -> str:
        """What it is, or what it is the id of."""
        return re.sub(" s?ids?$", "", self.label)

    @property
    def shown(self) -> str:
        """Its label as it is written."""
        return _ACRONYMS.sub(lambda found: found[0].upper(), self.label)

    @property
    def _is_just_wrapped(self) -> bool:
        path = self.slot.path
        return path[:-1] == (self.binding.kind.wrapper_of(path),)

    @property
    def _is_a_list_of_one(self) -> bool:
        if self.slot.kind != "array" or not self.sayings:
            return False
        values = self.binding.pool(self.slot).values()
        is_clear = all(gist(other.name) != gist(self.slot.name) for other in self.others)
        return is_clear and all(isinstance(value, list) and len(value) == 1 for value in values)
