"""One task of the shared generator: its route, and the material that any API can give to dials."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from poisson_plugins.worlds.jobs import english
from poisson_plugins.worlds.jobs.api import Api, ToolKey
from poisson_plugins.worlds.jobs.scenario import Scenario, Write
from poisson_plugins.worlds.jobs.solution import Solution, tool_key
from poisson_plugins.worlds.jobs.wording import Wording
from poisson_tasks import Refusal
from poisson_tasks.bundle import ROUTE, Call, Step, Tool
from poisson_tasks.knobs import Fact, Plan, Route, World


class JobWorld(World):
    """A world whose tasks are jobs on records. A subclass writes `draw_scenario` and `make_api`."""

    def draw_scenario(self, plan: Plan) -> Scenario:
        """The job and its records."""
        raise NotImplementedError

    def make_api(self, plan: Plan) -> Api:
        """The API of `self.job`."""
        raise NotImplementedError

    def states_the_subject(self, plan: Plan) -> bool:
        """Whether the id of the job's record gets a line of its own, which a dial can then withhold."""
        return "subject" in plan.wants and plan.rows is None

    def adapt(self, plan: Plan) -> None:
        """Edit `self.job` for the plan's materials, before its records have an API."""

    def further_tools(self, plan: Plan) -> list[ToolKey]:
        """The tools that the plan's materials need on the route, at any level."""
        return []

    def work_out(self, plan: Plan) -> tuple[Solution, Wording]:
        """The job's solution, and its words."""
        solution = Solution(self.job, self.api, self.tool)
        solution.solve(self.hops)
        return solution, Wording(self.job, self.api, self.draws, self.hops)

    def lay(self, plan: Plan) -> Route:
        #: The meaning of the task, apart from its API and its words.
        self.job = job = self.draw_scenario(plan)
        self.adapt(plan)
        self.api = api = self.make_api(plan)
        self.route_keys = self._route_keys(plan)
        self._tools: dict[ToolKey, Tool] = {}

        states_the_subject = self.states_the_subject(plan)
        self.hops = 0 if states_the_subject else min(1, job.most_hops) if plan.hops is None else plan.hops
        self.solution, self.wording = solution, wording = self.work_out(plan)
        if states_the_subject:
            fact = self.subject()
            spans = wording.spans(f"the {fact.label} given below")
            spans[fact.span] = f"The {fact.label}'s id is {fact.value}."
        else:
            spans = wording.spans()
        return Route(
            wording.system_prompt,
            spans,
            api.idiom,
            list({tool.name: tool for tool in map(self.tool, self.route_keys)}.values()),
            solution.steps,
            replace(api.store, goal=solution.goal),
            wording.yes,
            " ".join(map(self.report, job.writes)),
        )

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
        keys = [*writes[:1], lists[0], *writes, *lists, *self.further_tools(plan)]
        return list(filter(self.api.has, dict.fromkeys(keys)))

    def tool(self, key: ToolKey) -> Tool:
        """A tool of the API, as this task offers it."""
        if key not in self._tools:
            tool = self.api.tool(key)
            self._tools[key] = self.on_the_route(tool) if key in self.route_keys else tool
        return self._tools[key]

    def on_the_route(self, tool: Tool) -> Tool:
        return replace(tool, part=ROUTE)

    def report(self, write: Write) -> str:
        """What the reference says once it has made a write."""
        verb, entity, detail = write.chore
        record = self.wording.by_id(entity, write.row)
        if verb == "act":
            state = entity.actions[detail].to
            done = f"{record} is now {state}" if state else f"that is done for {record}"
            return english.sentence(f"{done}.")
        if verb == "update":
            flags = {name for name, field in entity.fields.items() if field.flag}
            fields = [f'"{name}" flag' if name in flags else name for name in write.values]
            changed = english.either(fields, "and").replace("_", " ")
            return f"I've updated the {changed} of {record}."
        return f"I've {verb}d {record}."

    def subject(self) -> Fact:
        stop = self.job.subject
        return Fact("subject", stop.entity.noun, self.api.layouts[stop.entity.key].key, stop.wanted.key)

    def others(self, count: int) -> Sequence[Any]:
        stop = self.job.subject
        keys = [row.key for row in self.job.tables[stop.entity.key] if row is not stop.wanted]
        if count > len(keys):
            raise Refusal(f"there are only {len(keys)} other {stop.entity.nouns}; use a lower level")
        return keys[:count]

    def read_back(self, step: Step) -> Call | None:
        return self.solution.read_backs.get(step.name)
