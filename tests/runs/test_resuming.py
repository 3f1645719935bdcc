"""However a run ends, each finished episode is kept exactly once."""

import asyncio
import random
import resource
import signal
import subprocess
import sys
import threading
from contextlib import asynccontextmanager
from pathlib import Path
from zlib import crc32

import pytest

from poisson_tasks import Refusal
from poisson_tasks.cards import build_card
from poisson_tasks.runs import Job, Played, Player, RunFolder, Settings, Stop, make_plan, open_run, run
from poisson_tasks.settings.writing import settings_text
from tests.runs.support import held_until, settings_for, stored
from tests.standin import Raw, Reply, StandIn, error

SCRIPTED = Settings().changed(model={"provider": "scripted"})


def start(settings, limit=None):
    """`run --yes` in a process of its own, under a resource limit."""
    Path("tasks.toml").write_text(settings_text(settings))
    command = [sys.executable, "-m", "poisson_tasks", "run", "--yes", "--run", "r"]
    limited = limit and (lambda: resource.setrlimit(*limit))
    return subprocess.Popen(command, stdout=-1, stderr=-1, text=True, preexec_fn=limited)


def test_episodes_go_seed_by_seed_across_arms():
    order = [(e.seed, e.attempt, e.arm) for e in run(SCRIPTED.changed(measure={"attempts": 2})).folder]
    assert order == sorted(order) and len(order) == 60


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_redoes_only_the_calls_in_flight(ending):
    reached = threading.Event()

    async def script(request):
        if request.number > 50:
            reached.set()
            await asyncio.sleep(30)

    with StandIn(script) as server:
        settings = settings_for(server, tasks=40, concurrency=4)
        process = start(settings)
        assert reached.wait(60)
        process.send_signal(ending)
        process.communicate()
        kept, server.script = stored(Path("runs/r")), None
        assert process.returncode == (130 if ending == signal.SIGINT else -9)
        assert len(kept) >= 10 and RunFolder("runs/r").spent().tokens > server.tokens
        outcome = run(settings, "r")
    assert outcome.complete and outcome.kept == len(kept) and server.calls <= 40 * 3 + 4
    assert sorted(stored(outcome.folder.path).values()) == [1] * 40


def test_a_full_disk_stops_the_run_and_loses_nothing():
    process = start(SCRIPTED, (resource.RLIMIT_FSIZE, (100_000, 100_000)))
    assert "cannot write to runs/r" in process.communicate()[1] and process.returncode == 3
    outcome = run(SCRIPTED, "r")
    assert outcome.kept > 3 and stored(outcome.folder.path) == stored(run(SCRIPTED, "clean").folder.path)
    assert build_card(outcome.folder).complete


@pytest.mark.parametrize("limits", [(256, 256), (256, 4096)])
def test_512_at_once_under_a_low_limit_on_open_files(limits):
    together = 257 if limits[1] > 256 else 101
    with StandIn(held_until(together), record=False) as server:
        settings = settings_for(server, ["depth:d1"], 512, concurrency=512, retries=0, token_cap=10**8)
        process = start(settings, (resource.RLIMIT_NOFILE, limits))
        assert "512 of 512 episodes scored" in process.communicate()[0]
    assert server.most_at_once >= together


@pytest.mark.parametrize(
    ("file", "lost", "kept"),
    [("episodes.jsonl", 1, 30), ("episodes.jsonl", 40, 29), ("tasks.jsonl", 1, 30), ("tasks.jsonl", 40, 30)],
)
def test_a_torn_last_line_is_made_good(file, lost, kept):
    path = run(SCRIPTED).folder.path
    before = stored(path)
    (path / file).write_bytes((path / file).read_bytes()[:-lost])
    outcome = run(SCRIPTED)
    assert (outcome.kept, stored(path)) == (kept, before)
    assert build_card(outcome.folder).complete


