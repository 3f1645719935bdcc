"""Entities, keys and references from the names of tools and arguments, and what each entity lies within."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from poisson_plugins.worlds.own.inference.draft import NEIGHBOURS, Guess, can_be_a_key
from poisson_plugins.worlds.own.inference.prose import prose_of
from poisson_plugins.worlds.own.inference.supplied import TENANT
from poisson_plugins.worlds.own.profile import Does
from poisson_plugins.worlds.own.slots import Slot
from poisson_tasks.schemas import gist, is_identifier

#: Arguments that say where a record is, though they are not called ids.
_PLACES = {"owner": "owner", "repo": "repo", "namespace": "namespace", "org": "org"}
_NOT_RECORDS = re.compile(
    r"\b(card|flight|serial|tracking|tax|vat|passport|version|client|correlation|trace|verification)$"
)
_DESCRIBED = re.compile(
    r"(?i)(?:the )?([a-z ]+?)'s id|\b(?:id of|identifier (?:of|for)) (?:the|an?) ([a-z_ ]+)"
)
_LONG_NUMBER, _AN_ID = re.compile(r"\d{4,}"), re.compile(r"(?i)\b(?:g?id|identifier)\b")
_ALSO_TAKES = re.compile(r"(?i)\balso (?:accepts|takes) an? \[?([a-z ]+?)(?:\]\S*)? id\b")
_INCLUDING = re.compile(r"(?i)\bincluding (?:their|its|all) (\w+)")
#: Verbs that make their object, if they are not given its id.
_OPENERS = ("open", "start", "submit", "upload", "schedule", "file")
_SHORTEST_ABBREVIATION, _LONGEST_ABBREVIATION = 3, 4
_PLAIN_SENSES = ("list", "get", "create", "update", "delete")


def place_by_names(guesses: Sequence[Guess], known: Iterable[str]) -> None:
    """Find the references of every tool, and place those that no path has placed."""
    unplaced = [guess for guess in guesses if guess.does is None]
    nouns = {*known, *(g.name.noun for g in unplaced if g.name.sense == "list" and not g.writes)} - {""}
    named = nouns | {guess.name.noun for guess in unplaced if guess.name.sense in _PLAIN_SENSES} - {""}
    nouns |= {
        g.name.noun for g in unplaced if g.does is None and g.name.sense == "get" and "by" in g.name.said
    } - {""}
    said = [(guess, slot) for guess in unplaced for slot in guess.slots.required if _is_an_id(slot)]
    # An id with a short name, such as pullNumber, is best explained by a tool with a short one.
    for guess, slot in sorted(said, key=lambda pair: (len(pair[1].name), len(pair[0].name.said))):
        if not _entity_of(slot, guess, nouns):
            nouns.add(_entity_of(slot, guess, named) or _noun_of(slot, guess))
    nouns.discard("")
    for guess in guesses:
        for path, slot in guess.slots.all.items():
            if path not in guess.refers and can_be_a_key(slot) and not _is_the_key(slot, guess):
                place = _PLACES.get(gist(slot.name), "") if slot.is_required and not guess.tool.route else ""
                by_id = _is_an_id(slot) and _entity_of(slot, guess, nouns)
                if entity := place or by_id or _named_outright(slot, guess, nouns):
                    guess.refers[path] = entity
    for guess in (each for each in guesses if each.does == "create"):
        guess.refers = {p: e for p, e in guess.refers.items() if e != guess.entity or "parent" in p.lower()}
    for guess in unplaced:
        _place(guess, nouns)
    _place_the_open_search(guesses)
    _place_the_children(unplaced)


def _is_the_key(slot: Slot, guess: Guess) -> bool:
    """Whether an argument is the key that a path gives, or the body's copy of it."""
    is_a_copy = gist(slot.name) == f"body {gist(guess.key)}" or (
        slot.name == "id"
        and (slot.is_the_id_of(guess.entity) or (slot.dotted, guess.does) == ("id", "update"))
    )
    return bool(guess.key) and (slot.dotted == guess.key or is_a_copy)


def _is_an_id(slot: Slot) -> bool:
    is_a_number = gist(slot.name).endswith(" number") and slot.kind == "string"
    is_odd = is_a_number and _NOT_RECORDS.search(gist(slot.name).rpartition(" ")[0])
    is_a_header = "-" in slot.name and TENANT.search(gist(slot.name))
    return is_identifier(slot.name) and can_be_a_key(slot) and not (is_odd or is_a_header)


