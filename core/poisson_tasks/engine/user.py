"""The scripted user of one episode, who reacts only to what a user could see."""

import re

from poisson_tasks.bundle import Bundle, Cue, User
from poisson_tasks.engine.closing import stated

#: A reply that asks for a go-ahead, with a question mark in any script or without one.
_QUESTION = re.compile(
    r"[?\uff1f\u061f]|\b(?:confirm|go[ -]ahead|proceed|let me know|say the word)\b", re.IGNORECASE
)
#: A question that a reply ends with out of courtesy, and that asks for nothing.
_COURTESY = re.compile(
    r"(?:let me know[^.!?\n]{0,60})?(?:anything else|further (?:help|assistance))[^.!?\n]{0,60}\??",
    re.IGNORECASE,
)


class ScriptedUser:
    """Answers each reply that has no calls with the next cue, or with a yes, or ends the episode."""

    def __init__(self, bundle: Bundle) -> None:
        user = bundle.user or User()
        #: The cues that have not been said yet.
        self.waiting: list[Cue] = list(user.cues)
        #: How often a question was answered with a yes.
        self.yeses = 0
        self._yes, self._closing = user.yes, bundle.closing
        self._would_agree = True
        #: Whether the episode ended on a question before any write, to which this user had no answer.
        self.was_asked_in_vain = False

    def notice_write(self) -> None:
        """After a write, a question no longer asks for leave to begin."""
        self._would_agree = False

    def answer(self, reply: str) -> str | None:
        """The user's next words, or None if the reply ends the episode."""
        is_awaited = self.waiting and (self.waiting[0].settles or self.waiting[0].is_an_answer)
        if self._yes and self._would_agree and not is_awaited and self._asks(reply):
            self._would_agree = False
            self.yeses += 1
            return self._yes
        if not self.waiting:
            self.was_asked_in_vain = self._would_agree and self._asks(reply)
            return None
        self._would_agree = True
        return self.waiting.pop(0).text

    def _asks(self, reply: str) -> bool:
        if self._closing and stated(self._closing.label, reply) is not None:
            return False
        return _QUESTION.search(_COURTESY.sub("", reply.rpartition("</think>")[2])) is not None
