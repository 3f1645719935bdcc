"""The arguments that a schema leaves optional, and without which a call would be refused or do nothing."""

import re
from collections.abc import Callable

from poisson_plugins.worlds.own.inference.draft import Guess
from poisson_plugins.worlds.own.inference.prose import examples_in_prose, prose_of
from poisson_plugins.worlds.own.inference.verbs import is_verb
from poisson_plugins.worlds.own.slots import Slot
from poisson_tasks.schemas import gist, words

_NAME = r"(?:an? |the )?[`'\"]?[\w.]+[`'\"]?"
_NAMES = rf"((?:{_NAME}, )*{_NAME},? (?:or|and) {_NAME})"
_ONE_OF = r"(?:either |(?:at least |exactly )?one of:? )"
_DEMAND = re.compile(
    rf"(?i)\bmust (?:provide|specify|supply|include|pass|set) {_ONE_OF}?{_NAMES}"
    rf"|\b{_ONE_OF}{_NAMES}(?: parameters?| fields?)? "
    r"(?:is required|must be (?:provided|specified|set|given))"
)
_INDEFINITE = re.compile(r"(?i)(?:add|remove)s? an? (\w+(?: \w+)?) (?:to|from) ")

#: Arguments that pick what a tool does; and of their values, those that suit a record, and a new one.
SWITCHES = ("method", "action", "operation", "op")
_ON_A_RECORD, _WITHOUT_ONE = r"(get|add|update|create)", r"(create|list|get)"


def switch_of(guess: Guess) -> tuple[Slot, str] | None:
    """The argument that picks what a tool does, and the one choice that requests are for.

    The other arguments depend on it in ways that only prose tells, so one plain choice is kept.
    """
    names = (*SWITCHES, "type") if "action" in gist(guess.tool.own_name).split() else SWITCHES
    for slot in (slot for slot in guess.slots.required if slot.name in names and slot.kind == "string"):
        choices = map(str, slot.choices or examples_in_prose(slot))
        verbs = [each for each in choices if not each.isupper() and is_verb("".join(words(each)[:1]))]
        if verbs:
            suits = _ON_A_RECORD if guess.key else _WITHOUT_ONE
            return slot, next((each for each in verbs if re.match(suits, each)), verbs[0])
    return None


def alternatives(guess: Guess) -> list[Slot]:
    """The optional arguments of which the prose demands one."""
    slots = guess.slots.all.values()
    for text in (guess.tool.description, *map(prose_of, slots)):
        if found := re.search(r"(?i)must |is required", text) and _DEMAND.search(text):
            names = [gist(name) for name in re.findall(r"[\w.]+", found[1] or found[2])]
            named = [slot for name in names for slot in slots if gist(slot.name) == name]
            if named[1:] and not any(slot.is_required or slot.dotted == guess.key for slot in named):
                return named
    return []


def payloads(guess: Guess) -> tuple[Slot | None, list[Slot]]:
    """A required argument whose every choice is the name of another, which holds the content; and those."""
    for tag in (slot for slot in guess.slots.required if slot.choices[1:]):
        held = [guess.slots.all.get(".".join([*tag.path[:-1], str(choice)])) for choice in tag.choices]
        if all(slot and not slot.is_required for slot in held):
            return tag, list(filter(None, held))
    return None, []


def spoken_of(guess: Guess) -> list[Slot]:
    """The optional argument that the job speaks of: whom to add, what to change, or a remark's text."""
    slots = {gist(s.name).removesuffix(" id"): s for s in guess.slots.all.values() if s.is_flat}
    found = guess.key and _INDEFINITE.match(guess.tool.summary or guess.tool.description)
    noun = gist(found[1]) if found else ""
    if guess.does != "create" and guess.key and guess.name.sense == "update" and not found:
        nouns = (guess.name.noun, guess.name.noun.removeprefix(f"{guess.entity} "))
        noun = next((each for each in nouns if each in slots and each != guess.entity), "")
    if any(str(choice).lower() == "comment" for slot in guess.slots.required for choice in slot.choices):
        noun = "body"
    slot = slots.get(noun)
    is_named = any(
        noun in gist(each.name).split() and each.dotted != guess.key for each in guess.slots.required
    )
    return [slot] if slot and not is_named and not slot.is_required and slot.dotted != guess.key else []


def needs_of(guess: Guess, can_be_drawn: Callable[[Slot], bool]) -> tuple[str, list[str], Slot | None]:
    """The argument that every request states, if any; those that it rules out; and any that must name it."""
    tag, group = payloads(guess) if guess.writes else (None, [])
    group = group or (alternatives(guess) if guess.writes else [])
    if not group or any(slot.dotted in guess.refers for slot in group):
        return next((s.dotted for s in spoken_of(guess) if guess.writes and can_be_drawn(s)), ""), [], None
    needed = min(group, key=lambda slot: ("deprecated" in prose_of(slot).lower(), not can_be_drawn(slot)))
    return needed.dotted, [slot.dotted for slot in group if slot is not needed], tag
