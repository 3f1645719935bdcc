"""One task on a team's tools: its request, its steps, and the material that dials ask for."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from msgspec.structs import replace

from poisson_plugins.worlds.own import OwnTools, phrases, requests
from poisson_plugins.worlds.own.catalog import Entry, catalog_of
from poisson_plugins.worlds.own.filler import filler_order, reads_of
from poisson_plugins.worlds.own.route import Stage, request, stages
from poisson_plugins.worlds.own.targets import choose, decoy_count, stages_on_offer
from poisson_plugins.worlds.values import Dice, Drawer
from poisson_plugins.worlds.values.series import secrets
from poisson_tasks import Refusal
from poisson_tasks.bundle import ROUTE, Step, Tool
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import RESERVED_READS, Decoy, Fact, Plan, Read, Route, Spare
from poisson_tasks.own import ToolSet
from poisson_tasks.text import counted

#: What is kept of a name that gets a number, so that a dial can still add a word within 64 characters.
_NUMBERED_NAME = 48


class OwnWorld(OwnTools):
    """The `World` of one task on `toolset`."""

    def __init__(self, draws: Draws, toolset: ToolSet) -> None:
        super().__init__(draws, toolset)
        self.scenario = toolset.name
        self._catalog, self._idiom = catalog_of(toolset), toolset.idiom
        self._filler: list[Tool] = []

    def lay(self, plan: Plan) -> Route:
        self._plan, self._target = plan, choose(self._catalog, plan, self.draws)
        chain = self._target.chain
        goal = (plan.calls or min(len(chain), 2)) // plan.records
        self._tools = [self._route_tool(entry) for entry in chain[: stages_on_offer(plan, goal, len(chain))]]
        self._opening, self._spares = self._first_call()
        more = self._subjects(plan.records)[1:] if plan.records > 1 else []
        openings = [self._opening, *(self._opening | {self.subject().argument: value} for value in more)]
        # Every record has the whole chain, so that no answer depends on how much of it is on offer.
        hops = self._catalog.hops if chain[1:] else ()
        records = [stages(chain, opening, hops, self.draws, n) for n, opening in enumerate(openings, 1)]
        steps = [step for n, record in enumerate(records, 1) for step in self._steps(n, record, goal)]
        system, closing, manner = self.draws.numbers("phrases", 3)
        spans = {"copy": phrases.COPY_LINE.format(self.number())} if "number" in plan.wants else {}
        spans |= request(records[0][:goal], manner, numbered=len(chain) > 1)
        if more:
            values = ", then ".join(map(requests.written, more))
            spans["more-records"] = phrases.AGAIN_LINE.format(label=self.subject().label, values=values)
        spans["closing"] = phrases.CLOSING_LINES[closing % len(phrases.CLOSING_LINES)]
        system_prompt = phrases.SYSTEM_PROMPTS[system % len(phrases.SYSTEM_PROMPTS)]
        return Route(system_prompt, spans, self._idiom, self._tools, steps)

    def _route_tool(self, entry: Entry) -> Tool:
        tool = replace(entry.offered, part=ROUTE)
        if "number" not in self._plan.wants:
            return tool
        half, number = _NUMBERED_NAME // 2, self.number()
        name = tool.name if len(tool.name) <= _NUMBERED_NAME else tool.name[:half] + tool.name[-half:]
        description = f"{tool.description} {phrases.COPY_NOTE.format(number)}".lstrip()
        return replace(tool, name=f"{name}_{number}", description=description)

    def _first_call(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The arguments that the request states for the first stage, and the spare ones."""
        (entry, *_), subject, key, spares = self._target
        dice = Dice(self.draws, f"values-{entry.name}")
        given = {subject: self._subjects(1)[0]} if subject else {}
        if key:
            given[key] = Drawer(Dice(self.draws, "key")).secret(entry.shape(key), key)
        stated = [*([subject] if subject else []), *(entry.needed if spares else entry.stated(dice)), *given]
        spares = dice.sample(spares, len(spares))
        call = entry.call(list(dict.fromkeys(stated + spares)), dice, given)
        return {name: call[name] for name in stated}, {name: call[name] for name in spares}

    def _steps(self, number: int, record: Sequence[Stage], goal: int) -> Iterator[Step]:
        needs: tuple[str, ...] = ()
        for place, (stage, tool) in enumerate(zip(record, self._tools, strict=False), 1):
            name = f"{number}.{place}.{stage.entry.name}"
            yield stage.step(name, tool, "goal" if place <= goal else "beyond", needs)
            needs = (name,)

    def filler(self, count: int) -> Sequence[Tool]:
        self._filler += [entry.offered for entry in islice(self._unused, max(count - len(self._filler), 0))]
        return self._filler[:count]

    @cached_property
    def _unused(self) -> Iterator[Entry]:
        lookalikes, kept = self._lookalikes()
        taken = {*self._target.chain, *lookalikes[:kept]}
        # Further lookalikes come last, so that a large set has decoys for levels above the standard.
        return filler_order(self._catalog, self.draws, taken, lookalikes[kept:][::-1])

    def _lookalikes(self) -> tuple[list[Entry], int]:
        """The tools that could be decoys, and how many of the first are kept out of the filler."""
        chain, wants = self._target.chain, self._plan.wants
        if "decoys" not in wants:
            return [], 0
        lookalikes = [entry for entry in chain[0].lookalikes if entry not in chain]
        return lookalikes, decoy_count(self._catalog, chain, wants)

    def reads(self, name: str, tools: Sequence[Tool]) -> Iterator[Read]:
        entries = [self._catalog.entries[tool.name] for tool in tools if not tool.writes]
        usable = [entry for entry in entries if entry.usable]
        return reads_of([e for e in usable if e.is_varied] or usable, Dice(self.draws, f"{name}-reads"))

    def decoys(self, count: int, models: Sequence[Tool]) -> Sequence[Decoy]:
        lookalikes, most = self._lookalikes()
        if count > most:
            left = len(self._catalog.entries) - len(self._target.chain) - most - self._plan.block_size
            most = min(len(lookalikes), most + max(left - RESERVED_READS, 0))
        if count > most:
            raise Refusal(f"the set has other tools for only {counted(most, 'decoy')}; use a lower level")
        return [Decoy(entry.offered) for entry in lookalikes[:count]]

    def spare_arguments(self, count: int) -> Sequence[Spare]:
        if count > len(self._spares):
            most = counted(len(self._spares), "simple optional argument")
            raise Refusal(f"no tool that can be asked for has more than {most}; use a lower level")
        return [
            Spare(name, value, (self._tools[0].name,)) for name, value in islice(self._spares.items(), count)
        ]

    def key(self) -> Fact:
        return self._fact(self._target.key, "a text argument of its own that cannot be guessed")

    def subject(self) -> Fact:
        return self._fact(self._target.subject, "an argument that can name a record")

    def _fact(self, name: str | None, kind: str) -> Fact:
        if name is None:
            raise Refusal(f"no tool that can be asked for has {kind}, such as an id; use another dial")
        return Fact(f"value.{name}", self._target.chain[0].labels[name], name, self._opening[name])

    def others(self, count: int) -> Sequence[Any]:
        return self._subjects(count, "other-subjects", self._subjects(self._plan.records))

    def _subjects(self, count: int, name: str = "subjects", besides: Sequence[Any] = ()) -> list[Any]:
        """`count` distinct values for the subject."""
        argument = self._target.subject or self.subject().argument  # The second refuses.
        return secrets(self._target.chain[0].shape(argument), argument, self.draws, name, count, besides)

    def number(self) -> str:
        return self.draws.code("copy", 4)
