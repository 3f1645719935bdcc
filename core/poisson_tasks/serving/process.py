"""An agent's process: started with no shell, and ended along with whatever it started."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress

_STDOUT, _STDERR = 1, 2
#: So much of the end of each stream is kept. Standard output is the reply, which must be judged whole.
_KEPT_BYTES = {_STDOUT: 32 * 1024, _STDERR: 4096}
_SECONDS_TO_DRAIN = 1


class Process(asyncio.SubprocessProtocol):
    """A running command. Its exit is noticed even if a child of its own still holds the pipes."""

    def __init__(self, echo: Callable[[str], object] | None) -> None:
        #: Set when it exits, or by whoever wants it ended.
        self.over = asyncio.Event()
        self.closed = asyncio.Event()
        self.exit_code: int | None = None
        #: Whether its input was all written, which for one larger than a pipe means that it was read.
        self.took_its_input = False
        self._echo = echo
        self._tails = {_STDOUT: b"", _STDERR: b""}

    @property
    def last_words(self) -> str:
        """The last line of its standard error, or else of its standard output."""
        stream = _STDERR if self._tails[_STDERR].strip() else _STDOUT
        tail = self._tails[stream][-_KEPT_BYTES[_STDERR] :]
        _, newline, line = tail.strip().rpartition(b"\n")
        # A line that has lost its start may open in the middle of a secret, which nothing could then hide.
        if not newline and len(tail) == _KEPT_BYTES[_STDERR]:
            return "its last line is too long to keep"
        return line.decode(errors="replace")

    @property
    def output(self) -> str:
        """The end of its standard output, from the start of a word, which may be that of a secret."""
        tail = self._tails[_STDOUT]
        whole_words = tail if len(tail) < _KEPT_BYTES[_STDOUT] else b"".join(tail.split(maxsplit=1)[1:])
        return whole_words.decode(errors="replace").strip()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._tails[fd] = (self._tails[fd] + data)[-_KEPT_BYTES[fd] :]
        if self._echo:
            self._echo(data.decode(errors="replace").removesuffix("\n"))

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self.took_its_input |= fd == 0 and exc is None

    def process_exited(self) -> None:
        self.over.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()


@asynccontextmanager
async def running(
    command: Sequence[str], stdin: bytes, environment: Mapping[str, str], echo: Callable[[str], object] | None
) -> AsyncIterator[Process]:
    """Run `command` in a process group of its own, which is killed when the block ends."""
    transport, process = await asyncio.get_running_loop().subprocess_exec(
        lambda: Process(echo), *command, env=environment, start_new_session=True
    )
    try:
        pipe = transport.get_pipe_transport(0)
        assert isinstance(pipe, asyncio.WriteTransport)
        pipe.write(stdin)
        pipe.write_eof()
        yield process
    finally:
        process.exit_code = transport.get_returncode()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(transport.get_pid(), signal.SIGKILL)
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(process.closed.wait(), _SECONDS_TO_DRAIN)
        finally:
            transport.close()