def test_after_mixed_failures_and_resuming_the_rates_equal_a_clean_runs():
    faults = [
        error(500),
        error(429),
        error(400),
        error(200),
        Raw({"choices": []}),
        Raw("<"),
        Raw(hang_up=True),
    ]
    chance = random.Random(5)

    def fallible(request):
        return Reply("I give up.") if crc32(f"{request.prompt}{request.answers}".encode()) % 7 == 0 else None

    def flaky(request):
        return chance.choice(faults) if chance.random() < 0.2 else fallible(request)

    with StandIn(fallible) as server:
        settings = settings_for(server, ["depth:d1", "depth:d3"], 40, retries=1)
        clean, server.script = run(settings, "clean"), flaky
        outcomes = [run(settings, "flaky")]
        while not outcomes[-1].complete:
            outcomes.append(run(settings, "flaky"))
    assert outcomes[0].failed and stored(outcomes[-1].folder.path) == stored(clean.folder.path)
    rates = [[arm.strict for arm in build_card(each.folder).arms] for each in (clean, outcomes[-1])]
    assert rates[0] == rates[1] and 0 < rates[0][1].rate < 1


def test_a_streak_of_failures_stops_the_run():
    with StandIn(lambda request: error(500, "out of memory")) as server:
        outcome = run(settings_for(server, tasks=100, concurrency=1, retries=0))
    assert "8 episodes in a row failed: HTTP 500: out of memory" in outcome.stopped and server.calls == 8


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"model": {"name": "reference"}}, "model"),
        ({"measure": {"attempts": 2}}, "attempts"),
        ({"tasks": {"salt": "pepper"}}, "salt_id"),
        ({"limits": {"max_model_calls": 20}}, "max_model_calls"),
    ],
)
def test_changed_settings_never_mix_into_an_old_run(change, named):
    old = run(SCRIPTED).folder.path
    with pytest.raises(Refusal, match=named):
        run(SCRIPTED.changed(**change), old.name)
    new = run(SCRIPTED.changed(**change))
    assert new.folder.path != old and new.kept == 0
    assert RunFolder.find().path == new.folder.path


def test_again_never_overwrites_and_the_latest_is_resumed():
    paths = [run(SCRIPTED, name, again=True).folder.path for name in (None, None, "mine", "mine")]
    assert len(set(paths)) == 4 and paths[3].name == "mine-2"
    assert run(SCRIPTED.changed(limits={"concurrency": 3})).folder.path == paths[3]


@pytest.mark.parametrize("name", ["../up", "a/b", "", ".hidden"])
def test_a_runs_name_stays_inside_the_runs_folder(name):
    with pytest.raises(Refusal, match="cannot name a run"):
        run(SCRIPTED, name)


def test_a_second_runner_is_refused_and_run_works_inside_a_running_loop():
    async def notebook():
        async with open_run(make_plan(SCRIPTED)):
            with pytest.raises(Refusal, match="another process"):
                run(SCRIPTED)
        return run(SCRIPTED)

    assert asyncio.run(notebook()).complete


def test_a_caller_may_choose_its_own_jobs_and_player():
    played = []

    async def play(bundle, job):
        if job.seed == 99:
            raise Stop("enough")
        played.append(job.seed)
        return Played(bundle.reference_turns)

    @asynccontextmanager
    async def connect(plan):
        yield play

    plan = make_plan(Settings(), player=Player("agent", "mine", connect), purpose="search")
    jobs = [Job(plan.manifest.specs[0], seed) for seed in (1, 500, 501, 99)]

    async def search(count):
        async with open_run(plan) as opened:
            await opened.play(jobs[:count])
            return [opened.label(job) for job in jobs]

    assert asyncio.run(search(2)) == ["passed", "passed", None, None]
    with pytest.raises(Stop, match="enough"):
        asyncio.run(search(4))
    assert played == [1, 500, 501]
    with pytest.raises(Refusal, match="there is no run"):
        RunFolder.find()


def test_a_watcher_sees_each_new_episode_as_it_is_stored():
    seen = []
    with StandIn() as server:
        kept = run(settings_for(server, tasks=9, token_cap=20_000)).finished
        folder = run(settings_for(server, tasks=9), watch=lambda *judged: seen.append(judged)).folder
    new = list(folder)[kept:]
    assert 0 < len(new) < 9
    assert seen == [(episode, folder.task(episode), episode.judge(folder.task(episode))) for episode in new]
