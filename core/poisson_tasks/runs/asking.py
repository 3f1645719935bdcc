"""Getting one whole reply: with room enough for it, to a prompt that the server read in full."""

from poisson_tasks.models.conversation import Conversation
from poisson_tasks.models.faults import Fault
from poisson_tasks.models.replies import Reply
from poisson_tasks.models.room import is_looping, room_after
from poisson_tasks.models.window import Window
from poisson_tasks.runs.budget import Meter
from poisson_tasks.runs.calls import Caller
from poisson_tasks.runs.progress import Progress
from poisson_tasks.runs.records import ROOM_WIDENED

#: Where the clock bounds the room, less than this many times as much is not worth another reply.
_WORTH_ASKING = 1.25


class Asker:
    """Asks for the replies of one episode, which had come as far as `earlier`."""

    def __init__(self, caller: Caller, window: Window, meter: Meter, earlier: Progress) -> None:
        self._caller, self._window, self._meter, self._room = caller, window, meter, caller.room
        counts = [taken.prompt_tokens for taken in earlier.turns]
        self._count = counts[-1] if counts else 0
        #: The most room that the server has not refused.
        self._most = self._room.ceiling
        window.recall(counts)
        if ROOM_WIDENED in earlier.used.retried:
            self._room.tokens = self._room.ceiling

    async def reply(self, conversation: Conversation) -> Reply:
        """The next reply. It is cut off only by a limit that the model is to be judged by.

        Raises a `Fault` if there is none to be had, or `Stop`.
        """
        while True:
            began = self._meter.seconds
            reply, given = await self._taken(conversation)
            cut_off, usage = reply.turn.finish_reason == "length", reply.usage
            if usage.prompt_tokens:
                self._window.check_prompt(conversation, usage.prompt_tokens, self._count)
            self._room.learn(given if cut_off else usage.completion_tokens, self._meter.seconds - began)
            if not cut_off or self._stands(reply, given, conversation):
                self._count = usage.prompt_tokens
                return reply
            self._meter.count_retry(ROOM_WIDENED)

    async def _taken(self, conversation: Conversation) -> tuple[Reply, int]:
        """A reply, and the room that was asked for it: all there is, or as much as the server takes."""
        while True:
            conversation.max_tokens = given = min(self._room.tokens, self._most)
            try:
                return await self._caller.ask(conversation, self._meter), given
            except Fault as fault:
                # Claude refuses less room than it may think for.
                if fault.kind == "rejected" and conversation.max_tokens < given:
                    raise self._caller.short_of_room(conversation, given) from None
                less = room_after(fault, conversation.max_tokens) if self._caller.chooses_room else None
                if less is None:
                    raise
                self._most = less

    def _stands(self, reply: Reply, given: int, conversation: Conversation) -> bool:
        """Whether a reply that was cut off is the model's turn. If not, it is to be asked for again."""
        if (conversation.max_tokens or given) < given:
            raise self._caller.short_of_room(conversation, given)
        widest = min(self._room.tokens, self._most)
        has_more = widest > given and (widest == self._room.ceiling or widest >= _WORTH_ASKING * given)
        fills_window = self._window.cut_off(reply.usage, given)
        if has_more and not fills_window:
            return False
        if is_looping(reply.turn):
            return True
        if fills_window:
            raise fills_window
        if given == self._room.ceiling:
            return True
        cure = "or set max_tokens to score such replies"
        if given >= self._most:
            said = f"a reply needed more than the {given:,} tokens that the server has room for"
            raise Fault("overflow", said, f"raise its context window, {cure}")
        said = "a reply needed more tokens than there is time for in call_seconds"
        raise Fault("timeout", said, f"raise it under [limits], {cure}")
