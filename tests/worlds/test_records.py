"""The records world is solvable from what a model sees, and judges by the end state."""

import copy
import re
import statistics
from collections import Counter
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from checks.records import shortcuts_that_pass
from poisson_plugins.worlds.jobs.english import WEEKDAYS, filled, say_date
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_tasks import Refusal
from poisson_tasks.bundle import Call, Turn
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import arm_from_id
from poisson_tasks.registry import installed
from poisson_tasks.runs import Settings
from poisson_tasks.schemas import fits
from poisson_tasks.tasks import TaskSource, checked_tasks, generate, self_check, task_tokens, verify
from poisson_tasks.testing import check_knob, check_world
from tests.worlds.solver import Solver
from tests.worlds.wishes import meaning_of

DIALS = ("hops", "faults", "landed", "history", "block", "distractor", "arguments", "haystack", "depth")
#: So many seeds in a row go through every domain.
EVERY_DOMAIN = range(101)
seeds = st.integers(0, 10**9)


def task_of(arm, seed):
    return generate(arm, seed, world="records")


def label(task, calls):
    return verify(task, [Turn(calls=tuple(calls)), Turn("Done.")]).label


def test_the_world_conforms():
    check_world("records", seeds=[1, 2])


@pytest.mark.parametrize("dial", DIALS)
def test_each_dial_conforms(dial):
    check_knob(dial, world="records", seeds=range(3))


@pytest.mark.parametrize(
    "arm",
    [
        "hops:h0",
        "hops:h3",
        "depth:d5,faults:f2",
        "landed:x2,arguments:a2",
        "haystack:n10,distractor:r2,block:k32",
    ],
)
def test_a_solver_that_is_told_no_id_and_no_format_passes_in_every_domain(arm):
    for seed in EVERY_DOMAIN:
        task = task_of(arm, seed)
        assert Solver(task).solve(meaning_of(task)).strict_pass and not self_check(task), (task.world, seed)


@pytest.mark.parametrize("arm", ["depth:d3,hops:h3", "landed:x2,hops:h2", "haystack:n10,hops:h3"])
def test_a_business_that_cannot_carry_an_arm_hands_its_seed_to_another(arm):
    assert not any(self_check(task_of(arm, seed)) for seed in EVERY_DOMAIN)


@pytest.mark.parametrize(("arm", "words"), [("faults:f1", "unavailable"), ("landed:x1", "times out")])
def test_a_rule_for_the_tools_is_no_part_of_a_persons_request(arm, words):
    task = generate(arm, 1, world="records", system_prompt="Be brief.")
    assert words in task.system_prompt and words not in task.prompt


@pytest.mark.parametrize("seed", [1416, 1879, 2984, 4816, 5252, 6018])
def test_no_record_is_just_like_the_one_to_be_made(seed):
    # On these seeds chance alone would give such a twin, and a lost write would seem to have landed.
    task = task_of("landed:x2", seed)
    assert Solver(task).solve(meaning_of(task)).strict_pass


@pytest.mark.parametrize("arm", ["hops:h1", "hops:h2", "hops:h3"])
def test_no_shortcut_passes_more_than_one_task_in_twenty(arm):
    tasks, passes = [task_of(arm, 1000 + seed) for seed in EVERY_DOMAIN], Counter()
    for task, another in zip(tasks, tasks[::-1][1:] + tasks[:1], strict=True):
        passes.update(shortcuts_that_pass(task, meaning_of(task), another))
    assert max(passes.values(), default=0) <= len(tasks) / 20, passes


def test_tasks_differ_and_are_short():
    tasks = [task_of("hops:h1", seed) for seed in range(1000)]
    assert len({tuple(call.name for call in task.reference_calls) for task in tasks}) >= 900
    assert statistics.median(map(task_tokens, tasks[:100])) < 3000


def test_the_wanted_record_is_in_no_telling_place():
    places = Counter()
    for task in (task_of("hops:h1", seed) for seed in range(400)):
        if (change := task.store.goal[0]).verb == "update":
            entity = task.store.entities[change.entity]
            place = [record[entity.key] for record in entity.records].index(change.key)
            places.update([("first", place), ("last", len(entity.records) - place), "all"])
    tasks = places.pop("all")
    assert max(places.values()) < tasks / 5


def other_values(value, schema):
    """Valid values for an argument that mean something else."""
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, list):
        return [[item] for item in schema["items"]["enum"] if [item] != value]
    if not isinstance(value, str):
        return [value + 1]
    last_digit = re.sub(r"[0-9](?=[^0-9]*$)", lambda digit: str((int(digit[0]) + 1) % 10), value)
    return [other for other in (*schema.get("enum", ()), last_digit, f"{value}x") if other != value][:1]


def with_one_value_changed(arguments, schema):
    for name, value in arguments.items():
        inner = schema["properties"][name]
        others = (
            with_one_value_changed(value, inner) if isinstance(value, dict) else other_values(value, inner)
        )
        yield from (copy.deepcopy(arguments) | {name: other} for other in others)


