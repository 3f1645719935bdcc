"""What the plugins offer, by kind and name."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import pluggy

from poisson_tasks import hooks
from poisson_tasks.errors import Refusal, suggest
from poisson_tasks.text import brief

if TYPE_CHECKING:
    from poisson_tasks.cards import CardRenderer
    from poisson_tasks.export import Exporter
    from poisson_tasks.knobs import Knob, World
    from poisson_tasks.own import ToolSource
    from poisson_tasks.runs import Provider
    from poisson_tasks.serving import AgentAdapter

__all__ = ["Registry", "installed"]

T = TypeVar("T")


@dataclass
class Plugin:
    """One plugin: the package that it came from, what it offers by kind, and what is wrong with it."""

    name: str
    package: str = ""
    version: str = ""
    offers: list[tuple[str, str]] = field(default_factory=list)
    problem: str | None = None


class Catalog(Mapping[str, T]):
    """Everything of one kind, by name."""

    def __init__(self, kind: str, plugins: list[Plugin]) -> None:
        self.kind = kind
        self.owners: dict[str, Plugin] = {}
        self._plugins = plugins
        self._items: dict[str, T] = {}
        self._contested: dict[str, str] = {}

    def __getitem__(self, name: str) -> T:
        return self._items[name]

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._items))

    def __len__(self) -> int:
        return len(self._items)

    def need(self, name: str) -> T:
        """The one called `name`, or a refusal that says why there is none."""
        if name in self._items:
            return self._items[name]
        if name in self._contested:
            raise Refusal(self._contested[name])
        broken = [plugin.name for plugin in self._plugins if plugin.problem]
        aside = f" (see `poisson-tasks plugins`: {', '.join(broken)} did not load)" if broken else ""
        raise Refusal(f"no {self.kind} is called {brief(name)!r}; {suggest(name, self)}{aside}")

    def add(self, name: str, item: T, plugin: Plugin) -> None:
        """List `item`. A name offered twice is withdrawn, since either choice could be the wrong one."""
        if name in self.owners:
            both = f"{self.owners[name].name} and {plugin.name}"
            plugin.problem = f"the plugins {both} both offer the {self.kind} {name!r}; uninstall one"
            self._contested[name] = plugin.problem
            self._items.pop(name, None)
            return
        self._items[name], self.owners[name] = item, plugin
        plugin.offers.append((self.kind, name))


class Registry:
    """A set of plugins. One that cannot be loaded is noted in `plugins`, and the rest still work."""

    def __init__(self, *modules: object) -> None:
        self.plugins: list[Plugin] = []
        self.knobs: Catalog[Knob] = Catalog("dial", self.plugins)
        self.worlds: Catalog[type[World]] = Catalog("world", self.plugins)
        self.sources: Catalog[ToolSource] = Catalog("tool format", self.plugins)
        self.providers: Catalog[Provider] = Catalog("provider", self.plugins)
        self.exporters: Catalog[Exporter] = Catalog("exporter", self.plugins)
        self.renderers: Catalog[CardRenderer] = Catalog("card format", self.plugins)
        self.adapters: Catalog[AgentAdapter] = Catalog("agent adapter", self.plugins)
        self._catalogs: dict[str, Catalog[Any]] = {
            hooks.poisson_knobs.__name__: self.knobs,
            hooks.poisson_worlds.__name__: self.worlds,
            hooks.poisson_tool_sources.__name__: self.sources,
            hooks.poisson_providers.__name__: self.providers,
            hooks.poisson_exporters.__name__: self.exporters,
            hooks.poisson_card_renderers.__name__: self.renderers,
            hooks.poisson_agent_adapters.__name__: self.adapters,
        }
        self._manager = pluggy.PluginManager(hooks.PROJECT)
        self._manager.add_hookspecs(hooks)
        for module in modules:
            self.add(module)

    @classmethod
    def from_entry_points(cls) -> Registry:
        """A new registry of every installed plugin."""
        from importlib.metadata import entry_points

        registry = cls()
        # Reading a package's name parses its whole README, so each package is asked once.
        origin = cache(lambda package: (package.name, package.version) if package else ("", ""))
        for entry in sorted(entry_points(group=hooks.PROJECT), key=lambda entry: entry.name):
            registry._load(Plugin(entry.name, *origin(entry.dist)), entry.load)
        return registry

    def add(self, module: object) -> None:
        """Add a plugin: a module, or any object with `hookimpl` methods."""
        self._load(Plugin(getattr(module, "__name__", type(module).__name__)), lambda: module)

    def _load(self, plugin: Plugin, load: Callable[[], object]) -> None:
        self.plugins.append(plugin)
        try:
            offered = [(catalog, item.name, item) for catalog, item in self._offers(load())]
        except Exception as error:
            cause = str(error) if isinstance(error, Refusal) else f"{type(error).__name__}: {error}"
            plugin.problem = brief(cause, 300)
            return
        for catalog, name, item in offered:
            catalog.add(name, item, plugin)

    def _offers(self, module: object) -> Iterator[tuple[Catalog[Any], Any]]:
        self._manager.register(module, str(len(self.plugins)))
        implemented = self._manager.get_hookcallers(module)
        if not implemented:
            raise Refusal("it implements no hook; mark one with @hookimpl")
        for hook in implemented:
            if hook.name not in self._catalogs:
                raise Refusal(f"no hook is called {hook.name}; {suggest(hook.name, self._catalogs)}")
            for implementation in hook.get_hookimpls():
                if implementation.plugin is module:
                    items: Any = implementation.function()
                    yield from ((self._catalogs[hook.name], item) for item in items)


@cache
def installed() -> Registry:
    """The registry that is used wherever none is passed."""
    return Registry.from_entry_points()