def _named_outright(slot: Slot, guess: Guess, nouns: set[str]) -> str:
    """The entity of an argument that is called as a record is, and takes its id, such as `project`."""
    noun = guess.entity if slot.name == "parent" and guess.does == "act" else gist(slot.name)
    if noun not in nouns or not guess.tool.route or not slot.form or slot.kind != "string":
        return ""
    examples = [str(each) for each in slot.form.examples]
    is_an_id = all(map(_LONG_NUMBER.fullmatch, examples)) if examples else _AN_ID.search(prose_of(slot)[:60])
    return noun if is_an_id else ""


def _noun_of(slot: Slot, guess: Guess) -> str:
    """What an id is that of. A bare one goes by the object that holds it, or by the tool's name."""
    holder = gist(slot.path[-2]) if slot.path[1:] and slot.path[-2] not in ("data", "body") else ""
    noun = gist(slot.name).rpartition(" ")[0]
    # In collections_remove_group, a bare id beside a group's is the collection's.
    has_its_own = any(other.is_the_id_of(guess.name.noun) for other in guess.slots.all.values())
    return (
        (noun not in NEIGHBOURS and noun) or holder or (has_its_own and guess.name.owner) or guess.name.noun
    )


def _types_beside(slot: Slot, guess: Guess) -> list[str]:
    """What the id in {"type": "folder", "id": ...} can be that of."""
    tag = (
        guess.slots.all.get(".".join([*slot.path[:-1], "type"]))
        if slot.name == "id" and slot.path[1:]
        else None
    )
    return [gist(str(choice)).removesuffix(" reference") for choice in tag.choices] if tag else []


def _entity_of(slot: Slot, guess: Guess, nouns: set[str]) -> str:
    noun, own = _noun_of(slot, guess), guess.entity or guess.name.noun
    if kinds := _types_beside(slot, guess):
        return kinds[0] if kinds[0] in nouns and not kinds[1:] else ""
    told = (text for found in _DESCRIBED.findall(prose_of(slot)[:80]) for text in found if text)
    described = [gist(re.sub(" (which|that|as) .*", "", text)) for text in told]
    if own in nouns and own.endswith(f" {noun}") and noun not in described:
        return own
    if exact := next((each for each in (*described[:1], noun) if each in nouns), ""):
        return exact
    endings = [noun.split(" ", cut)[-1] for cut in range(1, noun.count(" ") + 1)]
    longer = sorted(
        each
        for each in nouns
        if each.startswith(f"{noun} ")
        and (each in gist(" ".join(guess.name.said)) or gist(slot.name).endswith(" number"))
    )
    in_full = [each for each in sorted(nouns) if _abbreviates(noun, each)]
    return next((each for each in (*endings, *longer[:1], *in_full[:1]) if each in nouns), "")


