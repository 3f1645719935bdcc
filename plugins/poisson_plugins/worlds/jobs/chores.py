"""What can be asked for in a domain, and by which paths of references a request can lead to a record."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from poisson_plugins.worlds.jobs.domain import Domain, Entity
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_tasks import Refusal
from poisson_tasks.text import counted

Verb = Literal["update", "act", "create", "delete"]

#: How often each kind of job is drawn, where a domain has them all.
_WEIGHTS: dict[Verb, int] = {"update": 7, "act": 7, "create": 5, "delete": 1}


class Chore(NamedTuple):
    """A kind of write: `verb` on `entity`. Its subject is the record that the request must lead to.

    `detail` is the field of an update, the name of an act, or for a create any reference to its subject.
    """

    verb: Verb
    entity: Entity
    detail: str = ""

    @property
    def subject(self) -> str:
        has_a_parent = self.verb == "create" and self.detail
        return self.entity.references[self.detail] if has_a_parent else self.entity.key

    @property
    def given(self) -> list[str]:
        """The fields whose values the request states."""
        if self.verb == "create":
            return [name for name in self.entity.created_with if name != self.detail]
        if self.verb == "act":
            return self.entity.actions[self.detail].takes
        return [self.detail] if self.verb == "update" else []

    @property
    def names_others(self) -> bool:
        """Whether a value that it is given is another record, which must be looked up too."""
        return any(name in self.entity.references for name in self.given)


class Link(NamedTuple):
    """A step from one entity on a path to the next. If it goes `backward`, `field` is the next one's."""

    field: str
    to: Entity
    backward: bool = False


Path = tuple[Link, ...]


class Repertoire:
    """All the chores and paths of one domain. Get it from `repertoire_of`."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.chores = [chore for entity in domain.entity.values() for chore in self._chores(entity)]
        self._paths: dict[tuple[str, int], list[Path]] = {}

    def paths(self, subject: str, lookups: int) -> list[Path]:
        """The ways to lead to a record of `subject` in so many look-ups."""
        if (subject, lookups) not in self._paths:
            found = self._walk(self.domain.entity[subject], lookups, {subject}, may_turn=True)
            self._paths[subject, lookups] = list(found)
        return self._paths[subject, lookups]

    def farthest(self, chores: list[Chore], lookups: int) -> int:
        """The longest way, of at most `lookups`, that leads to the subject of one of `chores`."""
        while lookups > 1 and not any(self.paths(chore.subject, lookups) for chore in chores):
            lookups -= 1
        return lookups

    def draw(self, chores: list[Chore], lookups: int, stream: Stream) -> tuple[Chore, Path]:
        """One of `chores`, with a path to its subject."""
        reachable = [chore for chore in chores if self.paths(chore.subject, lookups)]
        if not reachable:
            cure = "give more of its references a `which` or a `back`, or use a lower level"
            raise Refusal(f"no job in {self.domain.key} lies {counted(lookups, 'look-up')} away; {cure}")
        verbs = {chore.verb for chore in reachable}
        verb = stream.pick(
            [verb for verb, weight in _WEIGHTS.items() if verb in verbs for _ in range(weight)]
        )
        chore = stream.pick([chore for chore in reachable if chore.verb == verb])
        return chore, stream.pick(self.paths(chore.subject, lookups))

    def referring_to(self, entity: Entity) -> Iterator[tuple[Entity, str]]:
        """Each reference to `entity`, as the entity that holds it and the field."""
        for other in self.domain.entity.values():
            yield from ((other, name) for name, to in other.references.items() if to == entity.key)

    def _chores(self, entity: Entity) -> Iterator[Chore]:
        yield from (Chore("update", entity, name) for name in entity.changeable)
        yield from (Chore("act", entity, name) for name in entity.actions)
        parents = (
            name for name in entity.created_with if entity.references.get(name, entity.key) != entity.key
        )
        yield from (Chore("create", entity, name) for name in parents)
        if entity.delete and self._is_deletable(entity, frozenset()):
            yield Chore("delete", entity)

    def _is_deletable(self, entity: Entity, above: frozenset[str]) -> bool:
        """Whether no record can stand in the way of deleting one."""
        for other, name in self.referring_to(entity):
            rule = other.fields[name].on_delete
            goes_too = rule == "cascade" and other.key not in above | {entity.key}
            if rule != "clear" and not (goes_too and self._is_deletable(other, above | {entity.key})):
                return False
        return True

    def _walk(self, entity: Entity, lookups: int, seen: set[str], may_turn: bool) -> Iterator[Path]:
        """A path turns backward at most once, since a request that did so twice would be a riddle."""
        if lookups <= 1:
            yield ()
            return
        yield from self._walk_forward(entity, lookups, seen, may_turn)
        for other, name in self.referring_to(entity) if may_turn else ():
            if other.fields[name].back and other.key not in seen and name not in other.set_by_actions:
                onward = self._walk_forward(other, lookups, seen | {other.key}, may_turn=False)
                yield from ((Link(name, other, backward=True), *rest) for rest in onward)

    def _walk_forward(self, entity: Entity, lookups: int, seen: set[str], may_turn: bool) -> Iterator[Path]:
        for name, key in entity.references.items() if entity.traits else ():
            if entity.fields[name].which and key not in seen:
                other = self.domain.entity[key]
                for rest in self._walk(other, lookups - 1, seen | {key}, may_turn):
                    yield (Link(name, other), *rest)


def repertoire_of(domain: Domain) -> Repertoire:
    """The repertoire of `domain`, which is kept on it."""
    kept: dict[str, Repertoire] = vars(domain)
    if "repertoire" not in kept:
        kept["repertoire"] = Repertoire(domain)
    return kept["repertoire"]
