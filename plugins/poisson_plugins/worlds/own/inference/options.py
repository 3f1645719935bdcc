"""Which of a tool's optional arguments a request may state, and the examples that its arguments get."""

import re
from collections.abc import Container
from typing import Any

from poisson_plugins.worlds.own.inference.draft import Guess
from poisson_plugins.worlds.own.inference.needs import demanded_by_its_switch, needs_of, switch_of
from poisson_plugins.worlds.own.inference.prose import (
    code_examples,
    default_in_prose,
    examples_in_prose,
    has_a_special_form,
    prose_of,
)
from poisson_plugins.worlds.own.names import PEOPLE
from poisson_plugins.worlds.own.slots import Slot, Slots
from poisson_plugins.worlds.own.states import STATUS_NAMES
from poisson_plugins.worlds.values.scalars import is_filler
from poisson_tasks.schemas import gist, is_identifier

#: The dial arguments goes up to eight, beside one that the job itself may need.
_MOST_OPTIONS = 9
_MOST_FOR_A_READ = 2
_PLUMBING = re.compile(
    r"\b(dry run|after|before|continue|token|mask|idempotency|authorization|version|callback|fallback|method"
    r"|nonce|secret|signature|etag|uid|self link|generation|created|updated|creation|deletion|deprecated"
    r"|cursor|page|flag|force|grace period|orphan)\b"
)
#: Prose that ties an argument to another, so that it may make no sense alone.
_CONDITIONAL = re.compile(
    r"(?i)\b(only (?:for|if|when|used|applies|valid|available|relevant)|required (?:if|when|for|with)"
    r"|mutually exclusive|cannot be (?:used|combined|updated|changed)|must also|requires|deprecated"
    r"|read-only|ignored|null if|used (?:for|with))\b"
)
_TELLING = (
    "name",
    "title",
    "subject",
    "summary",
    "text",
    "body",
    "content",
    "message",
    "description",
    "query",
)
_PERSONS_NAME = re.compile(r"((first|last|full|given|family|display|user) ?)?name|nick(name)?")
#: The parts of one postal address, which would not agree if each were drawn by itself.
_ADDRESS = {
    "city": "Denver",
    "state|region|province": "CO",
    "zip( code)?|postal code": "80203",
    "(iso )?country( code)?": "US",
}
#: Addresses that could be anyone's, for where the person has a name.
_ANYONES_EMAILS = tuple(f"{box}@example.com" for box in ("studio41", "bluefern", "inbox27", "northpier"))

Examples = dict[str, tuple[Any, ...]]


def arguments_of(guess: Guess, fixed: Container[str]) -> tuple[tuple[str, ...], list[str], Examples]:
    """What a request must state beyond the schema's demands, what it may state, and the examples."""
    needed, ruled_out, tag = needs_of(guess, lambda slot: _examples(slot, guess) != ())
    guess.switch = (tag, needed.rpartition(".")[2]) if tag else switch_of(guess)
    demanded = (slot.dotted for slot in demanded_by_its_switch(guess) if _examples(slot, guess) != ())
    switch = guess.switch[0].dotted if guess.switch and not guess.switch[0].is_required else ""
    needs = tuple(dict.fromkeys(filter(None, (needed, switch, *demanded))))
    every = Slots(guess.tool.schema, needs=needs) if needs else guess.slots
    slots = [s for path, s in every.all.items() if path not in (guess.key, *ruled_out) and path not in fixed]
    options, examples = _options_and_examples(guess, slots)
    if guess.switch and len(guess.switch[0].choices) != 1:
        examples[guess.switch[0].dotted] = (guess.switch[1],)
    return needs, options, examples


def _options_and_examples(guess: Guess, slots: list[Slot]) -> tuple[list[str], Examples]:
    slots = [slot for slot in slots if not (slot.is_required and slot.dotted in guess.refers)]
    required = [slot for slot in slots if slot.is_required]
    examples = {s.dotted: found for s in required if (found := _examples(s, guess)) is not None}
    if guess.does == "list":
        states = (s for s in slots if gist(s.name) in STATUS_NAMES and not s.is_required)
        examples |= {s.dotted: tuple(listed) for s in states if (listed := examples_in_prose(s))[1:]}
    if guess.does in ("list", "get", "delete"):
        return [], examples
    optional = sorted(
        (slot for slot in slots if not slot.is_required and _can_be_stated(slot, guess)), key=_rank
    )
    if guess.writes:
        optional = [slot for slot in optional if _makes_sense(slot, guess)] or optional
    else:
        optional = [slot for slot in optional if gist(slot.name) in _TELLING]
    if not (guess.key or required):
        # With nothing else to say what it is on, a request names what the tool's own words speak of.
        spoken = gist(f"{guess.tool.own_name} {guess.tool.description[:80]}").split()
        named = [
            s
            for s in slots
            if s.kind in ("string", "integer")
            and not s.path[1:]
            and gist(s.name).removesuffix(" id") in spoken
        ]
        optional = list(dict.fromkeys([*(s for s in named[:1] if not s.is_shaping), *optional]))
    most, options = _MOST_OPTIONS if guess.writes else _MOST_FOR_A_READ, list[str]()
    for slot in optional:
        if len(options) == most or (options and not slot.is_flat):
            break
        if (found := _examples(slot, guess)) != ():
            options.append(slot.dotted)
            examples |= {slot.dotted: found} if found else {}
    if guess.does == "update" and not options and not required and optional:
        options, examples = [optional[0].dotted], {optional[0].dotted: ()}
    return options, examples


