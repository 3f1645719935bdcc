"""The episode that the running code belongs to, and the guard that keeps tools' bodies from running in one.

Adapters and guards change shared code once, and ask here at each call. So concurrent episodes share no
state, and outside a run the user's code does what it always did.
"""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from types import CodeType, FunctionType
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

if TYPE_CHECKING:
    from poisson_tasks.serving.inprocess.episode import LiveEpisode

EPISODE: ContextVar["LiveEpisode"] = ContextVar("episode")
#: For each run that is on, what stops it.
_RUNS: list[Callable[[str], None]] = []
_GUARDED: WeakSet[FunctionType] = WeakSet()
_PLACEHOLDER = "the guard"


class EpisodeOver(BaseException):
    """Unwinds an agent whose episode has ended. It is no `Exception`, so that no retry loop catches it."""


def current_episode() -> "LiveEpisode | None":
    """The episode of a framework's agent, or None outside its run. Code that has lost its own is stopped."""
    episode = EPISODE.get(None)
    if episode is None and _RUNS:
        cure = "start it with asyncio.to_thread or contextvars.copy_context().run"
        for stop in _RUNS:
            stop(f"the agent used a tool or a model in a thread that belongs to no episode; {cure}")
        raise EpisodeOver
    return episode


@contextmanager
def run_is_on(stop: Callable[[str], None]) -> Iterator[None]:
    """While this lasts, guarded code that belongs to no episode is not run, and `stop` is told why."""
    _RUNS.append(stop)
    try:
        yield
    finally:
        _RUNS.remove(stop)


def guard(body: Any) -> None:
    """Make a tool's function stop the run, and not run, if an episode reaches it past the adapter.

    Its code is swapped, since references to it may be anywhere. What has no code of its own is left.
    """
    if isinstance(body, partial):
        guard(body.func)
    elif inspect.ismethod(body):
        guard(body.__func__)
    elif not isinstance(body, FunctionType):
        if callable(body) and isinstance(call := type(body).__call__, FunctionType):
            guard(call)
    elif body not in _GUARDED:
        guard(getattr(body, "__wrapped__", None))
        real = FunctionType(
            body.__code__, body.__globals__, body.__name__, body.__defaults__, body.__closure__
        )
        real.__kwdefaults__, real.__annotations__ = body.__kwdefaults__, body.__annotations__
        real.__module__, real.__doc__ = body.__module__, body.__doc__
        real.__dict__.update(body.__dict__)
        _GUARDED.update((body, real))
        body.__code__ = _code_that_calls(partial(_unless_in_an_episode, real), like=body.__code__)
        body.__wrapped__ = real  # type: ignore[attr-defined]


def _unless_in_an_episode(real: FunctionType, /, *arguments: Any, **named: Any) -> Any:
    if episode := current_episode():
        cure = "call it only as a tool, so that the simulation can answer"
        episode.stop(f"the agent's code called the function behind a tool, {real.__name__}, itself; {cure}")
    return real(*arguments, **named)


def _code_that_calls(target: Callable[..., Any], like: CodeType) -> CodeType:
    """Code that passes its arguments on to `target`, and fits the closure of a function with code `like`."""
    cells = [f"cell{number}" for number in range(len(like.co_freevars))]
    kind, wait = ("async def", "await") if like.co_flags & inspect.CO_COROUTINE else ("def", "")
    source = f"""
def outer({", ".join(cells)}):
    {kind} guarded(*arguments, **named):
        [{", ".join(cells)}]
        target = {_PLACEHOLDER!r}
        return {wait} target(*arguments, **named)
    return guarded
"""
    made: dict[str, Any] = {}
    exec(source, made)
    code: CodeType = made["outer"](*cells).__code__
    return code.replace(co_consts=tuple(target if each == _PLACEHOLDER else each for each in code.co_consts))
