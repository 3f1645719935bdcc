"""The arguments that a schema leaves optional, and without which a call would be refused or do nothing."""

import re
from collections.abc import Callable

from poisson_plugins.worlds.own.inference.draft import NEIGHBOURS, Guess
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
    r"(?:is required|(?:must|should) be (?:provided|specified|set|given))"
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
    # "Manage" says nothing until the switch is set, even if the schema can do without.
    slots = guess.slots.all.values() if guess.name.verb == "manage" else guess.slots.required
    for slot in (slot for slot in slots if slot.name in names and slot.kind == "string"):
        choices = list(map(str, slot.choices or examples_in_prose(slot)))
        verbs = [each for each in choices if not each.isupper() and is_verb("".join(words(each)[:1]))]
        # Of the methods "card", "transfer" and "voucher", one only happens to be a verb.
        if 2 * len(verbs) > len(choices):
            suits = _ON_A_RECORD if guess.key else _WITHOUT_ONE
            return slot, next((each for each in verbs if re.match(suits, each)), verbs[0])
    return None


def demanded_by_its_switch(guess: Guess) -> list[Slot]:
    """The optional arguments of which the prose says "required for 'add'", if that is what is asked for."""
    if not (guess.switch and guess.writes):
        return []
    demand = re.compile(rf"(?i)\brequired (?:for|when|if)\b[^.;]*\b{re.escape(guess.switch[1])}\b")
    optional = (s for s in guess.slots.all.values() if not s.is_required and s.dotted != guess.key)
    return [slot for slot in optional if demand.search(prose_of(slot))]


def alternatives(guess: Guess) -> list[Slot]:
    """The optional arguments of which the prose demands one."""
    slots = guess.slots.all.values()
    for text in (guess.tool.description, *map(prose_of, slots)):
        if found := re.search(r"(?i)must |should |is required", text) and _DEMAND.search(text):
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
    """The optional arguments that the job speaks of: whom to add, what to change, or a remark's text."""
    required = [slot for slot in guess.slots.required if slot.dotted != guess.key]
    optional = [
        s for s in guess.slots.all.values() if not (s.is_required or s.is_shaping or s.kind == "boolean")
    ]
    optional = [slot for slot in optional if slot.dotted != guess.key and not slot.name.startswith("body_")]
    if any(str(choice).lower() == "comment" for slot in required for choice in slot.choices):
        return [slot for slot in optional if slot.name == "body" and slot.is_flat]
    found = _INDEFINITE.match(guess.tool.summary or guess.tool.description) if guess.key else None
    if found and not any(gist(found[1]) in gist(slot.name).split() for slot in required):
        noun = gist(found[1])
        return [slot for slot in optional if _noun(slot) in (noun, f"{noun}name") and slot.is_flat]
    if guess.does == "delete" or any(slot.dotted not in guess.refers for slot in required):
        return []
    # With nothing else to state, "attach guardrails" would be a job with no content.
    named = set(gist(" ".join(guess.name.said[1:])).split())
    if guess.does == "create":
        return [slot for slot in optional if slot.kind == "array" and _noun(slot) == guess.entity]
    named -= {word for entity in (guess.entity, *guess.needs) for word in entity.split()}
    return [slot for slot in optional if guess.key and _noun(slot).rpartition(" ")[2] in named]


def _noun(slot: Slot) -> str:
    """What an argument holds, or holds the id of."""
    name = slot.path[-2] if slot.name == "id" and slot.path[1:] else slot.name
    return re.sub(" (id|uuid|hash)$", "", gist(name))


def needs_of(guess: Guess, can_be_drawn: Callable[[Slot], bool]) -> tuple[str, list[str], Slot | None]:
    """The argument that every request states, if any; those that it rules out; and any that must name it."""
    if not guess.writes:
        return "", [], None
    tag, group = payloads(guess)
    group = group or alternatives(guess)
    if not group or any(s.dotted in guess.refers and _noun(s) not in NEIGHBOURS for s in group):
        spoken = sorted(spoken_of(guess), key=lambda slot: (not can_be_drawn(slot), len(slot.dotted)))
        return spoken[0].dotted if spoken else "", [], None
    needed = min(group, key=lambda slot: ("deprecated" in prose_of(slot).lower(), not can_be_drawn(slot)))
    return needed.dotted, [slot.dotted for slot in group if slot is not needed], tag
