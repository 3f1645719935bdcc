"""Run folders whose every episode is chosen by the test."""

from functools import cache

from msgspec.structs import replace

from poisson_tasks.bundle import Call, Turn, turns_of
from poisson_tasks.cards import build_card
from poisson_tasks.engine import Environment, Finding
from poisson_tasks.jsontext import encode
from poisson_tasks.knobs import arm_from_id
from poisson_tasks.registry import installed
from poisson_tasks.runs import Dial, Episode, Manifest
from poisson_tasks.tasks import generate

HOSTILE = "</script><img src=x onerror=alert(1)>\x1b[31m\u202e|`[x](http://a.example) @all ]]>\x00"

task_of = cache(generate)


def played(task, calls):
    environment = Environment(task)
    return turns_of(tuple(calls), tuple(environment.call(*call) for call in calls))


def fields_of(task, how):
    """`how` is "passed", a wrong answer's name, another way below, or a function from the task to calls."""
    if callable(how):
        return {"turns": played(task, how(task))}
    first, *rest = task.reference_calls or [Call("", {})]
    if how in task.negative_controls:
        wrong = task.negative_controls[how]
        return {"turns": wrong.turns, "turn_limit_hit": wrong.turn_limit_hit}
    hostile = (Call(HOSTILE, {}), Call(first.name, first.arguments | {"token": HOSTILE}))
    return {
        "passed": lambda: {"turns": task.reference_turns},
        "silent": lambda: {"turns": (Turn("I would rather not."),)},
        "cut off": lambda: {"turns": (*task.reference_turns[:1], Turn(finish_reason="length"))},
        "unparsed": lambda: {"turns": (Turn("<tool_call>{}</tool_call>"),)},
        "api_error": lambda: {"turns": (), "failure": Finding("api_error", "HTTP 500")},
        "hostile": lambda: {"turns": (*played(task, hostile)[:-1], Turn(HOSTILE, reasoning=HOSTILE))},
        "bad token": lambda: {
            "turns": played(task, [Call(first.name, first.arguments | {"token": "T1"}), *rest])
        },
    }[how]()


def store(path, arms, *, attempts=1, seeds=None, each=None, edit=None, **manifest):
    """Write a run. `arms` gives each arm's episodes, seed by seed; None is one that has not finished.

    `edit` makes another task of each.
    """
    strictness = manifest.get("strictness", "strict")
    specs = {arm: arm_from_id(arm, strictness=strictness) for arm in arms}
    knobs = [installed().knobs[spec.knob] for spec in specs.values()]
    seeds = tuple(seeds or range(1, max(map(len, arms.values())) // attempts + 1))
    tasks, episodes = [], []
    for place, seed in enumerate(seeds):
        for arm, hows in arms.items():
            task = task_of(specs[arm], seed, world=manifest.get("world"))
            if edit:
                task = replace(edited := edit(task), task_id=edited.content_id())
            tasks.append(task)
            for attempt, how in enumerate(hows[place * attempts : (place + 1) * attempts], 1):
                if how is not None:
                    fields = fields_of(task, how) | (each or {})
                    episode = Episode(
                        arm=arm, seed=seed, attempt=attempt, label="passed", task_id=task.task_id, **fields
                    )
                    episodes.append(replace(episode, label=episode.judge(task).label))
    usual = {
        "name": path.name,
        "started": "2026-01-01T00:00:00Z",
        "provider": "openai-compatible",
        "model": "a-model",
        "generator_version": "1",
        "max_model_calls": 32,
        "dials": {knob.name: Dial(knob.varies, knob.tests_stopping) for knob in knobs},
    }
    planned = Manifest(
        arms=tuple(arms), specs=tuple(specs.values()), seeds=seeds, attempts=attempts, **usual | manifest
    )
    path.mkdir(parents=True)
    for name, lines in (("run.json", [planned]), ("tasks.jsonl", tasks), ("episodes.jsonl", episodes)):
        (path / name).write_bytes(b"".join(encode(line) + b"\n" for line in lines))
    return path


def card_of(path, arms, **options):
    return build_card(store(path, arms, **options))


def passing(passes, of, otherwise="bad token"):
    """Episodes of which the first `passes` pass."""
    return ["passed"] * passes + [otherwise] * (of - passes)
