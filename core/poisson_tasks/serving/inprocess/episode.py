"""An episode as an adapter sees it: the conversation, the simulated tools, and the meter."""

import threading
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from typing import Any, NoReturn

from msgspec.structs import replace
from pydantic_core import to_jsonable_python

from poisson_tasks.bundle import Bundle, Tool
from poisson_tasks.engine import Finding
from poisson_tasks.engine.arguments import parse_arguments
from poisson_tasks.jsontext import dumps, encode, encode_loosely, loads, whole
from poisson_tasks.models.usage import Usage
from poisson_tasks.own import OwnTool
from poisson_tasks.runs import Stop
from poisson_tasks.runs.budget import Meter
from poisson_tasks.schemas import fits
from poisson_tasks.serving.episode import ServedEpisode
from poisson_tasks.serving.inprocess.current import EpisodeOver
from poisson_tasks.serving.inprocess.metering import Account, ModelCall
from poisson_tasks.serving.inprocess.outages import outage_in

#: Hand-offs and sub-agents take model calls that make no tool call, so the allowance of those is wider.
_MODEL_CALLS_A_TOOL_CALL = 3


class LiveEpisode:
    """One episode of an agent in process. Any thread may use it; once it is over, it raises `EpisodeOver`.

    Tools go by the agent's own names. `own` is the agent's tools, by those names.
    """

    def __init__(
        self,
        served: ServedEpisode,
        own: Mapping[str, OwnTool],
        hide: Callable[[str, object], str],
        context: Any = None,
        account: Account | None = None,
        meter: Meter | None = None,
    ) -> None:
        self.task: Bundle = served.bundle
        #: What the user gave to run the agent with, or None.
        self.context = context
        #: The system prompts that the agent's models were sent, in order.
        self.prompts: list[str] = []
        self.model_calls = 0
        #: What ended it early: the reason to stop the run, or why it cannot be scored.
        self.stopped: str | None = None
        self.unfair: Finding | None = None
        #: What the latest model call raised, if it failed.
        self.model_error: BaseException | None = None
        self._served, self._own, self._hide = served, own, hide
        self._account, self._meter = account, meter or Meter()
        self._offered = {tool.name: tool for tool in self.task.tools}
        self._under_way: list[ModelCall] = []
        self._answered_bytes = 0
        self._lock, self._is_over = threading.RLock(), False

    @property
    def messages(self) -> list[dict[str, Any]]:
        """A copy of the conversation so far, as Chat Completions takes it, from the task's system prompt."""
        with self._lock:
            copy: list[dict[str, Any]] = loads(encode_loosely(self._served.rollout.messages))
        return copy

    @cached_property
    def added_tools(self) -> list[Tool]:
        """Copies of the tools on offer that the agent does not define."""
        defined = {tool.name for tool in self._own.values()}
        added = (tool for tool in self.task.tools if tool.name not in defined)
        return [replace(tool, parameters=loads(encode(tool.parameters))) for tool in added]

    def defines(self, name: str) -> bool:
        """Whether this tool is among the agent's definitions, or the task's."""
        return name in self._own or name in self._offered

    def offers(self, name: str) -> bool:
        """Whether the task has this tool. The model must be shown no other."""
        return self._task_name(name) in self._offered

    def call(self, name: str, arguments: Any, received: Mapping[str, Any] | None = None) -> str:
        """Play a call, and return what the tool answers.

        `received` is what the framework would have passed to the body. It stands in for arguments that the
        framework has mended, such as "3" for 3, since the real tool would have taken those.
        """
        with self._lock:
            self._check_not_over()
            if name in self._own and not self.offers(name):
                cure = f"offer all with block:k{len(self._own)} in each arm"
                self.unfair = Finding("api_error", f"the agent called {name}, which this task hides; {cure}")
                self._end()
            sent = self._as_the_task_spells(name, arguments, received)
            answer, _ = self._served.call(self._task_name(name), sent)
            if self._served.turn_limit_hit:
                self._end()
            self._answered_bytes += len(answer.encode())
            return answer

    def rejected(self, name: str, arguments: Any) -> None:
        """Note a call that the framework has turned down. It counts if the task, too, finds it malformed."""
        tool, sent = self._offered.get(self._task_name(name)), self._as_the_task_spells(name, arguments)
        with self._lock:
            if not (tool and isinstance(sent, dict) and fits(tool.schema, sent)):
                self.call(name, arguments)
                # The model was told the framework's words, and not the task's.
                self._served.turns[-1] = replace(self._served.turns[-1], answers=())

    def reply(self, output: Any) -> str | None:
        """Play the agent's reply, text or data. Returns the user's next words, or None at the end."""
        text = self._hide(_as_text(output), self.task)
        with self._lock:
            self._check_not_over()
            words = self._served.reply(text)
            self._answered_bytes += len((words or "").encode())
            return words

    def stop(self, reason: str) -> NoReturn:
        """End the episode unscored, and stop the run. `reason` is one line with the cause and the cure."""
        self.stopped = self.stopped or reason
        self._end()

    def before_model(self, model: str, system_prompt: str, max_tokens: int | None = None) -> ModelCall:
        """Report a model call before it is sent. It ends the episode if the cap or the allowance is spent."""
        assert self._account, "an agent that reports model calls must have definitions"
        with self._lock:
            self._check_not_over()
            if self.model_calls >= _MODEL_CALLS_A_TOOL_CALL * self._served.max_calls:
                self._served.turn_limit_hit = True
                self._end()
            size = self._opening_bytes + self._answered_bytes + len(whole(system_prompt).encode())
            try:
                call = self._account.worst_case(size, model, max_tokens)
                self._account.charge(call)
            except Stop as stop:
                self.stop(str(stop))
            self._under_way.append(call)
            self.model_calls += 1
            if system_prompt and (prompt := self._hide(whole(system_prompt), self.task)) not in self.prompts:
                self.prompts.append(prompt)
            return call

    def after_model(
        self, call: ModelCall, usage: Usage, made: Iterable[tuple[str, Any]], shown: Collection[str]
    ) -> None:
        """Report the reply: its usage, the calls that it `made`, and the tools that the model was `shown`."""
        with self._lock:
            self._settle(call, usage)
            self._answered_bytes += usage.completion_tokens
            self._check_not_over()
            self.model_error = None
            for name, arguments in made:
                if name not in shown:
                    self.rejected(name, arguments)

    def model_failed(self, error: BaseException, call: ModelCall | None, ends_episode: bool = False) -> None:
        """Report a model call that raised. An outage is not scored, unless the next call makes up for it."""
        with self._lock:
            if outage := outage_in(error):
                self.model_error = error
                if call and not outage.billed:
                    self._settle(call, None)
                if ends_episode:
                    self._end()

    def close(self) -> None:
        """Take no more from the agent. A model call that is still under way stays counted at its worst."""
        with self._lock:
            self._is_over = True
            self._under_way.clear()

    @cached_property
    def _opening_bytes(self) -> int:
        return len(encode((self.task.messages(), self._served.rollout.tools)))

    def _settle(self, call: ModelCall, usage: Usage | None) -> None:
        if self._account and call in self._under_way:
            self._under_way.remove(call)
            self._account.settle(call, usage, self._meter)

    def _check_not_over(self) -> None:
        if self._is_over:
            raise EpisodeOver

    def _end(self) -> NoReturn:
        self._is_over = True
        raise EpisodeOver

    def _task_name(self, name: str) -> str:
        return self._own[name].name if name in self._own else name

    def _as_the_task_spells(
        self, name: str, arguments: Any, received: Mapping[str, Any] | None = None
    ) -> Any:
        if not isinstance(arguments, str):
            arguments = to_jsonable_python(arguments, fallback=str) if self._own else arguments
        elif (parsed := parse_arguments(arguments)) is not None:
            arguments = parsed
        if not (own := self._own.get(name)) or not isinstance(arguments, dict):
            return arguments
        spellings = {old: new for new, old in own.own_properties.items()}
        if received is not None:
            arguments = {key: value for key, value in arguments.items() if key in received}
            if not fits(own.schema, _respelled(arguments, spellings)):
                arguments = to_jsonable_python({key: received[key] for key in arguments}, fallback=str)
        return _respelled(arguments, spellings)


def _respelled(value: Any, spellings: Mapping[str, str]) -> Any:
    if spellings and isinstance(value, dict):
        return {spellings.get(key, key): _respelled(item, spellings) for key, item in value.items()}
    return [_respelled(item, spellings) for item in value] if spellings and isinstance(value, list) else value


def _as_text(output: Any) -> str:
    """Structured output is a line for each field, so that a closing line can be found in one or be one."""
    if output is None:
        return ""
    data = output if isinstance(output, str) else to_jsonable_python(output, fallback=str)
    if not isinstance(data, dict):
        return data if isinstance(data, str) else dumps(data)
    lines = []
    for key, value in data.items():
        text = _as_text(value)
        # A value that has a label of its own begins a line.
        lines.append(f"{key}:\n{text}" if ": " in text else f"{key}: {text}")
    return "\n".join(lines)
