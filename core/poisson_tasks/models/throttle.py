"""How many calls may be out at once: fewer while the server says so, and no more than there are files."""

import asyncio
import resource
from contextlib import suppress

_OTHER_FILES = 64


def most_connections(wanted: int) -> int:
    """`wanted`, or as many as the limit on open files allows once it is raised as far as it goes."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = 2 * wanted + _OTHER_FILES
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return wanted
    with suppress(ValueError, OSError):
        raised = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
        soft = raised
    return max(1, min(wanted, soft - _OTHER_FILES))


class Throttle:
    """Halves the calls at once on a rate limit, and adds one back for each round that goes through."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._slots = asyncio.Semaphore(most)
        self._withheld = 0
        self._round = 0

    async def enter(self) -> int:
        """Wait for a slot. Returns what `leave` takes."""
        await self._slots.acquire()
        while self._most - self._withheld > self._limit:
            self._withheld += 1
            await self._slots.acquire()
        return self._round

    def leave(self, entered: int, limited: bool) -> None:
        """Give the slot back. Calls that were out together halve the limit once between them."""
        self._slots.release()
        if limited and entered == self._round:
            self._limit, self._round = max(1.0, self._limit / 2), self._round + 1
        elif not limited and self._limit < self._most:
            self._limit = min(self._most, self._limit + 1 / self._limit)
            if self._most - self._withheld + 1 <= self._limit:
                self._withheld -= 1
                self._slots.release()
