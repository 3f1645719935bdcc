"""The calls that are the same in any world."""

import asyncio
import shlex
import sys

from bench.probes.calls import new_path, repeated
from bench.workbench import ROOT
from poisson_tasks import arms, cards, knobs, outcomes, own, runs, serving, tasks, testing
from poisson_tasks.registry import installed


def on_values(size, url):
    times, spec = range(size), arms.arm_from_id("depth:d3")
    specs = [knobs.ArmSpec("depth", level) for level in (1, 3, 8)]
    model = {"provider": "openai-compatible", "name": "stand-in", "base_url": url}
    settings = runs.Settings().changed(model=model, measure={"arms": ["depth:d1"], "tasks_per_level": size})
    played, file = runs.run(settings, again=True).folder.path, new_path()
    file.write_text(f"version = 1\n[measure]\nseeds = {list(times)}\n")
    card = cards.build_card(played)
    read = knobs.Read(tasks.Call("look", {}), "Look it up.", "found", lambda field, value: value)
    idiom = tasks.generate(spec, 1).idiom
    server = shlex.join([sys.executable, str(ROOT / "tests/sources/paging_server.py")])

    async def entered(block):
        async with block:
            pass

    small = {
        "open_wire": lambda: runs.wait_for(entered(runs.open_wire())),
        "wait_for": lambda: runs.wait_for(asyncio.sleep(0)),
        "arm_from_id": lambda: arms.arm_from_id("depth:d3,faults:f2"),
        "arm_id": lambda: knobs.arm_id(spec),
        "dials_of": lambda: knobs.dials_of(spec, installed()),
        "varied_knob": lambda: knobs.varied_knob(spec, installed()),
        "tool_subject": lambda: cards.tool_subject("cancel_order"),
        "mapped": lambda: own.mapped(knobs.strings("id", "token"), dict),
        "current_episode": serving.current_episode,
        "listening": lambda: runs.wait_for(entered(serving.listening())),
        "contrasts": lambda: tasks.contrasts(specs),
        "control_arms": lambda: tasks.control_arms(specs),
        "allowance": lambda: tasks.allowance(8),
        "file_stem": lambda: tasks.file_stem("depth:d3"),
        "strings": lambda: knobs.strings("id", "token"),
        "describe": lambda: outcomes.describe("passed"),
        "text_at": lambda: own.text_at({"summary": "Pay."}, "title", "summary"),
        "fault_of": lambda: runs.fault_of(429, "slow down"),
        "is_exposed": lambda: runs.is_exposed(url),
        "listing": lambda: runs.listing(["gpt-5-nano"]),
        "scrubber": lambda: runs.scrubber("a-long-secret")("some text"),
        "recipes": runs.recipes,
        "published": cards.published,
        "knob_status": cards.knob_status,
        "shipped_knobs": cards.shipped_knobs,
        "unmeasured_note": lambda: arms.unmeasured_note(specs),
        "registry_with": testing.registry_with,
        "list_models": lambda: runs.wait_for(runs.list_models(f"{url}/models", {}, "data", "id")),
    }
    for shipped in cards.published()[:1]:
        small["find_published"] = lambda name=shipped.name: cards.find_published(name)
        small["nearest_published"] = lambda: cards.nearest_published(card)
    return repeated(small, size) | {
        "load_settings": lambda: runs.load_settings(file),
        "earlier_work": lambda: knobs.earlier_work("history", 30 * size, [read] * size, idiom),
        "save_listing": lambda: own.save_listing(f"FIRST=look {server}", new_path()),
        "publish": lambda: cards.publish(played, new_path()),
        "pass_rate": lambda: cards.pass_rate([place % 6 for place in times], [5] * size),
        "change": lambda: cards.change([(place % 3 / 2, place % 5 / 4) for place in times]),
    }
