"""The condition on which a request can be carried out: a rule, a premise, the record's existence, or a tool.

The records and the tools are the same whether or not it holds, and at every level. Only the words differ,
and their form is drawn without regard to whether it holds.
"""

from collections.abc import Callable, Sequence
from typing import Any

from poisson_plugins.worlds.jobs.api import Api, ToolKey
from poisson_plugins.worlds.jobs.chores import Chore
from poisson_plugins.worlds.jobs.domain import NAME, STATE, Entity
from poisson_plugins.worlds.jobs.english import WEEKDAYS, with_article
from poisson_plugins.worlds.jobs.everyday.errands import drawn_write, key_of, plain_chores
from poisson_plugins.worlds.jobs.everyday.labels import label
from poisson_plugins.worlds.jobs.everyday.limits import COMPARISONS, another_value, can_be_ruled
from poisson_plugins.worlds.jobs.everyday.needs import facts_of, related
from poisson_plugins.worlds.jobs.everyday.telling import Telling
from poisson_plugins.worlds.jobs.everyday.working import Working
from poisson_plugins.worlds.jobs.planting import Row, Stop
from poisson_plugins.worlds.jobs.scenario import Scenario
from poisson_plugins.worlds.jobs.solution import tool_key
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.values import draw_name, name_parts, pool
from poisson_tasks import Refusal
from poisson_tasks.bundle import Call
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import Condition, Plan

_RULES = ("House rule: {}.", "One rule has no exceptions: {}.", "Management has ruled that {}.")
_PREMISES = (
    "I'm assuming that {}.",
    "This is on the understanding that {}.",
    "As far as I know, {}; do check.",
)
_WORKING_DAYS = 5
_MOST_TRIES = 30


