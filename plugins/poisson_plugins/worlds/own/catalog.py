"""What holds for every task on a tool set. Each part is worked out when it is first needed, and kept."""

from functools import cached_property
from typing import Any

from poisson_plugins.worlds.own.amendments import amended
from poisson_plugins.worlds.own.binding import Binding
from poisson_plugins.worlds.own.kinds import Kind
from poisson_plugins.worlds.own.worldfile import understand
from poisson_tasks.knobs import Coverage
from poisson_tasks.own import FieldPath, ToolSet


class Catalog:
    """Get one with `catalog_of`."""

    def __init__(self, toolset: ToolSet) -> None:
        self.toolset, self.understood = toolset, understand(toolset)
        self.profile = amended(toolset, self.understood)
        tools = self.understood.tools
        #: By job, in the order of their names.
        self.bindings = {job: Binding(job, tools[job], self.profile.tool[job], self) for job in sorted(tools)}
        self.by_name = {binding.tool.name: binding for binding in self.bindings.values()}
        #: By entity: the tools on it; and each argument that names it, with whether that is its tool's key.
        self.on: dict[str, list[Binding]] = {}
        self.naming: dict[str, list[tuple[Binding, str, bool]]] = {}
        for binding in self.bindings.values():
            use = binding.use
            self.on.setdefault(use.entity, []).append(binding)
            for path, entity in (({use.key: use.entity} if use.key else {}) | use.refers).items():
                self.naming.setdefault(entity, []).append((binding, path, path == use.key))
        #: By job: where its answer shows a key that a flow takes; and its arguments that flows fill.
        self.shown_at: dict[str, list[FieldPath]] = {}
        self.flowing: dict[str, list[str]] = {}
        for flow in toolset.flows:
            self.shown_at.setdefault(self.by_name[flow.source].job, []).append(flow.field)
            self.flowing.setdefault(self.by_name[flow.target].job, []).append(flow.parameter)
        self._kinds: dict[str, Kind] = {}
        #: What other modules have worked out from it, under keys of their own.
        self.kept: dict[Any, Any] = {}

    def kind(self, noun: str) -> Kind:
        if noun not in self._kinds:
            self._kinds[noun] = Kind(noun, self)
        return self._kinds[noun]

    @cached_property
    def offered(self) -> list[Binding]:
        """The tools that tasks may offer."""
        return [binding for binding in self.bindings.values() if not binding.use.hide]

    @cached_property
    def asked(self) -> list[Binding]:
        """The tools that a request may be for."""
        return [binding for binding in self.offered if binding.obstacle is None]

    @cached_property
    def coverage(self) -> Coverage:
        guessed = [binding for binding in self.offered if binding.use.guessed]
        return Coverage(
            tuple(binding.tool.own_name for binding in self.asked),
            {b.tool.own_name: b.obstacle for b in self.bindings.values() if b.obstacle},
            {binding.tool.own_name: "write" if binding.use.writes else "read" for binding in guessed},
            {b.tool.own_name: "write" if b.use.writes else "read" for b in self.bindings.values()},
        )


def catalog_of(toolset: ToolSet) -> Catalog:
    """The catalog of `toolset`, which is kept on the set."""
    kept: dict[str, Catalog] = vars(toolset)
    if "catalog" not in kept:
        kept["catalog"] = Catalog(toolset)
    return kept["catalog"]
