"""The arguments that a schema leaves optional, and without which a call would be refused or do nothing."""

import re
from collections.abc import Callable

from poisson_plugins.worlds.own.inference.draft import Guess
from poisson_plugins.worlds.own.inference.prose import prose_of
from poisson_plugins.worlds.own.slots import Slot
from poisson_tasks.schemas import gist

_NAME = r"(?:an? |the )?[`'\"]?[\w.]+[`'\"]?"
_NAMES = rf"((?:{_NAME}, )*{_NAME},? (?:or|and) {_NAME})"
_ONE_OF = r"(?:either |(?:at least |exactly )?one of:? )"
_DEMAND = re.compile(
    rf"(?i)\bmust (?:provide|specify|supply|include|pass|set) {_ONE_OF}?{_NAMES}"
    rf"|\b{_ONE_OF}{_NAMES}(?: parameters?| fields?)? "
    r"(?:is required|must be (?:provided|specified|set|given))"
)
_INDEFINITE = re.compile(r"(?i)(?:add|remove)s? an? (\w+) (?:to|from) ")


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
    """The optional argument that the job itself speaks of: whom to add or remove, or a comment's text."""
    slots = {gist(s.name).removesuffix(" id"): s for s in guess.slots.all.values() if s.is_flat}
    found = guess.key and _INDEFINITE.match(guess.tool.summary or guess.tool.description)
    noun = gist(found[1]) if found else ""
    if any(str(choice).lower() == "comment" for slot in guess.slots.required for choice in slot.choices):
        noun = "body"
    slot = slots.get(noun)
    is_named = any(noun in gist(each.name).split() for each in guess.slots.required)
    return [slot] if slot and not is_named and slot.dotted != guess.key else []


def needs_of(guess: Guess, can_be_drawn: Callable[[Slot], bool]) -> tuple[str, list[str], Slot | None]:
    """The argument that every request states, if any; those that it rules out; and any that must name it."""
    tag, group = payloads(guess) if guess.writes else (None, [])
    group = group or (alternatives(guess) if guess.writes else [])
    if not group or any(slot.dotted in guess.refers for slot in group):
        return next((s.dotted for s in spoken_of(guess) if guess.writes and can_be_drawn(s)), ""), [], None
    needed = min(group, key=lambda slot: ("deprecated" in prose_of(slot).lower(), not can_be_drawn(slot)))
    return needed.dotted, [slot.dotted for slot in group if slot is not needed], tag
