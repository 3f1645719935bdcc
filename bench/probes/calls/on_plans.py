"""The calls on the tasks and on the runs of a plan of two levels of a dial, in whichever world it is."""

import json
from collections import deque

from bench.probes.calls import as_message, each, new_path
from poisson_tasks import cards, export, knobs, registration, runs, search, serving, tasks, testing
from poisson_tasks.registry import installed

THREE_MODELS = ("noisy-1", "noisy-2", "noisy-3")


def on_tasks(settings):
    source, specs, seeds = settings.task_source(), settings.arms(), settings.seeds()
    contrasts = [{task.arm_id: task for task in both} for both in tasks.checked_tasks(source, specs, seeds)]
    dial, made = specs[0].knob, [contrast[knobs.arm_id(specs[1])] for contrast in contrasts]
    verdicts = [tasks.verify(task, task.reference_turns) for task in made]
    (file,) = tasks.write_tasks(source, specs[1:], seeds, new_path())
    lines, pins = file.read_bytes().splitlines(), knobs.check_pins(contrasts[0])
    data = [export.ExportTaskData.model_validate(json.loads(line)) for line in lines]
    study = registration.register("study", dial, (0, 2), seeds, source=source)
    study.write(registered := new_path())
    sft, tool = installed().exporters["sft"], made[0].tools[0]

    def play(task):
        environment = tasks.Environment(task)
        return [environment.call(*call) for call in task.reference_calls], environment.verdict()

    def roll_out(task):
        rollout = tasks.Rollout(task)
        for turn in task.reference_turns:
            rollout.step(as_message(turn))
        assert rollout.verdict().strict_pass

    def served(task):
        return serving.ServedEpisode(task, tasks.allowance(task.reference_length))

    def serve(task):
        episode = served(task)
        return [serving.mcp_call(episode, *call) for call in task.reference_calls]

    world, where = source.world_for(specs).name, {"tools": source.tools}
    return {
        "generate": each(lambda seed: tasks.generate(specs[1], seed, world=world, **where), seeds),
        "Environment": each(play, made),
        "Rollout": each(roll_out, made),
        "mcp_call": each(serve, made),
        "mcp_tools": each(serving.mcp_tools, made),
        "mcp_server": each(lambda task: serving.mcp_server(served(task)), made),
        # It checks every dial on each seed, so it gets a tenth of them.
        "check_world": lambda: testing.check_world(world, seeds=seeds[::10], **where),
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
        "register": lambda: registration.register("study", dial, (0, 2), seeds, source=source),
        "validate_preregistration": lambda: registration.validate_preregistration(study, source),
        "follow": lambda: registration.follow(registered, settings),
        "check_knob": lambda: testing.check_knob(dial, levels=(0, 2), seeds=seeds, **where),
        "describe_pins": each(lambda _: tasks.describe_pins(pins), seeds),
        "variant": each(lambda _: knobs.variant(tool, "_v2", "Old."), seeds),
    }


def on_runs(settings):
    plan, size = runs.make_plan(settings), len(settings.seeds())
    folder = runs.run(plan, again=True).folder
    card, saved = cards.build_card(folder), folder.path / "card.json"
    saved.write_text(card.to_json())
    last = f"{plan.manifest.arms[-1]}/{settings.seeds()[-1]}"
    plans = runs.make_plans(settings, THREE_MODELS)
    three = [cards.build_card(outcome.folder) for outcome in runs.run_together(plans)]

    async def reopen():
        async with runs.open_run(plan, folder.path.name):
            pass

    def find():
        anew = settings.changed(output={"runs": new_path()})
        return search.find(anew, search.Search(settings.measure.knob, budget=max(12, size)))

    return {
        "make_plan": lambda: runs.make_plan(settings),
        "make_plans": lambda: runs.make_plans(settings, THREE_MODELS),
        "run_together": lambda: runs.run_together(plans, again=True),
        "rank": lambda: cards.rank(three),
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
