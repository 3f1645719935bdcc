"""Reading a file of cases, and checking each against the team's tools."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from poisson_plugins.worlds.cases.entries import Entry
from poisson_plugins.worlds.cases.naming import named_entries, number_of
from poisson_plugins.worlds.cases.values import Slot, Wanted, completed, read_fields, read_value
from poisson_tasks import Refusal
from poisson_tasks.bundle import CLOSING_REPLY, Canned, Matcher
from poisson_tasks.engine import accepts, as_text, states
from poisson_tasks.own import OwnTool, ToolSet
from poisson_tasks.schemas import violation
from poisson_tasks.text import counted

EVERY_CALL = Matcher("object")
_CALL_EXAMPLE = '{tool: get_order, arguments: {order_id: "1042"}}'


class Expected(NamedTuple):
    """A call that must be made. `turn` is the user's turn before which it must not be, or 0."""

    tool: str
    matcher: Matcher
    #: Whole arguments that pass.
    example: dict[str, Any]
    turn: int


class Case(NamedTuple):
    """One case. Tools go by the names that the model sees."""

    name: str
    user: list[str]
    expect: list[Expected]
    #: By tool, its answers, with the one that a call gets before any other that fits it.
    answers: dict[str, list[Canned]]
    #: By tool, arguments that get one of its answers, where some were found.
    lookups: dict[str, dict[str, Any]]
    forbid: dict[str, list[Matcher]]
    allow: list[str]
    statements: tuple[Matcher, ...]
    #: A reply that makes the statements.
    reply: str


class Suite(NamedTuple):
    """A team's tools and its cases, by their numbers and in the order of their names."""

    tools: ToolSet
    cases: dict[int, Case]


def read_suite(path: Path, tools: ToolSet) -> Suite:
    """The cases in a file, or a refusal that names the line of the first fault."""
    cases = [read_case(entry, tools) for entry in named_entries(path).values()]
    return Suite(tools, {number_of(case.name): case for case in sorted(cases, key=lambda case: case.name)})


def read_case(entry: Entry, tools: ToolSet) -> Case:
    """The case that `entry` holds."""
    turns = entry.at("user").listed() or [entry.at("user")._replace(value=None)]
    user = [turn.text("what the user says").strip() for turn in turns]
    forbid: dict[str, list[Matcher]] = {}
    for item in entry.at("forbid").listed():
        tool, wanted = _call(item, tools, "a forbidden call")
        forbid.setdefault(tool.name, []).append(wanted.matcher)
    expect = [_expected(item, tools, len(user), forbid) for item in entry.at("expect").listed()]
    allow = [_tool(item, tools).name for item in entry.at("allow").listed()]
    if both := next((name for name in allow if EVERY_CALL in forbid.get(name, ())), None):
        raise entry.at("allow").refusal(f"{both} is both allowed and forbidden; keep one")
    answers: dict[str, list[Canned]] = {}
    lookups: dict[str, dict[str, Any]] = {}
    for tool, wanted, canned in _answers(entry.at("answers"), tools, expect):
        answers.setdefault(tool.name, []).append(canned)
        if tool.name not in lookups and (call := _lookup(tool, wanted, expect)) is not None:
            lookups[tool.name] = call
    for listed in answers.values():
        listed.sort(key=lambda canned: (not canned.after, canned.matcher == EVERY_CALL))
    stated = [_statement(item) for item in entry.at("reply").listed()]
    statements, reply = tuple(each.matcher for each in stated), "\n".join(each.example for each in stated)
    if not all(states(statement, reply) for statement in statements):
        raise entry.at("reply").refusal("no reply was found that states all this; drop a pattern's ^ and $")
    return Case(entry.case, user, expect, answers, lookups, forbid, allow, statements, reply or CLOSING_REPLY)


def _tool(entry: Entry, tools: ToolSet) -> OwnTool:
    name = entry.text("the tool's name").strip()
    try:
        return tools.need(name)
    except Refusal as refusal:
        raise entry.refusal(refusal) from None


