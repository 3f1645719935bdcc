"""The user's own agent as the player of a run: a command that is started once for each episode.

It is told the request and an MCP address, and nothing that names the task. What it does through that
address is the episode, and what it prints is its reply. If the user answers that, it is started again.
"""

import asyncio
import shlex
import shutil
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from poisson_tasks.bundle import Bundle
from poisson_tasks.engine import Finding
from poisson_tasks.errors import Refusal
from poisson_tasks.jsontext import dumps
from poisson_tasks.runs import Job, Plan, Play, Played, Player, Stop
from poisson_tasks.serving.briefing import Briefing, briefing_for
from poisson_tasks.serving.code import AgentCode
from poisson_tasks.serving.episode import CONCURRENCY, EPISODE_SECONDS, SERVICE_DOWN, ServedEpisode
from poisson_tasks.serving.loopback import Loopback, listening
from poisson_tasks.serving.process import Process, running
from poisson_tasks.serving.secrets import without_secrets
from poisson_tasks.text import brief

Echo = Callable[[str], object]


def agent_player(
    command: Sequence[str], echo: Echo | None = None, config: Path = Path("tasks.toml")
) -> Player:
    """A player for `runs.make_plan` that runs `command`. `echo` is given whatever the command prints.

    `config` is the settings file, which is no part of the agent's code.
    """
    if not shutil.which(command[0]):
        raise Refusal(
            f"cannot run {brief(command[0])!r}; after --, give a program and its arguments unquoted"
        )
    agent = _Agent(command, echo, AgentCode(command, [config]))
    return Player("agent", without_secrets(shlex.join(command)), agent.connect, CONCURRENCY, agent.code.id)


class _Agent:
    """Plays episodes with a command, and tells the agent's own failures from faults of its set-up."""

    def __init__(self, command: Sequence[str], echo: Echo | None, code: AgentCode) -> None:
        self._command, self._echo, self.code = command, echo, code
        self._has_connected = False

    @asynccontextmanager
    async def connect(self, plan: Plan) -> AsyncIterator[Play]:
        async with listening() as loopback:
            yield partial(self._play, plan, loopback)

    async def _play(self, plan: Plan, loopback: Loopback, bundle: Bundle, job: Job) -> Played:
        episode = ServedEpisode(bundle, plan.manifest.max_model_calls)
        seconds, started = plan.settings.limits.episode_seconds or EPISODE_SECONDS, time.monotonic()
        async with loopback.offer(episode) as url:
            while True:
                process = await self._start(episode, url, seconds - (time.monotonic() - started), seconds)
                if process.exit_code != 0 or episode.turn_limit_hit:
                    break
                # Whatever the task itself shows is no secret, however random it looks.
                shown = dumps(episode.rollout.messages)
                if episode.reply(without_secrets(process.output, public=shown)) is None:
                    break
        failure = None if episode.turn_limit_hit else _failure(process, seconds)
        return Played(
            tuple(episode.turns), episode.turn_limit_hit, failure, seconds=time.monotonic() - started
        )

    async def _start(self, episode: ServedEpisode, url: str, left: float, seconds: float) -> Process:
        """Run the command once, for the seconds that are `left` of the episode's."""
        briefing = briefing_for(episode.rollout, url)
        try:
            async with running(self._command, briefing.line, briefing.environment, self._echo) as process:
                episode.on_limit = process.over.set
                with suppress(TimeoutError):
                    await asyncio.wait_for(process.over.wait(), left)
        except OSError as error:
            raise Stop(f"cannot start {brief(self._command[0])!r}: {error.strerror}") from None
        self._has_connected |= episode.connected
        self._check_set_up(episode, process, briefing, seconds)
        return process

    def _check_set_up(
        self, episode: ServedEpisode, process: Process, briefing: Briefing, seconds: float
    ) -> None:
        """Stop the run if the episode says nothing of the agent that the run is about."""
        self.code.check_unchanged()
        for name in () if process.took_its_input else briefing.too_long:
            if self.code.mentions(name):
                raise Stop(f"the text is too long for ${name}; have the agent read it from standard input")
        # An agent that connects only to make a call, and has been seen to, may choose to make none.
        chose_not_to = process.exit_code == 0 and self._has_connected
        if not (episode.connected or chose_not_to or process.exit_code == SERVICE_DOWN):
            cure = "have it list the tools at $POISSON_MCP_URL, and see what it prints with --debug"
            raise Stop(f"the agent never connected, and {_ending(process, seconds)}; {cure}")


def _failure(process: Process, seconds: float) -> Finding | None:
    """A crash is the agent's own failure. An outage that it reports, or a hang, is not scored."""
    ending = _ending(process, seconds) if process.exit_code != 0 else ""
    if process.exit_code is None:
        return Finding("wall_timeout", f"the agent {ending}; raise episode_seconds under [limits]")
    if process.exit_code == SERVICE_DOWN:
        return Finding("api_error", f"the agent {ending}")
    return Finding("turn_limit", f"the agent crashed, and {ending}") if ending else None


def _ending(process: Process, seconds: float) -> str:
    if (code := process.exit_code) is None:
        return f"had not exited after {seconds:g} s"
    said = brief(without_secrets(process.last_words, every_variable=True), 200) or "it printed nothing"
    return f"exited with code {code}: {said}" if code >= 0 else f"was ended by signal {-code}: {said}"
