"""Small ways to set up a run against the stand-in."""

import asyncio
import json
from collections import Counter
from contextlib import suppress

from poisson_tasks.runs import Settings, run
from tests.standin import Raw, StandIn

KEY = "sk-test/0123456789abcdef"


def settings_for(server, arms=("depth:d2",), tasks=1, model=None, attempts=1, decoding=None, **limits):
    chosen = {"provider": "openai-compatible", "name": "stand-in", "base_url": server.url} | (model or {})
    measure = {"arms": arms, "tasks_per_level": tasks, "attempts": attempts}
    return Settings().changed(model=chosen, measure=measure, decoding=decoding or {}, limits=limits)


def one_episode(script, **options):
    """The episode that `script` leads to, its verdict, and the server."""
    with StandIn(script) as server:
        folder = run(settings_for(server, **options), again=True).folder
    (episode,) = folder
    return episode, episode.judge(folder.task(episode)), server


def chat(message, finish_reason="stop", **fields):
    """A response with exactly this message."""
    usage = {"usage": {"prompt_tokens": 900, "completion_tokens": 9}}
    return Raw({"choices": [{"message": message, "finish_reason": finish_reason}]} | usage | fields)


def calling(request, **fields):
    """The right next call, in the form of Chat Completions."""
    name, arguments = request.reply.calls[0]
    return {
        "id": f"c{request.number}",
        "function": {"name": name, "arguments": json.dumps(arguments)},
    } | fields


def first(response):
    """A script that answers the first request so, and the rest as usual."""
    return lambda request: response if request.number == 1 else None


def stored(folder):
    """Each line of episodes.jsonl as its key and label, read without the product's help."""
    lines = map(json.loads, (folder / "episodes.jsonl").read_bytes().splitlines())
    return Counter((line["arm"], line["seed"], line["attempt"], line["label"]) for line in lines)


def all_text(folder):
    return "".join(path.read_text() for path in folder.rglob("*") if path.is_file())


def held_until(count, script=lambda request: None):
    """A script that answers no call until so many are out together, however slowly they set out."""
    all_out = asyncio.Event()

    async def held(request):
        if request.number >= count:
            all_out.set()
        with suppress(TimeoutError):
            await asyncio.wait_for(all_out.wait(), 10)
        all_out.set()
        return script(request)

    return held
