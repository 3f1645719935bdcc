"""The user's own agent as the player of a run: a command that is started once for each episode.

It is told the request and an MCP address, and nothing that names the task. What it does through that
address is the episode. What it prints is not judged, since a log of its calls would read as calls that
were left unparsed.
"""

import asyncio
import os
import re
import shlex
import shutil
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Final

from poisson_tasks.bundle import Bundle
from poisson_tasks.engine import Finding
from poisson_tasks.errors import Refusal
from poisson_tasks.jsontext import encode
from poisson_tasks.runs import Job, Plan, Play, Played, Player, Stop
from poisson_tasks.serving.episode import ServedEpisode
from poisson_tasks.serving.loopback import HOST, Loopback, listening
from poisson_tasks.serving.process import Process, running
from poisson_tasks.text import brief

AGENT_FORMAT_VERSION: Final = 1
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_CONCURRENCY = 4
_EPISODE_SECONDS = 1800


def agent_player(command: Sequence[str], echo: Callable[[str], object] | None = None) -> Player:
    """A player for `runs.make_plan` that runs `command`. `echo` is given whatever the command prints."""
    if not shutil.which(command[0]):
        raise Refusal(
            f"cannot run {brief(command[0])!r}; after --, give a program and its arguments unquoted"
        )

    @asynccontextmanager
    async def connect(plan: Plan) -> AsyncIterator[Play]:
        async with listening() as loopback:
            yield partial(play, plan, loopback)

    async def play(plan: Plan, loopback: Loopback, bundle: Bundle, job: Job) -> Played:
        episode = ServedEpisode(bundle, plan.manifest.max_model_calls)
        seconds, started = plan.settings.limits.episode_seconds or _EPISODE_SECONDS, time.monotonic()
        async with loopback.offer(episode) as url:
            try:
                async with running(command, *_briefing(bundle, url), echo) as process:
                    episode.on_limit = process.over.set
                    with suppress(TimeoutError):
                        await asyncio.wait_for(process.over.wait(), seconds)
            except OSError as error:
                raise Stop(f"cannot start {brief(command[0])!r}: {error.strerror}") from None
        failure = None if episode.turn_limit_hit else _failure(process, seconds)
        return Played(
            tuple(episode.turns), episode.turn_limit_hit, failure, seconds=time.monotonic() - started
        )

    return Player(provider="agent", model=shlex.join(command), connect=connect, concurrency=_CONCURRENCY)


def _briefing(bundle: Bundle, url: str) -> tuple[bytes, dict[str, str]]:
    """What the agent is told: as a line of JSON on its standard input, and in its environment."""
    told = {"mcp_url": url, "prompt": bundle.prompt, "system_prompt": bundle.system_prompt}
    line = encode({"format_version": AGENT_FORMAT_VERSION, **told, "messages": bundle.messages()}) + b"\n"
    # An HTTP client would otherwise send the address to the user's proxy, which cannot reach it.
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    direct = direct if direct == "*" else ",".join(filter(None, (direct, HOST)))
    variables = {f"POISSON_{name.upper()}": text for name, text in told.items()}
    return line, variables | {"no_proxy": direct, "NO_PROXY": direct}


def _failure(process: Process, seconds: float) -> Finding | None:
    """An agent that crashed or hung says nothing about its model, so the episode is not scored."""
    if process.exit_code is None:
        reason = f"the agent had not exited after {seconds:g} s; raise episode_seconds under [limits]"
        return Finding("wall_timeout", reason)
    if process.exit_code:
        said = brief(_without_secrets(process.last_words), 200) or "it printed nothing"
        return Finding("api_error", f"the agent exited with code {process.exit_code}: {said}")
    return None


def _without_secrets(text: str) -> str:
    """An error often quotes the key that was refused, and this one will be stored."""
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name) and len(value) >= 8:
            text = text.replace(value, f"${name}")
    return text
