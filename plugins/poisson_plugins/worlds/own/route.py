"""The route through a target: each stage's call, its answer, and the lines that ask for it.

A later stage's argument is stated in the request, or is carried from an earlier answer, or is an id
that an earlier stage had too. Only the first kind is ever written out.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from poisson_plugins.worlds.own import phrases, requests
from poisson_plugins.worlds.own.answers import with_field
from poisson_plugins.worlds.own.catalog import Entry
from poisson_plugins.worlds.own.chains import Hop
from poisson_plugins.worlds.values import Dice
from poisson_tasks.bundle import Answer, Role, Step, Tool
from poisson_tasks.draws import Draws
from poisson_tasks.engine import as_text, echoed
from poisson_tasks.own import FieldPath
from poisson_tasks.schemas import gist, is_identifier

_SHARED_NAMES = ("owner", "repo", "namespace", "token")


class Stage(NamedTuple):
    """One call of one record's chain."""

    entry: Entry
    arguments: dict[str, Any]
    #: For each argument that is not stated, how the request says to come by it.
    sources: dict[str, str]
    #: The arguments that earlier answers supply.
    carried: tuple[str, ...]
    #: What its answer shows for later stages.
    shows: dict[FieldPath, Any]

    def lines(self, manner: int) -> Iterator[tuple[str, str]]:
        """Each argument, and the sentence on it."""
        for turn, (name, value) in enumerate(self.arguments.items()):
            label = self.entry.labels[name]
            if name in self.sources:
                yield name, f"For the {label}, use {self.sources[name]}."
            else:
                yield name, requests.stating(label, value, manner + turn // 2)

    def step(self, name: str, tool: Tool, role: Role, needs: tuple[str, ...]) -> Step:
        """The stage as a step. An extra read is harmless, even past the goal."""
        answer = echoed(tool, self.arguments)
        for field, value in self.shows.items():
            answer = with_field(answer, field, value)
        return Step(
            name,
            tool.name,
            self.arguments,
            (Answer(as_text(answer)),),
            "stray" if role == "beyond" and not tool.writes else role,
            needs,
            defaults=self.entry.defaults(self.arguments) if tool.writes else {},
            loose=not tool.writes,
            once=tool.writes,
            carried=self.carried,
        )


def stages(
    chain: Sequence[Entry], opening: dict[str, Any], hops: Sequence[Hop], draws: Draws, record: int
) -> list[Stage]:
    """The calls of one record, of which the first has the arguments `opening`."""
    laid = [Stage(chain[0], opening, {}, (), {})]
    for entry in chain[1:]:
        given, sources = _carried(entry, laid, hops, Dice(draws, f"shown-{record}-{entry.name}"))
        carried = tuple(given)
        # The draws hold no record, so that all records share the values that the request states.
        dice = Dice(draws, f"values-{entry.name}")
        names = list(dict.fromkeys([*carried, *entry.stated(dice)]))
        for number, earlier in enumerate(laid, 1):
            for name in names:
                repeats = name in earlier.arguments and name not in given and _names_one_thing(name)
                if repeats and entry.accepts({name: earlier.arguments[name]}):
                    given[name], sources[name] = earlier.arguments[name], f"the same as in step {number}"
        laid.append(Stage(entry, entry.call(names, dice, given), sources, carried, {}))
    return laid


def request(goal: Sequence[Stage], manner: int, *, numbered: bool) -> dict[str, str]:
    """The spans that ask for the stages `goal`. Those of a chain are `numbered`, even if one is wanted."""
    first, *later = goal
    intent = first.entry.intent
    spans = {"intent": f"Step 1: {intent}." if numbered else requests.asking(intent, manner >> 8)}
    spans |= {f"value.{name}": line for name, line in first.lines(manner)}
    if numbered:
        lines = []
        for number, stage in enumerate(later, 2):
            lines += [f"Step {number}: {stage.entry.intent}.", *dict(stage.lines(manner)).values()]
        spans["goal"] = "\n".join([*lines, phrases.LAST_STEP_LINE.format(len(goal))])
    return spans


def _names_one_thing(name: str) -> bool:
    """Whether `name` means the same to every tool: `order_id` does, and `id` does not."""
    return (is_identifier(name) and " " in gist(name)) or gist(name) in _SHARED_NAMES


def _carried(
    entry: Entry, laid: list[Stage], hops: Sequence[Hop], dice: Dice
) -> tuple[dict[str, Any], dict[str, str]]:
    """The values that earlier answers supply to `entry`, the latest answer first, and their sources."""
    given: dict[str, Any] = {}
    sources: dict[str, str] = {}
    incoming = [hop for hop in hops if hop.target is entry]
    for number, earlier in reversed(list(enumerate(laid, 1))):
        for hop in incoming:
            source, field, name = hop.flow.source, hop.flow.field, hop.flow.parameter
            if source == earlier.entry.name and name not in given:
                value = hop.sent(earlier.shows.setdefault(field, hop.shown(dice)))
                if value is not None and (not given or entry.accepts(given | {name: value})):
                    given[name] = value
                    sources[name] = f'the "{requests.field_name(field)}" in the answer to step {number}'
    return given, sources
