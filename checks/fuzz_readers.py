"""Damage the tool files in a folder at random: each must then give a result or a one-line refusal."""

import argparse
import copy
import json
import random
import sys
import time
import traceback
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from poisson_tasks import Refusal
from poisson_tasks.knobs.worlds import world_that_takes
from poisson_tasks.own import Document, read_tools, summary

LARGEST = 40_000
KEYS = """
    type properties required items prefixItems additionalItems enum const default example examples anyOf oneOf
    allOf not if then else $ref $defs $id nullable readOnly writeOnly pattern patternProperties format minimum
    exclusiveMinimum maxItems minLength multipleOf additionalProperties dependencies dependentRequired
    discriminator propertyNames contains unevaluatedProperties name in schema content parameters requestBody
    responses links operationId operationRef tools function result inputSchema outputSchema annotations paths
    get << a[] é
""".split()  # noqa: SIM905
VALUES = [
    *(
        None,
        True,
        False,
        0,
        -1,
        1.5,
        10**30,
        1e308,
        [],
        {},
        [[]],
        [None],
        ["a", "a"],
        [{}, {}],
        {"$ref": "#"},
    ),
    *(
        "",
        "#",
        "#/",
        "#/properties",
        "a.json",
        "(",
        "\0",
        "\ud83d",
        "\x1b[2J",
        "object",
        "array",
        "body",
        "path",
    ),
    *("$response.body#/id", "$response.body#", {"type": "string"}, {"type": "array"}, {"required": ["a"]}),
]


def places(value: Any, pointer: str = "#") -> list[tuple[Any, Any, str]]:
    """Each holder and key in `value`, and the pointer to what is there."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    found = []
    for key in keys:
        inner = f"{pointer}/{str(key).replace('/', '~1')}"
        found += [(value, key, inner), *places(value[key], inner)]
    return found


def damaged(data: Any, dice: random.Random) -> bytes:
    """`data` as a file, with a few of its values or bytes changed."""
    data = copy.deepcopy(data)
    spots = places(data)
    for _ in range(dice.randint(1, 8)):
        (holder, key, _), (other, other_key, pointer) = dice.choices(spots, k=2)
        moved = other[other_key]
        local = "#/" + "/".join(pointer.split("/")[-dice.randint(1, 3) :])
        choices = [
            *dice.choices(VALUES, k=3),
            moved,
            [moved, holder[key]],
            {"$ref": pointer},
            {"$ref": local},
        ]
        key = dice.choice(KEYS) if isinstance(holder, dict) and dice.random() < 0.6 else key
        holder[key] = copy.deepcopy(dice.choice(choices))
    content = bytearray((yaml.safe_dump(data) if dice.random() < 0.1 else json.dumps(data)).encode())
    while dice.random() < 0.15:
        at = dice.randrange(len(content) + 1)
        content[at : at + dice.choice([0, 1, 99])] = dice.choices(b"{}[]\"',:&*!|>-#\\\n\t \0\xffa1", k=2)
    return bytes(content)


def outcome(content: bytes, format: str) -> str:
    """The format that `content` was read as, or "refused". Anything else is raised."""
    try:
        reading = read_tools(content, name="fuzzed", format=format)
    except Refusal as refusal:
        assert "\n" not in str(refusal), str(refusal)
        return "refused"
    summary(reading).encode()
    world_that_takes("tools").review(reading.toolset)
    return reading.toolset.format


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of tool files, of which the small ones are used")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    samples: dict[str, list[Any]] = {}
    for path in sorted([*options.folder.glob("*.*"), *options.folder.glob("*/*.*")]):
        if path.stat().st_size < LARGEST and (format := outcome(path.read_bytes(), "auto")) != "refused":
            samples.setdefault(format, []).append(Document(path, path.name).data)
    dice, tally, deadline = random.Random(options.seed), Counter[str](), time.monotonic() + options.seconds
    crashes: dict[str, str] = {}
    while time.monotonic() < deadline:
        content = damaged(dice.choice(samples[dice.choice(sorted(samples))]), dice)
        try:
            tally[outcome(content, dice.choice(["auto"] * 9 + sorted(samples)))] += 1
        except Exception as error:
            tally["crashed"] += 1
            crashes.setdefault(str(traceback.extract_tb(error.__traceback__)[-1]), traceback.format_exc(-3))
    print(*crashes.values(), f"{tally.total():,} inputs: {dict(sorted(tally.items()))}", sep="\n")
    return int(bool(crashes))


if __name__ == "__main__":
    sys.exit(main())
