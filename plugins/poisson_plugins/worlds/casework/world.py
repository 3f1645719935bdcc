"""A task of the records world whose job is casework."""

from collections.abc import Iterator, Sequence
from dataclasses import replace as changed

from msgspec.structs import replace

from poisson_plugins.worlds.casework import goal, request
from poisson_plugins.worlds.casework.handbook import Handbook
from poisson_plugins.worlds.casework.job import CLAUSES, SHORTFALLS, Job
from poisson_plugins.worlds.casework.solution import Solver
from poisson_plugins.worlds.casework.tables import Tables
from poisson_plugins.worlds.casework.tidying import add_tidying
from poisson_plugins.worlds.casework.tools import HANDBOOK, Tools
from poisson_plugins.worlds.casework.ways import right_way, shortcut, shortcut_names
from poisson_plugins.worlds.casework.words import Words
from poisson_plugins.worlds.jobs import voices
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.records import CASEWORK, Records
from poisson_plugins.worlds.records.listings import Listings
from poisson_plugins.worlds.records.surroundings import office
from poisson_plugins.worlds.records.world import RecordsWorld
from poisson_tasks import Refusal
from poisson_tasks.bundle import Closing, Entity, Store, Tool, Turn, turns_of
from poisson_tasks.engine import closing_line
from poisson_tasks.knobs import MATERIALS, Decoy, Plan, Read, Route

#: The materials that casework has beside its own.
_SHARED = frozenset({"decoys", "reads"})
#: Room for the tools of all five parts.
_BLOCK_SIZE = 32


class CaseworkWorld(Records):
    """Lays the job in the domain and the style of `usual`, which also supplies the office around it."""

    def __init__(self, usual: RecordsWorld) -> None:
        super().__init__(usual.draws, usual.given)
        self._usual, self.scenario = usual, usual.scenario
        self._office: list[Tool] = []

    def lay(self, plan: Plan) -> Route:
        if others := sorted(plan.wants.keys() - CASEWORK - _SHARED):
            what = MATERIALS.get(others[0], others[0]).partition(", as ")[0]
            raise Refusal(f"it needs {what}, which a job on many records does not have; hold other dials")
        plan.usual_block_size = _BLOCK_SIZE
        draws, style = self.draws, self._usual.style
        self.job = job = Job(self._usual.domain, plan.amounts, draws)
        words = Words(job.book, style)
        tables = Tables(job.book, words, style, draws)
        tools = Tools(job, tables, words, style, Listings(style, draws))
        if job.dependents:
            add_tidying(tools, job.dependents, tables, words, style)
        self._writers = {tool.name for tool in tools.made.values() if tool.writes}
        self._solver = solver = Solver(job, tables, tools)
        entities, steps = tables.entities, [*solver.reading()]
        if CLAUSES in plan.amounts:
            handbook = Handbook(job, words, Stream(draws, "handbook"))
            entities[HANDBOOK] = Entity("text", tuple(handbook.records))
            tools.add_handbook()
            steps += solver.searching(handbook)
        steps += [*solver.writing(right_way(job)), *solver.checking()]
        if not job.schedule:
            spared = next(case for case in job.book.cases if case not in job.dues)
            steps.append(replace(solver.giving("near-miss", spared, job.book.theme.step), role="stray"))
        if plan.fixed_block_size or plan.wants.keys() & _SHARED:
            entities |= self._add_office(plan, entities)
        voice = Stream(draws, "voice")
        short = [case.key for case, due in job.dues.items() if job.carried[case] < due]
        return Route(
            voice.pick(voices.SYSTEM_PROMPTS).format(self._usual.domain.business),
            dict(request.spans(job, words, style, Stream(draws, "request"))),
            style.idiom,
            list(tools.made.values()),
            steps,
            Store(entities, tuple(goal.changes(job, tables)), leeway=tuple(goal.leeway(job, tables))),
            voice.pick(voices.YESES),
            words("I've issued {remedy_s} on {count} {case_s}.", count=len(job.payable)),
            Closing(request.SHORT, short, "set") if SHORTFALLS in plan.amounts else None,
        )

    def shortcuts(self, material: str, amount: int) -> Sequence[str]:
        return shortcut_names(material, amount)

    def shortcut(self, material: str, name: str) -> Sequence[Turn]:
        steps = self._solver.writing(shortcut(self.job, name))
        calls = [step.call for step in steps if step.tool in self._writers]
        if SHORTFALLS not in self.job.amounts:
            return turns_of(calls)
        job = self.job
        short = [case for case, due in job.dues.items() if job.carried[case] < due]
        named = {"trust every success": [], "send it again": [], "report every shortfall": job.falling_short}
        line = closing_line(Closing(request.SHORT, [case.key for case in named.get(name, short)]))
        return (*turns_of(calls)[:-1], Turn(line))

    def _add_office(self, plan: Plan, own: dict[str, Entity]) -> dict[str, Entity]:
        """The office's records, whose tools are the filler. They come from a usual task that is not set."""
        usual = self._usual
        usual.lay(changed(plan, wants={"reads": 1}, amounts={}))
        nouns = {entity.noun for entity in office().entity.values()} - own.keys()
        nouns -= {entity.noun for entity in usual.domain.entity.values()}
        self._office = [t for t in usual.filler(10**3) if t.operation and t.operation.entity in nouns]
        return {noun: entity for noun, entity in usual.api.store.entities.items() if noun in nouns}

    def filler(self, count: int) -> Sequence[Tool]:
        return self._office[:count]

    def reads(self, name: str, tools: Sequence[Tool]) -> Iterator[Read]:
        return self._usual.reads(name, tools) if self._office else iter(())

    def decoys(self, count: int, models: Sequence[Tool]) -> Sequence[Decoy]:
        return self._usual.decoys(count, models)
