"""Which jobs can carry the everyday materials, and which of their fields can be spoken of."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Final

from poisson_plugins.worlds.jobs.chores import Chore, Path, Repertoire
from poisson_plugins.worlds.jobs.domain import NAME, VALUE, Entity
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.values import pool
from poisson_tasks import Refusal
from poisson_tasks.knobs import Plan

#: Each material, and the kind of job that it needs.
EVERYDAY: Final = {
    "points": "a job with a value that can be left out",
    "condition": "a job on a record that refers to another",
    "revisions": "an update of a field with many values",
    "hearsay": "a job with a value that a message can give",
    "question": "a record that others with a date or an amount refer to",
}
#: The materials that no task can have together, and why.
_AT_ODDS: dict[tuple[str, ...], str] = {
    ("condition", "revisions"): "a request that is turned down leaves nothing to revise",
    ("condition", "question"): "each asks for a closing line of its own",
    ("revisions", "chain"): "a revision changes records that were there, and a chain makes new ones",
    ("revisions", "writes"): "a revision is an update, which does no harm if it is repeated",
    ("revisions", "points", "hearsay"): "a revised job has only one value to leave unstated",
}
#: Three records, each with an old value and a new one, and room for second thoughts.
_FEWEST_VALUES_TO_REVISE = 5
#: A limit or a highest value needs values to either side of it.
_FEWEST_VALUES_TO_COMPARE = 5
_PERCENT_WITH_A_SUM = 75
#: The kinds of field whose value a request cannot leave unstated, or revise.
_NO_PLAIN_VALUE = ("ref", "flag", "tags")
#: The kinds of value that two records do not share.
PERSONAL: Final = ("code", "contact")
#: A placeholder that a phrase such as "the day we agreed" can fill: after a preposition, and before no noun.
_STANDS_FREE = (
    r"\b(?:to|on|at|for|of|with|as|by|from|until|is|costing) \{%s\}"
    r"(?:$|[,;)]| (?:to|on|at|for|with|as|by|from|and|against|in|instead)\b)"
)
#: Amounts of money whose total means nothing, numbers whose total does, and exceptions among those.
_RATE = re.compile(
    r"rate|price|limit|per_|daily|hourly|weekly|monthly|annual|minimum|maximum|fare|salary|excess"
)
_QUANTITY = re.compile(
    r"(?:^|_)(?:hours|quantity|tonnes|tons|gallons|nights|days|pages|pieces|portions|copies|guests|covers|boxes|cases"
    r"|barrels|casks|loaves|trays|acres|weight|minutes|miles|plants|seats|credits|count)(?:_|$)"
)
_NO_QUANTITY = re.compile(r"min_|per_|timeout|retention|lead_time|odometer|check_in|withhold|tach|turnaround")


def is_everyday(plan: Plan) -> bool:
    """Whether the plan wants any of the materials of `EVERYDAY`."""
    return not EVERYDAY.keys().isdisjoint(plan.wants)


def only_asks(plan: Plan) -> bool:
    """Whether the request is a question and no more. With any dial that needs a write, it has a job too."""
    return "question" in plan.wants and plan.wants.keys() <= {"question", "hops", "reads"}


def check_together(plan: Plan) -> None:
    """Refuse a plan whose materials no task can have together."""
    if plan.rows and "question" in plan.wants:
        raise Refusal(
            "two of its dials cannot be held together, since each sets how many rows there are; drop one"
        )
    for materials, why in _AT_ODDS.items():
        if all(material in plan.wants for material in materials):
            which = "some" if len(materials) > 2 else "two"
            raise Refusal(f"{which} of its dials cannot be held together, since {why}; drop one")


def draw_suited(
    repertoire: Repertoire, chores: list[Chore], plan: Plan, lookups: int, stream: Stream
) -> tuple[Chore, Path]:
    """One of `chores` that can carry the plan, with a path to its subject that can too."""

    def paths(chore: Chore) -> list[Path]:
        every = repertoire.paths(chore.subject, lookups)
        asks = "question" in plan.wants
        return [path for path in every if not asks or tables_to_ask_about(repertoire, chore, path, plan)]

    def has_a_sum(chore: Chore) -> bool:
        tables = tables_to_ask_about(repertoire, chore, paths(chore)[0], plan)
        return any(sums_of(entity) for entity, _ in tables)

    if suited := [chore for chore in chores if _suits(repertoire, chore, plan) and paths(chore)]:
        if "question" in plan.wants and stream.chance(_PERCENT_WITH_A_SUM):
            # Few tables have anything to add up, so totals would otherwise be rare.
            suited = list(filter(has_a_sum, suited)) or suited
        chore, _ = repertoire.draw(suited, lookups, stream)
        return chore, stream.pick(paths(chore))
    needed = " and ".join(kind for material, kind in EVERYDAY.items() if material in plan.wants)
    raise Refusal(f"it needs {needed}, which {repertoire.domain.key} lacks here; use fewer dials or others")


def _suits(repertoire: Repertoire, chore: Chore, plan: Plan) -> bool:
    wants, entities = plan.wants, repertoire.domain.entity
    if len(free_values(chore)) < ("points" in wants) + ("hearsay" in wants):
        return False
    subject = entities[chore.subject]
    # "That technician" must mean one record, where a request goes on to speak of it.
    names_another = chore.subject in map(chore.entity.references.get, chore.given)
    if names_another and wants.keys() & {"condition", "hearsay", "question"} and not only_asks(plan):
        return False
    if "condition" in wants and not _has_unstated_facts(subject, plan):
        return False
    if "condition" in wants and not related(subject, chore, entities):
        return False
    return "revisions" not in wants or _can_be_revised(chore)


def _can_be_revised(chore: Chore) -> bool:
    field = chore.entity.fields.get(chore.detail)
    if chore.verb != "update" or field is None or field.kind in _NO_PLAIN_VALUE:
        return False
    return len(pool(field)) >= _FEWEST_VALUES_TO_REVISE or field.kind in PERSONAL


def _has_unstated_facts(entity: Entity, plan: Plan) -> bool:
    """Whether a record has a fact that its description does not state, whichever traits that is by."""
    traits = [name for name in entity.traits if name != entity.label]
    stated = min(len(traits), int("hops" in plan.wants) if entity.label else 2)
    return len([name for name in facts_of(entity) if name != entity.label]) > stated


def phrases_of(chore: Chore) -> Sequence[str]:
    """The ways to ask for a chore that is given values."""
    verb, entity, detail = chore
    if verb == "update":
        return entity.fields[detail].change
    return entity.actions[detail].ask if verb == "act" else entity.create


@cache
def stands_free(phrase: str, placeholder: str) -> bool:
    """Whether the phrase still reads well with "the day we agreed" in the placeholder."""
    return re.search(_STANDS_FREE % re.escape(placeholder), phrase) is not None


def free_values(chore: Chore) -> list[str]:
    """The most values that one way of asking for a chore can speak of without stating them."""
    fields = chore.entity.fields
    plain = [name for name in chore.given if name != NAME and fields[name].kind not in _NO_PLAIN_VALUE]
    free = (
        [name for name in plain if stands_free(phrase, VALUE if chore.verb == "update" else name)]
        for phrase in (phrases_of(chore) if plain else ())
    )
    return max(free, key=len, default=[])


def facts_of(entity: Entity) -> list[str]:
    """The fields that every record has a value for, and that a user could be right or wrong about."""
    kinds = ("one_of", "number", "money", "date", "time", "code", "contact")
    return [n for n, field in entity.fields.items() if field.kind in kinds and n not in entity.set_by_actions]


def related(subject: Entity, chore: Chore, entities: dict[str, Entity]) -> list[str]:
    """The references that lead from a job's record to one with facts, and that the job leaves as they are."""
    changed = chore.given if chore.entity is subject else ()
    return [
        name
        for name, key in subject.references.items()
        if key != subject.key and name not in (*subject.set_by_actions, *changed) and facts_of(entities[key])
    ]