def _examples(slot: Slot, guess: Guess) -> tuple[Any, ...] | None:
    """None if values can be drawn from the schema alone, and nothing if they cannot be drawn at all."""
    if slot.kind == "boolean" and not slot.is_required and default_in_prose(slot) is True:
        return ()
    if slot.choices[1:] and not slot.is_required and (default := default_in_prose(slot)) in slot.choices:
        return tuple(choice for choice in slot.choices if choice != default)
    if slot.kind == "string" and gist(slot.name) in ("email", "email address") and _names_a_person(guess):
        return tuple(email for email in _ANYONES_EMAILS if slot.form and slot.form.admits(email)) or None
    found = code_examples(slot, guess.tool.description) or examples_in_prose(slot)
    if found and slot.kind == "string":
        # Prose that quotes this argument's own name is speaking of arguments, not of values.
        found = (
            [] if gist(slot.name) in map(gist, found) and set(map(gist, found)) <= _names(guess) else found
        )
    # An address's parts must agree, but a country is spelled as the prose spells it.
    if not (found and "country" in gist(slot.name)):
        found = _address_part(slot, guess) or found
    return tuple(found) or (() if has_a_special_form(slot) else None)


def _address_part(slot: Slot, guess: Guess) -> list[str]:
    form = slot.form
    parts = [part for name, part in _ADDRESS.items() if re.fullmatch(name, gist(slot.name))]
    is_an_address = (
        parts and "city" in _names(guess) and any(re.search("street|address|line", n) for n in _names(guess))
    )
    return (
        list(filter(form.admits, parts))
        if is_an_address and form and not (form.choices or form.examples)
        else []
    )


def _names(guess: Guess) -> set[str]:
    return {gist(slot.name) for slot in guess.slots.all.values()}


def _names_a_person(guess: Guess) -> bool:
    has_a_name = guess.does == "update" or any(map(_PERSONS_NAME.fullmatch, _names(guess)))
    return guess.does in ("create", "update") and has_a_name and bool(PEOPLE.search(guess.entity))


def _makes_sense(slot: Slot, guess: Guess) -> bool:
    """Whether its value would be more than filler, and would not turn a person into another."""
    if guess.key and PEOPLE.search(guess.entity) and _PERSONS_NAME.fullmatch(gist(slot.name)):
        return False
    form = slot.item_form
    return not (form and is_filler(form, slot.name) and _examples(slot, guess) is None)


def _can_be_stated(slot: Slot, guess: Guess) -> bool:
    name = gist(slot.name)
    is_a_repeat = slot.name in guess.tool.own_properties and "." in guess.tool.own_properties[slot.name]
    is_an_id = is_identifier(slot.name) or slot.dotted in guess.refers
    if slot.is_shaping or is_a_repeat or is_an_id or len(slot.choices) == 1:
        return False
    is_elsewhere = slot.path[0] == "status" and len(slot.path) > 1 and "status" not in guess.name.said
    is_the_key = guess.does != "create" and guess.key and slot.name == guess.key
    is_tied = name != "text" and _CONDITIONAL.search(prose_of(slot))
    # What lies within `created_by` or the like is the server's to fill in.
    is_plumbing = _PLUMBING.search(name) or gist(slot.path[0]).endswith("ed by")
    return not (is_elsewhere or is_the_key or is_plumbing or is_tied)


def _rank(slot: Slot) -> tuple[bool, int, bool, int]:
    # A record's own text says more than the name of something else, such as a sticker's.
    *qualifiers, last = re.sub("^(display|friendly|full) ", "", gist(slot.name)).split(" ")
    telling = (
        _TELLING.index(last) + len(_TELLING) * bool(qualifiers) if last in _TELLING else 2 * len(_TELLING)
    )
    return not slot.is_flat, telling, not slot.is_scalar or slot.kind == "boolean", len(slot.path)
