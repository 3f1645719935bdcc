"""The phrase that asks for one tool with its values, and the other fixed words of tasks on own tools."""

import re

from poisson_plugins.worlds.jobs.english import either, with_article
from poisson_plugins.worlds.own.binding import CHANGING, Binding
from poisson_plugins.worlds.own.inference.verbs import switch_kind
from poisson_plugins.worlds.own.labels import Stated
from poisson_plugins.worlds.own.slots import Slot
from poisson_plugins.worlds.own.weaving import IT, finished, woven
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

_MOST_CHANGES_INLINE, _MOST_IN_A_SENTENCE = 2, 3
#: Labels that read as a predicate, such as "scheduled at" or "to"; and others that are no nouns.
_PREDICATE = re.compile(r"(\w+ed |effective |valid |due )?(to|from|by|on|at|for|after|before|since|until)")
_NO_NOUN = re.compile(
    r".|\w+[^e]ed|.*\b(by|in|on|at|for|as|if|is|has|can|all|after|before|until|and|or|not)\b.*"
)
#: Flags that are named for what setting them does.
_DEEDS = ("archive", "publish", "lock", "pin", "mute", "block")
#: A change to all the records of one kind within the job's.
_ITS_PARTS = re.compile(
    rf"(?:{'|'.join(CHANGING)}) (the (?!setting|preference|detail|option)\w+[^s]s of {IT})"
)
_UNITS = re.compile(r"(second|minute|hour|day|week|month|year|byte|cent|permission|flag|m)s$")


def phrase_for(binding: Binding, slots: dict[str, Slot], subject: str, is_verbatim: bool = True) -> str:
    """A phrase of the domain, in lines: the ask, a sentence for what has no place in it, and the unsaid.

    The last line is never shown. It has the values that the other lines put into words of their own.
    """
    ask = _with_its_record(binding)
    stated = [Stated(binding, slot, name) for name, slot in slots.items()]
    switches = [each for each in stated if each.switch is not None]
    implied = [each for each in stated if each not in switches and _is_implied(each, ask)]
    values = [each for each in stated if each not in (*switches, *implied)]
    unsaid = "".join(each.value for each in (*switches, *implied))
    if ask.removesuffix(f" {IT}") in CHANGING or (not values and _only_names_a_switch(ask, switches)):
        ask, values, switches = _as_changes(values, switches)
    elif not values and switches and (parts := _ITS_PARTS.fullmatch(ask)):
        ask, switches = _switched(switches[0], parts[1]), switches[1:]
    elif not ask.endswith('"'):
        ask, switches = _as_one_of_two(ask, switches)
        ask, values = woven(ask, values, is_verbatim)
    it = f"the new {binding.use.entity}" if binding.use.does == "create" else "it"
    lines = [ask, *_sentences(values), *(_switched(each, it) for each in switches), unsaid]
    return "\n".join(lines).replace(IT, f"{{{subject}}}" if binding.subject else "it")


def lines_of(phrase: str) -> list[str]:
    """The ask and the further sentences of a phrase whose values have been filled in."""
    return finished(phrase).split("\n")[:-1]


def in_one_line(phrase: str) -> str:
    ask, *sentences = lines_of(phrase)
    return f"{ask} ({'; '.join(sentences)})" if sentences else ask


def _with_its_record(binding: Binding) -> str:
    ask = binding.use.ask.replace("{it}", IT)
    record = f" for {IT}" if binding.subject and IT not in ask else ""
    return ask + record if ask[:1].islower() else f'take care of this{record}: "{ask}"'


def _is_implied(each: Stated, ask: str) -> bool:
    """Whether it picks what the tool does, always alike, and the ask says as much."""
    if len(each.sayings) != 1 or each.slot.kind != "string":
        return False
    own = gist(each.sayings[0]).split()
    return bool(own) and ask.startswith(f"{own[0]} ") and set(own) <= set(gist(ask).split())


def _only_names_a_switch(ask: str, switches: list[Stated]) -> bool:
    """As "update the archive of it" does, where the one thing to say is that `archive` is true."""
    verb, _, rest = ask.partition(" ")
    return verb in CHANGING and any(rest == f"the {each.label} of {IT}" for each in switches)


