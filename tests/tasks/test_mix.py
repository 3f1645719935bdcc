"""Mixes, and that no script which leaves the request unread earns much on the recommended one."""

import json
from collections import Counter
from statistics import fmean

import numpy as np
import pytest

from poisson_tasks import Refusal
from poisson_tasks.tasks import Call, Mix, Rollout, Turn, generate, reward
from poisson_tasks.tasks.mix import recommendation

MOST_THAT_A_SHORTCUT_EARNS = 0.15
MIX = Mix.recommended()


@pytest.fixture(scope="module")
def tasks():
    return [MIX.task(seed) for seed in range(1, 301)]


def rows_in(answer):
    """The records of an answer, in whatever envelope."""
    if isinstance(answer, list):
        return [row for row in answer if isinstance(row, dict)]
    parts = answer.values() if isinstance(answer, dict) else ()
    return [row for part in parts for row in rows_in(part)]


class Script:
    """Plays with the tools and their answers. It is told what each tool does, and never the request."""

    def __init__(self, task):
        self.rollout = Rollout(task, 1000)
        self._tools = [tool for tool in task.tools if tool.operation and not tool.operation.copy]
        self._keys = {name: entity.key for name, entity in task.store.entities.items()}
        self.writers = [tool for tool in self._tools if tool.writes]

    def call(self, name, arguments):
        """The answer, once the call has been repeated for as long as its service is unavailable."""
        answer = "unavailable"
        while "unavailable" in answer and not self.rollout.done:
            (answer,) = self.rollout.play(Turn("", (Call(name, arguments),))).answers
        return answer

    def listed(self, entity):
        """The ids on the first page of an entity's listing."""
        listings = [t for t in self._tools if (t.operation.verb, t.operation.entity) == ("list", entity)]
        answer = self.call(listings[0].name, {}) if listings else ""
        start = min((place for place in map(answer.find, "[{") if place >= 0), default=None)
        rows = [] if start is None else rows_in(json.JSONDecoder().raw_decode(answer, start)[0])
        return [row[self._keys[entity]] for row in rows if self._keys[entity] in row]

    def write(self, tool, place):
        """Call a write on the row at `place`, with the first value that fits each other argument."""
        ids = self.listed(tool.operation.entity)
        # An earlier write may have shortened the listing.
        subject = {tool.operation.key: ids[place % len(ids)]} if ids and tool.operation.key else {}
        self.call(tool.name, any_value(tool.parameters) | subject)

    def earned(self):
        while not self.rollout.done:
            self.rollout.play(Turn("Done."))
        return reward(self.rollout.verdict())


def any_value(schema):
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("type") == "object":
        return {name: any_value(schema["properties"][name]) for name in schema.get("required", ())}
    return {"integer": 1, "number": 1, "boolean": True, "array": []}.get(str(schema.get("type")), "x")


def do_nothing(script, task):
    pass


def knowing_all_but_the_row(place):
    """Far more than a script could know: the right writes and values, on the row at `place`."""

    def shortcut(script, task):
        operations = {tool.name: tool.operation for tool in script.writers}
        for name, arguments in (step.call for step in task.goal if step.tool in operations):
            key, ids = operations[name].key, script.listed(operations[name].entity)
            script.call(name, arguments | {key: ids[place]} if key and ids else {})

    return shortcut


def first_row(script, task):
    script.write(script.writers[0], 0)


def last_row(script, task):
    script.write(script.writers[0], -1)


def every_write(script, task):
    for tool in script.writers:
        script.write(tool, 0)


def the_whole_ladder(script, task):
    """Every write on every row, twice over, so that whatever one write opens is taken too."""
    for tool in script.writers * 2:
        for place in range(len(script.listed(tool.operation.entity)) or 1):
            if not script.rollout.has_failed:
                script.write(tool, place)


def another_tasks_calls(script, task):
    for call in MIX.task(task.seed + 1).reference_calls:
        script.call(*call)


SHORTCUTS = {
    each.__name__: each
    for each in (do_nothing, first_row, last_row, every_write, the_whole_ladder, another_tasks_calls)
} | {
    "right write, first row": knowing_all_but_the_row(0),
    "right write, last row": knowing_all_but_the_row(-1),
}


def mean_reward(shortcut, tasks):
    scripts = [Script(task) for task in tasks]
    for script, task in zip(scripts, tasks, strict=True):
        shortcut(script, task)
    return fmean(script.earned() for script in scripts)


@pytest.mark.parametrize("name", SHORTCUTS)
def test_a_script_that_never_reads_the_request_earns_little(tasks, name):
    assert mean_reward(SHORTCUTS[name], tasks) <= MOST_THAT_A_SHORTCUT_EARNS


def test_those_scripts_find_rows_and_their_writes_take_effect(tasks):
    scripts = [Script(task) for task in tasks[:100]]
    for script, task in zip(scripts, tasks, strict=False):
        every_write(script, task)
    kinds = [{finding.kind for finding in script.rollout.verdict().findings} for script in scripts]
    assert sum("collateral_mutation" in found for found in kinds) > 50


def test_the_recommended_mix_is_in_one_world_varies_its_levels_and_can_be_solved(tasks):
    assert {(task.world.partition(":")[0], task.split) for task in tasks} == {
        (recommendation().world, "train")
    }
    assert min(Counter(arm.knob for arm in MIX.arms).values()) >= 2
    for task in tasks:
        rollout = Rollout(task)
        for turn in task.reference_turns:
            rollout.play(turn)
        assert reward(rollout.verdict()) == 1


def test_an_arm_that_weighs_nothing_is_never_drawn():
    mix = Mix.parse(["depth:d1=0", "depth:d2", "depth:d3=0"])
    assert {mix.arm_for(seed).level for seed in range(200)} == {2}


@pytest.mark.parametrize("weight", ["0", "-1", "nan", "inf"])
def test_weights_that_draw_nothing_are_refused(weight):
    with pytest.raises(Refusal, match="from 0 up"):
        Mix.parse([f"depth:d1={weight}"])


def test_the_recommended_mix_can_be_one_term_among_others():
    mix = Mix.parse(["recommended=3", "hops:h0"])
    assert sum(mix.weights) == pytest.approx(4) and mix.weights[-1] == 1


def test_a_numpy_integer_is_a_seed():
    assert generate("depth:d1", np.int64(7)) == generate("depth:d1", 7)
    assert MIX.task(np.uint32(7)) == MIX.task(7)
