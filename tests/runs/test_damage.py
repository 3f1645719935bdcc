"""A run whose files are lost or damaged keeps every episode."""

from pathlib import Path

import pytest

from poisson_tasks import Refusal
from poisson_tasks.cards import build_card
from poisson_tasks.runs import Settings, run
from poisson_tasks.search import Search, find
from poisson_tasks.settings.writing import settings_text
from tests.runs.support import settings_for
from tests.standin import StandIn

SCRIPTED = Settings().changed(model={"provider": "scripted"})
DAMAGE = {
    "deleted": lambda file: file.unlink(),
    "emptied": lambda file: file.write_bytes(b""),
    "halved": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
    "zeroed": lambda file: file.write_bytes(b"\0" * 20_000 + file.read_bytes()[20_000:]),
    "altered": lambda file: file.write_bytes(file.read_bytes().replace(b"ledger ", b"lodger ", 3)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_lost_tasks_are_made_again_and_no_model_is_called(cli, damage):
    with StandIn() as server:
        Path("tasks.toml").write_text(settings_text(settings := settings_for(server, tasks=4)))
        path = run(settings).folder.path
        episodes, card = (path / "episodes.jsonl").read_bytes(), build_card(path).to_json()
        DAMAGE[damage](path / "tasks.jsonl")
        assert "`poisson-tasks run`" in cli("card").stderr
        assert cli("run").exit_code == 0 and server.calls == 4 * 3
    assert ((path / "episodes.jsonl").read_bytes(), build_card(path).to_json()) == (episodes, card)


def test_a_search_makes_again_the_tasks_that_its_plan_never_held():
    found = find(SCRIPTED, Search("depth", levels=(1, 8)))
    (path,) = Path("runs").iterdir()
    episodes = (path / "episodes.jsonl").read_bytes()
    (path / "tasks.jsonl").unlink()
    assert find(SCRIPTED, Search("depth", levels=(1, 8))) == found
    assert (path / "episodes.jsonl").read_bytes() == episodes


def test_a_task_that_cannot_be_made_again_is_refused_and_its_episode_kept():
    folder = run(SCRIPTED).folder
    file, task_id = folder.path / "episodes.jsonl", next(iter(folder)).task_id
    file.write_text(episodes := file.read_text().replace(task_id, "0" * 64))
    (folder.path / "tasks.jsonl").unlink()
    with pytest.raises(Refusal, match="cannot be made again; restore the file"):
        run(SCRIPTED)
    assert file.read_text() == episodes


def test_an_episode_that_cannot_be_read_is_set_aside():
    path = run(SCRIPTED).folder.path
    first, *rest = (path / "episodes.jsonl").read_bytes().splitlines(keepends=True)
    (path / "episodes.jsonl").write_bytes(b"".join([b"x" + first, *rest]))
    assert run(SCRIPTED).kept == 29 and (path / "damaged.jsonl").read_bytes() == b"x" + first