def _as_changes(values: list[Stated], switches: list[Stated]) -> tuple[str, list[Stated], list[Stated]]:
    """The ask of a plain update, and the values and switches that it leaves to say."""
    inline = [each for each in values if each.is_plain and _is_a_noun(each) and not _is_given(each)]
    if not inline and switches and all(map(_is_given, values)):
        return _switched(switches[0], IT), values, switches[1:]
    if not inline or len(inline) > _MOST_CHANGES_INLINE:
        return f"update {IT}", values, switches
    first, *more = sorted(inline, key=lambda each: not each.is_the_name)
    if first.is_the_name:
        changes = [f"rename {IT} to {first.value}", *(f"set its {e.shown} to {e.value}" for e in more)]
    else:
        changes = [f"set the {first.shown.removeprefix('new ')} of {IT} to {first.value}"]
        changes += [f"its {each.shown} to {each.value}" for each in more]
    return " and ".join(changes), [each for each in values if each not in inline], switches


def _as_one_of_two(ask: str, switches: list[Stated]) -> tuple[str, list[Stated]]:
    """An ask such as "mark it as draft or ready" without the side that a switch rules out."""
    for each in switches:
        if each.switch and (found := re.search(rf"\b{re.escape(each.label)}( or [\w ]+)$", ask)):
            return ask[: found.start(1)], [other for other in switches if other is not each]
    return ask, switches


def _switched(each: Stated, it: str) -> str:
    """An order to set a flag of the record `it`."""
    label, is_on = re.sub("^(is|x) ", "", each.shown), each.switch
    feature = re.sub(r"^enabled? ?| ?enabled$", "", label)
    kind, where = switch_kind(each.label), f" for {it}" * (IT in it)
    if feature != label and not feature:
        return f"{'enable' if is_on else 'disable'} {it}"
    if feature == label and kind == "order":
        return f"{'' if is_on else 'do not '}{label}{where}"
    if label in _DEEDS:
        return f"{'' if is_on else 'un'}{label} {it}"
    if label.startswith("in "):
        return f"put {it} in the {label[3:]}" if is_on else f"take {it} out of the {label[3:]}"
    if feature == label and kind in ("state", "role"):
        state = with_article(label) if kind == "role" else label
        return f"mark {it} as {state if is_on else 'inactive' if state == 'active' else f'no longer {state}'}"
    feature = f'"{feature}"' if _NO_NOUN.fullmatch(feature) else feature
    return f"turn {'on' if is_on else 'off'} {feature}{where}"


def _sentences(values: list[Stated]) -> list[str]:
    """The values that the ask has no place for, a few to a sentence."""
    records = [each for each in values if each.entity and each.entity.endswith(each.label)]
    clauses = [_clause(each) for each in values if each.is_plain and each not in records]
    size = _MOST_IN_A_SENTENCE - (len(clauses) % _MOST_IN_A_SENTENCE == 1)
    sentences = [either(clauses[start : start + size], "and") for start in range(0, len(clauses), size)]
    sentences += [f"{'this is for' if _is_in_the_path(each) else 'use'} {each.value}" for each in records]
    return sentences + [
        f"use {each.value}" if each.is_the_body else f"for the {each.shown}, use {each.value}"
        for each in values
        if not each.is_plain
    ]


def _clause(each: Stated) -> str:
    label, last = each.shown, each.label.rpartition(" ")[2]
    if each.slot.name == "From" and not any(slot.name == "To" for slot in each.others):
        return f"you are acting on behalf of {each.value}"
    if each.is_the_text and each.binding.use.ask.startswith(
        ("create", "add", "post", "send", "submit", "reply")
    ):
        return f"it should say {each.value}"
    if _PREDICATE.fullmatch(label) and each.binding.use.writes:
        return f"it should {'go' if label == 'to' else 'be'} {label} {each.value}"
    if label.endswith(" until") and each.binding.use.ask.startswith(label.partition(" ")[0]):
        return f"it should last until {each.value}"
    if not _is_a_noun(each):
        return f'"{label}" should be {each.value}'
    is_plural = singular(last) != last or last == "ids"
    if is_plural and each.slot.kind == "integer" and not _UNITS.search(last):
        label, is_plural = f"number of {label}", False
    is_a_fact = _is_given(each) or last == "reason" or not each.binding.use.writes
    return f"the {label} {('are' if is_plural else 'is') if is_a_fact else 'should be'} {each.value}"


def _is_a_noun(each: Stated) -> bool:
    return not (_NO_NOUN.fullmatch(each.label) or _PREDICATE.fullmatch(each.label))


def _is_given(each: Stated) -> bool:
    """Whether it says which things are meant, and not what they are to become."""
    return _is_in_the_path(each) or (each.slot.is_required and is_identifier(each.slot.name))


def _is_in_the_path(each: Stated) -> bool:
    return f"{{{each.slot.name}}}" in each.binding.tool.route
