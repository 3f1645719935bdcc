"""Warming the provider's prompt cache, so that episodes which open alike pay for their opening once.

What a call writes to the cache can be read only once its reply has begun. Calls that went out together
would each write the same tools, at a premium.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from poisson_tasks.models.conversation import Conversation

#: Openings to keep in mind. Episodes go seed by seed, so older ones do not come back.
_REMEMBERED = 4096


class Warming:
    """Lets one call with each opening go first, and the others once it has been answered."""

    def __init__(self) -> None:
        self._answered: dict[int, asyncio.Event] = {}

    @asynccontextmanager
    async def turn_of(self, conversation: Conversation) -> AsyncIterator[None]:
        """The block in which `conversation` makes its first call."""
        opening = hash(conversation.preamble())
        if answered := self._answered.get(opening):
            await answered.wait()
        else:
            answered = self._answered[opening] = asyncio.Event()
            if len(self._answered) > _REMEMBERED:
                del self._answered[next(iter(self._answered))]
        try:
            yield
        finally:
            answered.set()
