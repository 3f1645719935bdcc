"""One task in the records world: its route, and the material that dials ask for."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from poisson_plugins.worlds.records import Records, english
from poisson_plugins.worlds.records.api import Api, ToolKey, tool_keys
from poisson_plugins.worlds.records.domain import Domain
from poisson_plugins.worlds.records.listings import Listings
from poisson_plugins.worlds.records.reading import dealt_domain
from poisson_plugins.worlds.records.scenario import Scenario, Write
from poisson_plugins.worlds.records.solution import Solution, tool_key
from poisson_plugins.worlds.records.stream import Stream
from poisson_plugins.worlds.records.style import Style
from poisson_plugins.worlds.records.surroundings import COPIES, SPARE_ARGUMENTS, office
from poisson_plugins.worlds.records.tables import Layout, stored_entities
from poisson_plugins.worlds.records.values import filled_code
from poisson_plugins.worlds.records.wording import Wording
from poisson_tasks import Refusal
from poisson_tasks.bundle import ROUTE, Call, Step, Store, Tool
from poisson_tasks.draws import Draws
from poisson_tasks.engine import Database
from poisson_tasks.jsontext import dumps, loads
from poisson_tasks.knobs import RESERVED_READS, Decoy, Fact, Plan, Read, Route, Spare

#: The tools that a task offers unless a dial asks for a certain number.
_USUAL_TOOLS = 10
#: The rows of an office table that a history reads, and of any other.
_ROWS_TO_READ, _OFFICE_ROWS = 60, 2
_READ_REQUESTS = ("Pull up {}.", "Can you show me {}?", "What do we have on {}?", "Look up {}, please.")


class RecordsWorld(Records):
    """The `World` of one task, in the user's domain or else in the built-in one that the seed gets."""

    def __init__(self, draws: Draws, given: Domain | None = None) -> None:
        super().__init__(draws, given)
        self.domain = given or dealt_domain(draws)
        self.scenario = self.domain.key
        self.style = Style(Stream(draws, "style"))
        self._tools: dict[ToolKey, Tool] = {}

    def lay(self, plan: Plan) -> Route:
        draws, style = self.draws, self.style
        #: The meaning of the task, apart from its API and its words.
        self.job = job = Scenario(self.domain, plan, draws)
        self._has_office = bool(plan.fixed_block_size or plan.wants.keys() & {"decoys", "reads"})
        self._office = self._add_office(plan) if self._has_office else []
        self._layouts = {key: Layout(entity, style) for key, entity in job.entities.items()}
        self._store = Store(stored_entities(job, self._layouts, draws), (), draws.code("new-keys", 12))
        listings = Listings(style, draws, job.subject.entity.key if plan.rows else "")
        self._api = Api(self._layouts, style, listings, Stream(draws, "api"))
        self._route = self._route_keys(plan)

        states_the_subject = "subject" in plan.wants and plan.rows is None
        self.hops = 0 if states_the_subject else 1 if plan.hops is None else plan.hops
        self._solution = solution = Solution(job, self._layouts, self._store, self._tool)
        solution.solve(self.hops)
        self._wording = wording = Wording(job, style, draws, self.hops)
        if states_the_subject:
            fact = self.subject()
            spans = wording.spans(f"the {fact.label} given below")
            spans[fact.span] = f"The {fact.label}'s id is {fact.value}."
        else:
            spans = wording.spans()
        return Route(
            wording.system_prompt,
            spans,
            style.idiom,
            [self._tool(key) for key in self._route],
            solution.steps,
            replace(self._store, goal=solution.goal),
            wording.yes,
            " ".join(map(self._report, job.writes)),
        )

    def _add_office(self, plan: Plan) -> list[str]:
        others = [entity for key, entity in office().entity.items() if key not in self.job.entities]
        entities = self.draws.ranked("office", others)
        for place, entity in enumerate(entities):
            is_read = "reads" in plan.wants and place < RESERVED_READS
            self.job.add_table(entity, _ROWS_TO_READ if is_read else _OFFICE_ROWS)
        return [entity.key for entity in entities]

    def _route_keys(self, plan: Plan) -> list[ToolKey]:
        """The tools that any level needs: the first write and its subject's listing, and then the rest."""
        job = self.job
        writes = [tool_key(Write(chore, job.subject.wanted, {})) for chore in job.repertoire]
        listed = [stop.entity.key for stop in job.stops]
        for chore in job.repertoire:
            listed += [
                chore.entity.references[name] for name in chore.given if name in chore.entity.references
            ]
            listed += [chore.entity.key] if len(job.repertoire) > 1 else []
        lists = [(key, "list") for key in listed]
        return list(dict.fromkeys([writes[0], lists[0], *writes, *lists]))

    def _tool(self, key: ToolKey) -> Tool:
        if key not in self._tools:
            self._tools[key] = self._api.tool(key, ROUTE) if key in self._route else self._api.tool(key)
        return self._tools[key]

    def _report(self, write: Write) -> str:
        verb, entity, detail = write.chore
        record = self._wording.by_id(entity, write.row)
        if verb == "act":
            state = entity.actions[detail].to
            done = f"{record} is now {state}" if state else f"that is done for {record}"
            return english.sentence(f"{done}.")
        if verb == "update":
            changed = english.either([name.replace("_", " ") for name in write.values], "and")
            return f"I've updated the {changed} of {record}."
        return f"I've {verb}d {record}."

    def filler(self, count: int) -> Sequence[Tool]:
        job = self.job
        # The tools that are most easily mistaken for the job's come first.
        closest = [job.writes[0].chore.entity, job.subject.entity]
        others = self.draws.ranked("filler", list(self.domain.entity.values()))
        keys = [(key, "get") for key in self._office[:RESERVED_READS]]
        for entity in (*closest, *others, *(job.entities[key] for key in self._office)):
            keys += tool_keys(entity)
        unused = [key for key in dict.fromkeys(keys) if key not in self._route]
        if not self._has_office:
            count = min(count, max(_USUAL_TOOLS - len(self._route), RESERVED_READS))
        return [self._tool(key) for key in unused[:count]]

    def reads(self, name: str, tools: Sequence[Tool]) -> Iterator[Read]:
        # A record that the job could turn on is never read, or an earlier answer might give the job away.
        involved = {self.job.entities[key].noun for key, _ in self._route}
        getters = [t for t in tools if t.operation and t.operation.verb == "get"]
        database, stream = Database(self._store), Stream(self.draws, f"{name}-reads")
        wanted = [
            (tool, operation, row)
            for tool in getters
            if (operation := tool.operation) and operation.entity not in involved
            for row in self.job.tables[operation.entity.replace(" ", "_")]
        ]
        for tool, operation, row in stream.shuffled(wanted):
            call = Call(tool.name, {operation.key: row.key})
            record = self._wording.by_id(self.job.entities[operation.entity.replace(" ", "_")], row)
            answer = database.run(operation, call.arguments).answer.text
            yield Read(call, stream.pick(_READ_REQUESTS).format(record), answer, partial(_showing, answer))

    def decoys(self, count: int, models: Sequence[Tool]) -> Sequence[Decoy]:
        if count > len(COPIES) * len(models):
            raise Refusal(f"this world has at most {len(COPIES) * len(models)} decoys; use a lower level")
        decoys = []
        for copy, where in self.draws.ranked("copies", COPIES):
            for model in models:
                assert model.operation
                tool = replace(
                    model,
                    name=self.style.joined(copy, onto=model.name[:50]),
                    description=f"{model.description} Works on {where}, not on the live records.",
                    family=f"{model.family} (decoy)",
                    operation=replace(model.operation, copy=copy),
                )
                decoys.append(Decoy(tool))
        return decoys[:count]

    def spare_arguments(self, count: int) -> Sequence[Spare]:
        fields = {name for entity in self.job.entities.values() for name in entity.fields}
        names = [name for name in self.draws.ranked("spares", list(SPARE_ARGUMENTS)) if name not in fields]
        if count > len(names):
            raise Refusal(f"this world has at most {len(names)} further arguments; use a lower level")
        tools = tuple(tool.name for key in self._route if (tool := self._tool(key)).writes)
        stream = Stream(self.draws, "spare-values")
        return [
            Spare(
                self.style.name(name), filled_code(SPARE_ARGUMENTS[name], stream), tools, {"type": "string"}
            )
            for name in names[:count]
        ]

    def subject(self) -> Fact:
        stop = self.job.subject
        return Fact("subject", stop.entity.noun, self._layouts[stop.entity.key].key, stop.wanted.key)

    def others(self, count: int) -> Sequence[Any]:
        stop = self.job.subject
        keys = [row.key for row in self.job.tables[stop.entity.key] if row is not stop.wanted]
        if count > len(keys):
            raise Refusal(f"there are only {len(keys)} other {stop.entity.nouns}; use a lower level")
        return keys[:count]

    def read_back(self, step: Step) -> Call | None:
        return self._solution.read_backs.get(step.name)


def _showing(answer: str, field: str, value: str) -> str:
    return dumps(loads(answer) | {field: value})
