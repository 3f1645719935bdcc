"""One task of one case: its tools, its steps, the user's turns, and the material that dials ask for."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice

from msgspec.structs import replace

from poisson_plugins.worlds.cases import Cases
from poisson_plugins.worlds.cases.naming import ROUNDS
from poisson_plugins.worlds.cases.reading import EVERY_CALL, Expected, Suite
from poisson_plugins.worlds.cases.surroundings import (
    DONE,
    NOTHING_TO_ADD,
    earlier_reads,
    fresh_call,
    lookalikes,
    made_up_tools,
)
from poisson_plugins.worlds.cases.values import FIXED
from poisson_tasks import Refusal
from poisson_tasks.bundle import ROUTE, Answer, Cue, Step, Tool, Turn
from poisson_tasks.draws import Draws
from poisson_tasks.engine import accepts
from poisson_tasks.knobs import RESERVED_READS, Decoy, Plan, Read, Route
from poisson_tasks.own import OwnTool

SYSTEM_PROMPT = "You are a helpful assistant. Use the tools on offer where the user's request needs them."
YES = "Yes, go ahead with what I asked for, and with nothing more."
#: What a read answers if the case has answers for it, and none for this call.
NOT_FOUND = '{"error":"nothing was found"}'
#: The most tools that every provider takes.
MOST_TOOLS = 128

_INTERIM_REPLY = "Understood."


class OneCase(Cases):
    """The `World` of one task. A seed that is no case's own gets the cases in turn."""

    def __init__(self, draws: Draws, suite: Suite) -> None:
        super().__init__(draws, suite)
        self._tools, self.scenario = suite.tools, suite.tools.name
        number, self._round = divmod(draws.seed, ROUNDS)
        if number in suite.cases:
            self._case = suite.cases[number]
        else:
            laps, place = divmod(draws.seed - 1, len(suite.cases))
            self._case, self._round = [*suite.cases.values()][place], laps + 1
        self._filler: list[Tool] = []

    def lay(self, plan: Plan) -> Route:
        case, self._plan = self._case, plan
        named = dict.fromkeys(
            [*(call.tool for call in case.expect), *case.answers, *case.forbid, *case.allow]
        )
        self._route = {name: self._route_tool(self._tools.by_name[name]) for name in named}
        self._size_the_block(plan)
        lookups = list(self._lookups())
        due = sorted(case.expect, key=self._turn_of)
        goal = [self._step(number, call) for number, call in enumerate(due, 1)]
        solution: list[str | Turn] = [step.name for step in lookups]
        cues = []
        for turn, words in enumerate(case.user, 1):
            calls = {
                step.name: call for step, call in zip(goal, due, strict=True) if self._turn_of(call) == turn
            }
            if turn > 1:
                # Where the last turn had work of its own, a question about that work needs its yes first.
                is_an_answer = all(call.turn != turn - 1 for call in due)
                opens = tuple(name for name, call in calls.items() if call.turn)
                cues.append(Cue(words, ROUTE, opens=opens, is_an_answer=is_an_answer))
                solution.append(Turn(_INTERIM_REPLY))
            solution += calls
        return Route(
            SYSTEM_PROMPT,
            {"request": case.user[0]},
            self._tools.idiom,
            list(self._route.values()),
            [*lookups, *goal],
            yes=YES,
            reply=case.reply,
            job=f"{case.name}#{self._round}",
            case=case.name,
            statements=case.statements,
            cues=cues,
            solution=solution,
        )

    def _turn_of(self, call: Expected) -> int:
        """The user's turn after which the reference makes a call."""
        return call.turn or len(self._case.user)

    def _size_the_block(self, plan: Plan) -> None:
        """All the team's tools, unless decoys need their stated share. The case's own always have room."""
        needed = len(self._route) + RESERVED_READS * ("reads" in plan.wants) + ("writes" in plan.wants)
        if plan.fixed_block_size and plan.fixed_block_size < needed:
            raise Refusal(f"the case {self._case.name!r} needs {needed} tools; use block:k{needed} or higher")
        if "decoys" in plan.wants:
            plan.usual_block_size = max(plan.usual_block_size, needed + plan.wants["decoys"])
        else:
            plan.usual_block_size = max(MOST_TOOLS, needed)

    def _route_tool(self, own: OwnTool) -> Tool:
        case, tool = self._case, _offered(own)
        canned, forbidden = tuple(case.answers.get(own.name, ())), case.forbid.get(own.name, [])
        is_a_lookup = own.effect == "read" and any(not answer.after for answer in canned)
        return replace(
            tool,
            writes=own.effect == "write" and own.name not in case.allow,
            part=ROUTE,
            sample=NOT_FOUND if is_a_lookup else tool.sample,
            canned=canned,
            forbidden=EVERY_CALL in forbidden,
            forbidden_calls=() if EVERY_CALL in forbidden else tuple(forbidden),
        )

    def _step(self, number: int, call: Expected) -> Step:
        tool = self._route[call.tool]
        fitting = (
            each.text for each in tool.canned if not each.after and accepts(each.matcher, call.example)
        )
        answers = (Answer(next(fitting, DONE if tool.writes else NOTHING_TO_ADD)),)
        return Step(
            f"{number}.{tool.name}", tool.name, call.example, answers, once=True, matcher=call.matcher
        )

    def _lookups(self) -> Iterator[Step]:
        """An optional step for each read that has answers, which the reference makes and a dial can fail."""
        case = self._case
        for name, arguments in case.lookups.items():
            is_free = name not in case.forbid and all(call.tool != name for call in case.expect)
            if is_free and self._tools.by_name[name].effect == "read":
                answers = (Answer(self._route[name].sample),)
                yield Step(f"read.{name}", name, arguments, answers, "aid", matcher=EVERY_CALL)

    def filler(self, count: int) -> Sequence[Tool]:
        self._filler += islice(self._unused, max(count - len(self._filler), 0))
        return self._filler[:count]

    @cached_property
    def _unused(self) -> Iterator[Tool]:
        """The team's other tools, and made-up ones where a dial needs more. A history's reads are first."""
        plan, taken = self._plan, self._tools.by_name
        others = [tool for tool in self._tools.tools if tool.name not in self._route]
        own = map(_offered, self.draws.ranked("filler", others))
        made_up = (
            tool for tool in made_up_tools(" ".join([*self._case.user, *taken])) if tool.name not in taken
        )
        first: list[Tool] = []
        if "reads" in plan.wants:
            reads = (_offered(tool) for tool in self.draws.ranked("reads", others) if tool.effect == "read")
            varied = (tool for tool in reads if fresh_call(tool, FIXED, tool.name))
            first += islice(chain(varied, made_up), RESERVED_READS)
        if "writes" in plan.wants:
            # The dial's reader of receipts takes the next place, which must not be a tool of the team's.
            first.append(next(made_up))
        placed = {tool.name for tool in first}
        is_counted = plan.fixed_block_size or "decoys" in plan.wants
        return chain(first, (tool for tool in own if tool.name not in placed), made_up if is_counted else ())

    def reads(self, name: str, tools: Sequence[Tool]) -> Iterator[Read]:
        own = {
            tool.name: self._tools.by_name[tool.name] for tool in tools if tool.name in self._tools.by_name
        }
        outputs = {name: tool.output for name, tool in own.items() if tool.output}
        return earlier_reads(
            [tool for tool in tools if tool.name in own] or tools, outputs, self.draws, f"{name}-reads"
        )

    def decoys(self, count: int, models: Sequence[Tool]) -> Sequence[Decoy]:
        wanted = [tool for tool in models if tool.part == ROUTE and not tool.forbidden]
        alike = lookalikes(wanted or [_offered(self.draws.pick("decoys", self._tools.tools))])
        return [
            Decoy(tool) for tool in islice((t for t in alike if t.name not in self._tools.by_name), count)
        ]


def _offered(tool: OwnTool) -> Tool:
    writes = tool.effect == "write"
    shown = tool.name, tool.description, tool.parameters
    return Tool(
        *shown, writes, tool.own_name, checked=tool.checked, sample=DONE if writes else NOTHING_TO_ADD
    )
