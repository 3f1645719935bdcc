import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.ray

GENERATE = [
    sys.executable,
    "-m",
    "poisson_tasks",
    "generate",
    "--split",
    "train",
    "--knob",
    "faults",
    "--count",
    "1500",
]


def test_a_cluster_of_two_workers_gives_the_same_tasks(tmp_path):
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    from ray.cluster_utils import Cluster

    cluster = Cluster(initialize_head=True, head_node_args={"num_cpus": 0, "include_dashboard": False})
    try:
        for _ in range(2):
            cluster.add_node(num_cpus=1)
        subprocess.run([*GENERATE, "--out", "ray", "--ray", cluster.address], cwd=tmp_path, check=True)
    finally:
        cluster.shutdown()
    subprocess.run([*GENERATE, "--out", "here", "--workers", "1"], cwd=tmp_path, check=True)
    there, here = (
        {path.name: path.read_bytes() for path in (tmp_path / out).iterdir()} for out in ("ray", "here")
    )
    assert len(here) == 4
    assert there == here
