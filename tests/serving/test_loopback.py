"""Episodes over HTTP: what reaches them, and what can be read through them."""

import asyncio
import json
import re
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import pytest
from mcp import Client

from poisson_tasks.jsontext import encode
from poisson_tasks.runs import Settings
from poisson_tasks.serving import ServedEpisode, listening
from poisson_tasks.tasks import generate

SHOP = Path(__file__).parents[2] / "examples" / "shop.yaml"
TASK = generate("depth:d3", 1)


@asynccontextmanager
async def served(task=TASK, max_calls=32):
    episode = ServedEpisode(task, max_calls)
    async with listening() as loopback, loopback.offer(episode) as url:
        yield episode, url


async def post(url, method, params=None, **headers):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
    headers["Accept"] = "application/json, text/event-stream"
    async with aiohttp.request("POST", url, json=message, headers=headers) as response:
        return response.status, await response.text()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("own", [False, True])
def test_the_tool_block_arrives_unchanged_and_the_reference_passes(mode, own):
    settings = Settings().changed(own={"file": SHOP}) if own else Settings()
    task = settings.task_source().generate("faults:f1", 1)

    async def play():
        async with served(task) as (episode, url), Client(url, mode=mode) as client:
            tools = [[t.name, t.description, t.input_schema] for t in (await client.list_tools()).tools]
            # On own tools there is a user to ask, whose tool comes last.
            assert len(tools) == len(task.tools) + own
            assert tools[: len(task.tools)] == [[t.name, t.description, t.parameters] for t in task.tools]
            for call in task.reference_calls:
                await client.call_tool(*call)
        return episode.verdict()

    assert asyncio.run(play()).strict_pass


def test_each_episode_has_its_own_address_for_as_long_as_it_lasts():
    async def play():
        one, other = ServedEpisode(TASK, 32), ServedEpisode(TASK, 32)
        async with listening() as loopback, loopback.offer(one) as url:
            async with loopback.offer(other) as ended:
                await post(url, "tools/call", TASK.reference_calls[0]._asdict())
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w-]{32}/mcp", url)
            root = url.rsplit("/", 2)[0]
            for wrong in (ended, root, f"{root}/mcp", f"{url[:-5]}/mcp"):
                assert await post(wrong, "tools/list") == (404, "")
        assert (len(one.turns), len(other.turns)) == (1, 0)

    asyncio.run(play())


def test_a_web_page_cannot_play():
    async def play():
        async with served() as (episode, url):
            call = TASK.reference_calls[0]._asdict()
            assert (await post(url, "tools/call", call, Origin="http://page.invalid"))[0] == 403
            assert (await post(url, "tools/call", call, Host="page.invalid"))[0] == 421
        assert not episode.turns

    asyncio.run(play())


def test_no_answer_can_be_read():
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    asks = [("initialize", hello), ("prompts/get", {"name": "task"}), ("prompts/get", {"name": "answers"})]
    asks += [(f"{kind}/list", {}) for kind in ("tools", "prompts", "resources", "resources/templates")]
    asks += [("tools/call", {"name": tool.name, "arguments": {}}) for tool in TASK.tools]
    asks += [
        ("tools/call", {"name": name, "arguments": sent | {"token": "?"}})
        for name, sent in TASK.reference_calls
    ]

    async def play():
        async with served() as (_, url):
            return " ".join([(await post(url, *ask))[1] for ask in asks])

    told = asyncio.run(play())
    assert json.dumps(TASK.prompt) in told
    assert not re.search(r"T\d{15}", told)
    assert not [word for word in (TASK.task_id, TASK.arm_id, "seed", "wrong_state") if word in told]


@pytest.mark.parametrize(
    ("call", "clause"),
    [
        ({"name": TASK.tools[0].name, "arguments": [1]}, 2),
        (
            {
                "name": TASK.reference_calls[0].name,
                "arguments": json.dumps(TASK.reference_calls[0].arguments),
            },
            2,
        ),
        ({"name": "no_such_tool", "arguments": {}}, 3),
        ({"name": TASK.reference_calls[0].name, "arguments": {"record_id": 1, "token": 2}}, 4),
        ({"name": TASK.reference_calls[0].name}, 4),
    ],
)
def test_a_malformed_call_counts_even_if_the_agent_recovers(call, clause):
    async def play():
        async with served() as (episode, url):
            for params in (call, *(right._asdict() for right in TASK.reference_calls)):
                await post(url, "tools/call", params)
        return episode.verdict()

    verdict = asyncio.run(play())
    assert (verdict.label, verdict.leaky_pass, verdict.first_wrong_call.clause) == (
        "malformed_call",
        True,
        clause,
    )


def test_a_call_past_the_allowance_is_not_played():
    episode = ServedEpisode(TASK, 2)
    assert [episode.call(*call)[1] for call in TASK.reference_calls] == [False, False, True]
    assert (episode.verdict().label, episode.verdict().calls) == ("turn_limit", 2)


def test_whatever_a_client_sends_can_be_stored():
    episode = ServedEpisode(TASK, 32)
    episode.call("half \ud83d", {"token": "\ud83d"})
    episode.call(TASK.tools[0].name, {"id": float("nan")})
    assert len(json.loads(encode(episode.turns))) == 2
    assert [finding.clause for finding in episode.verdict().findings[:2]] == [3, 2]
