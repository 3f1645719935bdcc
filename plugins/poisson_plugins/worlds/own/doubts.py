"""The signs that a tool's request would not read as a person's, until its table in world.toml is edited.

The arm `base` asks for such a tool all the same. A dial passes over it, if it has other jobs.
"""

import re

from poisson_plugins.worlds.own.binding import CHANGING, Binding
from poisson_plugins.worlds.own.names import PEOPLE
from poisson_plugins.worlds.own.slots import Slot
from poisson_plugins.worlds.own.stating import likely_options, needs_an_option
from poisson_plugins.worlds.values.scalars import is_filler
from poisson_tasks.schemas import gist

#: Words that leave it open what is to be done, or to which records.
_VAGUE = re.compile(
    r"^(manage|handle|process|perform)\b|\b(bulk|multiple|various|(some|one) of|two|by (\w+ )?id)\b|<"
    r"|\{it\} (or |(on|in|of) an? )"
)
#: An ask that is nothing without a value.
_OPEN = re.compile(rf"({'|'.join(CHANGING)}|set|upload|move) |(add|create) an? ")
_SOMEONE = re.compile(r"(?:add|remove|invite|assign) an? ((?:\w+ )??\w+) (?:to|from) ")
_NAMES_SOMEONE = re.compile(r"\b(id|sid|name|username|email|login|phone)$")
#: In the words for a value: JSON, an object within an object, one of many parts, or a JSON Patch.
_DUMPED = re.compile(r'^[\[{]|\w \((?:\w+ )+["(\d]| set to .* set to |^op "')
#: A longer ask is a manual's sentence.
_MOST_WORDS = 12


def doubt_about(binding: Binding) -> str | None:
    """What to edit, or None if nothing is amiss."""
    ask = binding.use.ask
    stated = [*binding.unexplained, *(likely_options(binding)[:1] if needs_an_option(binding) else ())]
    if (
        not ask[:1].islower()
        or _VAGUE.search(ask)
        or ask.count(" ") >= _MOST_WORDS
        or _repeats_itself(binding)
    ):
        return "say what it does in `ask`"
    if _OPEN.match(ask) and not stated and binding.use.does == "act":
        return "say in `needs` what a request must give"
    if (someone := _SOMEONE.match(ask)) and PEOPLE.search(someone[1]):
        names = (gist(slot.name) for slot in stated)
        if not any(PEOPLE.search(name) or _NAMES_SOMEONE.search(name) for name in names):
            return f"say in `needs` which argument names the {someone[1]}"
    for slot in stated:
        if binding.refers.get(slot) == binding.use.entity and ask.removesuffix(" {it}") in CHANGING:
            return f"check that {slot.dotted} refers to another record"
        if slot not in binding.refers and _is_unclear(binding, slot):
            return f"give examples of {slot.dotted}"
    return None


def _repeats_itself(binding: Binding) -> bool:
    """Whether the ask has words of its own for the record or its place, as in "edit a page for {it}"."""
    if (kind := binding.subject_kind) is None:
        return False
    own, *above = (re.escape(noun.rpartition(" ")[2]) for noun in (kind.noun, *kind.ancestors))
    anyones = "|".join([own, *above])
    again = rf"(?<!sub[ -])\b{own}s? \w+ {{it}}|\b(on|in|of|for) an? ({anyones})\b|\ban? ({anyones})'?s\b"
    return bool(re.search(again, binding.use.ask, re.IGNORECASE))


def _is_unclear(binding: Binding, slot: Slot) -> bool:
    """Whether its values would be made up, bare codes, or a structure read out."""
    item = slot.item_form
    if binding.use.examples.get(slot.dotted) or item is None:
        return False
    if not slot.is_flat:
        return any(map(_DUMPED.search, binding.pool(slot)))
    is_a_code = slot.kind == "integer" and len(slot.choices) > 1 and min(slot.choices) <= 1
    return is_a_code or is_filler(item, slot.name, gist(f"{binding.job} {binding.use.ask}"))
