"""What an agent's process is told: a line of JSON on its standard input, and variables."""

import os
from typing import Final, NamedTuple

from poisson_tasks.engine import Rollout
from poisson_tasks.jsontext import encode
from poisson_tasks.serving.loopback import HOST

AGENT_FORMAT_VERSION: Final = 1
#: Linux starts no program with a variable of 128 KiB, its name included.
_LONGEST_VARIABLE = 128 * 1024 - 64


class Briefing(NamedTuple):
    """An agent's standard input and whole environment, and the variables that were `too_long` to be set."""

    line: bytes
    environment: dict[str, str]
    too_long: list[str]


def briefing_for(rollout: Rollout, url: str) -> Briefing:
    """The briefing for an episode at `url`, as far as it has come."""
    told = {"mcp_url": url, "prompt": _prompt(rollout), "system_prompt": rollout.task.system_prompt}
    line = encode({"format_version": AGENT_FORMAT_VERSION, **told, "messages": rollout.messages}) + b"\n"
    # An HTTP client would otherwise send the address to the user's proxy, which cannot reach it.
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    direct = direct if direct == "*" else ",".join(filter(None, (direct, HOST)))
    variables = {f"POISSON_{name.upper()}": text.replace("\0", "\ufffd") for name, text in told.items()}
    too_long = [name for name, text in variables.items() if len(text.encode()) > _LONGEST_VARIABLE]
    environment = {**os.environ, **variables, "no_proxy": direct, "NO_PROXY": direct}
    return Briefing(
        line, {name: text for name, text in environment.items() if name not in too_long}, too_long
    )


def _prompt(rollout: Rollout) -> str:
    """The request and, for an agent that is started again and remembers nothing, all that has followed."""
    lines = [rollout.task.prompt]
    for turn in rollout.turns:
        did = [f"You called {name} with {arguments}." for name, arguments in turn.calls]
        lines += did or [f"You said: {turn.content}"]
        lines += [f"{'It answered' if turn.calls else 'The user said'}: {told}" for told in turn.answers]
    return "\n\n".join(lines)
