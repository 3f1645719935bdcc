"""Putting values into an ask where a person would say them, if no other argument could be meant.

Each way takes the ask and the values that are still to be said. It returns the new ask and the values that
it has placed, or None.
"""

import re

from poisson_plugins.worlds.own.labels import Stated
from poisson_tasks.schemas import gist

#: In an ask, the record that the job is on.
IT = "\1"
#: Marks for a value that is said without its quotes, and a noun that is plural if several values follow.
_UNQUOTED, _PLURAL = "\2", "\3"

Woven = tuple[str, list[Stated]] | None

_JOINT = "(?:of|for|from|to|in|on|with|into|under|at|as|and|by)"
_WORD = rf"(?!{_JOINT} )[\w-]+"
_ARTICLE = "(?:a new|an?|the|some|one or more) "
_CHANGING = "set|update|modify|change|edit|configure|upgrade|replace"
_CHANGE = re.compile(rf"({_CHANGING}) (?:{_ARTICLE})?({_WORD}(?: {_WORD})*) (?:of|for|on) {IT}")
_MAKING = re.compile(
    rf"(?:create|add|post|send|start|open|make|register) (?:a new|an?) {_WORD}(?: {_WORD})*(?= {_JOINT} |$)"
)
_REMARK = re.compile(rf"comment on |\w+ an? (?:{_WORD} )*(?:comment|message|note|reply|tweet|update)\b")
_LINKING = re.compile(rf"(add|assign|attach|move|remove|unassign|detach) {IT}( (?:to|from) the [a-z ]+)?")
_PEOPLE = ("user", "member", "follower", "collaborator", "person")
_PERIOD = ("from|start", "to|end")
_POSTCODE = r"zip( code)?|postal code"
#: The parts of a postal address, in the order in which they are said.
_ADDRESS = (
    r"(address )?line 1|street( address)?",
    r"(address )?line 2",
    "city",
    "state|region|province",
    _POSTCODE,
    r"(iso )?country( code)?",
)


def woven(ask: str, values: list[Stated], is_verbatim: bool) -> tuple[str, list[Stated]]:
    """`ask` with the values that have a place in it, and the others.

    Unless `is_verbatim`, words such as "the one we agreed" may yet stand for a value, which suits few places.
    """
    if is_verbatim and (whole := _as_the_addition(ask, values)):
        return whole[0], []
    address = _address_among(values) if is_verbatim else []
    values = [each for each in values if each not in address]
    ways = [_as_the_text, _as_the_new_value, _as_the_other_end]
    for way in ways + [_as_the_name, _as_the_sort, _as_a_period] * is_verbatim:
        ask, placed = way(ask, [each for each in values if each.is_plain]) or (ask, [])
        values = [each for each in values if each not in placed]
    # "New items" is looked for before "items".
    for each in sorted(values, key=lambda each: -len(each.noun)):
        if each.is_plain and (is_verbatim or each.entity) and (fuller := _for_its_noun(ask, each)):
            ask, values = fuller, [other for other in values if other is not each]
    return _with_an_address(ask, address) if address else ask, values


def finished(phrase: str) -> str:
    """A phrase whose values have been filled in, with its marks carried out."""
    phrase = re.sub(f'{_UNQUOTED}(?:"(.*?)")?', r"\1", phrase)
    return re.sub(rf'{_PLURAL}(?= (?:"[^"]*"|\d+)(?:,| and) ["\d])', "s", phrase).replace(_PLURAL, "")


def _address_among(values: list[Stated]) -> list[Stated]:
    """The parts of a postal address, if it is whole."""
    parts = [next((each for each in values if re.fullmatch(name, each.label)), None) for name in _ADDRESS]
    street, _, city, state, code, _ = parts
    return list(filter(None, parts)) if street and city and state and code else []


def _with_an_address(ask: str, parts: list[Stated]) -> str:
    """As in "change the address of it to 63 Maple Street, Denver, CO 80203"."""
    joints = (" " if re.fullmatch(_POSTCODE, each.label) else ", " for each in parts)
    said = "".join(joint + _UNQUOTED + each.value for joint, each in zip(joints, parts, strict=True))[2:]
    is_the_change = (found := _CHANGE.fullmatch(ask)) and found[2].endswith("address")
    return f"{ask} to {said}" if is_the_change else f"{ask}\nthe address is {said}"


def _as_the_addition(ask: str, values: list[Stated]) -> Woven:
    """As in 'append a paragraph "..." to it', where the value's own words say what it is."""
    found = re.fullmatch(rf"(append|insert) an? {_WORD}( {_JOINT} {IT})", ask)
    if (
        found
        and len(values) == 1
        and all(re.fullmatch('[a-z ]+ "[^"]*"', s) for s in values[0].sayings or [""])
    ):
        return f"{found[1]} a {values[0].value}{found[2]}", values
    return None


