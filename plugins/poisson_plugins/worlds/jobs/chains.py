"""Chains of writes in which each needs what the last one made: a new record, its next steps, then to-dos."""

from collections.abc import Iterator
from functools import cache
from itertools import islice, repeat

from poisson_plugins.worlds.jobs.chores import Chore, Repertoire
from poisson_plugins.worlds.jobs.domain import Entity, Field
from poisson_plugins.worlds.jobs.stream import Stream

TO_DO = "to_do"
#: The fields of a to-do that hold the record that it is on, and the to-do that it waits for.
ON, WAITS_FOR = "on", "waits_for"

#: A domain's own part of a chain is at most so long.
_MOST_OWN_WRITES = 6
#: A domain with many references has too many chains to list, so the draw is among the first so many.
_MOST_CHAINS = 200

_TITLES = (
    "Check the paperwork",
    "Get sign-off from the manager",
    "Send a written confirmation",
    "Update the weekly report",
    "Double-check the details",
    "Brief the team",
    "File the correspondence",
    "Ring back with an update",
    "Review the costs",
    "Add it to the handover notes",
    "Chase any missing information",
    "Tell the front desk",
    "Copy in accounts",
    "Scan the signed forms",
    "Ask for feedback",
    "Check that the details are right",
)


def draw_chain(repertoire: Repertoire, first: Chore, stream: Stream, creates_only: bool) -> list[Chore]:
    """The domain's own writes that follow from the create `first`: one of the longest runs of them."""
    chains = list(islice(_chains(repertoire, [first], creates_only), _MOST_CHAINS))
    longest = max(map(len, chains))
    return stream.pick([chain for chain in chains if len(chain) == longest])


def with_to_dos(chain: list[Chore], length: int) -> list[Chore]:
    """`chain` cut or lengthened to `length`, with to-dos on the record that it made last."""
    to_do = to_do_entity(chain[-1].entity.key, chain[-1].entity.noun)
    return [*chain, *repeat(Chore("create", to_do, ON), length - len(chain))][:length]


@cache
def to_do_entity(on: str, noun: str) -> Entity:
    """To-dos on the records of one entity."""
    fields = {
        ON: Field(ref=on, on_delete="cascade"),
        "title": Field(text=_TITLES),
        "due": Field(date=(1, 10), which="due on {}"),
        WAITS_FOR: Field(ref=TO_DO, on_delete="clear"),
    }
    create = ("add a to-do to {on}, titled {title} and due on {due}",)
    return Entity(key=TO_DO, plural="to dos", fields=fields, create=create)


def _chains(repertoire: Repertoire, chain: list[Chore], creates_only: bool) -> Iterator[list[Chore]]:
    yield chain
    if len(chain) == _MOST_OWN_WRITES:
        return
    last = chain[-1]
    entity = last.entity
    state = entity.actions[last.detail].to if last.verb == "act" else "".join(entity.states[:1])
    # Each entity comes once, so that "the new invoice" can mean only one record.
    used = {chain[0].subject, *(chore.entity.key for chore in chain)}
    for chore in repertoire.chores:
        if chore.verb == "create":
            others = {chore.entity.references.get(name) for name in chore.given}
            follows = chore.subject == entity.key and chore.entity.key not in used and not others & used
        elif chore.verb == "act" and chore.entity is entity and not creates_only:
            action = entity.actions[chore.detail]
            follows = action.onward and not action.afterwards and state in action.from_ and bool(action.to)
            follows = follows and not any(c.entity is entity and c.detail == chore.detail for c in chain)
        else:
            follows = False
        if follows:
            yield from _chains(repertoire, [*chain, chore], creates_only)
