"""Whether an agent that keeps its own tool definitions and prompt can be judged fairly on a plan's tasks.

Its model is shown the tools that a task offers: the agent's own definitions of those, and the task's of any
that a dial adds. A task that needs the model to see anything else is refused.
"""

from collections.abc import Iterator
from itertools import product

import msgspec

from poisson_tasks.bundle import ROUTE, Bundle, Tool
from poisson_tasks.errors import Refusal
from poisson_tasks.jsontext import encode
from poisson_tasks.knobs import BASE
from poisson_tasks.own import OwnTool, read_tools
from poisson_tasks.own.shaping.walking import unworded
from poisson_tasks.runs import Plan
from poisson_tasks.serving.adapter import AdaptedAgent
from poisson_tasks.serving.inprocess.listing import listing_of
from poisson_tasks.text import brief, counted

_SEEDS_FOR_PROMPTS = 50


class Fitting:
    """An agent's tools, read as a tool file's are, so that they compare with a task's."""

    def __init__(self, agent: AdaptedAgent, label: str) -> None:
        listing = encode(listing_of(agent.definitions or (), label))
        #: By the agent's own name for each.
        self.tools = {tool.own_name: tool for tool in read_tools(listing, name=label).toolset.tools}
        self._by_task_name = {tool.name: tool for tool in self.tools.values()}
        self._agent, self._label = agent, label
        self._cure = f"read its tools with `init --force --own-python {label}`"

    def check(self, plan: Plan) -> Iterator[str]:
        """Refuse a plan that would be unfair to the agent. Yields notes on what it will be shown."""
        manifest, source = plan.manifest, plan.source
        planned = {tool.name: tool for tool in getattr(source.tools, "tools", ())}
        if not planned:
            raise Refusal(f"these tasks are not on the tools of {self._label}; {self._cure}")
        compared: set[bytes] = set()
        hidden: set[str] = set()
        for arm, seed in product(manifest.arms, manifest.seeds):
            task = msgspec.json.decode(plan.tasks.get((arm, seed)) or b"", type=Bundle)
            # Added tools are given to those sub-agents that have one of the task's tools already.
            has_its_own = any(tool.name in self._by_task_name for tool in task.tools)
            for tool in task.tools:
                if tool.name not in self._by_task_name:
                    self._check_added(tool, arm, tool.part == ROUTE or not has_its_own, tool.name in planned)
                elif (key := encode((tool.name, tool.description, tool.parameters))) not in compared:
                    compared.add(key)
                    self._check_same(tool, arm, planned.get(tool.name))
            hidden |= self._by_task_name.keys() - {tool.name for tool in task.tools}
            if seed == manifest.seeds[0] and task.system_prompt not in _plain_prompts(plan, task):
                raise Refusal(f"{arm} adds to the system prompt, and the agent keeps its own; drop that arm")
        if hidden:
            tools = f"{counted(len(hidden), 'tool')}, such as {min(hidden)}"
            yield f"the agent is shown only the tools that a task offers, which at times hides {tools}"
        if source.system_prompt is not None:
            yield "the agent keeps its own prompt, so the system prompt in the settings is not used"

    def _check_added(self, tool: Tool, arm: str, is_in_place: bool, is_planned: bool) -> None:
        if is_planned:
            raise Refusal(
                f"{self._label} has no tool {brief(tool.name)}, which the tasks offer; {self._cure}"
            )
        if is_in_place:
            raise Refusal(f"{arm} puts {tool.name} in place of the agent's own tools; drop that arm")
        if not self._agent.takes_more_tools:
            raise Refusal(f"{arm} adds tools, which this agent's own code could not run; drop that arm")

    def _check_same(self, tool: Tool, arm: str, planned: OwnTool | None) -> None:
        """The agent's wording may differ from the tool file's, since trying another is the point of a run."""
        own = self._by_task_name[tool.name]
        if planned and unworded(planned.schema) != unworded(own.schema):
            raise Refusal(f"{self._label} has other parameters for {tool.name} than the tasks; {self._cure}")
        if unworded(tool.parameters) != unworded(own.parameters) or (
            planned and planned.description and tool.description != planned.description
        ):
            raise Refusal(f"{arm} redefines {tool.name}, and the agent keeps its definition; drop that arm")


def _plain_prompts(plan: Plan, task: Bundle) -> Iterator[str]:
    """The system prompts that no dial has touched. Which one a task draws may depend on its job."""
    for seed in (task.seed, *range(_SEEDS_FOR_PROMPTS)):
        yield plan.source.generate(BASE, seed).system_prompt
