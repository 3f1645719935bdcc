"""One task in the records world: its route, and the material that dials ask for."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace as changed
from functools import partial

from msgspec.structs import replace

from poisson_plugins.worlds.jobs.domain import Domain
from poisson_plugins.worlds.jobs.everyday.world import EverydayWorld
from poisson_plugins.worlds.jobs.scenario import Scenario
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.values import filled_code
from poisson_plugins.worlds.records import CASEWORK, Records
from poisson_plugins.worlds.records.api import DrawnApi, tool_keys
from poisson_plugins.worlds.records.listings import Listings
from poisson_plugins.worlds.records.reading import dealt_domain, domains_in_turn
from poisson_plugins.worlds.records.style import Style
from poisson_plugins.worlds.records.surroundings import COPIES, SPARE_ARGUMENTS, office
from poisson_tasks import Refusal
from poisson_tasks.bundle import Call, Tool
from poisson_tasks.draws import Draws
from poisson_tasks.engine import Database
from poisson_tasks.jsontext import dumps, loads
from poisson_tasks.knobs import RESERVED_READS, Decoy, Plan, Read, Spare, World

#: The tools that a task offers unless a dial asks for a certain number.
_USUAL_TOOLS = 10
#: The rows of an office table that a history reads, and of any other.
_ROWS_TO_READ, _OFFICE_ROWS = 60, 2
_READ_REQUESTS = ("Pull up {}.", "Can you show me {}?", "What do we have on {}?", "Look up {}, please.")


class RecordsWorld(Records, EverydayWorld):
    """The `World` of one task, in the user's domain or else in the built-in one that the seed gets."""

    def __init__(self, draws: Draws, given: Domain | None = None) -> None:
        super().__init__(draws, given)
        self.domain = given or dealt_domain(draws)
        self.scenario = self.domain.key
        self.style = Style(Stream(draws, "style"))

    def for_plan(self, plan: Plan) -> World:
        if CASEWORK.isdisjoint(plan.wants):
            return self
        from poisson_plugins.worlds.casework.world import CaseworkWorld

        return CaseworkWorld(self)

    def draw_scenario(self, plan: Plan) -> Scenario:
        if self.given:
            return Scenario(self.domain, plan, self.draws)
        # Not every business has a job that carries these dials at all their levels. Another then stands in.
        farthest = changed(plan, hops=plan.wants.get("hops"))
        for domain in domains_in_turn(self.draws):
            with suppress(Refusal):
                job = Scenario(domain, farthest, self.draws)
                self.domain, self.scenario = domain, domain.key
                return job
        return Scenario(self.domain, farthest, self.draws)

    def make_api(self, plan: Plan) -> DrawnApi:
        self._has_office = bool(plan.fixed_block_size or plan.wants.keys() & {"decoys", "reads"})
        self._office = self._add_office(plan) if self._has_office else []
        listings = Listings(self.style, self.draws, self.job.subject.entity.key if plan.rows else "")
        return DrawnApi(self.job, self.style, listings, self.draws)

    def _add_office(self, plan: Plan) -> list[str]:
        others = [entity for key, entity in office().entity.items() if key not in self.job.entities]
        entities = self.draws.ranked("office", others)
        for place, entity in enumerate(entities):
            is_read = "reads" in plan.wants and place < RESERVED_READS
            self.job.add_table(entity, _ROWS_TO_READ if is_read else _OFFICE_ROWS)
        return [entity.key for entity in entities]

    def filler(self, count: int) -> Sequence[Tool]:
        job = self.job
        # The tools that are most easily mistaken for the job's come first.
        closest = [job.writes[0].chore.entity, job.subject.entity]
        others = self.draws.ranked("filler", list(self.domain.entity.values()))
        keys = [(key, "get") for key in self._office[:RESERVED_READS]]
        for entity in (*closest, *others, *(job.entities[key] for key in self._office)):
            keys += tool_keys(entity)
        unused = [key for key in dict.fromkeys(keys) if key not in self.route_keys]
        if not self._has_office:
            count = min(count, max(_USUAL_TOOLS - len(self.route_keys), RESERVED_READS))
        return [self.tool(key) for key in unused[:count]]

    def reads(self, name: str, tools: Sequence[Tool]) -> Iterator[Read]:
        # A record that the job could turn on is never read, or an earlier answer might give the job away.
        involved = {self.job.entities[key].noun for key, _ in self.route_keys}
        getters = [t for t in tools if t.operation and t.operation.verb == "get"]
        database, stream = Database(self.api.store), Stream(self.draws, f"{name}-reads")
        wanted = [
            (tool, operation, row)
            for tool in getters
            if (operation := tool.operation) and operation.entity not in involved
            for row in self.job.tables[operation.entity.replace(" ", "_")]
        ]
        for tool, operation, row in stream.shuffled(wanted):
            call = Call(tool.name, {operation.key: row.key})
            record = self.wording.by_id(self.job.entities[operation.entity.replace(" ", "_")], row)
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
        tools = tuple(tool.name for key in self.route_keys if (tool := self.tool(key)).writes)
        stream = Stream(self.draws, "spare-values")
        return [
            Spare(
                self.style.name(name), filled_code(SPARE_ARGUMENTS[name], stream), tools, {"type": "string"}
            )
            for name in names[:count]
        ]


def _showing(answer: str, field: str, value: str) -> str:
    return dumps(loads(answer) | {field: value})
