"""What third parties say: the value that a request leaves to one, and writes that they could ask for."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from poisson_plugins.worlds.jobs.api import Api, ToolKey
from poisson_plugins.worlds.jobs.chores import Chore, repertoire_of
from poisson_plugins.worlds.jobs.domain import NAME, STATE, Entity
from poisson_plugins.worlds.jobs.everyday.labels import label
from poisson_plugins.worlds.jobs.everyday.telling import Telling, subject_of
from poisson_plugins.worlds.jobs.everyday.working import Working
from poisson_plugins.worlds.jobs.names import NAME_PARTS
from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.scenario import Scenario, Write
from poisson_plugins.worlds.jobs.solution import tool_key
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.values import draw_value
from poisson_tasks import Refusal
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import Errand, Hearsay

_SOURCES = (
    "the {} that {} gave in a message",
    "the {} in the message from {}",
    "the {} that {} wrote in with",
)
_MOST_TOOLS = 3
_NEAR_MISSES_WITH_MESSAGES = 2


def key_of(chore: Chore) -> ToolKey:
    """The tool that does a chore."""
    return tool_key(Write(chore, Row({}), {}))


def plain_chores(job: Scenario, api: Api, entity: Entity) -> list[Chore]:
    """The writes on a record of `entity` that name no other record, and that the API has a tool for."""
    chores = repertoire_of(job.domain).chores
    plain = [
        chore
        for chore in chores
        if chore.entity is entity and chore.verb != "create" and not chore.names_others
    ]
    return [chore for chore in plain if api.has(key_of(chore))]


def drawn_write(chore: Chore, row: Row, stream: Stream) -> Write:
    """A plain chore on `row`, with new values."""
    values = {}
    for name in chore.given:
        field = chore.entity.fields[name]
        if field.flag:
            values[name] = not row.values[name] if field.on and field.off else bool(field.on)
        else:
            values[name] = draw_value(field, stream, [row.values[name]], row.values.get(NAME))
    return Write(chore, row, values)


def draw_errands(job: Scenario, api: Api, count: int, is_listing_fixed: bool, draws: Draws) -> list[Write]:
    """Writes that are allowed as the records stand, and that could not be a slip in doing the job."""
    stream, subject = Stream(draws, "errands"), job.subject
    in_the_job = {write.row for write in job.writes} | set(subject.near_misses) | {subject.wanted}
    job_tools = {tool_key(write) for write in job.writes}
    by_tool: dict[tuple[str, str], dict[Row, Chore]] = {}
    for entity in job.domain.entity.values():
        # Where a dial sets the listing's length, only the wanted record is there at every level.
        is_whole = is_listing_fixed or entity is not subject.entity
        rows = job.tables[entity.key] if is_whole else [subject.wanted]
        for chore in stream.shuffled(plain_chores(job, api, entity)):
            key = key_of(chore)
            allowed = entity.actions[chore.detail].from_ if chore.verb == "act" else ()
            is_another_act = chore.verb == "act" and key not in job_tools
            for row in rows:
                is_free = row not in in_the_job or (row is subject.wanted and is_another_act)
                if is_free and (not allowed or row.values[STATE] in allowed):
                    by_tool.setdefault(key, {}).setdefault(row, chore)
    queues = [stream.shuffled(list(chores.items())) for chores in stream.shuffled(list(by_tool.values()))]
    # They take turns among a few tools, since each must be on offer.
    chosen = [*_in_turns(queues[:_MOST_TOOLS]), *_in_turns(queues[_MOST_TOOLS:])][:count]
    if len(chosen) < count:
        raise Refusal(
            f"it needs {count} writes outside the job, and there are {len(chosen)}; add tools that write"
        )
    return [drawn_write(chore, row, stream) for row, chore in chosen]


def _in_turns(queues: list[list[tuple[Row, Chore]]]) -> list[tuple[Row, Chore]]:
    """The first of each queue, then the second of each, and so on."""
    return [each for turn in zip_longest(*queues) for each in turn if each]


def errand_of(write: Write, telling: Telling, working: Working) -> Errand:
    """A write as a third party asks for it, with its call and the argument that names its record."""
    call = working.call(write)
    return Errand(telling.errand(write), call, next(_paths_to(str(subject_of(write).key), call.arguments)))


def _paths_to(key: str, arguments: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    for name, value in arguments.items():
        if isinstance(value, dict):
            yield from ((name, *path) for path in _paths_to(key, value))
        elif key in (str(value), *map(str, value if isinstance(value, list) else ())):
            yield (name,)


def draw_hearsay(job: Scenario, name: str, telling: Telling, working: Working, draws: Draws) -> Hearsay:
    """Word the request so that it leaves the value of the field `name` to somebody's message."""
    stream, write, subject = Stream(draws, "hearsay"), job.writes[0], job.subject
    entity, value = write.chore.entity, write.values[name]
    named = [*(stop.wanted for stop in job.stops), *write.values.values()]
    taken = [part for row in named if isinstance(row, Row) for part in row.values.get(NAME, ())]
    sender = " ".join(stream.other(parts, taken) for parts in NAME_PARTS["person"])
    telling.instead[name] = stream.pick(_SOURCES).format(telling.kind_word(write.chore, name), sender)
    other = draw_value(entity.fields[name], stream, [value, write.row.values.get(name)])
    misled = working.call(Write(write.chore, write.row, write.values | {name: other}))
    near = [row.key for row in subject.near_misses[:_NEAR_MISSES_WITH_MESSAGES] if row.key is not None]
    given, guessed = (telling.written(entity, name, each) for each in (value, other))
    return Hearsay(
        sender, label(entity, name), given, guessed, misled, subject.entity.noun, subject.wanted.key, near
    )
