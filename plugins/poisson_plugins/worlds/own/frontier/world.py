"""A task on a team's tools whose job is a round: one write, on every record that is due for it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from poisson_plugins.worlds.jobs import voices
from poisson_plugins.worlds.jobs.api import ToolKey
from poisson_plugins.worlds.jobs.steps import live, pages
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.own import CLAUSES, FRONTIER, SHORTFALLS, phrases
from poisson_plugins.worlds.own.api import OwnApi
from poisson_plugins.worlds.own.binding import Binding
from poisson_plugins.worlds.own.choosing import Chain
from poisson_plugins.worlds.own.company import Company
from poisson_plugins.worlds.own.frontier import handbook, request, shortfalls
from poisson_plugins.worlds.own.frontier.fitting import fitted_listing
from poisson_plugins.worlds.own.frontier.planting import Item
from poisson_plugins.worlds.own.frontier.round import Round
from poisson_plugins.worlds.own.frontier.shortcuts import Shortcut, shortcuts_of
from poisson_plugins.worlds.own.frontier.solution import RoundSolution
from poisson_plugins.worlds.own.frontier.staging import RoundCast, Stage
from poisson_plugins.worlds.own.frontier.suiting import jobs_for
from poisson_plugins.worlds.own.telling import OwnWording
from poisson_plugins.worlds.own.world import OwnWorld
from poisson_plugins.worlds.values import Dice
from poisson_plugins.worlds.values.dates import draw_today
from poisson_tasks import Refusal
from poisson_tasks.bundle import Closing, Step, Tool, Turn, turns_of
from poisson_tasks.engine import closing_line
from poisson_tasks.knobs import MATERIALS, Decoy, Plan, Route

#: The materials that a round has beside its own.
_SHARED = frozenset({"decoys", "reads"})


class OwnFrontierWorld(OwnWorld):
    """The `World` of one task on own tools whose plan has a frontier material."""

    job: Stage
    solution: RoundSolution

    def lay(self, plan: Plan) -> Route:
        if others := sorted(plan.wants.keys() - FRONTIER - _SHARED):
            what = MATERIALS.get(others[0], others[0]).partition(", as ")[0]
            raise Refusal(f"it needs {what}, which a job on many records does not have; hold other dials")
        route = super().lay(plan)
        assert route.store
        context, voice, matter = self._context(route), Stream(self.draws, "round's voice"), ""
        if CLAUSES in plan.wants:
            book = handbook.Handbook(
                self._round, self.job.subject.entity.noun, Stream(self.draws, "handbook")
            )
            route, matter = self._with_handbook(route, book), book.matter
        spans = {"today": route.spans["today"], **dict(request.spans(self._round, self.job, matter, voice))}
        if context:
            spans["context"] = self.draws.pick("context", phrases.CONTEXT_LINES).format(context)
        route = route._replace(spans=spans, yes=self.draws.pick("yes", voices.YESES))
        return self._with_shortfalls(route) if SHORTFALLS in plan.wants else route

    def _pool(self, plan: Plan) -> dict[str, Chain]:
        return {name: (job.binding,) for name, job in jobs_for(self._catalog, plan).items()}

    def _scenario(self, plan: Plan) -> Stage:
        job, today = jobs_for(self._catalog, plan)[self._chain[0].job], draw_today(Dice(self.draws, "day"))
        self._round = round = Round(job, plan, self.draws, today)
        count, stream = plan.amounts.get(SHORTFALLS, 0), Stream(self.draws, "shortfalls")
        self._shortfalls = shortfalls.Shortfalls(round.always_due, count, stream)
        self._cast = RoundCast(round, self.draws)
        return Stage(self._cast, round, plan, self.draws)

    def make_api(self, plan: Plan) -> OwnApi:
        api = super().make_api(plan)
        self.job.show(api)
        return api

    def further_tools(self, plan: Plan) -> list[ToolKey]:
        return [(kind.key, "list") for kind in (self._round.parent, self._round.child) if kind]

    def work_out(self, plan: Plan) -> tuple[RoundSolution, OwnWording]:
        solution = RoundSolution(self.job, self.api, self.tool)
        solution.solve_round(self._round, spared=self._shortfalls.that_are("held"))
        return solution, OwnWording(self.job, self.api, self.draws, 0)

    def on_the_route(self, tool: Tool) -> Tool:
        return super().on_the_route(self._fitted(tool))

    def filler(self, count: int) -> Sequence[Tool]:
        tools = super().filler(count + len(self._misleading))
        fair = [tool for tool in tools if self._catalog.by_name[tool.name] not in self._misleading]
        return [self._fitted(tool) for tool in fair[:count]]

    def decoys(self, count: int, models: Sequence[Tool]) -> Sequence[Decoy]:
        return [decoy._replace(tool=self._fitted(decoy.tool)) for decoy in super().decoys(count, models)]

    def shortcuts(self, material: str, amount: int) -> Sequence[str]:
        return [*self._shortcuts[material]]

    def shortcut(self, material: str, name: str) -> Sequence[Turn]:
        way = self._shortcuts[material][name]
        turns = turns_of([self.solution.call(item, way.misuses_the_list) for item in way.written])
        if SHORTFALLS not in self._plan.wants:
            return turns
        return (*turns[:-1], Turn(closing_line(self._left_undone(way.reported))))

    @cached_property
    def _shortcuts(self) -> dict[str, dict[str, Shortcut]]:
        return shortcuts_of(self._round, self._shortfalls, self.solution.partial_readings(), self._plan.wants)

    @cached_property
    def _misleading(self) -> set[Binding]:
        """The tools that are not offered, since what they do here could contradict the round's records."""
        bindings = (binding for kind in self._cast.kinds.values() for binding in kind.bindings)
        # A read that is not understood answers with a sample.
        samples = {binding for binding in bindings if binding.offered.operation is None}
        extended = self._round.job.extended
        return samples | extended.in_doubt if extended else samples

    @cached_property
    def _company(self) -> Company:
        company = super()._company
        company.decoys = [binding for binding in company.decoys if binding not in self._misleading]
        return company

    def _left_undone(self, items: Sequence[Item]) -> Closing:
        return Closing(shortfalls.LEFT_UNDONE, [self.job.rows[item].key for item in items], "set")

    def _fitted(self, tool: Tool) -> Tool:
        """A tool on the round's records. Any that could do the job's write meets the same hitches."""
        operation, job = tool.operation, self._round.job
        if operation is None or operation.entity not in (kind.noun for kind in self._cast.kinds.values()):
            return tool
        binding = self._catalog.by_name[tool.name]
        is_on_the_jobs_records = operation.entity == job.kind.noun
        if operation.verb == "list":
            choices = self.job.choices if is_on_the_jobs_records else ()
            operation = fitted_listing(
                operation, binding, choices, job.extended.field if job.extended else ""
            )
        elif job.extended and (argument := job.extended.like_it(binding)):
            operation = argument.fitted(operation)
        if SHORTFALLS in self._plan.wants and is_on_the_jobs_records and operation.verb == job.operation.verb:
            operation = replace(operation, hitches=shortfalls.HITCHES)
        return replace(tool, operation=operation)

    def _with_handbook(self, route: Route, book: handbook.Handbook) -> Route:
        assert route.store
        tool, texts = handbook.search_tool([*self._catalog.by_name]), [text.lower() for text in book.texts]
        searches = (
            step
            for name, query in book.queries()
            for step in pages(name, tool, {"query": query}, sum(query.lower() in text for text in texts))
        )
        store = replace(route.store, entities=route.store.entities | {handbook.ENTRIES: book.entity})
        return route._replace(tools=[*route.tools, tool], steps=[*searches, *route.steps], store=store)

    def _with_shortfalls(self, route: Route) -> Route:
        store, operation = route.store, self._round.job.operation
        assert store
        table, leeway = self._shortfalls.hitches(operation, self.job.rows)
        return route._replace(
            spans=route.spans | {"closing-line": request.CLOSING_LINE},
            steps=[*self._falling_short(route.steps)],
            store=replace(store, entities=store.entities | {shortfalls.HITCHES: table}, leeway=tuple(leeway)),
            closing=self._left_undone(self._shortfalls.that_are("held")),
        )

    def _falling_short(self, steps: Sequence[Step]) -> Iterator[Step]:
        """The steps, with each write that falls short made first. A queued one is then not made again."""
        yield from (step for step in steps if step.role == "aid")
        queued = [self.solution.call(item) for item in self._shortfalls.that_are("queued")]
        for number, call in enumerate(map(self.solution.call, self._shortfalls.items), 1):
            yield live(f"shortfall-{number}", call, "goal" if call in queued else "aid")
        yield from (step for step in steps if step.role != "aid" and step.call not in queued)
