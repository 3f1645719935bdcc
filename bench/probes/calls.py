"""The CPU for each public function, at each size. `public` lists them all, so that none is forgotten."""

import asyncio
import gc
import inspect
import json
import shlex
import sys
import time
from collections import deque
from itertools import count
from pathlib import Path

from poisson_tasks import (
    arms,
    cards,
    export,
    knobs,
    outcomes,
    own,
    registration,
    runs,
    search,
    tasks,
    testing,
)
from poisson_tasks.jsontext import encode
from poisson_tasks.registry import installed

job, numbers, registry = json.load(sys.stdin), count(), installed()
MODULES = (tasks, knobs, arms, outcomes, own, runs, cards, registration, search, export, testing)


def new_path():
    return Path(f"n{next(numbers)}")


def each(call, items):
    # Results are dropped, or the collector's walks over them would be timed too.
    return lambda: deque(map(call, items), maxlen=0)


def on_tasks(settings):
    source, specs, seeds = settings.task_source(), settings.arms(), settings.seeds()
    contrasts = [{task.arm_id: task for task in both} for both in tasks.checked_tasks(source, specs, seeds)]
    made = [contrast["faults:f2"] for contrast in contrasts]
    verdicts = [tasks.verify(task, task.reference_turns) for task in made]
    (file,) = tasks.write_tasks(source, specs[1:], seeds, new_path())
    lines, pins = file.read_bytes().splitlines(), knobs.check_pins(contrasts[0])
    data = [export.ExportTaskData.model_validate(json.loads(line)) for line in lines]
    study = registration.register("study", "faults", (0, 2), seeds, source=source)
    study.write(registered := new_path())
    sft, tool = registry.exporters["sft"], made[0].tools[0]

    def play(task):
        environment = tasks.Environment(task)
        return [environment.call(*call) for call in task.reference_calls], environment.verdict()

    return {
        "generate": each(lambda seed: tasks.generate(specs[1], seed, tools=source.tools), seeds),
        "Environment": each(play, made),
        "verify": each(lambda task: tasks.verify(task, task.reference_turns), made),
        "reward": each(tasks.reward, verdicts),
        "cause_of": each(cards.cause_of, verdicts),
        "self_check": each(tasks.self_check, made),
        "block_tokens": each(tasks.block_tokens, made),
        "task_tokens": each(tasks.task_tokens, made),
        "history_tokens": each(lambda task: knobs.history_tokens(task.history), made),
        "check_pins": each(knobs.check_pins, contrasts),
        "checked_tasks": lambda: deque(tasks.checked_tasks(source, specs, seeds), maxlen=0),
        "write_tasks": lambda: tasks.write_tasks(source, specs, seeds, new_path()),
        "read_bundles": lambda: deque(tasks.read_bundles(file), maxlen=0),
        "decode_bundle": each(tasks.decode_bundle, lines),
        "bundle_from_data": each(export.bundle_from_data, data),
        "export": lambda: export.export(sft, export.Export(specs, seeds, new_path(), source)),
        "register": lambda: registration.register("study", "faults", (0, 2), seeds, source=source),
        "validate_preregistration": lambda: registration.validate_preregistration(study, source),
        "follow": lambda: registration.follow(registered, settings),
        "check_knob": lambda: testing.check_knob("faults", tools=source.tools, levels=(0, 2), seeds=seeds),
        "describe_pins": each(lambda _: tasks.describe_pins(pins), seeds),
        "variant": each(lambda _: knobs.variant(tool, "_v2", "Old."), seeds),
    }


def on_runs(settings):
    plan, size = runs.make_plan(settings), len(settings.seeds())
    folder = runs.run(plan, again=True).folder
    card, saved = cards.build_card(folder), folder.path / "card.json"
    saved.write_text(card.to_json())
    last = f"faults:f2/{settings.seeds()[-1]}"

    async def reopen():
        async with runs.open_run(plan, folder.path.name):
            pass

    def find():
        anew = settings.changed(output={"runs": new_path()})
        return search.find(anew, search.Search("faults", budget=max(12, size)))

    return {
        "make_plan": lambda: runs.make_plan(settings),
        "run": lambda: runs.run(plan, again=True),
        "run_async": lambda: runs.wait_for(runs.run_async(plan, again=True)),
        "open_run": lambda: runs.wait_for(reopen()),
        "find": find,
        "build_card": lambda: cards.build_card(folder.path),
        "read_card": lambda: cards.read_card(saved),
        "recompute": lambda: cards.recompute(card),
        "find_transcript": lambda: cards.find_transcript(runs.RunFolder(folder.path), last),
        "compare": lambda: cards.compare(card, card),
        "gated": lambda: cards.gated(card, fail_under=0.5),
    }


