"""Entities and operations from the paths of an HTTP API."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from poisson_plugins.worlds.own.inference.draft import Guess, can_be_a_key
from poisson_plugins.worlds.own.profile import Does
from poisson_plugins.worlds.own.shapes import list_path, plural_of
from poisson_tasks.schemas import gist, is_identifier, singular, words

#: A path's segments up to a collection, with "{}" for each parameter.
Collection = tuple[str, ...]

_JOINING = ("add", "create", "assign", "attach", "ban", "follow", "link", "pin", "subscribe")
_NOISE = re.compile(r"v\d\w*|apis?|\d[\d.-]*|@me|me|~")


class _Step(NamedTuple):
    """A parameter of a path, and the collection that it picks from."""

    collection: Collection
    argument: str


def place_by_routes(guesses: Sequence[Guess]) -> dict[str, str]:
    """Place each tool whose path shows an entity, and return the entity that each one lies within."""
    in_full = _in_full(guesses)
    routed = [(guess, *_parsed(guess, in_full)) for guess in guesses if guess.tool.route]
    listed = {whole for guess, whole, _ in routed if not guess.writes and whole[-1:] != ("{}",)}
    steps = {step.collection: step for _, _, steps in reversed(routed) for step in reversed(steps)}
    methods: dict[Collection, set[str]] = {}
    for guess, whole, _ in routed:
        methods.setdefault(whole, set()).add(guess.tool.route.partition(" ")[0])
    listed -= _links(steps, methods)
    made = {
        each for each in steps if "POST" in methods.get(each, ()) and "GET" in methods.get((*each, "{}"), ())
    }
    entities, aliases = _entities(steps, listed | made)
    nouns = {entity: entity for entity in entities.values()}
    parents: dict[str, str] = {}
    for guess, whole, path in routed:
        named = [entities[step.collection] for step in path]
        for step, entity, parent in zip(path[1:], named[1:], named, strict=False):
            if step.collection not in aliases:
                parents.setdefault(entity, parent)
        guess.refers = {step.argument: entity for step, entity in zip(path, named, strict=True)}
        method = guess.tool.route.partition(" ")[0]
        is_on_a_record = bool(path) and whole == (*path[-1].collection, "{}")
        if (
            is_on_a_record
            and path[1:]
            and whole[:-1] in listed - aliases
            and guess.name.verb in _JOINING
            and guess.writes
        ):
            # What is added to a listing is not in it yet, and has the id of a record elsewhere.
            guess.place("create", named[-1])
            del guess.refers[path[-1].argument]
            if (member := _argument_noun(path[-1].argument)) in nouns and member != named[-1]:
                guess.refers[path[-1].argument] = member
        elif is_on_a_record:
            is_an_alias = path[-1].collection in aliases
            guess.place(_on_a_record(guess, method, is_an_alias), named[-1], path[-1].argument)
            can_be_added = {"PUT", "POST"} & {*methods[whole], *methods.get(whole[:-1], ())}
            if is_an_alias and path[1:] and can_be_added and f"/{whole[-2]}/" in guess.tool.route:
                guess.links = " ".join(words(whole[-2]))
        elif path and whole in aliases and not guess.writes:
            guess.place("read", named[-1], path[-1].argument)
        elif does := _on_a_collection(guess, method, whole in entities or _noun(whole) in nouns, whole):
            entity = entities.get(whole) or _noun(whole)
            is_elsewhere = whole not in entities and entity in nouns and guess.name.verb != "create"
            if does == "create" and path and (is_elsewhere or whole in aliases):
                guess.place("act", named[-1], path[-1].argument)
            else:
                guess.place(does, entity)
                if named and entity not in nouns:
                    parents.setdefault(entity, named[-1])
        elif path:
            guess.place("act" if guess.writes else "read", named[-1], path[-1].argument)
    return parents


def _in_full(guesses: Sequence[Guess]) -> dict[str, str]:
    """The words that the tools' names have for a segment such as `t` or `pettypes`: topics, pet types."""
    meanings: dict[str, Counter[str]] = defaultdict(Counter)
    for guess in guesses:
        said = [word for word in guess.name.said if word != guess.name.verb]
        for segment in filter(str.isalpha, guess.tool.route.removesuffix(".json").split("/")[1:]):
            if len(segment) == 1:
                meanings[segment].update(plural_of(singular(word)) for word in said if word[0] == segment)
            for first, second in pairwise(said):
                if singular(segment) == first + singular(second):
                    meanings[segment][f"{first}_{segment.removeprefix(first)}"] += 1
    return {segment: counts.most_common(1)[0][0] for segment, counts in meanings.items() if counts}


