"""The curriculum, on simulated learners."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from checks.curriculum_simulation import LEARNERS, mixed_shares
from poisson_tasks import Refusal
from poisson_tasks.arms import arm_from_id
from poisson_tasks.tasks import Curriculum, generate


def train(curriculum, passes_up_to, groups):
    for _ in range(groups):
        task = curriculum.sample()
        curriculum.update(task, [arm_from_id(task.arm_id).level <= passes_up_to] * 8)


@pytest.mark.parametrize("learner", ["weak", "learning"])
def test_it_gives_twice_as_many_mixed_groups_as_an_even_mix(learner):
    followed, even = mixed_shares(LEARNERS[learner], groups=250, seed=1)
    assert followed >= 2 * even > 0


def test_it_goes_past_the_standard_levels_and_comes_back_when_the_policy_forgets():
    curriculum = Curriculum(["depth"])
    train(curriculum, 11, 40)
    assert 8 < max(curriculum.levels["depth"]) < 30 and min(curriculum.levels["depth"]) <= 11
    train(curriculum, 2, 60)
    assert {2, 3} <= set(curriculum.levels["depth"])


def test_it_stops_at_what_the_world_can_build_or_at_the_highest_level_asked_for():
    curriculum = Curriculum(["landed", "depth"], highest={"depth": 4})
    train(curriculum, 1000, 60)
    assert curriculum.levels == {"landed": [1, 2], "depth": [3, 4]}


def test_by_default_its_tasks_are_the_recommended_worlds_on_the_train_split():
    tasks = [Curriculum(["depth"]).sample(), Curriculum().sample(np.int64(7))]
    assert {(task.world.partition(":")[0], task.split) for task in tasks} == {("records", "train")}
    assert Curriculum(["rule"]).sample().world == "ledger"


def test_a_restored_or_pickled_curriculum_goes_on_as_the_first_does():
    first, restored = Curriculum(["depth", "landed"]), Curriculum(["depth", "landed"])
    train(first, 4, 30)
    restored.load_state_dict(json.loads(json.dumps(first.state_dict())))
    copies = [first, restored, pickle.loads(pickle.dumps(first))]
    for curriculum in copies:
        train(curriculum, 8, 10)
    assert len({(json.dumps(each.state_dict()), each.sample().task_id) for each in copies}) == 1


def test_workers_share_it_and_may_send_back_just_an_arms_id():
    curriculum = Curriculum(["depth"], world="ledger", highest={"depth": 8})

    def work(_):
        task = curriculum.sample()
        curriculum.update(task.arm_id, np.ones(8))
        return task.seed

    with ThreadPoolExecutor(4) as workers:
        assert sorted(workers.map(work, range(80))) == list(range(1, 81))
    assert max(curriculum.levels["depth"]) == 8


@pytest.mark.parametrize(
    ("misuse", "said"),
    [
        (lambda c: Curriculum([]), "at least one dial"),
        (lambda c: Curriculum(["hops"], world="ledger"), "--world records"),
        (lambda c: Curriculum(["hops"], highest={"depth": 3}), "not among the dials"),
        (lambda c: c.update(generate("depth:d1", 1), [1]), "not a dial of this curriculum"),
        (lambda c: c.update("hops:h0", []), "from 0 to 1"),
        (lambda c: c.update("hops:h0", [float("nan")]), "from 0 to 1"),
        (lambda c: c.update("hops:h0", 1), "from 0 to 1"),
        (lambda c: c.load_state_dict({}), "not a curriculum's state"),
        (lambda c: c.load_state_dict(Curriculum(["depth"]).state_dict()), "of the dials depth"),
    ],
)
def test_misuse_is_refused(misuse, said):
    with pytest.raises(Refusal, match=said):
        misuse(Curriculum(["hops"]))
