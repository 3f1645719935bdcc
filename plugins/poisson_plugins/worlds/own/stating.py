"""Whether a request must state one of a tool's options, and which of them a person would think of."""

import re

from poisson_plugins.worlds.own.binding import CHANGING, Binding
from poisson_plugins.worlds.own.inference.verbs import switch_kind
from poisson_plugins.worlds.own.saying import spoken
from poisson_plugins.worlds.own.slots import Slot
from poisson_tasks.schemas import gist

_LIKELY_OPTIONS = 6
#: A request with one of these has nothing to act on until it gives a value.
_OPEN_VERBS = re.compile(
    "add|set|send|create|upload|insert|append|post|save|write|replace|resize|configure|rename|duplicate"
    "|invite|share"
)
_EVERYDAY = re.compile(
    r"\b(name|title|subject|summary|text|body|content|message|description|note|comment|topic|query|reason"
    r"|email|phone|price|amount|quantity|priority|color|time ?zone|label|tag|assignee|status|state|value"
    r"|instruction|due (on|at|date))$"
)


def needs_an_option(binding: Binding) -> bool:
    """Whether the required arguments alone leave it open what is to be done."""
    if binding.options and binding.options[0].is_a_list_body:
        return True
    verb = binding.use.ask.partition(" ")[0]
    is_open = (
        binding.use.does in ("create", "update") or verb in CHANGING or bool(_OPEN_VERBS.fullmatch(verb))
    )
    # "Remove members from it" has yet to say which.
    is_open |= bool(re.match(r"(remove|assign|unassign|grant|revoke) (?!\{it\})", binding.use.ask))
    says_little = all(_says_little(binding, slot, verb in CHANGING) for slot in binding.unexplained)
    return says_little and (is_open or binding.key is None or bool(binding.unexplained))


def _says_little(binding: Binding, slot: Slot, is_a_change: bool) -> bool:
    """A constant or the asker's address says nothing, and a name may only say what is to change."""
    is_naming = re.fullmatch(".* (name|id|key)", gist(slot.name)) or f"{{{slot.name}}}" in binding.tool.route
    return len(slot.choices) == 1 or slot.name in ("method", "From") or bool(is_a_change and is_naming)


def likely_options(binding: Binding) -> list[Slot]:
    """Of the first few options, those that a person would state, or else the least odd."""
    options = binding.options[:_LIKELY_OPTIONS]
    if options and options[0].is_a_list_body:
        return options[:1]
    documented = [slot for slot in options if slot.is_flat and binding.use.examples.get(slot.dotted)]
    likely = [slot for slot in options if is_on_peoples_minds(slot) or slot in documented]
    return likely or [slot for slot in options if not _is_an_order(slot)][:1] or options[:1]


def is_on_peoples_minds(slot: Slot) -> bool:
    """Whether an option is about the record, in everyday terms, and not about how the tool works."""
    if slot.kind == "boolean":
        return switch_kind(spoken(slot.name)) == "state" or gist(slot.name) == "enabled"
    is_worded = slot.kind == "string" and bool(slot.choices) and not gist(slot.name).endswith("type")
    return is_worded or bool(_EVERYDAY.search(gist(slot.name)) and (slot.is_flat or slot.kind == "array"))


def _is_an_order(slot: Slot) -> bool:
    return slot.kind == "boolean" and switch_kind(spoken(slot.name)) == "order"