def _parsed(guess: Guess, in_full: dict[str, str]) -> tuple[Collection, list[_Step]]:
    path = re.sub(r"\.json$", "", guess.tool.route.partition(" ")[2].partition("#")[0])
    # /quotes/close/{id} is about a quote, as /quotes/{id}/close is.
    path = re.sub(rf"(?<=s)(/{guess.name.verb})(/\{{[^/]*\}})$", r"\2\1", path) if guess.name.verb else path
    spelled = {old: new for new, old in guess.tool.own_properties.items()}
    segments: list[str] = []
    steps = []
    parts = list(filter(None, re.split(r"/|(?<=\})[:.]", path)))
    for segment, following in pairwise([*parts, ""]):
        name = spelled.get(segment[1:-1], segment[1:-1]) if re.fullmatch(r"\{[^{}]*\}", segment) else ""
        if name in guess.slots.all and can_be_a_key(guess.slots.all[name]):
            is_unnamed = not segments or segments[-1] == "{}" or bool(_NOISE.fullmatch(segments[-1]))
            # In /projects/{org}/{project}, the first parameter picks no project.
            is_unnamed = is_unnamed or ("{" in following and _argument_noun(following) == gist(segments[-1]))
            segments += [_argument_noun(name) or "record"] if is_unnamed else []
            steps.append(_Step(tuple(segments), name))
            segment = "{}"
        segments.append(in_full.get(segment, segment))
    return tuple(segments), steps


def _noun(collection: Collection) -> str:
    noun = gist(collection[-1]) if collection else ""
    return re.sub("(?<=emoji)s$|(?<=sku)s$", "", noun)


def _is_plural(segment: str) -> bool:
    return any(singular(last) != last for last in words(segment)[-1:])


def _argument_noun(name: str) -> str:
    plain = re.sub(r"(?<= id) or \w+$", "", gist(name))
    return plain.rpartition(" ")[0] if is_identifier(plain) or is_identifier(name) else plain


def _links(steps: dict[Collection, _Step], methods: dict[Collection, set[str]]) -> set[Collection]:
    """The collections that records of another are only put into, as in PUT /teams/{}/users/{user_id}."""
    nouns = Counter(map(_noun, steps))
    outermost = {_noun(collection) for collection in steps if "{}" not in collection}
    links = set()
    for collection, step in ((each, step) for each, step in steps.items() if "{}" in each):
        own, on_one = _noun(collection), methods.get((*collection, "{}"), set())
        noun = _argument_noun(step.argument) or own
        if "POST" in methods.get(collection, ()):
            is_a_link = on_one == {"DELETE"} and noun in outermost
        else:
            is_put = on_one & {"PUT", "POST"} and "PATCH" not in on_one
            is_a_link = bool(is_put) and nouns[noun] > (noun == own) and ("GET" not in on_one or noun != own)
        links |= {collection} if is_a_link else set()
    return links


def _entities(
    steps: dict[Collection, _Step], listed: set[Collection]
) -> tuple[dict[Collection, str], set[Collection]]:
    """Each collection's entity, and those collections that only point at the records of another."""
    entities: dict[Collection, str] = {}
    aliases = set()
    for collection in sorted(steps, key=lambda each: (each not in listed, each.count("{}"), len(each), each)):
        noun, by_argument = _noun(collection) or "record", _argument_noun(steps[collection].argument)
        taken = set(entities.values())
        if collection not in listed and (other := next((n for n in (by_argument, noun) if n in taken), "")):
            entities[collection] = other
            aliases.add(collection)
        elif collection not in listed and by_argument in ("email", "username", "phone"):
            entities[collection] = by_argument
            aliases.add(collection)
        else:
            entities[collection] = next(
                name for name in _names(collection, noun, by_argument) if name not in taken
            )
    return entities, aliases


def _names(collection: Collection, noun: str, by_argument: str) -> Iterator[str]:
    """Ever longer names for an entity."""
    before = "".join(collection[-2:-1])
    # In /integrations/slack/{id}, the records are integrations.
    is_a_variety = _is_plural(before) and not _is_plural(collection[-1]) and not _NOISE.fullmatch(before)
    if is_a_variety:
        yield by_argument if by_argument.startswith(noun) else f"{noun} {gist(before)}"
    # In /time/{time_entry_id}, they are time entries.
    if not _is_plural(collection[-1]) and by_argument.startswith(f"{noun} "):
        yield by_argument
    yield noun
    for segment in reversed(collection[:-1]):
        if segment != "{}" and not _NOISE.fullmatch(segment):
            yield (noun := f"{gist(segment)} {noun}".strip())
    yield from (f"{noun} {number}" for number in range(2, 10**6))


def _on_a_record(guess: Guess, method: str, is_an_alias: bool) -> Does:
    if not guess.writes:
        return "read" if is_an_alias else "get"
    if is_an_alias:
        return "act"
    if method == "DELETE":
        return "delete" if guess.name.sense == "delete" or not guess.name.verb else "act"
    is_unnamed = not guess.name.verb and method != "POST"
    return "update" if method == "PATCH" or guess.name.sense == "update" or is_unnamed else "act"


def _on_a_collection(guess: Guess, method: str, is_known: bool, whole: Collection) -> Does | None:
    last = words(whole[-1])[-1:] if whole else ()
    if not last or "{" in whole[-1] or "." in whole[-1]:
        return None
    is_plural = _is_plural(whole[-1])
    if not guess.writes:
        has_rows = guess.tool.output is None or list_path(guess.tool.output, _noun(whole)) is not None
        return (
            "list"
            if has_rows and (is_known or is_plural) and last[0] != "details" and method == "GET"
            else None
        )
    makes = guess.name.sense == "create" or guess.name.verb in ("", "post", "upload", "send", "trigger")
    is_a_create = makes if method == "POST" else method == "PUT" and guess.name.verb == "create"
    return "create" if is_a_create and (is_known or is_plural) else None
