"""Working out what a team's tools do, in passes: effects, paths, names, parents, values and words."""

import re
from collections import Counter
from collections.abc import Mapping

from poisson_plugins.worlds.own.inference.asks import ask_of
from poisson_plugins.worlds.own.inference.draft import Guess
from poisson_plugins.worlds.own.inference.entities import parents_of, place_by_names
from poisson_plugins.worlds.own.inference.lists import lists_of
from poisson_plugins.worlds.own.inference.naming import names_of, writes
from poisson_plugins.worlds.own.inference.options import arguments_of
from poisson_plugins.worlds.own.inference.prose import examples_in_prose
from poisson_plugins.worlds.own.inference.routes import place_by_routes
from poisson_plugins.worlds.own.inference.sentences import sentences
from poisson_plugins.worlds.own.inference.supplied import supplied_arguments
from poisson_plugins.worlds.own.names import PEOPLE
from poisson_plugins.worlds.own.profile import Profile, Thing, Use
from poisson_plugins.worlds.own.slots import Slots
from poisson_tasks.own import OwnTool

#: An id that spells a name, which the other records cannot share.
_SOMEONES_ID = re.compile(r"[a-z]+[_.][a-z]+_?\d+")


def infer(tools: Mapping[str, OwnTool]) -> Profile:
    """The profile of tools, which are given by their jobs."""
    guesses = [
        Guess(tool, name, Slots(tool.schema), *writes(tool, name))
        for tool, name in zip(tools.values(), names_of(list(tools.values())), strict=True)
    ]
    by_path = place_by_routes(guesses)
    place_by_names(guesses, {entity for g in guesses for entity in (g.entity, *g.refers.values())})
    parents = parents_of(guesses, by_path)
    fixed = supplied_arguments(guesses)
    counts = Counter(text for tool in tools.values() for text in sentences(tool)[:3])
    boilerplate = {text for text, count in counts.items() if count > max(len(tools) // 2, 2)}
    uses = {job: _use(guess, parents, fixed, boilerplate) for job, guess in zip(tools, guesses, strict=True)}
    return Profile(fixed=fixed, entity=_things(guesses, uses, parents), tool=uses)


def _use(guess: Guess, parents: dict[str, str], fixed: dict[str, str | int], boilerplate: set[str]) -> Use:
    assert guess.does
    slots, above = guess.slots.all, _above(guess.entity, parents)
    needs, options, examples = arguments_of(guess, fixed)
    # An optional reference is kept where it says which records are meant, or where nothing else can be said.
    places = set(above) - set(guess.needs)
    refers = {p: e for p, e in guess.refers.items() if slots[p].is_required or p in needs or e in places}
    stated = [slot for slot in guess.slots.required if slot.dotted not in (guess.key, *fixed)]
    says_more = bool(needs) or any(
        refers.get(slot.dotted) not in above and len(slot.choices) != 1 for slot in stated
    )
    required_entities = [refers[slot.dotted] for slot in stated if slot.dotted in refers]
    says_more |= len(set(required_entities)) < len(required_entities)
    # A deleted record keeps nothing by which the further values could be checked.
    does = "act" if guess.does == "delete" and says_more else guess.does
    named = [
        entity
        for path, entity in refers.items()
        if slots[path].is_required or path in needs or entity in above[:1]
    ]
    subject = guess.entity if guess.key else subject_of_a_create(named, above) if does == "create" else ""
    return Use(
        ask=ask_of(guess, subject, boilerplate),
        does=does,
        guessed=guess.is_guessed,
        entity=guess.entity,
        key=guess.key,
        refers=refers,
        shows=tuple(guess.shows),
        needs=needs,
        options=tuple(options),
        examples=examples,
        lists=lists_of(guess),
    )


def subject_of_a_create(named: list[str], above: list[str]) -> str:
    """Of the entities that a create's arguments name, the one that the request must lead to."""
    return next(
        (entity for entity in (*above[:1], *named) if entity in named and entity not in above[1:]), ""
    )


def _above(entity: str, parents: dict[str, str]) -> list[str]:
    return [parents[entity], *_above(parents[entity], parents)] if entity in parents else []


def _things(guesses: list[Guess], uses: dict[str, Use], parents: dict[str, str]) -> dict[str, Thing]:
    ids: dict[str, str] = {}
    for guess, use in zip(guesses, uses.values(), strict=True):
        for path, entity in (({use.key: use.entity} if use.key else {}) | use.refers).items():
            if not ids.get(entity):
                examples = map(str, examples_in_prose(guess.slots.all[path]))
                usable = (e for e in examples if not (PEOPLE.search(entity) and _SOMEONES_ID.fullmatch(e)))
                ids[entity] = next((each for each in usable if re.search(r"\d{3}", each)), "")
        ids.setdefault(use.entity, "")
    names = sorted({*ids, *parents, *parents.values()} - {""})
    return {name: Thing(within=parents.get(name, ""), id=ids.get(name, "")) for name in names}
