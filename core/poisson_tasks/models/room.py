"""The room for a reply: its `max_tokens`, where the user has set none.

Calls start with little, since the cap and providers' rate limits count a call's whole room. Once the model
shows that it needs more, every call gets the ceiling. It goes there in one step, because each reply that
is asked for again is a second chance.
"""

import re
import zlib

from poisson_tasks.bundle import Turn
from poisson_tasks.models.faults import Fault

FIRST_ROOM = 2048
#: OpenAI advises 25,000 for a model that reasons.
REPLY_CEILING = 32_768

#: With less than this, a call is not worth sending.
_LEAST_ROOM = 256
#: The share of a call's time that a reply may be expected to take.
_SHARE_OF_TIME = 0.8
_LIMIT = re.compile(r"max.?(new.|completion.|output.?)?tokens", re.IGNORECASE)
_MOST_TAKEN = re.compile(r"(?:at most|or equal to|<=|>|\[1,) ?`?(\d{4,6})\b")
_WINDOW = re.compile(r"context (?:length|size|window)\D{0,20}(\d{3,8})\b")
#: Where vLLM gives the prompt as "at least" so long, that is just one token too many.
_PROMPT = re.compile(r"(?<!at least )\b(\d{1,8}) (?:in the messages|input tokens|of text input)")
_TAIL_CHARACTERS = 2000
#: Prose packs to about half its size, and a line that is repeated to a fortieth.
_LOOP_PACKING = 10


class Room:
    """The room that the calls of one run get: `least` at first, and `ceiling` at the most."""

    def __init__(self, least: int, ceiling: int, call_seconds: float, thinks: bool) -> None:
        self.least, self.ceiling = least, ceiling
        self.tokens = ceiling if thinks else least
        self._seconds = _SHARE_OF_TIME * call_seconds

    def learn(self, written: int, seconds: float) -> None:
        """Widen the room if a reply of `written` tokens came near the first, as far as there is time for.

        A reply that ran into the clock instead would be lost, and could not show that the model loops.
        """
        if written > self.least / 2:
            in_time = int(written / seconds * self._seconds) if seconds else self.ceiling
            self.tokens = max(self.least, min(self.ceiling, in_time))


def room_after(fault: Fault, room: int) -> int | None:
    """Less room to try, if `room` may be why the server refused the call. A refusal costs nothing."""
    if fault.billed or fault.kind not in ("rejected", "overflow"):
        return None
    # Wordings vary, so any refusal may be about a wide room.
    about_room = fault.kind == "overflow" or _LIMIT.search(fault.said)
    least = _LEAST_ROOM if about_room else FIRST_ROOM
    named = _room_named(fault.said) if about_room else None
    if named is not None and least <= named < room:
        return named
    return max(least, room * 3 // 4) if room > least else None


def _room_named(refusal: str) -> int | None:
    window, prompt = _WINDOW.search(refusal), _PROMPT.search(refusal)
    if window and prompt:
        return int(window[1]) - int(prompt[1])
    most = _MOST_TAKEN.search(refusal)
    return int(most[1]) if most else None


def is_looping(turn: Turn) -> bool:
    """Whether a reply that was cut off was repeating itself, so that it would never have ended."""
    written = "".join([turn.reasoning, turn.content, *(call.arguments for call in turn.calls)])
    tail = written[-_TAIL_CHARACTERS:].encode()
    return len(tail) >= _TAIL_CHARACTERS and len(zlib.compress(tail)) * _LOOP_PACKING < len(tail)
