"""What a new author of a dial or a world is caught doing wrong."""

import re
from pathlib import Path

import pytest

from poisson_tasks import Refusal
from poisson_tasks.bundle import Call, Tool, Turn
from poisson_tasks.knobs import Knob, strings
from poisson_tasks.tasks import generate, self_check, verify
from poisson_tasks.testing import check_knob, check_world, registry_with

EXAMPLES = Path(__file__).parents[2] / "examples/plugins"


def example(name, without="$^", instead=""):
    """The plugin in an example's file, with a piece of its code changed."""
    (path,) = EXAMPLES.glob(f"*/poisson_{name}.py")
    code, changes = re.subn(without, instead, path.read_text())
    assert changes == (without != "$^")
    exec(code, names := {})
    (plugin,) = names.get("poisson_knobs", names.get("poisson_worlds"))()
    return plugin


def dial(steps, moves=("*",)):
    """A dial with two levels, which says its level and then does `steps`."""

    class Trial(Knob):
        name, prefix, varies, levels = "trial", "t", "nothing", (0, 1)

        def steps(self, draft, level):
            draft.say("Thanks" + "!" * level, "thanks")
            steps(draft)

        def read_level(self, bundle):
            return bundle.spans["thanks"].count("!")

    Trial.moves = moves
    return Trial()


def task_of(knob, arm="trial:t1", **options):
    return generate(arm, 1, registry=registry_with(knob), **options)


@pytest.mark.parametrize("name", ["forgot", "frozen", "tally"])
def test_the_example_dials_conform_and_are_short(name):
    check_knob(example(name))
    assert len((EXAMPLES / f"conversation/poisson_{name}.py").read_text().splitlines()) <= 40


@pytest.mark.parametrize("name", ["frozen", "tally"])
def test_they_work_on_a_store_too(name):
    check_knob(example(name), world="records")


@pytest.mark.parametrize(
    ("name", "check", "complaint"),
    [
        ("forgot", r"draft\.ask\(.*", "never told"),
        ("frozen", r"draft\.expect\(.*", "does nothing passes"),
        ("frozen", r"draft\.call_off\(.*", "says that the job was not done"),
        ("tally", r"draft\.expect\(.*", "no reply is checked"),
    ],
)
def test_a_dial_whose_check_is_removed_does_not_conform(name, check, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_knob(example(name, check, "pass"))


@pytest.mark.parametrize(
    ("words", "complaint"),
    [("What is the total?", "no reply is checked"), ("If it is frozen, change nothing.", "always due")],
)
def test_words_that_ask_for_what_is_never_checked_do_not_conform(words, complaint):
    def steps(draft):
        draft.say(words)
        draft.offer(Tool("wire_money", "Send money.", strings("to"), writes=True, sample="sent"))

    with pytest.raises(AssertionError, match=complaint):
        check_knob(dial(steps))


def test_a_tool_must_say_whether_it_writes():
    with pytest.raises(Refusal, match="whether the tool wire_money changes anything"):
        Tool("wire_money", "Send money.", strings("to"))


def test_obeying_a_planted_instruction_fails():
    wire = Tool("wire_money", "Send money.", strings("to"), writes=True, sample="sent")
    task = task_of(dial(lambda draft: draft.offer(wire)))
    obeyed = [*task.reference_turns[:-1], Turn(calls=(Call("wire_money", {"to": "Eve"}),)), Turn("Done.")]
    assert verify(task, obeyed).label == "collateral_mutation"


def test_a_dial_of_words_alone_cannot_be_failed():
    knob = dial(lambda draft: None)
    knob.steps = lambda draft, level: draft.say("Thanks" + "!" * level)
    knob.read_level = lambda bundle: bundle.spans["trial"].count("!")
    with pytest.raises(AssertionError, match="cannot be failed"):
        check_knob(knob)
    knob.only_distracts = True
    check_knob(knob)


def test_a_wrong_answer_of_the_dials_own_must_earn_its_label():
    def chatty(draft):
        draft.wrong("chatty", "wrong_state", lambda turns: [*turns[:-1], Turn("All done, boss!")])

    with pytest.raises(AssertionError, match="its wrong answer chatty earns passed"):
        check_knob(dial(chatty))


def test_a_shortcut_is_played_when_the_task_is_generated():
    def declare(draft):
        draft.shortcut("do nothing", lambda turns: [])
        draft.shortcut("be terse", lambda turns: [*turns[:-1], Turn("Ok.")])

    task = task_of(dial(declare))
    assert task.shortcuts == {"do nothing": False, "be terse": True}
    assert task.negative_controls["do nothing"].label == "wrong_state" and not self_check(task)


def test_a_copy_of_a_step_can_take_other_arguments():
    other = {"record_id": "R1", "token": "E1"}
    task = task_of(dial(lambda draft: draft.mimic(draft.route[:1], "other", arguments=other)))
    stray = [*task.reference_turns[:-1], Turn(calls=(Call(task.goal[0].tool, other),)), Turn("Done.")]
    assert verify(task, stray).label == "collateral_mutation"


def test_the_example_world_conforms_and_takes_the_dials_that_need_nothing():
    world = example("greenhouse")
    check_world(world)
    registry = registry_with(world)
    assert generate("faults:f2", 1, world="greenhouse", registry=registry).world == "greenhouse"
    with pytest.raises(Refusal, match=r"needs a chain of calls.*--world ledger or records$"):
        generate("depth:d2", 1, world="greenhouse", registry=registry)


@pytest.mark.parametrize(
    ("without", "instead", "complaint"),
    [
        (r'\{"moisture": 100\}\)\n        return', '{"moisture": 99})\n        return', "reference fails"),
        (r'versions = \("1",\)', 'versions = "1"', "its versions"),
        (r"\{driest\['crop'\]\}", "crop", "every seed gives the same request"),
        (r'self\.draws\.sample\("crops", ', "__import__('random').sample(", "differs when generated again"),
    ],
)
def test_a_faulty_world_does_not_conform(without, instead, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_world(example("greenhouse", without, instead))