def _abbreviates(short: str, noun: str) -> bool:
    """As "appt" does "appointment", and "org" "organization"."""
    letters = ".*".join(map(re.escape, short[1:]))
    is_short = _SHORTEST_ABBREVIATION <= len(short) <= min(_LONGEST_ABBREVIATION, len(noun) // 2)
    return is_short and " " not in noun and bool(re.match(re.escape(short[0]) + letters, noun))


def _place(guess: Guess, nouns: set[str]) -> None:
    name, slots = guess.name, guess.slots.all
    spoken = f" {gist(' '.join(name.said))} "
    own = [path for path, entity in guess.refers.items() if entity == name.noun]
    if name.sense == "create":
        # What a create is told to call its record refers to nothing yet.
        guess.refers = {p: e for p, e in guess.refers.items() if p not in own or "parent" in p.lower()}
        own = []
    key = next(
        (path for path in own if slots[path].is_required or name.sense in ("get", "update", "delete")), ""
    )
    if key and (does := _on_its_own_record(guess)):
        guess.place(does, name.noun, key)
    elif not guess.writes and name.sense in ("list", "get") and not key and (entity := _listed(guess, nouns)):
        guess.place("list", entity)
    elif guess.writes and not own and _makes(guess, nouns):
        guess.place("create", name.noun)
    else:
        # The record that it is on is the one that its name speaks of, or else the innermost.
        paths = [path for path in guess.refers if slots[path].is_required or path == key]
        paths.sort(key=lambda path: (f" {guess.refers[path]} " in spoken, guess.refers[path] not in _PLACES))
        best = [path for path in paths if guess.refers[path] == guess.refers[paths[-1]]]
        entity, key = (guess.refers[best[0]], best[0]) if best else ("", "")
        changed = set(name.noun.removeprefix(entity).split())
        taken = {word for slot in slots.values() for word in gist(slot.name).split()}
        is_an_update = name.sense == "update" and key and name.noun.startswith(entity) and changed <= taken
        is_an_update = is_an_update and not re.match(
            "(?i).*\\bappend", guess.tool.description[:80], re.DOTALL
        )
        guess.place("read" if not guess.writes else "update" if is_an_update else "act", entity, key)


def _makes(guess: Guess, nouns: set[str]) -> bool:
    """Whether a write makes a record of its object. To add something may only be to attach it."""
    name = guess.name
    if name.noun in nouns:
        return name.sense == "create" or name.verb in _OPENERS
    return bool(name.noun) and name.sense == "create" and name.verb not in ("add", "post")


def _on_its_own_record(guess: Guess) -> Does | None:
    sense = guess.name.sense
    if not guess.writes:
        return "get" if sense == "get" else None
    return sense if sense in ("update", "delete") else None


def _listed(guess: Guess, nouns: set[str]) -> str:
    """The entity that a read with no id of its own finds records of, if any."""
    name = guess.name
    return name.noun if name.noun in nouns and (name.sense == "list" or "by" in name.said) else ""


def _place_the_open_search(guesses: Sequence[Guess]) -> None:
    """A tool that is only called search is taken to find the most used entity that nothing else lists."""
    listed = {guess.entity for guess in guesses if guess.does == "list"}
    named = (entity for guess in guesses if guess.writes for entity in (guess.entity, *guess.needs))
    used = Counter(entity for entity in named if entity and entity not in listed)
    for guess in guesses if used else ():
        if guess.does == "read" and guess.name.verb == "search" and guess.name.noun in ("", "post"):
            guess.place("list", used.most_common(1)[0][0])


def _place_the_children(guesses: Sequence[Guess]) -> None:
    """Where a block's id may also be that of a page, tools on a block's children are on a page's blocks."""
    on_children = [guess for guess in guesses if guess.key and "children" in guess.name.said]
    holders = {
        guess.entity: gist(found[1])
        for guess in on_children
        if (found := _ALSO_TAKES.search(prose_of(guess.slots.all[guess.key])))
    }
    for guess in (each for each in on_children if each.entity in holders):
        if guess.writes:
            guess.place("act", holders[guess.entity], guess.key)
        else:
            guess.refers[guess.key] = holders[guess.entity]
            guess.place("list", guess.entity)


def parents_of(guesses: Sequence[Guess], by_path: dict[str, str]) -> dict[str, str]:
    """The entity that each lies within, if any: what its plainest listing, or every tool on it, must name."""
    on: dict[str, list[Guess]] = {}
    for guess in guesses:
        on.setdefault(guess.entity, []).append(guess)
        for inner, outer in zip(guess.needs[1:], guess.needs, strict=False):
            if inner in _PLACES and outer in _PLACES:
                by_path.setdefault(inner, outer)
    parents: dict[str, str] = {}
    for entity in sorted({*on, *by_path} - {""}):
        tools = on.get(entity, [])
        listings = [guess.needs for guess in tools if guess.does == "list"]
        keyed = [guess.needs for guess in tools if guess.key]
        shared = [each for each in (keyed or [[]])[0] if all(each in needs for needs in keyed)]
        is_routed = any(guess.tool.route for guess in tools)
        common = [each for each in shared if (len(keyed) > 1 or each in _PLACES) and not is_routed]
        needed = [by_path[entity]] if entity in by_path else common or min(listings, key=len, default=[])
        made_in = [guess.needs for guess in tools if guess.does == "create" and _PLACES.keys() & guess.needs]
        needed = needed or min(made_in, key=len, default=[])
        if needed and entity not in _line(needed[-1], parents):
            parents[entity] = needed[-1]
    _embed(on, parents)
    return parents


def _line(entity: str, parents: dict[str, str]) -> list[str]:
    return [entity, *_line(parents[entity], parents)] if entity in parents else [entity]


def _embed(on: dict[str, list[Guess]], parents: dict[str, str]) -> None:
    """Have a get with no declared answer show the records within its own that nothing lists."""
    unlisted = [each for each, tools in on.items() if each and all(tool.does != "list" for tool in tools)]
    for guess in (guess for tools in on.values() for guess in tools):
        if guess.does == "get" and guess.tool.output is None:
            included = set(map(gist, _INCLUDING.findall(guess.tool.description)))
            for entity in unlisted:
                if entity in included and entity not in _line(guess.entity, parents):
                    parents.setdefault(entity, guess.entity)
                if parents.get(entity) == guess.entity:
                    guess.shows.append(entity)
