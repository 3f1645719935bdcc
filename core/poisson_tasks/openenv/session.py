"""One client's episodes, as OpenEnv's messages: reset, step and state.

All that is sent is put together here, from what a model is shown. A verdict's findings stay behind, since
they may say what the right call was.
"""

from typing import Annotated, Any, Final
from uuid import uuid4

import msgspec

from poisson_tasks.errors import Refusal
from poisson_tasks.jsontext import loads
from poisson_tasks.openenv.dealer import Dealer
from poisson_tasks.tasks import Rollout, reward
from poisson_tasks.text import brief

Data = dict[str, Any]

_ACTION_KEYS: Final = frozenset({"content", "tool_calls", "function_call", "refusal", "role"})
_LIST_OF_OBJECTS: Final = {"type": "array", "items": {"type": "object"}}
SCHEMAS: Final = {
    "action": {
        "type": "object",
        "description": "An assistant message of Chat Completions.",
        "properties": {
            "content": {"type": ["string", "null"]},
            "tool_calls": _LIST_OF_OBJECTS,
            "finish_reason": {"type": "string"},
        },
    },
    "observation": {
        "type": "object",
        "description": "The messages to add. A reset also gives the tools, and the last step the label.",
        "properties": {"messages": _LIST_OF_OBJECTS, "tools": _LIST_OF_OBJECTS, "label": {"type": "string"}},
        "required": ["messages"],
    },
    "state": {
        "type": "object",
        "properties": {
            "episode_id": {"type": ["string", "null"]},
            "step_count": {"type": "integer"},
            "arm": {"type": "string"},
            "seed": {"type": "integer"},
        },
    },
}


class _Request(msgspec.Struct):
    type: str
    data: Data = {}


class _Reset(msgspec.Struct, forbid_unknown_fields=True):
    seed: int | None = None
    episode_id: Annotated[str, msgspec.Meta(max_length=255)] | None = None


def error(code: str, message: str) -> Data:
    """The answer that OpenEnv's client raises as an exception."""
    return {"type": "error", "data": {"message": message, "code": code}}


class Session:
    """The episodes of one connection, one at a time."""

    def __init__(self, dealer: Dealer, max_model_calls: int | None) -> None:
        self._dealer, self._max_model_calls = dealer, max_model_calls
        self._rollout: Rollout | None = None
        self._episode_id: str | None = None

    def answer(self, text: str | bytes) -> Data | None:
        """The answer to a message, or None if it asks to close. A bad one changes nothing."""
        try:
            document = loads(text)
        except (ValueError, RecursionError) as fault:
            return error("INVALID_JSON", f"a message is JSON ({brief(str(fault))})")
        try:
            request = msgspec.convert(document, _Request)
            match request.type:
                case "reset":
                    return {"type": "observation", "data": self._reset(msgspec.convert(request.data, _Reset))}
                case "step":
                    return {"type": "observation", "data": self._step(request.data)}
                case "state":
                    return {"type": "state", "data": self._state()}
                case "close":
                    return None
            return error("UNKNOWN_TYPE", f"send reset, step, state or close, not {brief(request.type)!r}")
        except (msgspec.ValidationError, Refusal) as fault:
            return error("VALIDATION_ERROR", brief(str(fault), 300))

    def _reset(self, asked: _Reset) -> Data:
        self._rollout = rollout = Rollout(self._dealer.deal(asked.seed), self._max_model_calls)
        self._episode_id = asked.episode_id or uuid4().hex
        observation = {"messages": rollout.messages, "tools": rollout.tools}
        return {"observation": observation, "reward": None, "done": False}

    def _step(self, action: Data) -> Data:
        if (rollout := self._rollout) is None or rollout.done:
            raise Refusal("no episode is under way; call reset")
        if _ACTION_KEYS.isdisjoint(action):
            raise Refusal('an action is an assistant message, with "content" or "tool_calls"')
        told = rollout.step(action, msgspec.convert(action.pop("finish_reason", None), str | None))
        if not rollout.done:
            return {"observation": {"messages": told}, "reward": 0.0, "done": False}
        verdict = rollout.verdict()
        self._dealer.note(rollout.task, verdict)
        observation = {"messages": told, "label": verdict.strict_label}
        return {"observation": observation, "reward": reward(verdict), "done": True}

    def _state(self) -> Data:
        if self._rollout is None:
            return {"episode_id": None, "step_count": 0}
        task, steps = self._rollout.task, len(self._rollout.turns)
        return {"episode_id": self._episode_id, "step_count": steps, "arm": task.arm_id, "seed": task.seed}
