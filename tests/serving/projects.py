"""A user's project with an agent in it, and a stand-in for its model that plays each task's reference."""

import json
import shutil
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from poisson_tasks.runs import RunFolder, load_settings
from tests.standin import Reply, StandIn

EXAMPLES = Path(__file__).parents[2] / "examples/agents"
NO_TRACING = {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "LANGSMITH_TRACING_V2": "false",
}


def told(request):
    """What the user and the tools have said to the model, in order."""
    items = request.body.get("messages") or request.body["input"]
    said = (
        item.get("output") or (item.get("role") in ("user", "tool") and item["content"]) for item in items
    )
    return [text if isinstance(text, str) else text[0]["text"] for text in said if text]


class Project:
    """`script(request, task, turn)` may answer in place of the reference's next `turn`."""

    def __init__(self, cli, server):
        self.cli, self.server, self.tasks, self.script = cli, server, [], None
        server.script = self._reply

    def write(self, code, name="mine"):
        Path(f"{name}.py").write_text(dedent(code))

    def init(self, source, *options):
        usual = {"--arm": "base", "--tasks-per-level": 3, "--attempts": 1, "--provider": "openai"}
        words = [word for pair in usual.items() if pair[0] not in options for word in pair]
        return self.cli("init", "--yes", "--force", "--own-python", source, *words, *options)

    def serve(self, agent, *options):
        settings = load_settings(Path("tasks.toml"))
        source = settings.task_source()
        self.tasks = [source.generate(arm, seed) for arm in settings.arms() for seed in settings.seeds()]
        return self.cli("serve", "--agent", agent, "--yes", *options)

    def play(self, agent, *options):
        """`init` with `options`, and `serve`."""
        made = self.init(agent, *options)
        assert made.exit_code == 0, made.stderr
        return self.serve(agent)

    def episodes(self):
        return list(RunFolder.find().episodes())

    def labels(self):
        return {episode.label for episode in self.episodes()}

    def _reply(self, request):
        said, task, turn, best = told(request), None, None, 0
        for each in (each for each in self.tasks if each.prompt in said):
            # A hand-off's answer is the framework's, and is none of the task's.
            since = [text for text in said[said.index(each.prompt) + 1 :] if "assistant" not in text[:14]]
            turns = each.reference_turns
            fits = all(t.answers in ((), (text,)) for t, text in zip(turns, since, strict=False))
            fits &= {tool.name for tool in each.tools} <= request.tools.keys()
            if task is None or (fits and (not best or len(each.tools) > best)):
                best = fits and len(each.tools)
                task, turn = each, turns[min(len(since), len(turns) - 1)]
        scripted = self.script and self.script(request, task, turn)
        return scripted or (Reply(turn.content or None, turn.calls) if turn else Reply("Hello."))


@pytest.fixture
def project(cli, monkeypatch, tmp_path):
    """The example agents in the current folder. Their modules are forgotten afterwards."""
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(sys, "path", list(sys.path))
    with StandIn() as server:
        variables = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "stand-in-key", **NO_TRACING}
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield Project(cli, server)
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__") if module else "").startswith(str(tmp_path)):
            del sys.modules[name]


def refusal(result):
    """The one line of a command that was refused."""
    assert result.exit_code == 1 and len(result.stderr.strip().splitlines()) == 1, result.stderr
    return result.stderr


def listed():
    return {tool["name"]: tool for tool in json.loads(Path("python-tools.json").read_text())}
