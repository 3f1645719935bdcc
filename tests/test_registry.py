from types import SimpleNamespace

import pytest

from poisson_plugins.knobs import depth, faults
from poisson_tasks import Refusal, hookimpl
from poisson_tasks.registry import Registry, installed
from poisson_tasks.tasks import generate


class Misspelt:
    @hookimpl
    def poisson_knob(self):
        return []


class Raises:
    @hookimpl
    def poisson_exporters(self):
        yield SimpleNamespace(name="half")
        raise RuntimeError("out of\nluck")


class Twin:
    @hookimpl
    def poisson_knobs(self):
        return [depth.Depth()]


def test_every_built_in_loads_by_entry_point():
    assert [plugin.problem for plugin in installed().plugins if plugin.problem] == []
    assert {"ledger", "own", "records"} <= set(installed().worlds) and "hops" in installed().knobs


def test_a_dial_works_without_the_others():
    registry = Registry(faults)
    assert generate("faults:f2", 1, registry=registry) == generate("faults:f2", 1)
    with pytest.raises(Refusal, match="no dial is called 'depth'"):
        generate("depth:d1", 1, registry=registry)


@pytest.mark.parametrize(
    ("plugin", "problem"),
    [
        (Misspelt(), "no hook is called poisson_knob; did you mean poisson_knobs?"),
        (Raises(), "RuntimeError: out of luck"),
        (SimpleNamespace(), "it implements no hook; mark one with @hookimpl"),
    ],
)
def test_a_broken_plugin_is_reported_and_the_rest_work(plugin, problem):
    registry = Registry(plugin, depth)
    assert [plugin.problem for plugin in registry.plugins] == [problem, None]
    assert (list(registry.knobs), list(registry.exporters)) == (["depth"], [])


def test_a_name_offered_twice_is_refused():
    registry = Registry(depth, faults, Twin())
    assert list(registry.knobs) == ["faults"]
    with pytest.raises(Refusal, match="both offer the dial 'depth'; uninstall one"):
        registry.knobs.need("depth")
