"""The one loop of an episode. The runner, replay, `serve` and every exporter drive it."""

from functools import cached_property
from typing import Any, Final

from poisson_tasks.bundle import Bundle, Call, Turn
from poisson_tasks.engine.environment import Environment
from poisson_tasks.engine.messages import Message, MessageWriter, as_message, turn_of
from poisson_tasks.engine.statements import states
from poisson_tasks.engine.unparsed import DEFAULT_FORMAT, FormatSpec, left_unparsed
from poisson_tasks.engine.verdict import LEFT_IN_THE_TEXT, Finding, Verdict
from poisson_tasks.errors import Refusal
from poisson_tasks.text import brief

STANDARD_ALLOWANCE: Final = 32
#: The `finish_reason` of an agent's reply, which may log its calls, and is not searched for unparsed ones.
AGENT_REPLY: Final = "agent"

OUT_OF_CALLS: Final = Finding("turn_limit", "had not stopped when its allowance ran out")
NO_CLOSING_REPLY: Final = Finding("turn_limit", "the episode ends without a closing reply")
_UNPARSED: Final = Finding("malformed_call", "left a tool call unparsed in its text", clause=LEFT_IN_THE_TEXT)


def allowance(longest_reference: int) -> int:
    """The model calls that an episode may use: 32, or the longest reference and half as many again."""
    return max(STANDARD_ALLOWANCE, longest_reference + longest_reference // 2 + 1)


class Rollout:
    """One episode of a task: give it each reply of the model until it is `done`, then ask for the verdict."""

    def __init__(
        self, task: Bundle, max_model_calls: int | None = None, fmt: FormatSpec = DEFAULT_FORMAT
    ) -> None:
        self.task = task
        #: The model's allowance of replies.
        self.max_model_calls = max_model_calls or allowance(task.reference_length)
        #: The model's turns so far, with what each was told.
        self.turns: list[Turn] = []
        #: Whether the latest turn was a reply to which the user has nothing to say.
        self.ended_with_reply = False
        self.environment = Environment(task)
        self._fmt = fmt
        self._made: list[Call] = []
        self._findings: list[Finding] = []
        self._writer = MessageWriter()
        self._messages: list[Message] = []
        self._unwritten: list[tuple[Turn, Message | None]] = []

    @property
    def done(self) -> bool:
        """Whether the episode is over, by a last reply or by the end of the allowance."""
        return self.ended_with_reply or len(self.turns) >= self.max_model_calls

    @property
    def turn_limit_hit(self) -> bool:
        """Whether the allowance ended before the model did."""
        return self.done and not self.ended_with_reply

    @property
    def has_failed(self) -> bool:
        """Whether the model has made a mistake that no later turn can put right."""
        return _UNPARSED in self._findings or self.environment.has_failed()

    @cached_property
    def tools(self) -> list[dict[str, Any]]:
        """The tools on offer, as Chat Completions takes them."""
        return [tool.definition() for tool in self.task.tools]

    @property
    def messages(self) -> list[Message]:
        """The conversation so far, as Chat Completions takes it. A malformed call is in it mended."""
        self._messages = self._messages or self.task.messages()
        for turn, sent in self._unwritten:
            self._messages += self._writer.messages(turn, sent)
        self._unwritten.clear()
        return list(self._messages)

    def step(self, message: Any, finish_reason: str | None = None) -> list[Message]:
        """Play an assistant message, and return those that follow it: tool answers, or the user's turn."""
        if self.done:
            raise Refusal("the episode is over; check `done` before each step, and then ask for the verdict")
        sent = as_message(message)
        told = len(self.play(turn_of(sent, finish_reason), sent).answers)
        return self.messages[-told:] if told else []

    def play(self, turn: Turn, sent: Message | None = None) -> Turn:
        """`step` for a reply that has been read already. It returns the turn, with what that was told.

        Answers that the turn already has must be the ones that it gets, or the verdict is `replay_mismatch`.
        """
        self._made += turn.calls
        answers: tuple[str, ...] = ()
        if turn.calls:
            answers = tuple([self.environment.call(name, arguments) for name, arguments in turn.calls])
        if self._holds_a_call(turn, unfinished=False):
            self._findings.append(_UNPARSED)
        elif not turn.calls and (words := self._user_says(turn.content or "")) is not None:
            answers = (words,)
        if turn.answers and turn.answers != answers:
            self._note_mismatches(turn, answers)
        if turn.finish_reason == "length":
            self._findings.append(Finding("cut_off", "a reply was cut off at the token limit"))
        played = Turn(turn.content, turn.calls, turn.finish_reason, answers, turn.reasoning)
        self.ended_with_reply = not answers
        self.turns.append(played)
        self._unwritten.append((played, sent))
        return played

    def verdict(self, ending: Finding | None = None) -> Verdict:
        """The verdict on the episode so far. `ending` is what cut it short, such as a server's failure."""
        if ending is None and not self.ended_with_reply:
            ending = OUT_OF_CALLS if self.done else NO_CLOSING_REPLY
        return self.verdict_if_it_stops(ending)

    def verdict_if_it_stops(self, ending: Finding | None = None) -> Verdict:
        """The verdict, with no blame for the lack of a last reply."""
        findings = [*self._findings, ending] if ending else [*self._findings]
        last = self.turns[-1] if self.ended_with_reply else Turn()
        # What may or may not be a call explains a failure, and never makes one.
        is_unexplained = _UNPARSED not in findings and not self.environment.has_reached_the_goal()
        if is_unexplained and self._holds_a_call(last, unfinished=True):
            findings.insert(0, _UNPARSED)
        return self.environment.verdict(findings, last.content or "")

    def _user_says(self, reply: str) -> str | None:
        """The user's next words. One who has been told all that they came for takes up no further offer."""
        statements, user = self.task.statements, self.environment.user
        is_told = statements and not user.waiting and all(states(each, reply) for each in statements)
        return None if is_told and self.environment.has_reached_the_goal() else self.environment.hear(reply)

    def _holds_a_call(self, turn: Turn, unfinished: bool) -> bool:
        if not (turn.content or turn.reasoning) or turn.finish_reason == AGENT_REPLY:
            return False
        return left_unparsed(turn, self._fmt, self.task, self._made, unfinished)

    def _note_mismatches(self, turn: Turn, answers: tuple[str, ...]) -> None:
        if not turn.calls:
            ours = repr(brief(answers[0])) if answers else "nothing"
            reason = f"the user said {brief(turn.answers[0])!r}, where this task's user says {ours}"
            self._findings.append(Finding("replay_mismatch", reason))
            return
        first = self.environment.calls - len(answers) + 1
        for number, (recorded, answer) in enumerate(zip(turn.answers, answers, strict=False), first):
            if recorded != answer:
                reason = f"call {number} was told {brief(recorded)!r}, not {brief(answer)!r}"
                self._findings.append(Finding("replay_mismatch", reason))
