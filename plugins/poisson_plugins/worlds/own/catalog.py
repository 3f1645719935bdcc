"""What holds for every task on a tool set. Each part is worked out when it is first needed, and kept."""

from collections import defaultdict
from functools import cached_property

from poisson_plugins.worlds.own import answers
from poisson_plugins.worlds.own.calling import Calling
from poisson_plugins.worlds.own.chains import Chain, Hop, hop_of
from poisson_plugins.worlds.own.echoes import echoes_of, open_echoes
from poisson_plugins.worlds.own.intents import intents
from poisson_plugins.worlds.own.requests import labels
from poisson_tasks.bundle import Tool
from poisson_tasks.jsontext import encode
from poisson_tasks.own import Flow, OwnTool, ToolSet
from poisson_tasks.schemas import Shape, gist

_MOST_LOOKALIKES = 128


class Entry(Calling):
    """One tool of a catalog."""

    def __init__(self, tool: OwnTool, catalog: "ToolIndex") -> None:
        super().__init__(tool)
        self.name, self.writes, self._catalog = tool.name, tool.writes, catalog

    @cached_property
    def offered(self) -> Tool:
        """The tool as a task offers it."""
        tool, catalog = self.tool, self._catalog
        fields = [hop.flow.field for hop in catalog.hops if hop.flow.source == tool.name]
        output = Shape(tool.output or True)
        sample, described = answers.sample_of(tool, output, fields)
        echoes = echoes_of(tool, output, sample, catalog.written) if described else open_echoes(sample)
        return Tool(
            tool.name,
            tool.description,
            tool.parameters,
            tool.writes,
            tool.own_name,
            checked=tool.checked,
            sample=sample,
            echoes=echoes,
        )

    @cached_property
    def intent(self) -> str:
        return self._catalog.intents[self.name]

    @cached_property
    def labels(self) -> dict[str, str]:
        return labels({**self.tool.parameters["properties"], **self.form.properties, **self.needed})

    @cached_property
    def is_varied(self) -> bool:
        """Whether it can be called in ever new ways, each with a short answer."""
        return self.usable and bool(self.secrets) and len(encode(self.offered.sample)) <= answers.SHORT_ANSWER

    @cached_property
    def lookalikes(self) -> list["Entry"]:
        """The set's other writes, or reads if it has no writes, those most like this tool first."""

        def unlikeness(other: Entry) -> float:
            pairs = zip(self._traits, other._traits, (2, 1), strict=True)
            return -sum(weight * len(one & two) / (len(one | two) or 1) for one, two, weight in pairs)

        return sorted((other for other in self._catalog.doers if other is not self), key=unlikeness)[
            :_MOST_LOOKALIKES
        ]

    @cached_property
    def _traits(self) -> tuple[frozenset[str], frozenset[str]]:
        return frozenset(gist(self.name).split()), frozenset(map(gist, self.tool.parameters["properties"]))


class ToolIndex:
    """Get one with `catalog_of`."""

    def __init__(self, toolset: ToolSet) -> None:
        self._tools, self._flows = toolset.tools, toolset.flows
        self.entries = {tool.name: Entry(tool, self) for tool in sorted(toolset.tools, key=lambda t: t.name)}
        self.reads = [entry for entry in self.entries.values() if not entry.writes]
        #: The tools that a request may be for: the writes, or the reads of a set that has none.
        self.doers = [entry for entry in self.entries.values() if entry.writes] or self.reads
        #: The chains that tasks start from, by what their dials want.
        self.pools: dict[object, list[Chain]] = {}

    @cached_property
    def intents(self) -> dict[str, str]:
        return intents(self._tools)

    @cached_property
    def written(self) -> dict[str, list[str]]:
        """The names of the arguments that the set's writes take, by their gist."""
        spellings = defaultdict(list)
        for name in sorted(
            {name for tool in self._tools if tool.writes for name in tool.parameters["properties"]}
        ):
            spellings[gist(name)].append(name)
        return spellings

    @cached_property
    def hops(self) -> list[Hop]:
        """The flows that tasks can use."""
        return [hop for flow in sorted(self._flows, key=str) if isinstance(hop := self.hop(flow), Hop)]

    def hop(self, flow: Flow) -> Hop | str:
        """`flow` as a hop, or why it cannot be one."""
        source, target = self.entries[flow.source], self.entries[flow.target]
        if source is target:
            return "it leads from a tool to itself; name a later tool"
        for entry in (source, target):
            if not entry.usable:
                return f"no valid call of {entry.tool.own_name} can be drawn; give its schema examples"
        return hop_of(flow, source.tool, target) or (
            f"few or no values fit both the field and {flow.parameter}, so a model could guess it; "
            "name a field such as an id"
        )


def catalog_of(toolset: ToolSet) -> ToolIndex:
    """The catalog of `toolset`, which is kept on the set."""
    kept: dict[str, ToolIndex] = vars(toolset)
    if "catalog" not in kept:
        kept["catalog"] = ToolIndex(toolset)
    return kept["catalog"]


def flow_fault(toolset: ToolSet, flow: Flow) -> str | None:
    """Why tasks cannot use `flow`, whose tools and parameter exist, or None if they can."""
    hop = catalog_of(toolset).hop(flow)
    return hop if isinstance(hop, str) else None
