"""A task while it is being generated, and the verbs that dials edit it with."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from poisson_tasks.bundle import Answer, Call, Exchange, Schema, Step, Tool, Turn
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs.dialogue import Dialogue
from poisson_tasks.knobs.plan import Plan
from poisson_tasks.knobs.world import RESERVED_READS, Fact, Read, Spare, World

_LONGEST_TOOL_NAME = 64


def strings(*names: str) -> Schema:
    """The parameters of a tool that takes just these arguments, all of them text."""
    properties = {name: {"type": "string"} for name in names}
    return {"type": "object", "properties": properties, "required": [*names], "additionalProperties": False}


def variant(tool: Tool, suffix: str, note: str) -> Tool:
    """`tool` with `suffix` added to its name and `note` to its description."""
    name = f"{tool.name[: _LONGEST_TOOL_NAME - len(suffix) - 1]}_{suffix}"
    return replace(tool, name=name, description=f"{tool.description} {note}")


def _instead(episode: Sequence[Turn], reference: Sequence[Turn]) -> Sequence[Turn]:
    return episode


def _on_a_copy(tool: Tool, copy: str) -> Tool:
    """`tool`, working on a copy of any store."""
    return replace(tool, operation=replace(tool.operation, copy=copy)) if tool.operation else tool


class Draft(Dialogue):
    """A task while dials edit it. Draw only from `draws`, under names that hold no level."""

    def __init__(self, world: World, plan: Plan) -> None:
        world = world.for_plan(plan)
        route = world.lay(plan)
        super().__init__(route)
        self.world, self.plan, self.draws = world, plan, world.draws
        self.asks_for, self.job = route.asks_for, route.job
        self.system_prompt = route.system_prompt
        self.idiom = route.idiom
        self.store = route.store
        self.history: list[Exchange] = []
        #: The route's tools and those that dials offered, by name.
        self.tools = {tool.name: tool for tool in route.tools}
        #: The names of the tools that can do each stage.
        self.stages = [[tool.name] for tool in route.tools]
        #: The filler tools that must be on offer.
        self.reserved: Sequence[Tool] = ()
        #: The names of the filler tools that must not be.
        self.left_out: set[str] = set()
        #: Every tool on offer, in order. Empty until the context stage.
        self.block: list[Tool] = []
        #: The shortcuts that must fail.
        self.ruled_out: list[str] = []

    @property
    def opening_tools(self) -> list[Tool]:
        """The tools of the first two stages, which every length of route offers alike."""
        return [self.tools[name] for names in self.stages[:2] for name in names]

    def rule_out(self, material: str, *names: str) -> None:
        """Declare the world's shortcuts through a material. A task that one of them passes is refused."""
        for name in names:
            self.shortcut(name, partial(_instead, self.world.shortcut(material, name)))
        self.ruled_out += names

    def withhold(self, fact: Fact, instead: str) -> None:
        """Take a value out of the request, and say `instead` how to come by it."""
        self.spans[fact.span] = instead

    def reads(self) -> Iterator[Read]:
        """Distinct harmless calls, to filler tools that are now sure to be on offer."""
        self.reserve_reads()
        return self.world.reads(self.part, self.reserved)

    def reserve_reads(self) -> None:
        """Keep room in the block for the reads that `reads` calls. Do so before the context stage."""
        self.reserved = [tool for tool in self.world.filler(RESERVED_READS) if not tool.writes]
        if not self.reserved:
            raise Refusal(f"{self.part} needs a tool that only reads; mark one with --own-read")

    def offer(self, tool: Tool, like: str | None = None, group: str = "") -> None:
        """Offer `tool`. With `like`, it takes the calls that that tool takes, as strays.

        The tools of one `group` open each other's stages, as those that they are like do.
        """
        if tool.name in self.tools:
            raise Refusal(f"{self.part} cannot offer {tool.name}: another tool has that name")
        if like is not None:
            tool = _on_a_copy(tool, group or tool.name)
        self.tools[tool.name] = replace(tool, part=self.part)
        if like is not None:
            models = [step for step in self.steps.values() if step.tool == like and not step.among]
            self.mimic(models, group or tool.name, tool=tool.name)

    def forbid(self, tool: Tool) -> None:
        """Make it a failure even to try `tool`, which is offered if it is not yet."""
        if tool.name not in self.tools:
            self.offer(tool)
        self.tools[tool.name] = replace(self.tools[tool.name], forbidden=True)

    def mimic(self, steps: Sequence[Step], group: str, **changes: Any) -> None:
        """Add a stray copy of each of `steps`, with `changes` to its fields. A copy never fails."""
        firsts = {argument: values[0] for argument, values in changes.get("among", {}).items()}
        for step in steps:
            needs = [copy if (copy := f"{group}/{need}") in self.steps else need for need in step.needs]
            copied = {
                "name": f"{group}/{step.name}",
                "role": "stray",
                "part": self.part,
                "needs": tuple(needs),
                "answers": step.answers[-1:],
                "arguments": step.arguments | firsts,
            }
            stray = replace(step, **(copied | changes))
            self.steps[stray.name] = stray

    def branch(self, variants: Sequence[Tool], right: int) -> None:
        """Replace the first stage's tool with `variants` that all work, of which one is `right`."""
        (old,), chosen = self.stages[0], variants[right].name
        del self.tools[old]
        variants = [tool if tool.name == chosen else _on_a_copy(tool, tool.name) for tool in variants]
        self.tools = {tool.name: tool for tool in variants} | self.tools
        self.stages[0] = [tool.name for tool in variants]
        moved = [self.change(step, tool=chosen) for step in self.steps.values() if step.tool == old]
        for tool in variants:
            if tool.name != chosen:
                self.mimic(moved, tool.name, tool=tool.name)

    def instruct(self, rule: str) -> None:
        """State a rule for using the tools, the same at every level, where this world keeps such rules."""
        if self.world.has_plain_requests:
            self.system_prompt = f"{self.system_prompt} {rule}".strip()
        else:
            self.say(rule)

    def require(self, spares: Sequence[Spare]) -> None:
        """Make every call to each spare argument's tools give it."""
        values = {}
        for name, tool in self.tools.items():
            taken = [spare for spare in spares if name in spare.tools]
            values[name] = {spare.name: spare.value for spare in taken}
            if new := {spare.name: spare.schema for spare in taken if spare.schema is not None}:
                old = tool.parameters
                added = {"properties": old["properties"] | new, "required": [*old["required"], *new]}
                self.tools[name] = replace(tool, parameters=old | added)
            if tool.operation and taken:
                self._keep_on_the_record(self.tools[name], values[name])
        for step in self.steps.values():
            self.change(step, arguments=step.arguments | values.get(step.tool, {}))

    def _keep_on_the_record(self, tool: Tool, values: dict[str, Any]) -> None:
        """Have a write on the store set a field for each of these arguments, and the goal want the values."""
        assert tool.operation and self.store
        fields = {path: field for field, path in tool.operation.inputs.items()}
        inputs = tool.operation.inputs | {name: (name,) for name in values if (name,) not in fields}
        self.tools[tool.name] = replace(tool, operation=replace(tool.operation, inputs=inputs))
        values = {fields.get((name,), name): value for name, value in values.items()}
        goal = [
            replace(change, values=change.values | values)
            if change.entity == tool.operation.entity and change.verb != "delete"
            else change
            for change in self.store.goal
        ]
        self.store = replace(self.store, goal=tuple(goal))

    def fetch(self, name: str, call: Call, answer: str, needed: bool = False) -> None:
        """Plan a read that the solution makes before the route. A `needed` one is part of the goal."""
        route = self.route
        step = self.add_read(name, call, answer)
        self.solution.insert(self.solution.index(route[0].name), step.name)
        if needed:
            self.change(step, role="goal")
            self.change(route[0], needs=(*route[0].needs, step.name))

    def add_read(self, name: str, call: Call, answer: str | None) -> Step:
        """Plan a read that the solution does not make, or not yet. With no `answer`, the store gives it."""
        key, answers = f"{self.part}/{name}", (Answer(answer or ""),)
        self.steps[key] = Step(key, *call, answers, "aid", part=self.part, loose=True, live=answer is None)
        return self.steps[key]

    def fail(self, step: Step, answer: Answer, then: Step | None = None) -> None:
        """Have `step` give `answer` before it would succeed.

        The solution then makes the read `then`, and repeats the step unless the answer landed.
        """
        planned = self.steps[step.name].answers
        turn = next(turn for turn, old in enumerate(planned) if old.lands)
        self.change(step, answers=(*planned[:turn], answer, *planned[turn:]))
        place = [place for place, name in enumerate(self.solution) if name == step.name][turn] + 1
        follow = [then.name] if then else []
        self.solution[place:place] = follow if answer.lands else [*follow, step.name]
