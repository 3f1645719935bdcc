"""What a domain must hold to, so that every job on it has one answer and can be put into words."""

import re
from collections.abc import Iterable, Iterator

from poisson_plugins.worlds.jobs.chains import TO_DO
from poisson_plugins.worlds.jobs.domain import (
    IT,
    KINDS,
    NAME,
    STATE,
    VALUE,
    Action,
    Domain,
    Entity,
    Field,
    placeholders,
)
from poisson_plugins.worlds.jobs.values import FEWEST_VALUES, pool
from poisson_tasks.errors import suggest

#: The way to a place in the file, as in ("entity", "loan", "fields").
Keys = tuple[str, ...]

_KEY = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
#: So that a tool's name, which holds an action's and an entity's, stays within 64 characters.
_LONGEST_KEY = 24
_MOST_ENTITIES, _MOST_MEMBERS = 40, 40
_FEWEST_NAME_PARTS = 5
#: For a record with no name: the fields that describe it, so that a near miss can share one.
_FEWEST_TRAITS = 2
_FEWEST_CHOICES = _FEWEST_DRAWN_CHARACTERS = 2
#: By kind, the widest range that a field may have: hours, days from today, or an amount.
_WIDEST = {"time": (0, 23), "date": (-40_000, 40_000), "number": (-1e12, 1e12), "money": (-1e12, 1e12)}
#: The name of the placeholder "{}".
_UNNAMED = ""
#: What the tools and the chains of writes call things themselves.
_RESERVED_FIELDS = {NAME, STATE, IT, VALUE, "id", "status", "events", "page", "offset", "cursor", "limit"}
_RESERVED_ACTIONS = {"list", "search", "find", "query", "get", "fetch", "show", "retrieve", "create", "add"}
_RESERVED_ACTIONS |= {"new", "update", "edit", "modify", "patch", "delete", "destroy"}
_UNFIT_TO_DESCRIBE = ("text", "tags", "flag", "contact")


class Mistake(Exception):
    """Something wrong in a domain's file: the keys that lead to it, and its cure."""

    def __init__(self, keys: Keys, cure: str) -> None:
        super().__init__(f"{'.'.join(keys)}: {cure}")
        self.keys, self.cure = keys, cure


def mistakes(domain: Domain) -> Iterator[Mistake]:
    """What is wrong with a domain. Take only the first: the later ones assume that it is mended."""
    if not 0 < len(domain.entity) <= _MOST_ENTITIES:
        yield Mistake((), f"a domain has 1 to {_MOST_ENTITIES} entities, each under [entity.NAME]")
    for entity in domain.entity.values():
        at = ("entity", entity.key)
        yield from _bad_keys([entity.key], at[:1], {TO_DO})
        yield from _bad_keys(entity.fields, (*at, "fields"), _RESERVED_FIELDS | {entity.key})
        yield from _bad_keys(entity.actions, (*at, "actions"), _RESERVED_ACTIONS)
        for name, field in entity.fields.items():
            yield from _field(domain, entity, name, field, (*at, "fields", name))
        for name, action in entity.actions.items():
            yield from _action(entity, action, (*at, "actions", name))
        yield from _entity(entity, at)
    if not any(map(_has_a_write, domain.entity.values())):
        yield Mistake(("entity",), "nothing can be asked for; give a field a `change`, or add an action")


def _has_a_write(entity: Entity) -> bool:
    """Whether a request can ask for something on it. A new record counts if it refers to one to be found."""
    is_made_under_another = entity.references.keys() & entity.created_with
    return bool(entity.changeable or entity.actions or entity.delete or is_made_under_another)


def _bad_keys(keys: Iterable[str], at: Keys, reserved: set[str]) -> Iterator[Mistake]:
    for place, key in enumerate(keys):
        if not _KEY.fullmatch(key) or len(key) > _LONGEST_KEY:
            yield Mistake(
                (*at, key), f"write it in lower case with underscores, in up to {_LONGEST_KEY} letters"
            )
        if key in reserved or key.endswith("_id"):
            yield Mistake((*at, key), "the tools use that name themselves; choose another")
        if place == _MOST_MEMBERS:
            yield Mistake(at, f"there are more than {_MOST_MEMBERS}; drop some")


def _entity(entity: Entity, at: Keys) -> Iterator[Mistake]:
    if entity.name is None and len(entity.traits) < _FEWEST_TRAITS:
        cure = "give it a `name`, or give two fields that are no `ref` an `adjective` or a `which`"
        yield Mistake(at, f"a request could not pick out one {entity.noun}; {cure}")
    if isinstance(entity.name, tuple):
        for words in entity.name:
            yield from _too_few(words, _FEWEST_NAME_PARTS, (*at, NAME))
    if entity.called:
        yield from _phrases([entity.called], {_UNNAMED}, (*at, "called"))
    if entity.states:
        yield from _too_few(entity.states, _FEWEST_CHOICES, (*at, "states"))
    yield from _phrases(entity.delete, {IT}, (*at, "delete"))
    given, its_name = set(entity.created_with), {NAME} if entity.name else set()
    yield from _unknown_fields(entity, given - its_name, (*at, "create"))
    yield from _phrases(entity.create, given | its_name, (*at, "create"))


