"""The OpenEnv server, over real WebSockets. tests/trainers drives it with OpenEnv's own client."""

import asyncio
import json
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import pytest

from poisson_tasks.openenv import Dealer, serve_openenv
from poisson_tasks.tasks import Curriculum, Mix, generate
from tests.exporters.talking import SOURCE, arms, episodes

MIX = Mix.parse(["hops:h1"], split="train")


def action(turn):
    texts = [sent if isinstance(sent, str) else json.dumps(sent) for _, sent in turn.calls]
    calls = [
        {"function": {"name": call.name, "arguments": text}}
        for call, text in zip(turn.calls, texts, strict=True)
    ]
    return {"content": turn.content, "tool_calls": calls}


async def send(socket, type, data=None):
    await socket.send_json({"type": type, "data": data or {}})
    return (await socket.receive_json())["data"]


async def play(socket, seed, turns):
    """All that the server sends in an episode."""
    sent = [await send(socket, "reset", {"seed": seed})]
    for turn in turns:
        if not sent[-1]["done"]:
            sent.append(await send(socket, "step", action(turn)))
    return sent


@asynccontextmanager
async def connected(tasks=MIX, source=None, **options):
    async with (
        serve_openenv(Dealer(tasks, source), **options) as url,
        aiohttp.ClientSession(url, connector=aiohttp.TCPConnector(limit=0)) as client,
    ):
        yield client


def in_a_loop(test):
    def run():
        asyncio.run(test())

    return run


@in_a_loop
async def test_a_right_policy_earns_1_and_each_wrong_answer_0():
    for arm in arms():
        async with connected(Mix((arm,), (1,)), SOURCE) as client, client.ws_connect("/ws") as socket:
            for name, (turns, label) in episodes(SOURCE.generate(arm, 5)).items():
                *before, last = await play(socket, 5, turns)
                assert (last["observation"]["label"], last["reward"]) == (label, label == "passed"), name
                assert not any(step["reward"] for step in before)


@in_a_loop
async def test_nothing_is_sent_but_what_the_model_is_shown_and_the_label():
    task = generate(MIX.arms[0], 3)
    async with connected() as client, client.ws_connect("/ws") as socket:
        first = await send(socket, "reset", {"seed": 3, "episode_id": "mine"})
        last = await send(socket, "step", {"content": "No."})
        state = await send(socket, "state")
    shown = {"messages": task.messages(), "tools": [tool.definition() for tool in task.tools]}
    assert first == {"observation": shown, "reward": None, "done": False}
    assert last == {"observation": {"messages": [], "label": "wrong_state"}, "reward": 0, "done": True}
    assert state == {"episode_id": "mine", "step_count": 1, "arm": "hops:h1", "seed": 3}


@in_a_loop
async def test_it_holds_a_thousand_episodes_at_once():
    turns = generate(MIX.arms[0], 1).reference_turns
    async with connected() as client:
        sockets = await asyncio.gather(*(client.ws_connect("/ws") for _ in range(1000)))
        played = await asyncio.gather(*(play(socket, 1, turns) for socket in sockets))
        await asyncio.gather(*(socket.close() for socket in sockets))
    assert [sent[-1]["reward"] for sent in played] == [1] * 1000


@in_a_loop
async def test_a_full_server_says_so_until_an_abandoned_session_is_freed():
    async with connected(most_sessions=1, idle_seconds=0.5) as client:
        abandoned = await client.ws_connect("/ws", heartbeat=0.2)
        await send(abandoned, "reset")
        assert (await (await client.ws_connect("/ws")).receive_json())["data"]["code"] == "CAPACITY_REACHED"
        assert "freed" in (await abandoned.receive_json())["data"]["message"]
        await abandoned.close()
        async with client.ws_connect("/ws") as socket:
            assert (await send(socket, "state"))["step_count"] == 0


@in_a_loop
async def test_a_bad_message_gets_an_error_and_leaves_the_episode_as_it_was():
    async with connected() as client, client.ws_connect("/ws") as socket:
        assert "call reset" in (await send(socket, "step", {"content": "Hello."}))["message"]
        await send(socket, "reset", {"seed": 2})
        for type, data, said in [
            ("step", {"message": "Hello."}, "assistant message"),
            ("step", {"tool_calls": [1]}, "function"),
            ("step", {"content": "Hello.", "finish_reason": 1}, "str"),
            ("reset", {"seed": -1}, "a seed is"),
            ("reset", {"sed": 1}, "sed"),
            ("dance", {}, "send reset"),
        ]:
            assert said in (await send(socket, type, data))["message"]
        await socket.send_str("{")
        assert (await socket.receive_json())["data"]["code"] == "INVALID_JSON"
        state = await send(socket, "state")
        assert (state["seed"], state["step_count"]) == (2, 0)
        with pytest.raises(aiohttp.WSServerHandshakeError):
            await client.ws_connect("/ws", origin="http://localhost")


@in_a_loop
async def test_a_curriculum_moves_and_a_group_keeps_its_task():
    curriculum = Curriculum(["depth"])
    async with connected(curriculum) as client, client.ws_connect("/ws") as socket:
        first = await send(socket, "reset", {"seed": 0})
        for seed in range(1, 61):
            await send(socket, "reset", {"seed": seed})
            task = generate((await send(socket, "state"))["arm"], seed, world="records", split="train")
            assert (await play(socket, seed, task.reference_turns))[-1]["reward"] == 1
        assert min(curriculum.levels["depth"]) > 2
        assert await send(socket, "reset", {"seed": 0}) == first


def test_the_command_listens_on_loopback_and_keeps_its_curriculum(tmp_path):
    async def reset(url):
        async with aiohttp.ClientSession(url) as client, client.ws_connect("/ws") as socket:
            assert await (await client.get("/health")).json() == {"status": "healthy"}
            return await send(socket, "reset")

    words = ["serve", "--openenv", "--port", "0", "--curriculum", "depth", "--curriculum-file", "state.json"]
    for seed in (1, 2):
        command = [sys.executable, "-m", "poisson_tasks", *words]
        with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().split()[3].rstrip(".")
                assert url.startswith("http://127.0.0.1:")
                messages = asyncio.run(reset(url))["observation"]["messages"]
            finally:
                server.terminate()
        assert server.returncode == 0
        assert messages == Curriculum(["depth"]).sample(seed).messages()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--port", "1"], "--port needs --openenv"),
        (["--openenv", "--seeds", "1"], "its client gives the seeds"),
        (["--openenv", "--curriculum", "hopz"], "did you mean hops?"),
        (["--openenv", "--curriculum", "hops", "--arm", "hops:h1"], "takes the place of"),
        (["--openenv", "--curriculum", "hops", "--curriculum-file", "mine.txt"], "mine.txt cannot"),
    ],
)
def test_what_cannot_be_served_gets_one_line(cli, words, said):
    Path("mine.txt").write_text("mine")
    result = cli("serve", *words)
    assert result.exit_code and result.stderr.count("\n") == 1 and said in result.stderr
    assert Path("mine.txt").read_text() == "mine"
