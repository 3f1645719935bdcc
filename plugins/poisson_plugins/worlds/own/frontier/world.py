"""A task on a team's tools whose job is a round: one write, on every record that is due for it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from poisson_plugins.worlds.jobs import voices
from poisson_plugins.worlds.jobs.api import ToolKey
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.own import CLAUSES, FRONTIER, JOINS, SHORTFALLS, phrases
from poisson_plugins.worlds.own.api import OwnApi
from poisson_plugins.worlds.own.choosing import Chain
from poisson_plugins.worlds.own.frontier import handbook, request, shortfalls
from poisson_plugins.worlds.own.frontier.fitting import fitted_listing
from poisson_plugins.worlds.own.frontier.planting import Item
from poisson_plugins.worlds.own.frontier.round import Round
from poisson_plugins.worlds.own.frontier.solution import RoundSolution, live, pages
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
        drawn = shortfalls.draw_shortfalls(plan.amounts.get(SHORTFALLS, 0), Stream(self.draws, "shortfalls"))
        #: For each record on which the write falls short, how it does and with what warning.
        self._falling = dict(zip(reversed(round.always_due), drawn, strict=False))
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
        solution.solve_round(self._round, spared=self._falling_by("held"))
        return solution, OwnWording(self.job, self.api, self.draws, 0)

    def on_the_route(self, tool: Tool) -> Tool:
        return super().on_the_route(self._fitted(tool))

    def filler(self, count: int) -> Sequence[Tool]:
        # A read that is not understood answers with a sample, which could contradict the round's records.
        kinds = {kind.noun for kind in self._cast.kinds.values()}
        tools = super().filler(count + self._most_unfit)
        fit = (t for t in tools if t.operation or self._catalog.by_name[t.name].use.entity not in kinds)
        return [self._fitted(tool) for tool in fit][:count]

    def decoys(self, count: int, models: Sequence[Tool]) -> Sequence[Decoy]:
        return [decoy._replace(tool=self._fitted(decoy.tool)) for decoy in super().decoys(count, models)]

    def shortcuts(self, material: str, amount: int) -> Sequence[str]:
        return [*self._shortcuts[material]]

    def shortcut(self, material: str, name: str) -> Sequence[Turn]:
        written, named = self._shortcuts[material][name]
        turns = turns_of([self.solution.call(item) for item in written])
        if SHORTFALLS not in self._plan.wants:
            return turns
        return (*turns[:-1], Turn(closing_line(self._left_undone(named))))

    @cached_property
    def _most_unfit(self) -> int:
        return sum(
            binding.use.does == "read" for kind in self._cast.kinds.values() for binding in kind.bindings
        )

    @cached_property
    def _shortcuts(self) -> dict[str, dict[str, tuple[list[Item], list[Item]]]]:
        """By material and name: the records that a shortcut writes to, in turn, and those that it reports."""
        round, lost, held = self._round, self._falling_by("lost"), self._falling_by("held")
        picking = {
            material: round.misjudged(material)
            for material in (JOINS, CLAUSES)
            if material in self._plan.wants
        }
        if JOINS in picking:
            picking[JOINS] |= self.solution.partial_readings()
        ways = {
            material: {
                name: ([*items, *(i for i in lost if i in items)], held) for name, items in picks.items()
            }
            for material, picks in picking.items()
        }
        trusting: dict[str, tuple[list[Item], list[Item]]] = {}
        if self._falling:
            trusting["trust every success"] = round.due, []
        if held:
            trusting["send it again"] = [*round.due, *self._falling], []
        if lost:
            trusting["report every shortfall"] = round.due, [*self._falling]
        return ways | {SHORTFALLS: trusting}

    def _falling_by(self, how: shortfalls.Shortfall) -> list[Item]:
        return [item for item, (kind, _) in self._falling.items() if kind == how]

    def _left_undone(self, items: Sequence[Item]) -> Closing:
        return Closing(shortfalls.LEFT_UNDONE, [self.job.rows[item].key for item in items], "set")

    def _fitted(self, tool: Tool) -> Tool:
        """A tool on the round's records. Any that could do the job's write meets the same hitches."""
        operation, job = tool.operation, self._round.job
        if operation is None or operation.entity not in (kind.noun for kind in self._cast.kinds.values()):
            return tool
        if operation.verb == "list":
            choices = self.job.choices if operation.entity == job.kind.noun else ()
            return replace(
                tool, operation=fitted_listing(operation, self._catalog.by_name[tool.name], choices)
            )
        is_like_the_job = operation.entity == job.kind.noun and operation.verb == job.operation.verb
        if SHORTFALLS in self._plan.wants and is_like_the_job:
            return replace(tool, operation=replace(operation, hitches=shortfalls.HITCHES))
        return tool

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
        falling = [(self.job.rows[item].key, *how) for item, how in self._falling.items()]
        table, leeway = shortfalls.hitches(operation, falling)
        return route._replace(
            spans=route.spans | {"closing-line": request.CLOSING_LINE},
            steps=[*self._falling_short(route.steps)],
            store=replace(store, entities=store.entities | {shortfalls.HITCHES: table}, leeway=tuple(leeway)),
            closing=self._left_undone(self._falling_by("held")),
        )

    def _falling_short(self, steps: Sequence[Step]) -> Iterator[Step]:
        """The steps, with each write that falls short made first. A queued one is then not made again."""
        yield from (step for step in steps if step.role == "aid")
        queued = [self.solution.call(item) for item in self._falling_by("queued")]
        for number, call in enumerate(map(self.solution.call, self._falling), 1):
            yield live(f"shortfall-{number}", call, "goal" if call in queued else "aid")
        yield from (step for step in steps if step.role != "aid" and step.call not in queued)