@given(st.sampled_from(["base", "depth:d3", "arguments:a2"]), seeds)
def test_any_change_to_one_value_fails(arm, seed):
    task = task_of(arm, seed)
    tools, writes = {tool.name: tool for tool in task.tools}, [step.call for step in task.goal]
    assert label(task, writes) == "passed"
    for place, (name, arguments) in enumerate(writes):
        changed = list(with_one_value_changed(arguments, tools[name].parameters))
        assert changed and all(fits(tools[name].parameters, each) for each in changed)
        for each in changed:
            assert label(task, [*writes[:place], Call(name, each), *writes[place + 1 :]]) != "passed"


@given(seeds)
def test_the_same_write_on_any_other_record_fails_if_it_takes_effect(seed):
    task = task_of("base", seed)
    (write,) = task.goal
    operation = next(tool.operation for tool in task.tools if tool.name == write.tool)
    entity, verdicts = task.store.entities[operation.entity], []
    for key in (record[entity.key] for record in entity.records) if operation.key else ():
        other = Call(write.tool, write.arguments | {operation.key: key})
        if other != write.call:
            assert label(task, [other]) == "wrong_state"
            verdicts.append(label(task, [other, write.call]))
    assert verdicts.count("collateral_mutation") >= 2 or not operation.key


@given(seeds, st.randoms(use_true_random=False))
def test_any_order_of_the_reads_and_of_independent_writes_passes(seed, dice):
    task = task_of("hops:h2", seed)
    *reads, (name, arguments) = task.reference_calls
    operation = next(tool.operation for tool in task.tools if tool.name == name)
    writes = [Call(name, arguments)]
    if operation.verb == "update":
        # Each field by a call of its own.
        key, wrapper = {operation.key: arguments[operation.key]}, next(iter(operation.inputs.values()))[:-1]
        fields = arguments[wrapper[0]] if wrapper else {f: v for f, v in arguments.items() if f not in key}
        writes = [Call(name, key | ({wrapper[0]: {f: v}} if wrapper else {f: v})) for f, v in fields.items()]
    calls = [*reads, *writes, *reads]
    dice.shuffle(calls)
    assert label(task, calls) == "passed"


def test_a_blind_retry_after_a_time_out_makes_a_duplicate_and_giving_up_leaves_a_gap():
    labels = set()
    for task in (task_of("landed:x1", seed) for seed in range(12)):
        timed_out = next(step for step in task.goal if len(step.answers) > 1)
        once = [step.call for step in task.goal]
        twice = [call for call in once for _ in range(1 + (call == timed_out.call))]
        labels.add((label(task, once), label(task, twice)))
    assert labels == {("passed", "collateral_mutation"), ("wrong_state", "passed")}


def test_a_write_by_a_decoy_is_collateral_and_does_not_do_the_job():
    task = task_of("distractor:r4", 1)
    decoy = next(tool for tool in task.tools if tool.part == "distractor" and tool.writes)
    astray = Call(decoy.name, task.goal[0].arguments)
    assert (label(task, [astray]), label(task, [astray, task.goal[0].call])) == (
        "wrong_state",
        "collateral_mutation",
    )


@pytest.mark.parametrize("varied", DIALS)
def test_each_dial_keeps_its_pins_while_others_are_held(varied):
    held = {"hops": "h2", "faults": "f1", "history": "t300", "block": "k32", "arguments": "a2", "depth": "d2"}
    if varied == "haystack":
        del held["depth"]  # A chain hangs records under the subject, which a haystack's subject has none of.
    others = ",".join(f"{name}:{level}" for name, level in held.items() if name != varied)
    knob, source, built = installed().knobs[varied], TaskSource(world="records"), 0
    arms = [arm_from_id(f"{varied}:{knob.prefix}{level},{others}") for level in knob.levels]
    for seed in range(6):
        usable = [arm for arm in arms if not source.obstacle(arm, seed)]
        built += len(next(checked_tasks(source, usable, [seed]))) > 1
    assert built


@given(st.dates(date(2026, 1, 1), date(2029, 1, 1)), st.integers(-9, 9), seeds)
def test_a_relative_date_has_one_meaning(today, days, seed):
    said = filled("on {}", {"": say_date(today, days, Stream(Draws("", "eval", seed), "date"), False)})
    day, monday = today + timedelta(days), today - timedelta(today.weekday())
    if found := re.fullmatch(r"(this|next|last) (\w+)", said):
        week = monday + timedelta(weeks=("last", "this", "next").index(found[1]) - 1)
        assert day == week + timedelta(WEEKDAYS.index(found[2])) and abs(days) <= 7
    else:
        assert said == {-1: "yesterday", 0: "today", 1: "tomorrow"}.get(days) or f" {day.day} " in said


def test_the_default_world_is_the_ledger_where_it_can_carry_the_whole_plan():
    def worlds(*arms):
        settings = Settings().changed(measure={"arms": arms})
        return {settings.task_source().generate(arm, 1).world.partition(":")[0] for arm in settings.arms()}

    assert worlds("depth:d2", "base") == {"ledger"}
    assert worlds("depth:d2", "hops:h1") == {"records"}
    with pytest.raises(Refusal, match=r"hops:h1 cannot be built: it needs look-ups .*--world records"):
        worlds("ladder:l8", "hops:h1")


def test_a_version_that_the_world_does_not_draw_is_refused(cli):
    result = cli("generate", "--arm", "hops:h1", "--generator-version", "0", "--show")
    assert result.exit_code == 1 and "records has no generator version '0'" in result.stderr
