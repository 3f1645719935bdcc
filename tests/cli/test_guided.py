"""The guided session, in tmux at 80 columns."""

import json
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.standin import StandIn

pytestmark = pytest.mark.terminal


class Terminal:
    def __init__(self, folder):
        self.folder = folder / "project"
        self.folder.mkdir()
        self._tmux = ["tmux", "-S", str(folder / "tmux"), "-f", "/dev/null"]

    def tmux(self, *words):
        return subprocess.run([*self._tmux, *words], capture_output=True, text=True).stdout

    def start(self):
        command = f"trap : INT; {shlex.quote(sys.executable)} -m poisson_tasks; echo exit $?; sleep 600"
        self.tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", str(self.folder), "sh", "-c", command)

    def wait_for(self, text):
        """The whole scrollback, once `text` is among the last lines."""
        for _ in range(600):
            screen = self.tmux("capture-pane", "-p", "-J", "-S", "-").rstrip()
            if text in "\n".join(screen.splitlines()[-14:]):
                return screen
            time.sleep(0.1)
        raise AssertionError(f"never saw {text!r} in:\n{screen}")

    def choose(self, title):
        for _ in range(12):
            pointed = self.wait_for(title).rpartition("\u00bb")[2].partition("\n")[0]
            if title in pointed:
                return self.tmux("send-keys", "Enter")
            self.tmux("send-keys", "Down")
            time.sleep(0.15)
        raise AssertionError(f"could not reach {title!r}")

    def answer(self, question, text):
        self.wait_for(question)
        self.tmux("send-keys", text, "Enter")


@pytest.fixture
def terminal(tmp_path_factory):
    terminal = Terminal(tmp_path_factory.mktemp("t"))
    yield terminal
    terminal.tmux("kill-server")


def test_from_an_empty_folder_to_a_card_and_on(terminal):
    with StandIn() as server:
        terminal.start()
        terminal.choose("built-in tasks")
        terminal.choose("Chat Completions")
        terminal.answer("base URL", server.url)
        terminal.wait_for("Which model?")
        terminal.tmux("send-keys", "Enter")
        terminal.choose("first-look")
        screen = terminal.wait_for("Run it?")
        assert sum(line.startswith("? ") for line in screen.splitlines()) <= 5
        assert all(f"$ poisson-tasks {verb}" in screen for verb in ("init --yes", "generate --show", "run"))
        assert not server.requests

        terminal.answer("Run it?", "y")
        assert "30 of 30 episodes passed" in terminal.wait_for("harder dials")
        terminal.choose("web page")
        terminal.wait_for("$ poisson-tasks card")
        time.sleep(1.5)
        terminal.choose("Quit")
        terminal.wait_for("exit 0")
    assert (terminal.folder / "card.html").exists()


def test_on_own_tools(terminal):
    terminal.start()
    terminal.choose("my own tools")
    terminal.answer("Which file", str(Path(__file__).parents[2] / "LICENSE"))
    terminal.wait_for("error: ")
    terminal.answer("Which file", str(Path(__file__).parents[2] / "examples/shop.yaml"))
    terminal.choose("A script")
    terminal.answer("Which model? [noisy]", "reference")
    terminal.answer("Run it?", "y")
    terminal.choose("Quit")
    terminal.wait_for("exit 0")
    (manifest,) = terminal.folder.glob("runs/*/run.json")
    assert json.loads(manifest.read_text())["tool_set"]
    assert json.loads(manifest.read_text())["model"] == "reference"


def test_ctrl_d_at_a_question_leaves_as_ctrl_c_does(terminal):
    terminal.start()
    terminal.choose("my own tools")
    terminal.wait_for("Which file")
    terminal.tmux("send-keys", "C-d")
    terminal.wait_for("exit 130")


def test_the_last_card_stays_in_reach_when_a_harder_plan_is_declined(terminal):
    (terminal.folder / "tasks.toml").write_text('[model]\nprovider = "scripted"\nname = "reference"\n')
    terminal.start()
    terminal.choose("See the plan")
    terminal.answer("Run it?", "y")
    terminal.choose("harder dials")
    terminal.answer("Run it?", "n")
    terminal.choose("card of the last run")
    terminal.wait_for("real backend")


@pytest.mark.parametrize("answers", [[], ["built-in tasks"], ["built-in tasks", "A script"]])
def test_ctrl_c_at_a_question_exits_130_and_writes_nothing(terminal, answers):
    terminal.start()
    for title in answers:
        terminal.choose(title)
    terminal.wait_for(["What do you want", "Where does", "Which model?"][len(answers)])
    terminal.tmux("send-keys", "C-c")
    terminal.wait_for("exit 130")
    assert list(terminal.folder.iterdir()) == []


def test_with_settings_it_reports_the_status(terminal):
    (terminal.folder / "tasks.toml").write_text('[model]\nprovider = "scripted"\nname = "noisy"\n')
    terminal.start()
    assert "noisy on 3 arms, not run yet" in terminal.wait_for("What next?")
    terminal.choose("See the plan")
    terminal.wait_for("Run it?")
    terminal.tmux("send-keys", "C-c")
    terminal.wait_for("exit 130")
    assert not (terminal.folder / "runs").exists()


def test_a_run_that_its_cap_stopped_can_be_finished(terminal):
    with StandIn() as server:
        model = f'[model]\nprovider = "vllm"\nname = "stand-in"\nbase_url = "{server.url}"\n'
        (terminal.folder / "tasks.toml").write_text(f"{model}[limits]\ntoken_cap = 30000\n")
        terminal.start()
        terminal.choose("See the plan and its cost")
        terminal.answer("Run it?", "y")
        terminal.wait_for("Resume the run")
        terminal.choose("higher cap")
        terminal.answer("Run it?", "y")
        terminal.wait_for("30 of 30 episodes passed")