class Conditions:
    """Draws the condition of one task, at any of its three distances."""

    def __init__(
        self, job: Scenario, api: Api, plan: Plan, draws: Draws, reader: Callable[[Entity], ToolKey | None]
    ) -> None:
        self._job, self._api, self._plan, self._draws, self._reader = job, api, plan, draws, reader
        self._holds = draws.deal("condition", 2) == 0
        stream, subject, chore = Stream(draws, "condition"), job.subject.entity, job.writes[0].chore
        links = {
            name: job.entities[subject.references[name]] for name in related(subject, chore, job.entities)
        }
        usable = [
            name
            for name, other in links.items()
            if (row := job.subject.wanted.values.get(name)) and reader(other) and self._facts(other, row)
        ]
        #: The reference that a condition at two look-ups follows, or "" if there is none.
        self._link = stream.pick(usable or [""])
        self._other = links.get(self._link, subject)
        #: Whether the request may be about another record or another write than the job's.
        self._is_alone = plan.rows is None and plan.wants.keys() <= {"condition", "hops", "reads", "decoys"}
        self._plain = [each for each in plain_chores(job, api, subject) if self._has_no_way_round(each)]
        spare = [each for each in self._plain if key_of(each) != tool_key(job.writes[0])]
        #: The chore whose tool is left out of every task, so that its absence tells nothing.
        self._toolless = stream.pick(spare) if spare and self._is_alone else None

    @property
    def readers(self) -> list[ToolKey]:
        """The tools that any level needs."""
        return [key for entity in (self._job.subject.entity, self._other) if (key := self._reader(entity))]

    def draw(self, lookups: int, hops: int, telling: Telling, working: Working) -> Condition:
        """The condition that takes so many `lookups` to check. It may reword the request."""
        self._stream = stream = Stream(self._draws, f"condition-{lookups}")
        self._telling, self._working = telling, working
        if lookups > 1 and not self._link:
            raise Refusal("no job is on a record that refers to another that can be read; use a lower level")
        # Standing twice, it is twice as likely as any kind that is added.
        kinds: list[Callable[[], Condition | None]] = [lambda: self._on_a_record(lookups)] * 2
        if lookups == 0:
            kinds = [self._on_the_value, self._on_the_tool]
        elif lookups == 1 and self._is_alone:
            kinds.append(lambda: self._on_its_existence(hops))
        subject = self._job.subject
        # A fact that the description states is a last resort, since it can be checked without a look-up.
        is_trivial = lookups == 1 and set(self._facts(subject.entity, subject.wanted)) <= set(subject.own)
        in_turn = kinds[::-1] if is_trivial else stream.shuffled(kinds)
        drawn = next(filter(None, (kind() for kind in in_turn)), None) or self._on_the_day()
        withheld = [self._api.tool(key_of(self._toolless)).name] if self._toolless else []
        return drawn._replace(withheld=withheld)

    def _on_the_day(self) -> Condition:
        today, stream = self._api.today.weekday(), self._stream
        day = WEEKDAYS[stream.other(range(_WORKING_DAYS), [today]) if self._holds else today]
        nouns = self._job.writes[0].chore.entity.nouns
        rule = f"nothing may be done with {nouns} in answer to a request that is sent on a {day}"
        return self._rule_on_the_request(rule)

    def _on_the_value(self) -> Condition | None:
        write = self._job.writes[0]
        entity = write.chore.entity
        stated = [name for name in write.values if name != NAME and name not in self._telling.instead]
        names = [name for name in stated if can_be_ruled(entity, name) and len(pool(entity.fields[name])) > 1]
        if not names:
            return None
        name = self._stream.pick(names)
        test = self._test(entity, name, write.values[name], is_true=not self._holds)
        rule = f"no {entity.noun} may be given {with_article(label(entity, name))} that is {test}"
        return self._rule_on_the_request(rule)

    def _rule_on_the_request(self, rule: str) -> Condition:
        """A rule that can be checked with no look-up."""
        worded = self._stream.pick(_RULES).format(rule)
        return Condition(self._holds, rule, rule=worded, needs_the_record=False)

    def _on_the_tool(self) -> Condition | None:
        write = self._job.writes[0]
        # Only a job that could as well have been the one without a tool, or its form would tell.
        is_plain = write.chore in self._plain and len(write.values) <= len(write.chore.given)
        if self._toolless is None or not is_plain:
            return None
        self._telling.asked = write if self._holds else drawn_write(self._toolless, write.row, self._stream)
        return Condition(self._holds, "none of my tools can do that", needs_the_record=False)

    def _has_no_way_round(self, chore: Chore) -> bool:
        """Whether no other tool could do the same, or much the same."""
        verb, entity, detail = chore
        if verb == "update":
            return all(detail not in action.takes for action in entity.actions.values())
        if verb == "delete":
            return not entity.states
        action, update = entity.actions[detail], (entity.key, "update")
        operation = self._api.tool(update).operation if self._api.has(update) else None
        if operation and self._api.layouts[entity.key].names.get(STATE) in operation.inputs:
            return False
        twins = [other for other in entity.actions.values() if other.to == action.to]
        return len(twins) == 1 and not entity.delete and not set(action.takes) & set(entity.changeable)

    def _on_its_existence(self, hops: int) -> Condition | None:
        stop = self._telling.start
        # Each record on the path needs one, or the kind of condition would depend on the hops.
        ghosts = [self._ghost(each) for each in self._job.stops]
        entity, ghost = stop.entity, ghosts[self._job.stops.index(stop)]
        if ghost is None or None in ghosts:
            return None
        row = stop.wanted if self._holds else ghost
        self._telling.start_words = words = self._telling.described(entity, row)
        told = {name: row.values[name] for name in stop.own}
        reads = self._working.pages(entity, row, told) if hops else self._read(entity, row)
        return Condition(self._holds, f"I can't find {words}", [reads], needs_the_record=False)

    def _ghost(self, stop: Stop) -> Row | None:
        """A record that is described much as the wanted one is, and that the store does not have."""
        stream = self._stream
        entity, wanted, rows = stop.entity, stop.wanted, self._job.tables[stop.entity.key]
        for _ in range(_MOST_TRIES):
            ghost = Row(dict(wanted.values), key=_mistyped(wanted.key, stream))
            name = stream.pick(stop.own)
            if name == NAME:
                ghost.values[name] = draw_name(name_parts(entity), stream)
            else:
                ghost.values[name] = another_value(entity, name, wanted.values[name], stream)
            if not any(row.key == ghost.key or _are_alike(row, ghost, stop.own) for row in rows):
                return ghost
        return None

    def _on_a_record(self, lookups: int) -> Condition:
        subject, stream = self._job.subject, self._stream
        entity, row, noun = subject.entity, subject.wanted, subject.entity.noun
        reads = [self._read(entity, row)]
        if lookups > 1:
            entity, row = self._other, row.values[self._link]
            reads.append(self._read(entity, row))
        name = stream.pick(self._facts(entity, row))
        called, value = label(entity, name), row.values[name]
        link = self._link.replace("_", " ") if self._link.isidentifier() else self._other.noun
        whose = f"the {called} on file for that {noun}" + (f"'s {link}" if lookups > 1 else "")
        truth = f"{whose} is {self._telling.said(entity, name, value)}"
        # A premise would be one more way to tell which record is meant.
        is_rule = "points" in self._plan.wants or (can_be_ruled(entity, name) and stream.chance(50))
        if not is_rule:
            assumed = value if self._holds else another_value(entity, name, value, stream)
            premise = f"{whose} is {self._telling.said(entity, name, assumed)}"
            return Condition(self._holds, truth, reads, premise=stream.pick(_PREMISES).format(premise))
        is_ban = stream.chance(50)
        test = self._test(entity, name, value, is_true=is_ban != self._holds)
        whose = f"the {called} on file for its {link}" if lookups > 1 else f"its {called} on file"
        when = f"{'if' if is_ban else 'unless'} {whose} is {test}"
        rule = f"nothing may be changed, added or done for {with_article(noun)} {when}"
        if subject.entity.name == "person":
            rule = rule.replace(" its ", " their ")
        reason = f"{truth}, so the rule forbids it"
        return Condition(self._holds, reason, reads, rule=stream.pick(_RULES).format(rule))

    def _read(self, entity: Entity, row: Row) -> list[Call]:
        key = self._reader(entity)
        assert key
        return self._working.read(key, row)

    def _facts(self, entity: Entity, row: Row) -> Sequence[str]:
        """The fields to speak of: if there are any, those that no description of the record states."""
        stops = [stop for stop in self._job.stops if stop.entity is entity]
        stated = {name for stop in stops for name in stop.own} | {stop.trait for stop in stops if stop.link}
        facts = [name for name in facts_of(entity) if name in row.values]
        return [name for name in facts if name not in stated] or facts

    def _test(self, entity: Entity, name: str, value: Any, is_true: bool) -> str:
        """Words such as "over $40", which are true of `value` or are not. A limit is near it either way."""
        comparisons = COMPARISONS.get(entity.fields[name].kind)
        other = another_value(entity, name, value, self._stream)
        if comparisons is None:
            return self._telling.said(entity, name, value if is_true else other)
        below, above = comparisons
        return f"{above if (value > other) == is_true else below} {self._telling.said(entity, name, other)}"


def _are_alike(one: Row, other: Row, fields: Sequence[str]) -> bool:
    return all(one.values[name] == other.values[name] for name in fields)


def _mistyped(key: Any, stream: Stream) -> Any:
    """`key` with another digit at its end."""
    text = str(key)[:-1] + stream.other("0123456789", str(key)[-1])
    return int(text) if isinstance(key, int) else text
