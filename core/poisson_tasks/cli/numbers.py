"""Options that take a whole number, or several however they are typed: `1,3,8`, `1 3 8` or `1-100`."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any

import click

from poisson_tasks.cli.repeats import OnceEach

_RUN = r"([0-9]{1,18})(?:(?:-|\.\.)([0-9]{1,18}))?"
_NUMBERS_ONLY = re.compile(r"[0-9][0-9,.\s-]*|,")


class _Runs(Sequence[int]):
    """Ranges end to end, which take no more memory for being long."""

    def __init__(self, runs: list[range]) -> None:
        self._runs = runs
        self._starts = [0, *accumulate(map(len, runs))]

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[int]:
        return chain.from_iterable(self._runs)

    def __getitem__(self, index: Any) -> Any:
        places = range(len(self))[index]
        if isinstance(places, range):
            return [self[place] for place in places]
        run = bisect_right(self._starts, places) - 1
        return self._runs[run][places - self._starts[run]]


class _Numbers(click.ParamType[Sequence[int]]):
    name = "numbers"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Sequence[int]:
        runs = []
        for text in value.replace(",", " ").split() or [""]:
            found = re.fullmatch(_RUN, text)
            if not found or not (run := range(int(found[1]), int(found[2] or found[1]) + 1)):
                self.fail(f"{text!r} is neither a whole number nor a range such as 1-100", param, ctx)
            runs.append(run)
        for lower, higher in pairwise(sorted(runs, key=lambda run: run.start)):
            if higher.start < lower.stop:
                self.fail(f"{higher.start} is given twice", param, ctx)
        return _Runs(runs)


#: The type of such an option. Its value is a sequence.
NUMBERS = _Numbers()


class AtLeast(click.ParamType[int]):
    """The type of an option that takes one whole number, `least` or more. Its help shows no "x>=1"."""

    name = "n"

    def __init__(self, least: int) -> None:
        self.least = least

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        if (number := click.INT.convert(value, param, ctx)) < self.least:
            self.fail(f"give {self.least} or more, not {number}", param, ctx)
        return number


class NumbersCommand(OnceEach):
    """A command whose `NUMBERS` options also take the numbers that follow as separate words."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        greedy = {name for param in self.params if param.type is NUMBERS for name in param.opts}
        end = args.index("--") if "--" in args else len(args)
        words: list[str] = []
        for word in args[:end]:
            if len(words) > 1 and words[-2] in greedy and _NUMBERS_ONLY.fullmatch(word):
                words[-1] += f" {word}"
            else:
                words.append(word)
        return super().parse_args(ctx, words + args[end:])
