"""One task on a team's tools: its job, what its request must add, and the material that dials ask for."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from poisson_plugins.worlds.jobs.domain import NAME
from poisson_plugins.worlds.jobs.english import either
from poisson_plugins.worlds.jobs.everyday.needs import is_everyday
from poisson_plugins.worlds.jobs.scenario import Write
from poisson_plugins.worlds.jobs.solution import tool_key
from poisson_plugins.worlds.jobs.steps import live
from poisson_plugins.worlds.jobs.world import JobWorld
from poisson_plugins.worlds.own import FRONTIER, OwnTools, phrases
from poisson_plugins.worlds.own.api import OwnApi
from poisson_plugins.worlds.own.casting import Cast
from poisson_plugins.worlds.own.catalog import catalog_of
from poisson_plugins.worlds.own.choosing import Chain, check_hops, is_in_a_listing, pool_for, spares_of
from poisson_plugins.worlds.own.company import Company
from poisson_plugins.worlds.own.saying import said
from poisson_plugins.worlds.own.scenario import OwnScenario
from poisson_plugins.worlds.own.telling import OwnSolution, OwnWording
from poisson_tasks import Refusal
from poisson_tasks.bundle import CLOSING_REPLY, ROUTE, Call, Closing, Meaning, Step, Tool
from poisson_tasks.draws import Draws
from poisson_tasks.engine import value_at
from poisson_tasks.knobs import Decoy, Fact, Plan, Read, Route, Spare, World
from poisson_tasks.own import ToolSet
from poisson_tasks.schemas import gist, words
from poisson_tasks.text import counted

#: What is kept of a name that gets a number, so that a dial can still add a word within 64 characters.
_NUMBERED_NAME = 48


class OwnWorld(OwnTools, JobWorld):
    """The `World` of one task on `toolset`. Its draws are those of its job, whichever seed that falls on."""

    job: OwnScenario
    api: OwnApi
    solution: OwnSolution

    def __init__(self, draws: Draws, toolset: ToolSet) -> None:
        super().__init__(draws, toolset)
        self.scenario, self._catalog = toolset.name, catalog_of(toolset)

    def for_plan(self, plan: Plan) -> World:
        if not FRONTIER.isdisjoint(plan.wants):
            from poisson_plugins.worlds.own.frontier.world import OwnFrontierWorld

            return OwnFrontierWorld(self.draws, self.given)
        if not is_everyday(plan):
            return self
        from poisson_plugins.worlds.own.everyday import OwnEverydayWorld

        return OwnEverydayWorld(self.draws, self.given)

    def draw_scenario(self, plan: Plan) -> OwnScenario:
        check_hops(self._catalog, plan.hops or 0)
        pool = self._pool(plan)
        name, turn, self.draws = self.draws.deal_job(list(pool))
        self._plan, self._chain, self._name = plan, pool[name], f"{name}#{turn}"
        self._spares = spares_of(self._chain[0]) if "spare_arguments" in plan.wants else []
        return self._scenario(plan)

    def _pool(self, plan: Plan) -> dict[str, Chain]:
        return pool_for(self._catalog, plan)

    def _scenario(self, plan: Plan) -> OwnScenario:
        self._cast = Cast(self._chain, self.draws, is_terse="spare_arguments" in plan.wants)
        return OwnScenario(self._cast, plan, self.draws)

    def make_api(self, plan: Plan) -> OwnApi:
        return OwnApi(self._cast, self.job, self.draws, self._spares)

    def states_the_subject(self, plan: Plan) -> bool:
        is_listed = plan.rows is not None and is_in_a_listing(self._chain[0])
        return "key" in plan.wants or ("subject" in plan.wants and not is_listed)

    def work_out(self, plan: Plan) -> tuple[OwnSolution, OwnWording]:
        solution = OwnSolution(self.job, self.api, self.tool)
        solution.solve(self.hops)
        return solution, OwnWording(self.job, self.api, self.draws, self.hops)

    def _route_keys(self, plan: Plan) -> list[tuple[str, str]]:
        keys = super()._route_keys(plan)
        return keys if self._chain[0].use.writes else keys[:1]

    def on_the_route(self, tool: Tool) -> Tool:
        if "number" not in self._plan.wants:
            return replace(tool, part=ROUTE)
        half, number = _NUMBERED_NAME // 2, self.number()
        name = tool.name if len(tool.name) <= _NUMBERED_NAME else tool.name[:half] + tool.name[-half:]
        description = f"{tool.description} {phrases.COPY_NOTE.format(number)}".lstrip()
        return replace(tool, name=f"{name}_{number}", description=description, part=ROUTE)

    def report(self, write: Write) -> str:
        return ""

    def lay(self, plan: Plan) -> Route:
        route = super().lay(plan)
        spans = {"copy": phrases.COPY_LINE.format(self.number())} if "number" in plan.wants else {}
        spans |= route.spans
        if context := self._context(route):
            spans["goal"] += "\n" + self.draws.pick("context", phrases.CONTEXT_LINES).format(context)
        if self.job.repeats:
            records = [self.wording.by_id(self.job.subject.entity, row) for row in self.job.repeats]
            spans["more-records"] = phrases.AGAIN_LINE.format(either(records, "and"))
        if closing := self._closing():
            spans["closing-line"] = f"End your last reply with a line of the form `{closing.label}: <value>`."
        return route._replace(
            system_prompt=self.draws.pick("system", phrases.SYSTEM_PROMPTS),
            spans=spans,
            steps=[*route.steps, *self._stages_beyond()],
            reply=CLOSING_REPLY,
            closing=closing,
            asks_for=self._chain[0].tool.own_name,
            job=self._name,
        )

    def _context(self, route: Route) -> str:
        """The ids of places that the solution needs and cannot learn, and the application's own values."""
        bindings = {self.tool(key).name: self.api.binding(key) for key in self.route_keys}
        known, told = self.solution.known_keys, dict[str, str]()
        for step in route.steps:
            if step.role != "stray" and (binding := bindings[step.tool]):
                named = binding.places | ({binding.key: binding.use.entity} if binding.key else {})
                named |= {slot: "" for slot in binding.given if slot.dotted in self._catalog.profile.fixed}
                for slot, noun in named.items():
                    value, label = value_at(step.arguments, slot.path), " ".join(words(slot.name))
                    if gist(label) in ("id", "sid", "uuid", "name", "key"):
                        label = f"{noun} {label}"
                    elif noun and gist(label).removesuffix(" id") == binding.use.entity != noun:
                        label = f"{noun} id"
                    if str(value) not in known:
                        told.setdefault(str(value), f"the {label.strip()} is {said(value)}")
        return either(list(told.values()), "and") if told else ""

    def _closing(self) -> Closing | None:
        cast, row = self._cast, self.job.subject.wanted
        if cast.listing:
            return Closing("Answer", row.key, "text" if isinstance(row.key, str) else "number")
        if not cast.asked_field:
            return None
        kind = self._chain[0].kind
        name = NAME if cast.asked_field == kind.name_field else f"@{cast.asked_field}"
        value = self.api.layouts[kind.key].value(name, row.values[name])
        if name != NAME and kind.traits[cast.asked_field].field.date:
            return Closing("Answer", str(self.api.today + timedelta(row.values[name])), "date")
        meaning: Meaning = "text" if isinstance(value, str) else "number"
        return Closing("Answer", value, meaning)

    def _stages_beyond(self) -> Iterator[Step]:
        """On a ladder, a step for each write that is on offer past the goal. The store judges its use."""
        chores = self.job.repertoire[len(self.job.writes) :] if self._plan.stages else ()
        for chore in chores:
            tool = self.tool(tool_key(Write(chore, self.job.subject.wanted, {})))
            yield live(f"beyond-{tool.name}", Call(tool.name, {}), "beyond")

    @cached_property
    def _company(self) -> Company:
        route = {binding for key in self.route_keys if (binding := self.api.binding(key))}
        return Company(self._chain, route, self.draws, self._plan.wants.get("decoys", 0))

    def filler(self, count: int) -> Sequence[Tool]:
        return [binding.offered for binding in self._company.filler(count)]

    def reads(self, name: str, tools: Sequence[Tool]) -> Iterator[Read]:
        return self._company.reads(name, [self._catalog.by_name[tool.name] for tool in tools])

    def decoys(self, count: int, models: Sequence[Tool]) -> Sequence[Decoy]:
        if count > len(decoys := self._company.decoys):
            raise Refusal(
                f"the set has other tools for only {counted(len(decoys), 'decoy')}; use a lower level"
            )
        return [Decoy(binding.offered) for binding in decoys[:count]]

    def spare_arguments(self, count: int) -> Sequence[Spare]:
        if count > len(self._spares):
            most = counted(len(self._spares), "simple optional argument")
            raise Refusal(f"no tool that can be asked for has more than {most}; use a lower level")
        first, tool = self._chain[0], self.tool(self.route_keys[0]).name
        slots = self.draws.ranked("spares", self._spares)[:count]
        values: list[Any] = [self.draws.pick(f"spare {s.name}", list(first.pool(s).values())) for s in slots]
        return [Spare(slot.name, value, (tool,)) for slot, value in zip(slots, values, strict=True)]

    def subject(self) -> Fact:
        slot = self._chain[0].subject
        return super().subject()._replace(argument=slot.name if slot else "")

    def key(self) -> Fact:
        if "subject" in self._plan.wants:
            raise Refusal(
                "the record's id is the only value that can be withheld; hold one such dial, not two"
            )
        fact = self.subject()
        return fact._replace(label=f"{fact.label}'s id")

    def number(self) -> str:
        return self.draws.code("copy", 4)
