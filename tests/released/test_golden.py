"""A world's version stands for the bytes of its tasks. golden.json has a digest of 200 seeds for each arm.

A digest that moves is a new generator: raise that world's version, and give it an entry of its own.
"""

import json
from hashlib import sha256
from pathlib import Path

import pytest

from poisson_tasks.knobs import arm_from_id
from poisson_tasks.tasks import TaskSource
from tests.own.world.sets import ROOT, SHOP

GOLDEN = json.loads(Path(__file__).with_name("golden.json").read_text())
SEEDS = 200


def digest(world, arm):
    given = {"own": {"tools": SHOP}, "cases": {"tools": SHOP, "cases": ROOT / "examples" / "shop-cases.yaml"}}
    source = TaskSource(**given.get(world, {"world": world}))
    splits = [arm_from_id(arm, split=split) for split in ("eval", "train")]
    ids = [source.generate(splits[seed % 2], seed).task_id for seed in range(SEEDS)]
    return sha256("".join(ids).encode()).hexdigest()[:20]


@pytest.mark.parametrize("generator", GOLDEN)
def test_tasks_keep_their_ids(generator):
    world, _ = generator.split()
    assert {arm: digest(world, arm) for arm in GOLDEN[generator]} == GOLDEN[generator]
