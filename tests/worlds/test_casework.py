"""The five dials that shape a job on many records."""

import re
from itertools import pairwise

import pytest
from msgspec.structs import replace

from poisson_tasks import Refusal
from poisson_tasks.bundle import Call, Turn
from poisson_tasks.engine import verify
from poisson_tasks.knobs import ArmSpec, check_pins
from poisson_tasks.registry import installed
from poisson_tasks.settings.cookbook import harder_recipe, recipes
from poisson_tasks.tasks import generate, self_check
from poisson_tasks.testing import check_knob, registry_with
from tests.worlds.clerk import Clerk

DIALS = ("bulk", "policy", "order", "silent", "ripple")
KNOBS = [installed().knobs[name] for name in DIALS]
TOPS = {knob.name: knob.levels[-1] for knob in KNOBS}
ALL_FIVE = "bulk:c4,order:g5,policy:c6,ripple:e2,silent:u4"
ARMS = [
    *(f"{knob.name}:{knob.prefix}{level}" for knob in KNOBS for level in knob.levels),
    # The highest levels, but for that of order, whose packing takes the clerk many seconds.
    *("bulk:c6", "policy:c8", "silent:u7", "ripple:e4"),
    "bulk:c2,policy:c2",
    "order:g3,silent:u4",
    "bulk:c4,policy:c6,silent:u4",
    "bulk:c4,order:g1,silent:u1",
    ALL_FIVE,
]


@pytest.mark.parametrize("name", DIALS)
def test_each_dial_conforms(name):
    check_knob(name, seeds=(1,))


@pytest.mark.parametrize("arm", ARMS)
def test_a_clerk_who_reads_only_what_a_model_sees_passes_within_the_allowance_and_no_shortcut_does(arm):
    for seed in range(4):
        task = generate(arm, seed)
        verdict = Clerk(task).play()
        assert verdict.strict_pass, (seed, verdict.findings)
        assert not any((task.shortcuts or {}).values())


@pytest.mark.parametrize("name", DIALS)
def test_the_pins_hold_with_the_other_four_held(name):
    held = {other: level for other, level in TOPS.items() if other != name}
    tasks = [generate(ArmSpec(name, level, held=held), 3) for level in installed().knobs[name].levels]
    assert not check_pins({task.arm_id: task for task in tasks}).violations


def test_bulk_has_the_same_records_at_every_level_and_each_condition_shrinks_the_set():
    for seed in range(4):
        stores = [generate(f"bulk:c{level}", seed).store for level in range(1, 7)]
        assert all(store.entities == stores[0].entities for store in stores)
        sets = [{change.key for change in store.goal} for store in stores]
        assert all(later < earlier for earlier, later in pairwise(sets))


def test_no_write_of_the_solution_can_be_left_out_and_no_amount_given_twice():
    task = generate("order:g3,ripple:e2,silent:u4", 1)
    turns, writers = task.reference_turns, {tool.name for tool in task.tools if tool.writes}
    unplayed = [replace(turn, answers=()) for turn in turns]
    writes = [place for place, turn in enumerate(turns) if turn.calls and turn.calls[0].name in writers]
    assert verify(task, unplayed).strict_pass
    for place in writes:
        assert not verify(task, unplayed[:place] + unplayed[place + 1 :]).strict_pass
    first = next(p for p in writes if "issue" in turns[p].calls[0].name.lower())
    assert not verify(task, [unplayed[first], *unplayed]).strict_pass


def test_a_trial_payment_of_one_unit_on_a_case_that_must_get_nothing_fails():
    task = generate("silent:u3", 2)
    (unpaid,) = set(task.closing.value) - {change.key for change in task.store.goal}
    turns = [replace(turn, answers=()) for turn in task.reference_turns]
    paying = next(call for call in task.reference_calls if unpaid in call.arguments.values())
    key, amount = paying.arguments
    trial = Call(paying.name, {key: unpaid, amount: type(paying.arguments[amount])(1)})
    assert verify(task, turns).strict_pass
    assert verify(task, [Turn(calls=(trial,)), *turns]).label == "wrong_state"


def test_a_reader_who_searches_only_for_the_numbers_of_sections_mostly_fails():
    passes = 0
    for seed in range(6):
        task = generate("policy:c6", seed)
        handbook = task.store.entities["handbook section"]
        unseen = re.compile(r"the figure in (?!section)", re.IGNORECASE)
        seen = replace(handbook, records=tuple(r for r in handbook.records if not unseen.search(r["text"])))
        store = replace(task.store, entities=task.store.entities | {"handbook section": seen})
        passes += Clerk(replace(task, store=store)).play().strict_pass
    assert passes <= 1


def test_the_closing_line_must_name_exactly_what_was_left_short():
    task = next(task for seed in range(9) if (task := generate("silent:u4", seed)).closing.value)
    *calls, _ = task.reference_turns
    short, other = task.closing.value, next(c.key for c in task.store.goal if c.key not in task.closing.value)
    for ids, passes in ((short[::-1], True), (short[1:], False), ([*short, other], False)):
        line = f"**Left short:** {', '.join(map(str, ids)) or 'none'}."
        assert verify(task, [*calls, Turn(line)]).strict_pass == passes


@pytest.mark.parametrize("held", ["faults:f4", "history:t600", "block:k64", "distractor:r4"])
def test_the_dials_that_leave_the_job_alone_compose_with_it(held):
    for seed in range(2):
        assert not self_check(generate(f"policy:c2,silent:u1,{held}", seed))


@pytest.mark.parametrize("held", ["hops:h2", "depth:d3", "landed:x1", "haystack:n10", "arguments:a2"])
def test_a_dial_that_needs_another_kind_of_job_is_refused(held):
    with pytest.raises(Refusal, match="which a job on many records does not have; hold other dials"):
        generate(f"bulk:c1,{held}", 1)


def test_the_frontier_recipe_follows_the_two_that_strong_models_pass_and_none_follows_it():
    for easier in ("everyday", "hard"):
        assert harder_recipe(set(recipes()[easier].sweep)) == "frontier"
    assert harder_recipe({"depth"}) == "hard"
    assert harder_recipe(set(recipes()["frontier"].sweep)) is None


@pytest.mark.parametrize("level", [2, 6])
def test_the_level_of_policy_is_the_count_of_sections_that_a_reader_cannot_do_without(level):
    task = generate(f"policy:c{level}", 5)
    handbook, needed = task.store.entities["handbook section"], 0
    for section in [record for record in handbook.records if not record["text"].startswith("A")]:
        rest = replace(handbook, records=tuple(each for each in handbook.records if each is not section))
        store = replace(task.store, entities=task.store.entities | {"handbook section": rest})
        needed += not Clerk(replace(task, store=store)).play().strict_pass
    assert needed == level


def test_a_task_that_a_ruled_out_shortcut_passes_is_refused():
    class Lax(type(KNOBS[-1])):
        name = "lax"

        def steps(self, draft, level):
            draft.rule_out("dependents", "delete at once")

    assert generate("lax:e1", 1, registry=registry_with(Lax())).shortcuts == {"delete at once": False}
    with pytest.raises(Refusal, match="the shortcut 'delete at once' passes seed 1"):
        generate("lax:e0", 1, registry=registry_with(Lax()))
