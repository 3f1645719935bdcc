"""One task on standard input and output."""

import asyncio
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from poisson_tasks.tasks import generate

SERVE = [sys.executable, "-m", "poisson_tasks", "serve"]
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def test_the_sdks_client_solves_a_served_task(tmp_path):
    arm = "faults:f2,history:t300"
    task = generate(arm, 2)
    words = [*SERVE[1:], "--arm", arm, "--task", "2", "--out", "verdict.json"]

    async def solve(errors):
        server = StdioServerParameters(command=sys.executable, args=words, cwd=tmp_path)
        async with Client(stdio_client(server, errors)) as client:
            assert task.prompt in client.instructions
            messages = (await client.get_prompt("task")).messages
            assert [messages[0].content.text, messages[-1].content.text] == [
                task.history[0].request,
                task.prompt,
            ]
            tools = [(t.name, t.description, t.input_schema) for t in (await client.list_tools()).tools]
            assert tools == [(t.name, t.description, t.parameters) for t in task.tools]
            return [await client.call_tool(*call) for call in task.reference_calls]

    with (tmp_path / "errors").open("w") as errors:
        results = asyncio.run(solve(errors))
    assert tuple(result.content[0].text for result in results) == task.reference_observations
    assert sum(result.is_error for result in results) == 2
    assert (tmp_path / "errors").read_text().startswith("passed: ")
    verdict = json.loads((tmp_path / "verdict.json").read_text())
    assert (verdict["label"], verdict["task_id"], len(verdict["turns"])) == ("passed", task.task_id, 4)


@pytest.mark.parametrize(("leave", "code"), [("close", 4), ("terminate", 128 + signal.SIGTERM)])
def test_the_verdict_is_reported_however_the_client_leaves(tmp_path, leave, code):
    name, arguments = generate("depth:d3", 1).reference_calls[0]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [*SERVE, "--arm", "depth:d3", "--json"], cwd=tmp_path, text=True, **pipes
    ) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline()) if "id" in message else None

        send(id=1, method="initialize", params=HELLO)
        send(method="notifications/initialized")
        answer = send(id=2, method="tools/call", params={"name": name, "arguments": arguments})
        assert not answer["result"]["isError"]
        server.stdin.close() if leave == "close" else server.terminate()
        assert (server.stdout.read(), server.wait()) == ("", code)
        verdict = json.loads(server.stderr.read())
    assert (verdict["label"], verdict["calls"]) == ("wrong_state", 1)


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (["--knob", "depth"], 1, "one task is served at a time, not 5 arms"),
        (["--arm", "depth:d03"], 1, "write one as d3"),
        (["--arm", "depth:d3", "--yes"], 2, "need an agent"),
        (["--arm", "depth:d3", "--out", "verdict.json", "--", "true"], 2, "--out is for one served task"),
        (["--arm", "depth:d3", "--yes", "--", "python agent.py"], 1, "cannot run 'python agent.py'"),
    ],
)
def test_what_cannot_be_served_gets_one_line(cli, words, code, said):
    result = cli("serve", *words)
    assert (result.exit_code, result.stderr.count("\n")) == (code, 1)
    assert said in result.stderr
    assert not list(Path().iterdir())