def _call(entry: Entry, tools: ToolSet, what: str, *more_keys: str) -> tuple[OwnTool, Wanted]:
    """A tool by its name alone, or with what its arguments must be."""
    if isinstance(entry.value, str):
        return _tool(entry, tools), Wanted(EVERY_CALL, {})
    entry.check_keys(what, ("tool", "arguments", *more_keys), _CALL_EXAMPLE)
    tool, arguments = _tool(entry.at("tool"), tools), entry.at("arguments")
    if arguments.value is None:
        return tool, Wanted(EVERY_CALL, {})
    if not isinstance(arguments.value, dict):
        raise arguments.refusal(f"arguments are a mapping, as in {_CALL_EXAMPLE}")
    return tool, read_fields(arguments, _slot(tool))


def _slot(tool: OwnTool) -> Slot:
    return Slot(tool, tool.own_name, tool.schema)


def _expected(entry: Entry, tools: ToolSet, turns: int, forbid: dict[str, list[Matcher]]) -> Expected:
    tool, wanted = _call(entry, tools, "an expected call", "turn")
    turn = entry.value.get("turn") if isinstance(entry.value, dict) else None
    if turn is not None and (type(turn) is not int or not 1 <= turn <= turns):
        raise entry.at("turn").refusal(
            f"the user has {counted(turns, 'turn')}; give a number from 1 to {turns}, with no quotes"
        )
    if (example := completed(wanted, _slot(tool))) is None:
        broken = violation(tool.schema, wanted.example)
        fault = (
            f"no valid call of {tool.own_name} was found with these arguments: {broken and broken.message}"
        )
        raise entry.refusal(f"{fault}; mend them, or give them all")
    if any(accepts(matcher, example) for matcher in forbid.get(tool.name, ())):
        raise entry.refusal(f"this call of {tool.own_name} is both expected and forbidden; narrow one")
    return Expected(tool.name, wanted.matcher, example, turn or 0)


def _answers(
    entry: Entry, tools: ToolSet, expect: list[Expected]
) -> Iterator[tuple[OwnTool, Wanted, Canned]]:
    if isinstance(entry.value, dict) and not {"tool", "answer"} <= entry.value.keys():
        for name, answer in entry.value.items():
            tool = _tool(entry.at(name)._replace(value=name), tools)
            yield tool, Wanted(EVERY_CALL, {}), Canned(EVERY_CALL, as_text(answer))
        return
    for item in entry.listed():
        if not isinstance(item.value, dict) or "answer" not in item.value:
            forms = "{get_order: {total: 30}}, or a list of {tool: ..., arguments: ..., answer: ...}"
            raise item.refusal(f"write answers by tool, as in {forms}")
        tool, wanted = _call(item, tools, "an answer", "answer", "after")
        after = "" if item.at("after").value is None else _tool(item.at("after"), tools).name
        if after and all(call.tool != after for call in expect):
            raise item.at("after").refusal(f"no call of {after} is expected; name a tool under `expect`")
        yield tool, wanted, Canned(wanted.matcher, as_text(item.value["answer"]), after)


def _lookup(tool: OwnTool, wanted: Wanted, expect: list[Expected]) -> Any:
    """Arguments that get an answer: where the case leaves them open, those of the expected calls."""
    needed = tool.schema.get("required", ())
    known = {name: value for call in expect for name, value in call.example.items() if name in needed}
    found = completed(wanted._replace(example=known | wanted.example), _slot(tool))
    return completed(wanted, _slot(tool)) if found is None else found


def _statement(entry: Entry) -> Wanted:
    """What a reply must state, with words that state it."""
    if not isinstance(entry.value, dict):
        text = entry.text("what the reply must state")
        return Wanted(Matcher("is", text), text)
    entry.check_keys("what a reply states", ("one_of", "pattern", "range", "example"), "{one_of: [a, b]}")
    if len(entry.value.keys() - {"example"}) != 1:
        raise entry.refusal("give one of one_of, pattern and range, or text in quotes")
    if "one_of" in entry.value:
        if not (choices := [_statement(choice) for choice in entry.at("one_of").listed()]):
            raise entry.refusal("one_of is empty; write the choices in its brackets")
        return Wanted(Matcher("one_of", parts=tuple(each.matcher for each in choices)), choices[0].example)
    matcher, example = read_value(entry, Slot(None, "a reply", {}))
    if matcher.test == "range" and matcher.meaning != "number":
        raise entry.refusal("a range in a reply is of numbers; list dates under one_of")
    if states(matcher, ""):
        raise entry.refusal("every reply passes this pattern, an empty one too; narrow it")
    return Wanted(matcher, str(example))
