"""Real tasks, written out for the README and the gallery."""

import textwrap

from poisson_tasks.jsontext import dumps
from poisson_tasks.knobs import ArmSpec, arm_id
from poisson_tasks.knobs.worlds import carries
from poisson_tasks.registry import installed
from poisson_tasks.tasks import Call, Rollout, Turn, generate, verify
from poisson_tasks.text import brief, counted

WIDTH, MARGIN = 110, 8
#: A solution of more than MOST_TURNS is cut down to its first turns and its last.
MOST_TURNS, FIRST_TURNS, LAST_TURNS = 12, 5, 3
#: The most that is shown of an answer, and of one that the dial itself added.
ANSWER_LENGTH, DIALS_ANSWER_LENGTH = 100, 1200
MOST_TOOL_NAMES = 16
FIRST_SEED = 5


def said(who, text):
    wrapper = textwrap.TextWrapper(WIDTH - MARGIN, break_on_hyphens=False)
    lines = [line for paragraph in text.split("\n") for line in wrapper.wrap(paragraph)]
    return who.ljust(MARGIN) + ("\n" + " " * MARGIN).join(lines)


def turn_lines(turn, in_full=()):
    """A turn with its answers. Only the answers to the calls `in_full` may be long."""
    if not turn.calls:
        return [said("model", turn.content), *(said("user", words) for words in turn.answers)]
    (call,), (answer,) = turn.calls, turn.answers
    length = DIALS_ANSWER_LENGTH if call in in_full else ANSWER_LENGTH
    return [said("call", f"{call.name} {dumps(call.arguments)}"), said("  ->", brief(answer, length))]


def text_block(lines):
    return "```text\n" + "\n".join(lines) + "\n```"


def first_task():
    """The README's task: its solution, and the verdict on one that forgets the API's unit."""
    task = generate("hops:h2", FIRST_SEED, world="records")
    *turns, write, reply = task.reference_turns
    name, arguments = write.calls[0]
    ((field, cents),) = arguments["attributes"].items()
    in_euros = Turn(calls=(Call(name, arguments | {"attributes": {field: cents // 100}}),))
    right, wrong = verify(task, task.reference_turns), verify(task, [*turns, in_euros, reply])
    lines = [said("user", task.prompt), *(line for turn in task.reference_turns for line in turn_lines(turn))]
    return (
        f"{text_block([*lines, said('verdict', right.label)])}\n\n"
        f"Had the model sent `{cents // 100}`, and said just the same:\n\n"
        f"{text_block([said('verdict', f'{wrong.label}: {wrong.findings[0]}')])}"
    )


def hops_levels():
    """The README's seed, as it is worded at each of the first levels."""
    tasks = [generate(f"hops:h{level}", FIRST_SEED, world="records") for level in range(3)]
    return "\n".join(f"- `{task.arm_id}`: {task.spans['goal']}" for task in tasks)


def solution_lines(task, dial):
    added = [step.call for step in task.steps if step.part == dial and step.role == "aid"][:1]
    turns = [turn_lines(turn, added) for turn in map(Rollout(task).play, task.reference_turns)]
    if len(turns) > MOST_TURNS:
        left_out = len(turns) - FIRST_TURNS - LAST_TURNS
        turns[FIRST_TURNS:-LAST_TURNS] = [[said("", f"... {left_out} more turns ...")]]
    return [line for lines in turns for line in lines]


def section(knob, seed):
    arm = ArmSpec(knob.name, knob.levels[len(knob.levels) // 2])
    world = "records" if carries(installed().worlds["records"], arm, installed()) else "ledger"
    task = generate(arm, seed, world=world)
    names = [tool.name for tool in task.tools]
    if len(names) > MOST_TOOL_NAMES:
        names[MOST_TOOL_NAMES:] = [f"and {len(names) - MOST_TOOL_NAMES} more"]
    lines = [said("system", task.system_prompt), said("tools", ", ".join(names))]
    if earlier := task.history:
        lines.append(said("before", f"{counted(len(earlier), 'request')}, such as: {earlier[0].request}"))
    lines += [said("user", task.prompt), *solution_lines(task, knob.name)]
    command = f"poisson-tasks generate --world {world} --arm {arm_id(arm)} --seed {seed} --show"
    return f"## {knob.name}\n\nVaries: {knob.varies}.\n\n`{command}`\n\n{text_block(lines)}"


def gallery():
    knobs = installed().knobs
    index = ", ".join(f"[{name}](#{name})" for name in knobs)
    return "\n\n".join([index, *(section(knob, seed) for seed, knob in enumerate(knobs.values(), 1))])
