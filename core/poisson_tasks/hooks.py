"""The seven hooks. A plugin is a module that implements any of them, marked with `hookimpl`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from poisson_tasks.cards import CardRenderer
    from poisson_tasks.export import Exporter
    from poisson_tasks.knobs import Knob, World
    from poisson_tasks.own import ToolSource
    from poisson_tasks.runs import Provider
    from poisson_tasks.serving import AgentAdapter

PROJECT = "poisson_tasks"

hookspec = pluggy.HookspecMarker(PROJECT)
#: Marks a function of a plugin as one of the hooks.
hookimpl = pluggy.HookimplMarker(PROJECT)


@hookspec
def poisson_knobs() -> Iterable[Knob]:
    """Dials, each of which makes a task harder in one way."""
    return ()


@hookspec
def poisson_worlds() -> Iterable[type[World]]:
    """Settings for tasks, chosen by `--world`. Each is a class, of which every task gets an instance."""
    return ()


@hookspec
def poisson_tool_sources() -> Iterable[ToolSource]:
    """Readers of tool files, chosen by a file's shape or by `--own-format`."""
    return ()


@hookspec
def poisson_providers() -> Iterable[Provider]:
    """Ways to call a model, chosen by `--provider`."""
    return ()


@hookspec
def poisson_exporters() -> Iterable[Exporter]:
    """Writers of tasks for other programs, chosen by `export --to`."""
    return ()


@hookspec
def poisson_card_renderers() -> Iterable[CardRenderer]:
    """Formats for a card, chosen by `card --format`."""
    return ()


@hookspec
def poisson_agent_adapters() -> Iterable[AgentAdapter]:
    """Ways to play an agent in process, chosen by the kind of object that `serve --agent` names."""
    return ()
