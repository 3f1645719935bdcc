"""What a tool's prose says that its write does to a list such as a record's labels."""

import re

from poisson_plugins.worlds.own.inference.draft import Guess
from poisson_plugins.worlds.own.inference.prose import prose_of
from poisson_plugins.worlds.own.inference.sentences import sentences
from poisson_plugins.worlds.own.profile import ListWrite
from poisson_plugins.worlds.own.slots import Slot
from poisson_tasks.schemas import gist

#: The lists to which a person would add one item on many records.
_EVERYDAY = re.compile(
    r"(tag|label|category|topic|keyword|assignee|reviewer|watcher|follower|subscriber|collaborator)( name)?"
)
#: An argument by which the caller chooses, so that the prose holds only for some calls.
_CHOOSING = re.compile(r"\b(append|replace|overwrite|merge|mode|operation|action)\b")
_CONDITIONAL = re.compile(r"\b(unless|depending|by default)\b")
#: A denial, with the rest of its clause.
_DENIED = r"\b(?:not|never|no|without|instead of|rather than|\w+n't)\b(?: \w+){0,2}? (?:%s)[^,;]*"
_REPLACING = "replac|overwrit|overrid"
_REPLACES = re.compile(rf"\b({_REPLACING})|\b(send|pass|provide) the (full|complete|whole|entire) (list|set)")
_ADDS = re.compile(r"^(this \w* ?)?(add|append)s?\b|\b(added|appended) to\b|\w to (add|append)\b")
_REMOVES = re.compile(r"\b(remov|delet|unassign)")
_REPEATING = "duplicat|twice"
_REPEATS = re.compile(
    r"\b(results? in|creates?|causes?|makes?|leaves?) (a )?duplicate|\bduplicates are kept\b|\btwice\b"
)
_KEEPS_DUPLICATES = re.compile(r"\bduplicates are not (removed|dropped|ignored)|\bnot de-?duplicated")


def lists_of(guess: Guess) -> dict[str, ListWrite]:
    """By argument. Prose that says nothing, or says both, gives none."""
    slots = guess.slots.all.values()
    lists = [slot for slot in slots if slot.kind == "array" and _EVERYDAY.fullmatch(gist(slot.name))]
    can_choose = any(slot.is_scalar and _CHOOSING.search(gist(slot.name)) for slot in slots)
    if can_choose or not guess.key or guess.does not in ("update", "act"):
        return {}
    return {slot.dotted: how for slot in lists if slot.is_flat and (how := _disclosed(slot, guess))}


def _disclosed(slot: Slot, guess: Guess) -> ListWrite | None:
    noun, described = gist(slot.name).split()[0], [text.lower() for text in sentences(guess.tool)]
    about_it = [text for text in described if noun in gist(text).split()]
    about_it += re.split(r"[.;]\s+", prose_of(slot).lower())
    affirmed = [re.sub(_DENIED % _REPLACING, "", text) for text in about_it]
    replaces, adds = (any(map(signs.search, affirmed)) for signs in (_REPLACES, _ADDS))
    if replaces == adds or any(map(_CONDITIONAL.search, about_it)):
        return None
    if replaces:
        return "replaces"
    if _REMOVES.search(gist(guess.tool.own_name)):
        return None
    return "appends" if any(map(_warns_of_duplicates, (*described, *about_it))) else "merges"


def _warns_of_duplicates(text: str) -> bool:
    is_harmless = re.search(rf"no effect|ignored|harmless|safe|{_DENIED % _REPEATING}", text)
    return bool(_KEEPS_DUPLICATES.search(text) or (_REPEATS.search(text) and not is_harmless))