def on_values(size):
    """What is the same whatever the tools."""
    times, spec = range(size), arms.arm_from_id("depth:d3")
    specs = [knobs.ArmSpec("depth", level) for level in (1, 3, 8)]
    model = {"provider": "openai-compatible", "name": "stand-in", "base_url": job["url"]}
    settings = runs.Settings().changed(model=model, measure={"arms": ["depth:d1"], "tasks_per_level": size})
    played, file = runs.run(settings, again=True).folder.path, new_path()
    file.write_text(f"version = 1\n[measure]\nseeds = {list(times)}\n")
    card = cards.build_card(played)
    read = knobs.Read(tasks.Call("look", {}), "Look it up.", "found", lambda field, value: value)
    idiom = tasks.generate(spec, 1).idiom
    server = shlex.join([sys.executable, str(Path(__file__).parents[2] / "tests/sources/paging_server.py")])

    async def wire():
        async with runs.open_wire():
            pass

    repeated = {
        "open_wire": lambda: runs.wait_for(wire()),
        "wait_for": lambda: runs.wait_for(asyncio.sleep(0)),
        "arm_from_id": lambda: arms.arm_from_id("depth:d3,faults:f2"),
        "arm_id": lambda: knobs.arm_id(spec),
        "dials_of": lambda: knobs.dials_of(spec, registry),
        "contrasts": lambda: tasks.contrasts(specs),
        "control_arms": lambda: tasks.control_arms(specs),
        "allowance": lambda: tasks.allowance(8),
        "file_stem": lambda: tasks.file_stem("depth:d3"),
        "strings": lambda: knobs.strings("id", "token"),
        "describe": lambda: outcomes.describe("passed"),
        "text_at": lambda: own.text_at({"summary": "Pay."}, "title", "summary"),
        "fault_of": lambda: runs.fault_of(429, "slow down"),
        "is_exposed": lambda: runs.is_exposed(job["url"]),
        "listing": lambda: runs.listing(["gpt-5-nano"]),
        "scrubber": lambda: runs.scrubber("a-long-secret")("some text"),
        "recipes": runs.recipes,
        "published": cards.published,
        "knob_status": cards.knob_status,
        "shipped_knobs": cards.shipped_knobs,
        "unmeasured_note": lambda: arms.unmeasured_note(specs),
        "registry_with": testing.registry_with,
        "list_models": lambda: runs.wait_for(runs.list_models(f"{job['url']}/models", {}, "data", "id")),
    }
    for shipped in cards.published()[:1]:
        repeated["find_published"] = lambda name=shipped.name: cards.find_published(name)
        repeated["nearest_published"] = lambda: cards.nearest_published(card)
    return {name: each(lambda _, call=call: call(), times) for name, call in repeated.items()} | {
        "load_settings": lambda: runs.load_settings(file),
        "earlier_work": lambda: knobs.earlier_work("history", 30 * size, [read] * size, idiom),
        "save_listing": lambda: own.save_listing(f"FIRST=look {server}", new_path()),
        "publish": lambda: cards.publish(played, new_path()),
        "pass_rate": lambda: cards.pass_rate([place % 6 for place in times], [5] * size),
        "change": lambda: cards.change([(place % 3 / 2, place % 5 / 4) for place in times]),
    }


def on_tool_sets(size):
    """On a chain of tools, in which each returns what the next one takes."""

    def holding(number):
        return {
            "type": "object",
            "properties": {f"part{number}_id": {"type": "string"}},
            "required": [f"part{number}_id"],
        }

    names, file = [f"make_part{number}" for number in range(size)], new_path().with_suffix(".json")
    tools = [
        {
            "name": name,
            "description": "Make a part.",
            "inputSchema": holding(n),
            "outputSchema": holding(n + 1),
        }
        for n, name in enumerate(names)
    ]
    file.write_bytes(encode({"tools": tools}))
    reading = own.read_tools(file, name="parts")
    flows = [f"{names[n - 1]}.part{n}_id:{names[n]}.part{n}_id" for n in range(1, size)]
    return {
        "read_tools": lambda: own.read_tools(file, name="parts"),
        "load_reading": lambda: own.load_reading(file),
        "load_toolset": lambda: own.load_toolset(file),
        "summary": lambda: own.summary(reading),
        "apply_effects": lambda: own.apply_effects(reading.toolset, read=names[::2]),
        "apply_intents": lambda: own.apply_intents(reading.toolset, {name: f"do {name}" for name in names}),
        "apply_flows": lambda: own.apply_flows(reading.toolset, flows),
    }


def milliseconds(call):
    began = time.process_time()
    call()
    return 1000 * (time.process_time() - began)


found = {}
for size in job["sizes"]:
    measure = {"knob": "faults", "levels": [0, 2], "seeds": range(job["seed"], job["seed"] + size)}
    settings = runs.Settings().changed(model={"provider": "scripted"}, measure=measure)
    if job["file"]:
        settings = settings.changed(own={"file": job["file"]})
    calls = on_tasks(settings) | on_runs(settings) | (on_tool_sets(size) if job["file"] else on_values(size))
    gc.freeze()
    for name, call in calls.items():
        # The first call may pay for an import.
        found.setdefault(name, []).append(min(milliseconds(call), milliseconds(call)))
names = [(module, name) for module in MODULES for name in getattr(module, "__all__", ())]
# The verifiers taskset's classes take seconds to import.
public = {
    getattr(module, name).__name__  # A second name for a function is not listed.
    for module, name in names
    if name.islower() and inspect.isfunction(inspect.unwrap(getattr(module, name)))
}
print(json.dumps({"milliseconds": found, "public": sorted(public)}))
