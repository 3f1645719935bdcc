"""An episode played by someone else's agent, of which only the tool calls are seen."""

import json
from collections.abc import Callable
from typing import Any

from poisson_tasks.bundle import Bundle, Call, Turn
from poisson_tasks.engine import Environment, Verdict, verify
from poisson_tasks.jsontext import whole

_SPENT = "The episode is over: its allowance of calls is spent."


class ServedEpisode:
    """Answers calls and records them. A call past `max_calls` is not played, and earns `turn_limit`."""

    def __init__(self, bundle: Bundle, max_calls: int) -> None:
        self.bundle = bundle
        self.max_calls = max_calls
        #: A turn for each call, in the order in which the calls arrived.
        self.turns: list[Turn] = []
        self.turn_limit_hit = False
        #: Whether a client has sent it any MCP message.
        self.connected = False
        #: Called when a call goes past the limit.
        self.on_limit: Callable[[], object] = lambda: None
        self._environment = Environment(bundle)

    def call(self, name: str, arguments: Any) -> tuple[str, bool]:
        """What a call is told, and whether that is a failure. `arguments` is any parsed JSON value."""
        if len(self.turns) >= self.max_calls:
            self.turn_limit_hit = True
            self.on_limit()
            return _SPENT, True
        # Kept as escaped text, which holds whatever a client can send: half characters, NaN.
        call = Call(whole(name), json.dumps({} if arguments is None else arguments))
        answer = self._environment.call(*call)
        self.turns.append(Turn("", (call,), "tool_calls", (answer,)))
        return answer, self._environment.failed

    def verdict(self) -> Verdict:
        """The verdict if the agent stops now."""
        return verify(self.bundle, self.turns, turn_limit_hit=self.turn_limit_hit)
