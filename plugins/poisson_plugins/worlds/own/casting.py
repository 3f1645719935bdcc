"""A chain of a team's tools cast as a domain, with a chore for each, for the shared generator."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from poisson_plugins.worlds.jobs.chores import Chore
from poisson_plugins.worlds.jobs.domain import Action, Domain, Entity, Field
from poisson_plugins.worlds.own.binding import Binding
from poisson_plugins.worlds.own.choosing import Chain
from poisson_plugins.worlds.own.kinds import Kind
from poisson_plugins.worlds.own.phrases import phrase_for
from poisson_plugins.worlds.own.slots import Slot
from poisson_plugins.worlds.own.stating import is_on_peoples_minds, likely_options, needs_an_option
from poisson_plugins.worlds.own.traits import called
from poisson_tasks.draws import Draws
from poisson_tasks.schemas import is_identifier, words

#: The field of a domain's entity that refers to the record that it lies within.
WITHIN = "@within"

_PERCENT_WITH_ANOTHER_OPTION = 35


class Part(NamedTuple):
    """One tool of the chain, with the argument that each of the domain's fields stands for."""

    binding: Binding
    slots: dict[str, Slot]


def part_of(binding: Binding, slots: list[Slot]) -> Part:
    fields = (f"{binding.job}:{slot.dotted}".replace("{", "(").replace("}", ")") for slot in slots)
    return Part(binding, dict(zip(fields, slots, strict=True)))


class Cast:
    """The domain of one task. With `is_terse`, no option is stated that the job can do without."""

    #: Whether the request is sure to give each value itself.
    is_verbatim = True

    def __init__(self, chain: Chain, draws: Draws, is_terse: bool) -> None:
        first, self.catalog = chain[0], chain[0].catalog
        #: The field that a get is asked for, if the request is a question about a record.
        self.asked_field = _field_to_ask_for(first)
        #: The listing that the request is a question for, if it is one.
        self.listing = first if first.is_a_lookup else None
        self.parts = [self._part(binding, draws, is_terse) for binding in chain]
        nouns = [
            noun for part in self.parts for noun in (part.binding.kind.noun, *part.binding.refers.values())
        ]
        above = [ancestor for noun in nouns for ancestor in self.catalog.kind(noun).ancestors]
        #: By the entity's key in the domain.
        self.kinds = {kind.key: kind for kind in map(self.catalog.kind, (*nouns, *above))}
        entities = {key: self._entity(kind) for key, kind in self.kinds.items()}
        self.domain = Domain(key=self.catalog.toolset.name, business="a business", entity=entities)
        self.chores = [self._chore(part.binding, entities) for part in self.parts]

    def keys_to_be_given(self, kind: Kind) -> Iterator[Any]:
        """The keys that a create may be told to give its record, which no record may have already."""
        for binding, slots in (part for part in self.parts if part.binding.kind is kind):
            for slot in slots.values() if binding.use.does == "create" else ():
                if slot.is_scalar and slot not in binding.refers and kind.field_of(slot) == kind.key_field:
                    yield from binding.pool(slot).values()

    def _part(self, binding: Binding, draws: Draws, is_terse: bool) -> Part:
        slots = [] if self.listing else [*binding.unexplained, *_options(binding, draws, is_terse)]
        return part_of(binding, slots)

    def _chore(self, binding: Binding, entities: dict[str, Entity]) -> Chore:
        entity = entities[binding.kind.key]
        if binding.key or not binding.use.writes:
            return Chore("act", entity, binding.job)
        return Chore("create", entity, subject_field(binding))

    def _entity(self, kind: Kind) -> Entity:
        fields = {f"@{name}": trait.field for name, trait in kind.traits.items()}
        if kind.ancestors:
            parent = self.catalog.kind(kind.ancestors[0])
            fields[WITHIN] = Field(ref=parent.key, which="of {}")
        actions: dict[str, Action] = {}
        create: tuple[str, ...] = ()
        for binding, slots in (part for part in self.parts if part.binding.kind is kind):
            fields |= {name: self._field(binding, slot) for name, slot in slots.items()}
            if binding.key or not binding.use.writes:
                actions[binding.job] = Action(does=binding.job, ask=(self._phrase(binding, slots, "it"),))
                continue
            create = (self._phrase(binding, slots, subject := subject_field(binding)),)
            if binding.subject_kind:
                fields.setdefault(subject, Field(ref=binding.subject_kind.key))
        # A record that nothing describes has a name that is never shown, so that it can be planted.
        name = kind.naming.parts if kind.name_field or not kind.traits else None
        calling = called(self._noun(kind), kind.name_field)
        return Entity(key=kind.key, name=name, called=calling, fields=fields, actions=actions, create=create)

    def _noun(self, kind: Kind) -> str:
        """In "remove the user from the group", a group user is just a user."""
        holder, _, own = kind.noun.partition(" ")
        return own if self.parts[0].binding.use.ask.endswith(f" from the {holder}") and own else kind.noun

    def _field(self, binding: Binding, slot: Slot) -> Field:
        if slot in binding.refers:
            return Field(ref=self.catalog.kind(binding.refers[slot]).key)
        return Field(one_of=tuple(binding.pool(slot)))

    def _phrase(self, binding: Binding, slots: dict[str, Slot], subject: str) -> str:
        if self.listing:
            return f"find out the {_label(binding.kind.key_field)} of {{it}}\n"
        if self.asked_field:
            return f"look up the {_label(self.asked_field)} of {{it}}\n"
        return phrase_for(binding, slots, subject, self.is_verbatim)


def subject_field(binding: Binding) -> str:
    """The field of a create's entity that refers to its subject, or "" if it has none."""
    if binding.subject is None:
        return ""
    return WITHIN if binding.refers[binding.subject] in binding.kind.ancestors[:1] else "@subject"


def _label(field: str) -> str:
    label = " ".join(words(field.rpartition(".")[2]))
    return label.rpartition(" ")[2] if is_identifier(label) else label


def _field_to_ask_for(binding: Binding) -> str:
    kind = binding.kind
    if binding.use.does != "get" or binding.offered.operation is None or binding.unexplained:
        return ""
    plain = (name for name, trait in kind.traits.items() if not trait.field.date)
    return kind.name_field or next(plain, next(iter(kind.traits), ""))


def _options(binding: Binding, draws: Draws, is_terse: bool) -> list[Slot]:
    """The options that this task states. Each draws for itself, so that another's coming moves none."""
    options = likely_options(binding)
    if not options:
        return []
    ranked = sorted(options, key=lambda slot: draws.numbers(f"option {binding.job} {slot.dotted}", 1))
    is_open = needs_an_option(binding)
    first = binding.options[0] if is_terse else ranked[0] if binding.use.does == "update" else options[0]
    chosen = [first] * is_open
    has_room = not is_terse and (is_open or binding.use.does == "create")
    if has_room and draws.below(f"another option {binding.job}", 100) < _PERCENT_WITH_ANOTHER_OPTION:
        chosen += [slot for slot in ranked if slot not in chosen and is_on_peoples_minds(slot)][:1]
    values: dict[Any, Any] = {slot.path: next(iter(binding.pool(slot).values())) for slot in chosen}
    return chosen if len(chosen) < 2 or binding.accepts(values) else chosen[:1]
