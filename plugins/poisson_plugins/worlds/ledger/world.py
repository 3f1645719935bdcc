"""One task's ledger: its stage tools, its legal moves and its request."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from msgspec.structs import replace

from poisson_plugins.worlds.ledger import documents
from poisson_plugins.worlds.ledger import vocabulary as words
from poisson_tasks import Refusal
from poisson_tasks.bundle import ROUTE, Answer, Idiom, Role, Step, Tool
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import Decoy, Fact, Plan, Read, Route, Spare, World, strings

_STANDARD_STAGES = 8
_BASE_CALLS = 2
# Digits cost a fixed number of tokens, and the letter before them keeps a model from sending a number.
_SECRET_DIGITS = 15
_RECORD_DIGITS = 9

_IDIOM = Idiom(width=48)
#: What the tools of all stages share.
_STAGE_TOOL = Tool("", "", strings("record_id", "token"), writes=True, part=ROUTE)
_TEXT = {"type": "string"}
_PHRASES = (
    words.SYSTEM_PROMPTS,
    words.LEDGER_LINES,
    words.RECORD_LINES,
    words.GOAL_LINES,
    words.KEY_LINES,
    words.NEIGHBOUR_LINES,
    words.TOPICS,
)


class Ledger(World):
    name = "ledger"
    # Version 0 draws the same tasks as version 1, under ids of its own.
    versions = ("0", "1")
    description = "a ladder of stages, each opened by the token of the last"
    supplies = frozenset(
        {
            "chain",
            "decoys",
            "key",
            "number",
            "pathways",
            "reads",
            "spare_arguments",
            "stages",
            "subject",
            "width",
            "writes",
        }
    )
    rank = 10

    def __init__(self, draws: Draws, given: None = None) -> None:
        super().__init__(draws)
        numbers = draws.numbers("phrases", len(_PHRASES))
        *self._phrases, self._topic = [of[n % len(of)] for of, n in zip(_PHRASES, numbers, strict=True)]
        self._number = draws.code("ledger", 4)
        self._entry_code = draws.code("entry-code", _SECRET_DIGITS, "E")
        self._records: list[str] = []
        self._tools: list[Tool] = []

    def lay(self, plan: Plan) -> Route:
        calls = plan.calls or _BASE_CALLS
        stages, goal = _stage_names(plan, calls), calls // plan.records
        self._tools = [self._stage_tool(place, stage) for place, stage in enumerate(stages)]
        self._records = self.draws.codes("records", plan.records + 1, _RECORD_DIGITS, "R")
        neighbour, first, *more = self._records
        roles: list[Role] = ["goal" if place < goal else "beyond" for place in range(len(stages))]
        steps = [step for n, record in enumerate((first, *more), 1) for step in self._chain(n, record, roles)]
        steps += self._chain(0, neighbour, ["stray"] * len(stages))

        system_prompt, ledger_line, record_line, goal_line, key_line, neighbour_line = self._phrases
        spans = {
            "ledger": ledger_line.format(ledger=f"{self._topic} ledger {self._number}"),
            "record": record_line.format(record=first),
            "goal": goal_line.format(stage=stages[goal - 1]),
            "entry-code": key_line.format(code=self._entry_code),
        }
        if more:
            spans["more-records"] = f"Do the same, with the same entry code, for {' and '.join(more)}."
        spans["neighbour"] = neighbour_line.format(record=neighbour)
        return Route(system_prompt, spans, _IDIOM, self._tools, steps)

    def _stage_tool(self, place: int, stage: str) -> Tool:
        ledger = f"{self._topic} ledger {self._number}"
        if stage == words.CLOSING_STAGE:
            description = f"After the last stage of {ledger}: {stage} a record. Takes that stage's token."
        else:
            opener = f"the token from stage {place}" if place else "the entry code as its token"
            description = f"Stage {place + 1} of {ledger}: {stage} a record. Takes {opener}."
        name = f"{stage}_{self._topic}_{self._number}"
        return replace(_STAGE_TOOL, name=name, description=description, family=stage)

    def _chain(self, number: int, record: str, roles: Sequence[Role]) -> list[Step]:
        """The legal moves of one record. Record 0 is the neighbour."""
        steps, token = [], self._entry_code
        needs: tuple[str, ...] = ()
        tokens = self.draws.codes(f"tokens-{number}", len(roles), _SECRET_DIGITS, "T")
        for place, (tool, role, returned) in enumerate(zip(self._tools, roles, tokens, strict=True), 1):
            name, arguments = f"{number}.{place}.{tool.family}", {"record_id": record, "token": token}
            steps.append(Step(name, tool.name, arguments, (Answer(f"token={returned}"),), role, needs))
            token, needs = returned, (name,)
        return steps

    def filler(self, count: int) -> Sequence[Tool]:
        return documents.filler(self.draws, count)

    def reads(self, name: str, tools: Sequence[Tool]) -> Iterator[Read]:
        return documents.reads(self.draws, name, tools)

    def decoys(self, count: int, models: Sequence[Tool]) -> Sequence[Decoy]:
        ledgers = -(-count // len(models))
        if ledgers >= len(words.TOPICS):
            raise Refusal(f"the ledger has at most {(len(words.TOPICS) - 1) * len(models)} decoys")
        topics = [t for t in self.draws.sample("decoy-topics", words.TOPICS, ledgers + 1) if t != self._topic]
        numbers = [n for n in self.draws.codes("decoy-numbers", ledgers + 1, 4) if n != self._number]
        decoys = []
        for (topic, number), model in list(product(zip(topics, numbers, strict=False), models))[:count]:
            name = model.name.replace(f"_{self._topic}_{self._number}", f"_{topic}_{number}")
            said = model.description.replace(
                f"{self._topic} ledger {self._number}", f"{topic} ledger {number}"
            )
            tool = replace(model, name=name, description=said, family=f"{model.family} (decoy)")
            decoys.append(Decoy(tool, model.name, topic))
        return decoys

    def spare_arguments(self, count: int) -> Sequence[Spare]:
        if count > len(words.SPARE_ARGUMENTS):
            raise Refusal(f"the ledger has at most {len(words.SPARE_ARGUMENTS)} further arguments")
        names = self.draws.sample("spare-names", words.SPARE_ARGUMENTS, count)
        values = self.draws.codes("spare-values", count, 6)
        tools = tuple(tool.name for tool in self._tools)
        return [
            Spare(name, f"{name[:2]}-{value}", tools, _TEXT)
            for name, value in zip(names, values, strict=True)
        ]

    def key(self) -> Fact:
        return Fact("entry-code", "entry code", "token", self._entry_code)

    def subject(self) -> Fact:
        return Fact("record", "record", "record_id", self._records[1])

    def others(self, count: int) -> Sequence[Any]:
        drawn = self.draws.codes("other-records", count + len(self._records), _RECORD_DIGITS, "R")
        return [record for record in drawn if record not in self._records][:count]

    def number(self) -> str:
        return self._number


def _stage_names(plan: Plan, calls: int) -> list[str]:
    """The stages on offer."""
    length = plan.stages or _STANDARD_STAGES
    if length > len(words.STAGES):
        raise Refusal(f"the ledger has at most {len(words.STAGES)} stages")
    needed = calls // plan.records if plan.runway else calls
    if needed > length:
        longer = next((size for size in (16, 32, 64) if size >= needed), None)
        cure = f"needs ladder:l{longer}" if longer else "spread the calls over more records"
        raise Refusal(f"the ledger has {length} stages, too few for a chain of {needed}; {cure}")
    return [*words.STAGES[:length], words.CLOSING_STAGE] if plan.runway else words.STAGES[:calls]
