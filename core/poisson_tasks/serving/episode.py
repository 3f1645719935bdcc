"""An episode played by someone else's agent: its calls come one at a time, and the user is a tool."""

import json
from collections.abc import Callable
from typing import Any

from poisson_tasks.bundle import Bundle, Call, Tool, Turn
from poisson_tasks.engine import AGENT_REPLY, Rollout, Verdict, verify
from poisson_tasks.jsontext import whole
from poisson_tasks.knobs import strings

#: The exit code by which an agent says that a service of its own was down: EX_TEMPFAIL.
SERVICE_DOWN = 75
#: An agent's episodes at once, and the time for each, unless the settings say.
CONCURRENCY = 4
EPISODE_SECONDS = 1800

_SPENT = "The episode is over: its allowance of calls is spent."
_SILENCE = "The user has nothing more to say."
_USER_TOOL = "message_user"
_USER_TOOL_DOES = (
    "Send the user a message, and get their answer. Use it for any question, and to say that you have "
    "finished, since the user may want more."
)


def user_tool(bundle: Bundle) -> Tool | None:
    """The tool that stands for the user, in a task whose user talks back or whose reply counts."""
    if not (bundle.user or bundle.closing):
        return None
    name = _USER_TOOL
    while any(tool.name == name for tool in bundle.tools):
        name += "_"
    return Tool(name, _USER_TOOL_DOES, strings("message"), writes=False)


class ServedEpisode:
    """A `Rollout` for an agent's calls. A call past `max_calls` is not played, and earns `turn_limit`."""

    def __init__(self, bundle: Bundle, max_calls: int) -> None:
        self.bundle = bundle
        self.max_calls = max_calls
        # The last reply is no call, and comes on top.
        self.rollout = Rollout(bundle, max_calls + 1)
        self.turn_limit_hit = False
        #: Whether a client has sent it any MCP message.
        self.connected = False
        #: Called when a call goes past the limit.
        self.on_limit: Callable[[], object] = lambda: None
        self._user_tool = user_tool(bundle)

    @property
    def turns(self) -> list[Turn]:
        """A turn for each call and each reply, in the order in which they arrived."""
        return self.rollout.turns

    def call(self, name: str, arguments: Any) -> tuple[str, bool]:
        """What a call is told, and whether that is a failure. `arguments` is any parsed JSON value."""
        if len(self.turns) >= self.max_calls:
            self.turn_limit_hit = True
            self.on_limit()
            return _SPENT, True
        if self._user_tool and name == self._user_tool.name:
            message = arguments.get("message") if isinstance(arguments, dict) else None
            if not isinstance(message, str):
                return "Give your words as `message`.", True
            return self._say(message) or _SILENCE, False
        # Kept as escaped text, which holds whatever a client can send: half characters, NaN.
        call = Call(whole(name), json.dumps({} if arguments is None else arguments))
        (answer,) = self.rollout.play(Turn("", (call,), "tool_calls")).answers
        return answer, self.rollout.environment.failed

    def reply(self, text: str) -> str | None:
        """Play what the agent says as it stops. Returns the user's next words, or None if that is the end."""
        if self.rollout.ended_with_reply:
            # Its last message to the user and its output are one reply.
            text = f"{self.turns[-1].content}\n{text}" if text else ""
        if not (text or self.rollout.environment.user.waiting):
            return None
        words = self._say(text)
        self.turn_limit_hit |= self.rollout.turn_limit_hit
        return None if self.turn_limit_hit else words

    def verdict(self) -> Verdict:
        """The verdict if the agent stops now."""
        return verify(self.bundle, self.turns, turn_limit_hit=self.turn_limit_hit)

    def _say(self, text: str) -> str | None:
        return next(iter(self.rollout.play(Turn(whole(text), (), AGENT_REPLY)).answers), None)
