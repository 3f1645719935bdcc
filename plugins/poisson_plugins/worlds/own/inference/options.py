"""Which of a tool's optional arguments a request may state, and the examples that its arguments get."""

import re
from collections.abc import Container
from typing import Any

from poisson_plugins.worlds.own.inference.draft import Guess
from poisson_plugins.worlds.own.inference.prose import (
    code_examples,
    default_in_prose,
    examples_in_prose,
    has_a_special_form,
    prose_of,
)
from poisson_plugins.worlds.own.slots import Slot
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
    r"(?i)\b(only (?:for|if|when|used|applies|valid|available)|required (?:if|when|for|with)"
    r"|mutually exclusive|cannot be (?:used|combined|updated|changed)|must also|requires|deprecated"
    r"|read-only|ignored|used (?:for|with))\b"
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
#: Of the values of an argument that picks what a tool does, those that suit a record, and a new one.
_ON_A_RECORD, _WITHOUT_ONE = r"(get|add|update|create)", r"(create|list|get)"


def options_and_examples(guess: Guess, fixed: Container[str]) -> tuple[list[str], dict[str, tuple[Any, ...]]]:
    """The options, and the examples of those and of the required arguments."""
    slots = [s for path, s in guess.slots.all.items() if path != guess.key and path not in fixed]
    slots = [slot for slot in slots if not (slot.is_required and slot.dotted in guess.refers)]
    required = [slot for slot in slots if slot.is_required]
    examples = {s.dotted: found for s in required if (found := _examples(s, guess)) is not None}
    if guess.does in ("list", "get", "delete"):
        return [], examples
    optional = sorted(
        (slot for slot in slots if not slot.is_required and _can_be_stated(slot, guess)), key=_rank
    )
    if not guess.writes:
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
    if slot.name == "method" and slot.choices[1:]:
        # The other arguments depend on it in ways that only prose tells, so one plain choice is kept.
        suits = _ON_A_RECORD if guess.key else _WITHOUT_ONE
        return (next((each for each in slot.choices if re.match(suits, str(each))), slot.choices[0]),)
    if slot.kind == "boolean" and not slot.is_required and default_in_prose(slot) is True:
        return ()
    if slot.choices[1:] and not slot.is_required and (default := default_in_prose(slot)) in slot.choices:
        return tuple(choice for choice in slot.choices if choice != default)
    found = code_examples(slot, guess.tool.description) or examples_in_prose(slot)
    return tuple(found) or (() if has_a_special_form(slot) else None)


def _can_be_stated(slot: Slot, guess: Guess) -> bool:
    name = gist(slot.name)
    is_a_repeat = slot.name in guess.tool.own_properties and "." in guess.tool.own_properties[slot.name]
    if slot.is_shaping or is_a_repeat or is_identifier(slot.name) or len(slot.choices) == 1:
        return False
    is_elsewhere = slot.path[0] == "status" and len(slot.path) > 1 and "status" not in guess.name.said
    is_the_key = guess.does != "create" and guess.key and slot.name == guess.key
    return not (is_elsewhere or is_the_key or _PLUMBING.search(name) or _CONDITIONAL.search(prose_of(slot)))


def _rank(slot: Slot) -> tuple[bool, int, bool, int]:
    last = gist(slot.name).rpartition(" ")[2]
    telling = _TELLING.index(last) + len(gist(slot.name).split()) if last in _TELLING else 2 * len(_TELLING)
    return not slot.is_flat, telling, not slot.is_scalar or slot.kind == "boolean", len(slot.path)
