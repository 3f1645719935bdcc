"""Which tools are alike, and which so alike that the store could not tell a fair use of one for the other."""

from functools import lru_cache
from typing import NamedTuple

from poisson_plugins.worlds.own.binding import Binding
from poisson_plugins.worlds.own.inference.needs import SWITCHES
from poisson_plugins.worlds.own.inference.verbs import SENSE_OF
from poisson_tasks.schemas import gist

_SMALL_WORDS = frozenset(
    ("a", "an", "the", "it", "of", "for", "to", "from", "in", "on", "new", "api", "by", "id")
)
#: The words of tools that do many things.
_GENERAL = frozenset(("bulk", "batch", "manage", "write", "execute", "exec", "multiple"))
_STEM = 5


class _Words(NamedTuple):
    ask: frozenset[str]
    #: Of its job, those that are no plain verb.
    topic: frozenset[str]
    is_general: bool


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    words = (word for word in gist(text).split() if word not in _SMALL_WORDS)
    # A number tells one name from another, however alike they begin.
    return frozenset(word[:_STEM] if word.isalpha() else word for word in words)


def _words(binding: Binding) -> _Words:
    kept: dict[str, _Words] = vars(binding)
    if "words" not in kept:
        named = gist(binding.job).split()
        is_general = not _GENERAL.isdisjoint(named) or any(
            map(binding.tool.parameters["properties"].get, SWITCHES)
        )
        topic = _stems(" ".join(word for word in named if word not in SENSE_OF and word not in _GENERAL))
        kept["words"] = _Words(_stems(binding.use.ask), topic, is_general)
    return kept["words"]


def likeness(one: Binding, other: Binding) -> float:
    """How easily `other` is mistaken for `one`."""
    mine, theirs = _words(one), _words(other)
    shared = len((mine.ask | mine.topic) & (theirs.ask | theirs.topic)) / (
        len(mine.ask | mine.topic | theirs.topic) + 1
    )
    return shared + (one.use.entity == other.use.entity != "")


def are_rivals(asked: Binding, other: Binding) -> bool:
    """Whether `other` might well do what `asked` is asked for, by a way that the store would not credit."""
    one, two = asked.use, other.use
    if asked is other or one.writes != two.writes:
        return False
    mine, theirs = _words(asked), _words(other)
    is_on_it = one.entity == two.entity != ""
    if is_on_it and one.does == two.does and one.does in ("create", "update", "delete"):
        return False
    is_told_alike = is_on_it and asked.tool.description == other.tool.description != ""
    if is_told_alike or (mine.ask == theirs.ask and one.entity == two.entity):
        return True
    if one.writes and one.does == two.does and _fits_too(asked, other):
        return True
    if not one.writes:
        # A question is judged by its answer, however that was found. Any other read must be made.
        is_a_question = (one.does == "get" and not asked.unexplained) or asked.is_a_lookup
        return not is_a_question and (
            (is_on_it and two.does != "read") or (bool(mine.topic) and mine.topic == theirs.topic)
        )
    if mine.is_general or theirs.is_general:
        return is_on_it or not mine.topic.isdisjoint(theirs.topic)
    if is_on_it and "update" in (one.does, two.does) and "act" in (one.does, two.does):
        return _can_stand_in(*((asked, other) if one.does == "update" else (other, asked)))
    return False


def _fits_too(asked: Binding, other: Binding) -> bool:
    """Whether all that a request for `asked` says is true of `other`, which needs the same arguments."""
    theirs, needs = _words(other), [{slot.dotted for slot in each.slots.required} for each in (asked, other)]
    is_on_one_kind = asked.subject_kind is other.subject_kind
    return is_on_one_kind and _words(asked).ask <= theirs.ask | theirs.topic and needs[0] == needs[1]


def _can_stand_in(update: Binding, act: Binding) -> bool:
    """Whether an update has a field for what an act does."""
    operation = act.offered.operation
    if operation and operation.sets and not act.unexplained and act.kind.status and act.kind.status.choices:
        return False
    slots = update.slots.all.values()
    fields = frozenset().union(
        *(_stems(f"{slot.name} {' '.join(map(str, slot.choices[:12]))}") for slot in slots)
    )
    about = (
        _words(act).ask | _words(act).topic | _stems(" ".join(s.name for s in act.unexplained))
    ) - _stems(act.use.entity)
    about |= {word.removeprefix("un") for word in about}
    return not about.isdisjoint(fields) or (not act.unexplained and not fields.isdisjoint(("statu", "state")))