def is_summable(entity: Entity, name: str) -> bool:
    """Whether a total of the field means something, as one of prices or of room numbers does not."""
    field = entity.fields[name]
    if field.money:
        return not _RATE.search(name)
    return bool(field.number and _QUANTITY.search(name) and not _NO_QUANTITY.search(name))


def measures(entity: Entity) -> list[str]:
    """The fields that a question can compare or add up."""
    ordered = [
        n for n in facts_of(entity) if entity.fields[n].kind in ("date", "money") or is_summable(entity, n)
    ]
    return [name for name in ordered if len(pool(entity.fields[name])) >= _FEWEST_VALUES_TO_COMPARE]


def sums_of(entity: Entity) -> list[str]:
    """The fields that a question can add up."""
    return [name for name in measures(entity) if is_summable(entity, name)]


def tables_to_ask_about(
    repertoire: Repertoire, chore: Chore, path: Path, plan: Plan
) -> list[tuple[Entity, str]]:
    """The entities, each with its reference to the job's record, that have no other part in the task."""
    busy = {chore.subject, *(link.to.key for link in path)}
    has_job, has_chain = not only_asks(plan), bool(plan.wants.keys() & {"chain", "writes"})
    if has_job and chore.verb == "delete":
        return []
    if has_job:
        busy |= {chore.entity.key, *chore.entity.references.values()}
    return [
        (entity, name)
        for entity, name in repertoire.referring_to(repertoire.domain.entity[chore.subject])
        if entity.key not in busy and name not in entity.set_by_actions and measures(entity)
        if list(entity.references.values()).count(chore.subject) == 1
        if not (has_chain and any(repertoire.referring_to(entity)))
    ]
