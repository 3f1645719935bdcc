"""A stranger's reader, and what holds for every reader."""

import random
import runpy
import subprocess
import sys
import tomllib
from collections import Counter
from importlib import import_module
from pathlib import Path

import pytest

from poisson_tasks import Refusal, hookimpl
from poisson_tasks.own import ToolSource, load_toolset, read_tools
from poisson_tasks.registry import Registry
from poisson_tasks.tasks import generate, self_check
from tests.own.files import TEXT, api, function, json_of, obj, ref
from tests.sources.test_openapi import PET, parameter

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/plugins/reader"
LIBRARY = EXAMPLE / "library.json"


@pytest.fixture
def registry(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    modules = [*project["entry-points"]["poisson_tasks"].values(), "poisson_plugins.sources.openai"]
    return Registry(*map(import_module, modules))


def test_the_example_reader_is_chosen_by_shape_and_gives_tasks(registry):
    toolset = load_toolset(LIBRARY, registry=registry)
    assert toolset.format == "openrpc"
    task = generate("depth:d1,faults:f1", 1, tools=toolset)
    assert not list(self_check(task))
    assert task.reference_observations[0].startswith('{"jsonrpc":"2.0","error":')


def test_a_file_that_two_readers_claim_needs_its_format_named(registry):
    class Greedy(ToolSource):
        name = "greedy"

        def recognises(self, data):
            return True

        def read(self, document):
            return ()

        @hookimpl
        def poisson_tool_sources(self):
            return [self]

    registry.add(Greedy())
    with pytest.raises(Refusal, match="could be greedy or openrpc; say which with --own-format"):
        read_tools(LIBRARY, name="library", registry=registry)


def test_a_damaged_file_gives_a_result_or_a_refusal():
    fuzz = runpy.run_path(str(ROOT / "checks/fuzz_readers.py"))
    operation = {
        "parameters": [parameter("a")],
        "requestBody": json_of(ref("Pet")),
        "responses": {"200": json_of(PET)},
    }
    samples = [
        [function("add_pet", PET, response=PET), function("feed", obj("pet_id", pet_id=TEXT))],
        {"tools": [{"name": "a", "inputSchema": {"allOf": [PET, obj(b={"anyOf": [TEXT, PET]})]}}]},
        api({"/pets/{id}": {"post": operation}}, Pet=PET),
    ]
    dice = random.Random(1)
    outcomes = Counter(fuzz["outcome"](fuzz["damaged"](data, dice), "auto") for data in samples * 150)
    assert outcomes.keys() == {"openai", "mcp", "openapi", "refused"}


def test_the_readers_load_without_what_reading_needs():
    code = (
        "import sys; from poisson_plugins.sources import mcp, openai, openapi\n"
        "heavy = {'yaml', 'mcp', 'poisson_tasks.own.reading', 'poisson_plugins.worlds.own.world'}\n"
        "print(*sys.modules.keys() & heavy)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
