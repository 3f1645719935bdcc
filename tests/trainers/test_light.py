"""The light install: the manual's own loop runs with no package but those that its recipe names."""

import importlib.util
import re

from poisson_tasks.registry import installed
from poisson_tasks.tasks import ChatTranscript, Curriculum, Mix, Rollout, generate, reward
from tests.trainers.manual import ROOT, recipe


def test_this_environment_was_made_by_the_manuals_recipe():
    light = re.search(r"^LIGHT = \((.*)\)", (ROOT / "noxfile.py").read_text(), re.MULTILINE)[1]
    assert f"pip install {' '.join(re.findall(r'[a-z-]+', light))}\n" in recipe("training.md", "--no-deps")
    assert not any(
        map(importlib.util.find_spec, ["aiohttp", "mcp", "numpy", "pydantic", "verifiers", "yaml"])
    )


def test_every_dial_is_generated_played_and_judged():
    assert not [plugin.name for plugin in installed().plugins if plugin.problem]
    tasks = [
        generate(f"{name}:{knob.prefix}{knob.levels[-1]}", 1) for name, knob in installed().knobs.items()
    ]
    for task in [*tasks, *map(Mix.recommended().task, range(100)), Curriculum().sample()]:
        rollout = Rollout(task)
        for turn in task.reference_turns:
            rollout.play(turn)
        assert reward(rollout.verdict()) == reward(ChatTranscript(rollout.messages).judge(task)) == 1
