"""An agent adapter: a plugin that plays one kind of agent in process, with its tools' bodies replaced."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from poisson_tasks.own import Definition
    from poisson_tasks.serving.inprocess.episode import LiveEpisode


class AdaptedAgent(ABC):
    """A user's agent, as an adapter has read it. It plays many episodes at once, and keeps none's state."""

    #: Its tools, those of its sub-agents included. None if it takes each task's tools and system prompt.
    definitions: Sequence[Definition] | None = None
    #: The functions behind those tools. Each is guarded, so that it cannot run in an episode by any route.
    bodies: Sequence[Callable[..., Any]] = ()
    #: The names of its models, for their prices.
    models: Sequence[str] = ()
    #: Whether it can be given tools that it does not define, such as decoys.
    takes_more_tools: bool = True

    @abstractmethod
    async def play(self, episode: LiveEpisode) -> None:
        """Answer the request, and then each turn of the user, until `episode.reply` returns None."""


class AgentAdapter(ABC):
    """A kind of agent. Subclass this, and offer an instance from `poisson_agent_adapters`."""

    name: str
    #: What it plays, as in "an agent of pydantic-ai".
    title: str = ""
    #: Whether any other adapter that recognises an object is preferred.
    fallback: bool = False

    @abstractmethod
    def recognises(self, agent: object) -> bool:
        """Whether it plays `agent`. It must not import its framework: the user's module has, or has not."""

    @abstractmethod
    async def adapt(self, agent: Any, context: Any) -> AdaptedAgent:
        """Read `agent`, which is run with `context`. Raise `Refusal` for a tool that cannot be replaced."""

    def definition(self, tool: object) -> Definition | None:
        """The definition of one of its framework's tools, or None for any other object."""
        return None
