"""Workers are sent their source pickled, and users' own pools send tasks back so."""

import pickle

import pytest

from poisson_tasks.jsontext import encode
from poisson_tasks.own import read_tools
from poisson_tasks.tasks import TaskSource

SCHEMA = {"type": "object", "properties": {"subject": {"type": "string"}}, "required": ["subject"]}
TOOLS = [
    {"name": f"{verb}_ticket", "description": f"{verb} a ticket", "parameters": SCHEMA}
    for verb in ("open", "close")
]


@pytest.mark.parametrize("own", [False, True])
def test_pickling_changes_no_byte_of_a_task(own):
    source = TaskSource(read_tools(encode(TOOLS), name="desk").toolset if own else None)
    task = source.generate("faults:f1", 7)
    assert encode(pickle.loads(pickle.dumps(source)).generate("faults:f1", 7)) == encode(task)
    assert encode(pickle.loads(pickle.dumps(task))) == encode(task)
