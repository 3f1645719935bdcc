"""The verdict that the runner gives as an episode ends is the one that its stored transcript earns."""

import pytest

from poisson_tasks.runs import Settings, run


@pytest.mark.parametrize("arms", [["depth:d3", "faults:f2", "landed:x2"], ["hops:h1"]])
@pytest.mark.parametrize("strictness", ["strict", "leaky"])
def test_the_runners_verdict_is_that_of_a_replay(arms, strictness):
    measure = {"arms": arms, "tasks_per_level": 40, "strictness": strictness}
    settings = Settings().changed(
        model={"provider": "scripted"}, measure=measure, limits={"max_model_calls": 6}
    )
    live = {}
    folder = run(settings, watch=lambda episode, task, verdict: live.update({episode.key: verdict})).folder
    assert live == {episode.key: episode.judge(folder.task(episode)) for episode in folder}
    assert len({verdict.strict_label for verdict in live.values()}) > 2
