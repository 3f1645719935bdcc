"""Damage a domain, a world.toml and a file of cases: each must give sound tasks or a one-line refusal.

Run it as `python -m checks.fuzz_files`.
"""

import json
import random
import re
import tempfile
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import tomlkit
import yaml
from msgspec.structs import replace

from checks.fuzzing import damaged, main, mistyped
from poisson_tasks import Refusal
from poisson_tasks.knobs.worlds import world_that_takes
from poisson_tasks.own import ToolSet, load_toolset
from poisson_tasks.tasks import TaskSource, self_check

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
ODD_VALUES = [
    True,
    False,
    0,
    -1,
    3,
    1.5,
    10**18,
    [],
    {},
    [[]],
    [{}],
    "",
    " ",
    "{",
    "{it}",
    "\u00e9",
    "x" * 200,
]
ODD_VALUES += [[0, 1], [-9, -2], [0.001, 0.009], [1, 10**11], ["a"], ["1", "01", "1.0"], "a.b", "a b", "a[]"]
DOMAIN_KEYS = """name called plural states create delete one_of ref number money date time code text tags flag
    contact adjective which back on_delete change on off why from to afterwards onward""".split()  # noqa: SIM905
WORLD_KEYS = """name ask does guessed entity key refers shows needs options examples skip hide within id hops
    fixed order_id customer_id quantity email""".split()  # noqa: SIM905
CASE_KEYS = """user answers expect forbid allow reply tool arguments turn after answer one_of pattern range
    any any_order equals example order_id quantity""".split()  # noqa: SIM905
CASE_ARMS = ["base"] * 4 + ["faults:f1", "landed:x1", "distractor:r2", "history:t300"]
ARMS = ["base", "hops:h1", "hops:h2", "ask:q1", "decline:n1", "revise:v1", "planted:i1", "question:m3"]
ARMS += ["depth:d2", "faults:f1"]


def parts(data: Any) -> Iterator[Any]:
    """Every key and value within `data`. One in the wrong place is likelier to be taken than noise is."""
    yield data
    for key, value in (
        data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    ):
        yield from [key, [key], *parts(value)]


def damaged_text(data: Any, keys: list[str], write: Callable[[Any], str], dice: random.Random) -> str:
    """`data` as a file, with a few of its values, or else a character, changed."""
    if dice.random() < 0.15:
        return mistyped(write(data), dice)
    values = ODD_VALUES + dice.choices(list(parts(data)), k=2 * len(ODD_VALUES))
    for _ in range(dice.choice([1, 1, 1, 1, 2])):
        data = damaged(data, dice, keys, values)
    return write(data)


def as_toml(data: Any) -> str:
    return tomlkit.dumps(data) if isinstance(data, dict) else str(data)


@contextmanager
def saved(text: str, name: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_text(text, errors="replace")
        yield path


def check_tasks(source: TaskSource, arms: list[str], dice: random.Random) -> str:
    """A file that opens may still be too poor for a dial, but no task of it may be unsound."""
    tasks = [source.generate("base", dice.randrange(1, 99))]
    for arm in dice.choices(arms, k=6):
        with suppress(Refusal):
            tasks.append(source.generate(arm, dice.randrange(1, 99)))
    for task in tasks:
        assert not self_check(task), self_check(task)
        assert source.cases or not re.search(r"\{(it|value)\}", task.prompt), task.prompt
    return "built"


@cache
def shop() -> ToolSet:
    return load_toolset(EXAMPLES / "shop.yaml")


@cache
def shop_world() -> dict[str, Any]:
    return tomllib.loads(world_that_takes("tools").tools_file(shop()))


def try_a_domain(dice: random.Random) -> str:
    domain = tomllib.loads((EXAMPLES / "library.toml").read_text())
    with saved(damaged_text(domain, DOMAIN_KEYS, as_toml, dice), "library.toml") as path:
        return check_tasks(TaskSource(world_file=path), ARMS, dice)


def try_a_world_file(dice: random.Random) -> str:
    text = damaged_text(shop_world(), WORLD_KEYS, as_toml, dice).encode(errors="replace").decode()
    tools, world = replace(shop(), world_text=text, world_path="world.toml"), world_that_takes("tools")
    world.review(tools)
    # What `doctor --fix` writes must open in its turn.
    world.review(replace(tools, world_text=world.tools_file(tools)))
    return check_tasks(TaskSource(tools), ["base"] * len(ARMS) + ARMS, dice)


def try_cases(dice: random.Random) -> str:
    cases = [dice.choice(yaml.safe_load((EXAMPLES / "shop-cases.yaml").read_text()))]
    write, name = dice.choice([(yaml.safe_dump, "cases.yaml"), (json.dumps, "cases.json")])
    with saved(damaged_text(cases, CASE_KEYS, write, dice), name) as path:
        return check_tasks(TaskSource(shop(), cases=path), CASE_ARMS, dice)


TARGETS = {"domains": try_a_domain, "worlds": try_a_world_file, "cases": try_cases}

if __name__ == "__main__":
    main(TARGETS, __doc__)
