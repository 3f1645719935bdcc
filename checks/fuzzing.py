"""What the fuzzers share: damaging data at random, and counting what comes of it."""

import argparse
import copy
import json
import random
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from poisson_tasks import Refusal

#: Makes one input and tries it. It returns a word for the result, and raises whatever went wrong.
Target = Callable[[random.Random], str]

MARKS = [*':,+@()=-.{}[]"\\ \n\0hk019', "len(", "@k16", "\ud83d", "\u0663", "\x1b", "<tool_call>", "</think>"]
DEEP = "[" * 400 + "]" * 400
VALUES = [None, True, 0, -1, 1.5, 10**30, 1e308, [], {}, [[]], [None], [{}], "", "{", "null", "x" * 3000]
VALUES += ["tool", "assistant", "tool_calls", "length", DEEP, json.loads(DEEP), {"": "\ud83d"}, *MARKS[-5:]]


def mistyped(text: str, dice: random.Random) -> str:
    at = dice.randrange(len(text) + 1)
    return text[:at] + dice.choice([*MARKS, "", text[at:]]) + text[at + dice.choice([0, 1, 1, 9]) :]


def damaged(data: Any, dice: random.Random, keys: Sequence[str], values: Sequence[Any] = VALUES) -> Any:
    """`data` with one value somewhere in it dropped, mistyped, replaced, or added under one of `keys`."""
    if isinstance(data, str) and dice.random() < 0.6:
        return mistyped(data, dice)
    if not isinstance(data, dict | list) or not data or dice.random() < 0.03:
        return dice.choice(values)
    data = copy.copy(data)
    key = dice.choice(list(data) if isinstance(data, dict) else range(len(data)))
    if (chance := dice.random()) < 0.1:
        del data[key]
    elif chance < 0.2:
        data = (
            data | {dice.choice(keys): dice.choice(values)} if isinstance(data, dict) else [*data, data[key]]
        )
    else:
        data[key] = damaged(data[key], dice, keys, values)
    return data


def outcomes(target: Target, seed: int) -> Iterator[str]:
    """What comes of each input, without end: a result, "refused", or a traceback."""
    dice = random.Random(seed)
    while True:
        try:
            yield target(dice)
        except Exception as error:
            clear = isinstance(error, Refusal) and str(error).isprintable() and len(str(error)) < 500
            yield "refused" if clear else traceback.format_exc(-3)


def fuzz(name: str, target: Target, seconds: float, seed: int) -> bool:
    """Print what came of the inputs, and return whether none crashed."""
    deadline = time.process_time() + seconds
    tally = Counter(takewhile(lambda _: time.process_time() < deadline, outcomes(target, seed)))
    inputs, crashes = tally.total(), [outcome for outcome in tally if "Traceback" in outcome]
    crashed = sum(map(tally.pop, crashes))
    by_place = {crash.rpartition("  File ")[2].partition("\n")[0]: crash for crash in crashes}
    print(*by_place.values(), f"{inputs:,} {name}, {crashed:,} crashed: {dict(tally)}", sep="\n", flush=True)
    return not crashes


def main(targets: Mapping[str, Target], description: str | None) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", choices=targets)
    parser.add_argument("--seconds", type=float, default=60, help="of CPU, for each kind of input")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chosen = [options.only] if options.only else targets
    sound = [fuzz(name, targets[name], options.seconds, options.seed) for name in chosen]
    sys.exit(not all(sound))
