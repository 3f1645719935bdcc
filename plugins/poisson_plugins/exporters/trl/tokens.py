"""An episode as one stream of tokens, in which those that the model sampled are never encoded again."""

from typing import Any, Final

from trl.chat_template_utils import add_response_schema, parse_response

from poisson_plugins.exporters.templates import Message, for_templates
from poisson_tasks import Refusal
from poisson_tasks.tasks import Rollout

#: Stands for the model's reply, to find where that ends in a rendered conversation.
_MARK: Final = "ENDOFREPLY"


class Codec:
    """A trainer's tokenizer and chat template: from messages to tokens, and from a reply's tokens back."""

    def __init__(self, trainer: Any) -> None:
        self._tokenizer = tokenizer = getattr(trainer.processing_class, "tokenizer", trainer.processing_class)
        self._options = trainer.chat_template_kwargs
        #: The tokens with which the model ends a reply.
        self.stops: list[int] = trainer.eos_token_ids
        if not (getattr(tokenizer, "response_template", None) or getattr(tokenizer, "response_schema", None)):
            try:
                add_response_schema(tokenizer)
            except ValueError:
                raise Refusal(
                    "TRL cannot read tool calls in this model's chat template; choose a model that it knows, "
                    "or set the tokenizer's response_template"
                ) from None

    def prompt(self, rollout: Rollout) -> list[int]:
        text = self._rendered(for_templates(rollout.messages), rollout.tools)
        if not all(tool.name in text for tool in rollout.task.tools):
            raise Refusal("this model's chat template leaves out the tools; choose one that shows them")
        return self._encoded(text)

    def reply(self, ids: list[int], before: list[int], rollout: Rollout) -> Message:
        return dict(parse_response(self._tokenizer, ids, prefix=before, tools=rollout.tools))

    def following(self, reply: Message, told: list[Message]) -> list[int]:
        """What comes after the token that ended `reply`: the messages `told`, and the next reply's opening.

        A template may render a reply differently once it is not the last, so the reply is a stand-in.
        """
        reply, *told = for_templates([reply, *told])
        stand_in: Message = {"role": "assistant", "content": _MARK}
        if calls := reply.get("tool_calls"):
            marked = [call | {"function": call["function"] | {"arguments": {"x": _MARK}}} for call in calls]
            stand_in |= {"content": "", "tool_calls": marked}
        text = self._rendered([{"role": "user", "content": "Hello."}, stand_in, *told], None)
        ids = self._encoded(text.split(_MARK, len(calls or [reply]))[-1])
        end = next((place for place, id in enumerate(ids) if id in self.stops), None)
        if end is None:
            raise Refusal("this chat template ends an earlier reply with no stop token; choose another model")
        return ids[end + 1 :]

    def _rendered(self, messages: list[Message], tools: list[Message] | None) -> str:
        options = self._options | {"tools": tools, "add_generation_prompt": True, "tokenize": False}
        return str(self._tokenizer.apply_chat_template(messages, **options))

    def _encoded(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))


class TokenEpisode:
    """A rollout and its tokens. It ends unfinished when the model's own, or all, reach their limit."""

    def __init__(self, rollout: Rollout, codec: Codec, most_written: float, most_in_all: float) -> None:
        self.rollout, self._codec = rollout, codec
        self.prompt_ids = codec.prompt(rollout)
        self.completion_ids: list[int] = []
        #: 1 for each token that the model sampled, and 0 for each that it was told.
        self.mask: list[int] = []
        self.logprobs: list[float] = []
        self.done = False
        # One token is always left, since TRL takes no empty completion.
        self._most_written, self._room = most_written, max(most_in_all - len(self.prompt_ids), 1)

    @property
    def ids(self) -> list[int]:
        return self.prompt_ids + self.completion_ids

    def step(self, sampled: list[int], logprobs: list[float] | None) -> None:
        """Play the model's next reply. One that was cut short is trained on, but makes no call."""
        before = self.ids
        room = min(len(sampled), self._most_written - sum(self.mask), self._room - len(self.mask))
        ids = sampled[: int(room)]
        self._add(ids, 1, logprobs)
        self.done = True
        if not ids or ids[-1] not in self._codec.stops:
            return
        told = self.rollout.step(self._codec.reply(ids, before, self.rollout))
        if self.rollout.done or sum(self.mask) >= self._most_written:
            return
        following = self._codec.following(self.rollout.messages[-len(told) - 1], told)
        if len(self.mask) + len(following) < self._room:
            self._add(following, 0, None)
            self.done = False

    def _add(self, ids: list[int], is_the_models: int, logprobs: list[float] | None) -> None:
        self.completion_ids += ids
        self.mask += [is_the_models] * len(ids)
        self.logprobs += logprobs[: len(ids)] if logprobs else [0.0] * len(ids)