def _as_the_sort(ask: str, values: list[Stated]) -> Woven:
    """As in 'add a "heart" reaction to it', or "submit the review of it as approve"."""
    found = re.match(rf"(?:add|create|send|start|submit) (?:an?|the) (?=({_WORD}) {_JOINT} )", ask)
    for each in values if found else ():
        vague = ("type", "kind", "content", "event", f"{found and found[1]} type")
        is_the_only = not any(slot.choices[1:] and gist(slot.name) in vague for slot in each.others)
        if found and each.label in vague and each.slot.choices and each.slot.kind == "string" and is_the_only:
            return (
                f"{ask} as {each.value}"
                if "the " in found[0]
                else f"{found[0]}{each.value} {ask[found.end() :]}"
            ), [each]
    return None


def _as_a_period(ask: str, values: list[Stated]) -> Woven:
    """As in "create a backfill from ... to ..."."""
    ends = [[each for each in values if re.fullmatch(f"({end}) (date|time)", each.label)] for end in _PERIOD]
    if not all(len(each) == 1 for each in ends) or not _MAKING.match(ask):
        return None
    (start,), (end,) = ends
    return f"{ask}, from {start.value} to {end.value}", [start, end]


def _as_the_text(ask: str, values: list[Stated]) -> Woven:
    """As in "add a comment to it saying ..."."""
    for each in values if _REMARK.match(ask) else ():
        if each.is_the_text:
            return f"{ask} saying {each.value}", [each]
    return None


def _as_the_new_value(ask: str, values: list[Stated]) -> Woven:
    """As in "change the title of it to ..."."""
    if not (found := _CHANGE.fullmatch(ask)):
        return None
    verb, thing = found[1], gist(found[2]).split()
    for each in values:
        rivals = [gist(slot.name).split() for slot in each.others if slot not in each.binding.refers]
        is_the_only = not any(rival[-1:] and rival[-1] in thing for rival in rivals)
        own = gist(each.noun).split()
        if (own == thing and own not in rivals) or (is_the_only and own[-1:] and own[-1] in thing):
            return f"{ask} {'with' if verb == 'replace' else 'to'} {each.value}", [each]
    is_the_content = verb == "replace" and len(values) == 1 and values[0].slot.is_required
    return (f"{ask} with {values[0].value}", values) if is_the_content else None


def _as_the_other_end(ask: str, values: list[Stated]) -> Woven:
    """As in "add it to the team ..."."""
    records = [each for each in values if each.slot in each.binding.refers]
    if not (records and (found := _LINKING.fullmatch(ask))):
        return None
    route, is_parting = records[0].binding.tool.route, found[1] in ("remove", "unassign", "detach")
    other = max(records, key=lambda each: route.find(f"{{{each.slot.name}}}"))
    if found[1] == "move" and (records[1:] or re.match("from|source|old", other.label)):
        return None
    joint = "of" if found[2] else "from" if is_parting else "under" if "parent" in other.label else "to"
    return f"{ask} {joint} {other.value if other.entity else f'{other.noun} {other.value}'}", [other]


def _as_the_name(ask: str, values: list[Stated]) -> Woven:
    """As in "create a section called ... in it"."""
    found = _MAKING.match(ask)
    for each in values if found else ():
        is_the_only = not any(gist(s.name) in ("name", "title", "display name") for s in each.others)
        called = {"name": "called", "title": "titled", "friendly name": is_the_only and "called"}
        if found and (word := called.get(each.label)) and (is_the_only or each.slot.is_required):
            return f"{found[0]} {word} {each.value}{ask[found.end() :]}", [each]
    return None


def _for_its_noun(ask: str, each: Stated) -> str | None:
    """`ask` with a value in the place of its noun: "add a tag to it" becomes "add the tag ... to it"."""
    noun, rivals = gist(each.noun), [gist(slot.name) for slot in each.others]
    if (
        not noun
        or (each.noun != each.label and noun in rivals)
        or noun == each.binding.use.entity != each.entity
    ):
        return None
    is_the_person = noun in _PEOPLE and not set(_PEOPLE).intersection(rivals)
    spelled = "|".join(_PEOPLE) if is_the_person else "[ -]".join(map(re.escape, noun.split()))
    found = re.search(
        rf"(?i)(^\w+| {_JOINT}) (?:{_ARTICLE})?((?:{_WORD} )??)((?:{spelled})s?)(?= {_JOINT} |$)", ask
    )
    if found is None or re.fullmatch("create|get|list", found[1]):
        return None
    if re.fullmatch(_CHANGING, found[1]) and each.noun == each.label:
        return None
    if not each.entity:
        is_countable = each.slot.kind == "array" and each.noun.rpartition(" ")[2] in (noun, f"{noun}s")
        called = noun + _PLURAL if is_countable else each.noun
        said = f"{'the ' * (each.noun == each.label)}{found[2]}{called} {each.value}"
    elif each.entity.endswith(noun) or is_the_person or found.start():
        said = each.value
    else:
        said = f"{each.value} as a {found[3]}"
    return f"{ask[: found.end(1)]} {said}{ask[found.end() :]}"