def _field(domain: Domain, entity: Entity, name: str, field: Field, at: Keys) -> Iterator[Mistake]:
    kinds = [kind for kind in KINDS if getattr(field, kind)]
    if len(kinds) != 1:
        yield Mistake(at, f"give it exactly one of {', '.join(kinds or KINDS)}")
    kind = field.kind
    if field.ref and field.ref not in domain.entity:
        yield Mistake((*at, kind), f"no entity is called {field.ref!r}; {suggest(field.ref, domain.entity)}")
    yield from _values(field, (*at, kind))
    if field.adjective and (field.which or kind not in ("one_of", "number")):
        yield Mistake((*at, "adjective"), "only a one_of or a number with no `which` takes it; use `which`")
    if field.describes and (kind in _UNFIT_TO_DESCRIBE or name in entity.set_by_actions):
        what = "a field that an action fills" if name in entity.set_by_actions else f"a {kind} field"
        yield Mistake((*at, "which"), f"{what} cannot pick a record out; drop this")
    if not field.ref and (field.back or field.on_delete != "refuse"):
        yield Mistake(at, "`back` and `on_delete` are for a `ref`; drop them")
    if (field.flag and field.change) or (not field.flag and (field.on or field.off)):
        yield Mistake(at, "a flag is changed by `on` and `off`, and any other field by `change`")
    for key in ("adjective", "which", "back"):
        yield from _phrases(filter(None, [getattr(field, key)]), {_UNNAMED}, (*at, key))
    yield from _phrases(field.change, {IT, VALUE}, (*at, "change"))
    for key in ("on", "off"):
        yield from _phrases(getattr(field, key), {IT}, (*at, key))
    yield from _phrases(field.why, set(), (*at, "why"))


def _values(field: Field, at: Keys) -> Iterator[Mistake]:
    if words := field.one_of or field.text or field.tags:
        is_a_plain_choice = field.one_of and not field.describes
        yield from _too_few(words, _FEWEST_CHOICES if is_a_plain_choice else FEWEST_VALUES, at)
    elif field.code and sum(map(field.code.count, "#?")) < _FEWEST_DRAWN_CHARACTERS:
        yield Mistake(at, 'write a pattern with "#" for each digit and "?" for each letter, as in "??-####"')
    elif ends := field.number or field.money or field.date or field.time:
        low, high = _WIDEST[field.kind]
        if not low <= ends[0] < ends[1] <= high:
            yield Mistake(at, f"give the least and then the most, from {low:g} to {high:g}")
        if len(pool(field)) < FEWEST_VALUES:
            yield Mistake(at, f"it holds fewer than {FEWEST_VALUES} values; widen it")


def _action(entity: Entity, action: Action, at: Keys) -> Iterator[Mistake]:
    if not action.ask:
        yield Mistake((*at, "ask"), 'give a way to ask for it, as in "cancel {it}"')
    for key, states in (("from", action.from_), ("to", filter(None, [action.to]))):
        for state in states:
            if state not in entity.states:
                yield Mistake(
                    (*at, key), f"{state!r} is not among its `states`; {suggest(state, entity.states)}"
                )
    if action.to and (not action.from_ or action.to in action.from_):
        yield Mistake(at, f"list in `from` the other states from which it leads to {action.to!r}")
    yield from _unknown_fields(entity, action.takes, (*at, "ask"))
    yield from _phrases(action.ask, {IT, *action.takes}, (*at, "ask"))
    yield from _phrases(action.why, set(), (*at, "why"))
    for name in action.takes:
        if entity.fields[name].is_changeable:
            yield Mistake((*at, "ask"), f"{name} has a `change` too, so two tools would set it; keep one")


def _unknown_fields(entity: Entity, names: Iterable[str], at: Keys) -> Iterator[Mistake]:
    for name in sorted(names):
        if name not in entity.fields:
            yield Mistake(at, f"{entity.noun} has no field {{{name}}}; {suggest(name, entity.fields)}")
        if entity.fields[name].flag:
            yield Mistake(at, f"the flag {{{name}}} has no value to put into words; leave it out")


def _phrases(phrases: Iterable[str], needed: set[str], at: Keys) -> Iterator[Mistake]:
    """Each phrase must have each of the `needed` placeholders once, and no other."""
    for phrase in phrases:
        if set(placeholders(phrase)) != needed or any(phrase.count(f"{{{name}}}") > 1 for name in needed):
            wanted = " and ".join(f"{{{name}}}" for name in sorted(needed))
            holds = f"{wanted}, once, and nothing else" if needed else "nothing"
            yield Mistake(at, f"{phrase!r} must hold {holds} in braces")
        if re.search(r"\}['\u2019]s\b", phrase):
            yield Mistake(
                at, f"in {phrase!r}, 's would follow a whole description; word it with 'of' or 'for'"
            )


def _too_few(words: tuple[str, ...], fewest: int, at: Keys) -> Iterator[Mistake]:
    distinct = {re.sub(r"[\W_]+", "", word.casefold()) for word in words}
    if len(distinct) < len(words) or "" in distinct:
        yield Mistake(at, "two of its values differ only in case or punctuation, or not at all; drop one")
    if len(words) < fewest:
        yield Mistake(at, f"give at least {fewest} values")
