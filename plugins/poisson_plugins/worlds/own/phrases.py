"""The phrase that asks for one tool with its values, and the other fixed words of tasks on own tools."""
# ruff: noqa: SIM905

import re

from poisson_plugins.worlds.jobs.english import either, sentence
from poisson_plugins.worlds.own.binding import Binding
from poisson_plugins.worlds.own.pools import label_of
from poisson_plugins.worlds.own.slots import WRAPPERS, Slot
from poisson_tasks.schemas import gist, is_identifier, singular

SYSTEM_PROMPTS = (
    "You carry out requests with the tools given. Do what is asked and nothing more, then reply briefly.",
    "You are an assistant with tools. Use them to look things up and do what is asked, then reply briefly.",
    "Use the tools to carry out the request. Change nothing else. When it is done, say so briefly.",
)
#: {} says where the records are.
CONTEXT_LINES = ("For context, {}.", "In case you need it, {}.", "By the way, {}.")
AGAIN_LINE = "Then do all that again, with the same values, for {}."
COPY_LINE = "We run several copies of this system. Work in copy {}."
COPY_NOTE = "Works in copy {} of the system."

_MOST_INLINE, _LONGEST_INLINE = 2, 70
#: Names that do not read as nouns.
_NOT_NOUNS = frozenset("to from by in on at for as if is has all after before since until and or not".split())
#: An ask as its verb, the thing that it is done to, and where.
_OBJECT = re.compile(
    r"(\w+) (a new |an? |the |some |)([a-z]+(?: (?!(?:of|for|from|to|in|on|with)\b)[a-z]+)*)"
    r"((?: (?:of|for|from|to|in|on) \{[^}]*\})?)"
)
_CHANGING = ("set", "update", "modify", "change", "edit")
_NAMING, _TEXTS = re.compile(r"\b(name|title|label)$"), re.compile(r"body|text|content|message|comment")
_PEOPLE = frozenset("user member follower collaborator person".split())
_REMARKS = ("comment", "message", "note", "reply")


def phrase_for(binding: Binding, slots: dict[str, Slot], subject: str, is_alone: bool) -> str:
    """A phrase of the domain. Its further lines give details, which follow the rest of the request."""
    ask = binding.use.ask.replace("{it}", "\0")
    if not ask[:1].islower():
        ask = f'take care of this{" for " + chr(0) if binding.subject and chr(0) not in ask else ""}: "{ask}"'
    elif binding.subject and "\0" not in ask:
        ask += " for \0"
    ask = ask.replace("\0", f"{{{subject}}}" if binding.subject else "it")
    everything = list(binding.slots.all.values())
    labels = {name: _label(binding, slot, everything) for name, slot in slots.items()}
    if not slots:
        return ask
    is_short = len(slots) <= _MOST_INLINE and not ask.endswith('"')
    if is_short and all(_reads_well(binding, slots[name], label) for name, label in labels.items()):
        if ask == "update {it}":
            changes = [f"the {label} of {{it}} to {{{name}}}" for name, label in labels.items()]
            return "set " + " and ".join(
                [changes[0], *(c.replace("the", "its", 1).replace(" of {it}", "") for c in changes[1:])]
            )
        for name in (name for name, slot in slots.items() if not _is_described(binding, slot)):
            if woven := _woven(ask, name, labels[name], [s for s in everything if s is not slots[name]]):
                ask = woven
                del labels[name]
                break
        given = [_given(binding, slots[name], name, label) for name, label in labels.items()]
        return f"{ask}, with {either(given, 'and')}" if given else ask
    if is_short and ask == "update {it}" and all(slot.kind == "boolean" for slot in slots.values()):
        switches = [
            f"its {label.removeprefix('is ')} setting to {{{name}}}" for name, label in labels.items()
        ]
        return f"update {{it}}: change {either(switches, 'and')}"
    if not is_alone:
        return f"{ask} ({'; '.join(f'{label}: {{{name}}}' for name, label in labels.items())})"
    lines = [f"- {sentence(label)}: {{{name}}}" for name, label in labels.items()]
    return "\n".join([ask if ask.endswith('"') else f"{ask}, with the details below", *lines])


def _woven(ask: str, name: str, label: str, others: list[Slot]) -> str | None:
    """`ask` with a value in the place where a person would say it, if no other argument could be meant."""
    found = _OBJECT.fullmatch(ask)
    if found is None:
        return None
    verb, article, thing, rest = found.groups("")
    value, noun, rivals = f"{{{name}}}", re.sub(" ids?$", "", label), [gist(slot.name) for slot in others]
    if verb == "manage" and label == "action":
        return f"set {article}{thing}{rest} to {value}"
    are_people = {gist(thing), gist(noun)} <= _PEOPLE and not _PEOPLE.intersection(rivals)
    if (gist(thing) == gist(noun) or are_people) and not (noun != label and gist(noun) in rivals):
        if verb in _CHANGING:
            return f"{verb} the {label}{rest} to {value}" if re.fullmatch(r" \w+ \{[^}]*\}", rest) else None
        return (
            f"{verb} {'the ' * (noun == label)}{noun} {value}{rest}"
            if verb not in ("create", "get")
            else None
        )
    if article not in ("a ", "an ", "a new ") or verb not in ("create", "add", "post", "send"):
        return None
    if label == "name" and not any(_NAMING.search(rival) for rival in rivals):
        return f"{verb} {article}{thing} called {value}{rest}"
    is_the_text = _TEXTS.fullmatch(label) and not any(map(_TEXTS.fullmatch, rivals))
    return f"{ask} saying {value}" if is_the_text and thing.endswith(_REMARKS) else None


def _is_described(binding: Binding, slot: Slot) -> bool:
    """Whether an argument names a record that can be looked up. Any other id is given as a plain value."""
    return slot in binding.refers and binding.catalog.kind(binding.refers[slot]).finder is not None


def _label(binding: Binding, slot: Slot, everything: list[Slot]) -> str:
    label = label_of(slot, everything).replace("{", "(").replace("}", ")")
    if _is_described(binding, slot) and is_identifier(slot.name):
        return label.rpartition(" ")[0] or binding.refers[slot]
    if slot.kind == "array" and slot not in binding.refers and all(map(_is_one, binding.pool(slot).values())):
        start, space, last = label.rpartition(" ")
        is_clear = sum(gist(other.name) == gist(slot.name) for other in everything) == 1
        label = start + space + ("id" if last == "ids" else singular(last)) if is_clear else label
    if label == "body" and slot.shape.note("format") == "binary":
        return label if any("file" in gist(other.name) for other in everything) else "file"
    return "request body" if slot.name in WRAPPERS and not slot.is_flat and slot.name != "data" else label


def _is_one(value: object) -> bool:
    return isinstance(value, list) and len(value) == 1


def _reads_well(binding: Binding, slot: Slot, label: str) -> bool:
    if slot in binding.refers:
        return True
    is_a_noun = len(label) > 1 and not _NOT_NOUNS.intersection(label.split())
    is_plain = slot.is_flat and slot.kind != "boolean" and not any("(" in each for each in binding.pool(slot))
    return is_a_noun and is_plain and max(map(len, binding.pool(slot))) <= _LONGEST_INLINE


def _given(binding: Binding, slot: Slot, name: str, label: str) -> str:
    if not _is_described(binding, slot):
        is_in_words = slot not in binding.refers and any(each[:1].isalpha() for each in binding.pool(slot))
        return f"the {label}{' set to' * is_in_words} {{{name}}}"
    return f"{{{name}}}" if binding.refers[slot].endswith(label) else f"{{{name}}} as the {label}"
