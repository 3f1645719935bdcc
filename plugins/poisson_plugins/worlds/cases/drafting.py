"""Drafting a case from each logged conversation. A draft expects what the model did, right or wrong."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from string import punctuation
from typing import Any
from unicodedata import normalize

import yaml

from poisson_plugins.worlds.cases.entries import Entry
from poisson_plugins.worlds.cases.logs import Event, read_logs
from poisson_plugins.worlds.cases.reading import read_case
from poisson_plugins.worlds.cases.values import MATCHERS
from poisson_plugins.worlds.own.inference.naming import writes_by_name
from poisson_tasks import Refusal
from poisson_tasks.bundle import Matcher
from poisson_tasks.engine import states
from poisson_tasks.jsontext import loads
from poisson_tasks.knobs import Drafts
from poisson_tasks.own import ToolSet
from poisson_tasks.schemas import fits
from poisson_tasks.text import brief, counted, printable

_HEADER = """\
# Drafted from logs. Each case expects what the model did, so correct those in which it went wrong.
# Take out personal data before you commit this file.
"""
_NAME_WORDS, _NAME_LENGTH = 8, 60
#: Text of so many words that nobody dictated is the model's own, and another model will word it otherwise.
_OWN_WORDS = 4
_MOST_FIGURES = 3
_LONGEST_NOTE = 300
_FIGURE = re.compile(r"(?<![\w.,-])[0-9]+(?:[.,][0-9]+)*")
_LIST_NUMBER = re.compile(r"^\s*[0-9]+[.)]\s", re.MULTILINE)


@dataclass(eq=False)
class _Call:
    """A logged call, made in the user's `turn`, and what came of it."""

    tool: str
    arguments: dict[str, Any] | None
    turn: int
    answer: str | None = None
    failed: bool = False


def draft_cases(logs: Sequence[Path], tools: ToolSet | None) -> Drafts:
    """A case for each conversation in `logs`."""
    conversations = read_logs(logs)
    cases: dict[str, dict[str, Any]] = {}
    notes, numbers = [], count(2)
    for events in conversations:
        case, remarks = _draft(events, tools)
        name = stem = _name_from(case["user"][0])
        while not name or name in cases:
            name = f"{stem or 'case'} {next(numbers)}"
        cases[name] = {"name": name} | case
        try:
            if tools:
                read_case(Entry(cases[name], "mend it", {}), tools)
        except Refusal as refusal:
            remarks.append(str(refusal))
        notes += [f"{name!r}: {remark}" for remark in dict.fromkeys(remarks)]
    if prompts := {event.text for events in conversations for event in events if event.kind == "system"}:
        cure = "save yours to a file, and give that to `init --system-prompt`"
        notes.append(f"the logs hold {counted(len(prompts), 'system prompt')}, which no case keeps; {cure}")
    if tools is None:
        notes.append("no tools were given, so reads were told from writes by their names; add --own-file")
    return Drafts(_HEADER + "\n".join(map(_as_yaml, cases.values())), list(cases), notes)


def _name_from(request: str) -> str:
    words = (word.strip(punctuation) for word in normalize("NFC", printable(request.lower())).split())
    return " ".join([*filter(None, words)][:_NAME_WORDS])[:_NAME_LENGTH].strip()


def _draft(events: list[Event], tools: ToolSet | None) -> tuple[dict[str, Any], list[str]]:
    user, logged = _turns_and_calls(events)
    remarks = ["an image or a file was left out"] * any(event.kind == "media" for event in events)
    calls = []
    for call in logged:
        if fault := _fault(call, tools):
            remarks.append(f"a call of {brief(call.tool)!r} was left out, since {fault}")
        else:
            calls.append(call)
    written = [
        c for c in calls if (tools.need(c.tool).effect == "write" if tools else writes_by_name(c.tool))
    ]
    calls = _without_retries(calls)
    expected = _once_each([call for call in calls if call in written] or calls)
    if sum(not call.failed for call in written) > len(expected):
        remarks.append("a write was made twice, and is expected once")
    heard = "\n".join([*user, *(call.answer or "" for call in calls if call not in written)])
    has_turns = any(call.turn < len(user) for call in expected if call in written)
    expect = [
        {"tool": call.tool, "arguments": _loosened(call.arguments or {}, heard)}
        | ({"turn": call.turn} if has_turns else {})
        for call in expected
    ]
    reply = events[-1].text if events[-1].kind == "reply" else ""
    case = {
        "user": user,
        "answers": _answers(calls, [call for call in expected if call in written]),
        "expect": expect,
        "reply": [] if written else _figures(reply, user, calls),
        "note": reply and f"The logged reply: {brief(reply, _LONGEST_NOTE)}",
    }
    return {key: value for key, value in case.items() if value}, remarks


def _turns_and_calls(events: list[Event]) -> tuple[list[str], list[_Call]]:
    user: list[str] = []
    calls: list[_Call] = []
    unanswered: list[tuple[str, _Call]] = []
    has_replied = True
    for kind, text, id, arguments in events:
        if kind == "user":
            user.append(text if has_replied else f"{user.pop()}\n{text}")
        if kind in ("user", "reply", "call"):
            has_replied = kind != "user"
        if kind == "call":
            calls.append(_Call(text, arguments, max(len(user), 1)))
            unanswered.append((id, calls[-1]))
        elif kind in ("answer", "error") and (asked := [pair for pair in unanswered if pair[0] == id]):
            unanswered.remove(asked[0])
            call, parsed = asked[0][1], _parsed(text)
            says_so = parsed.get("error") if isinstance(parsed, dict) else text.lower().startswith("error")
            call.answer, call.failed = text, kind == "error" or bool(says_so)
    return user, calls


def _fault(call: _Call, tools: ToolSet | None) -> str | None:
    if call.arguments is None or not call.tool:
        return "it was malformed"
    if tools and call.tool not in tools.spellings:
        return "there is no such tool"
    return (
        "it does not fit the schema"
        if tools and not fits(tools.need(call.tool).schema, call.arguments)
        else None
    )


def _without_retries(calls: list[_Call]) -> list[_Call]:
    """The calls, but for those that failed and were followed by another of the same tool."""
    last = {call.tool: call for call in calls}
    return [call for call in calls if not call.failed or last[call.tool] is call]


def _once_each(calls: list[_Call]) -> list[_Call]:
    kept: list[_Call] = []
    for call in calls:
        if all((call.tool, call.arguments) != (other.tool, other.arguments) for other in kept):
            kept.append(call)
    return kept


def _answers(calls: list[_Call], writes: list[_Call]) -> Any:
    """By tool if each had one answer. Otherwise a tool's first is for any call, and the rest for theirs."""
    entries: list[dict[str, Any]] = []
    seen: list[_Call] = []
    after: dict[str, str] = {}
    for call in calls:
        earlier = [other for other in seen if other.tool == call.tool]
        repeated = [other for other in earlier if other.arguments == call.arguments]
        is_news = all(other.answer != call.answer for other in repeated or earlier[:1])
        if call.answer is not None and is_news and (after or not repeated):
            when = {"arguments": _loosened(call.arguments or {}, None)} if earlier else {}
            entries.append(
                {"tool": call.tool} | when | (after if repeated else {}) | {"answer": _parsed(call.answer)}
            )
            seen.append(call)
        after = {"after": call.tool} if call in writes else after
    by_tool = {entry["tool"]: entry["answer"] for entry in entries}
    return by_tool if len(by_tool) == len(entries) else entries


def _parsed(answer: str) -> Any:
    with suppress(ValueError):
        if isinstance(parsed := loads(answer), dict | list):
            return parsed
    return answer


def _loosened(arguments: dict[str, Any], heard: str | None) -> dict[str, Any]:
    """Arguments as a case spells them. Prose that is not in what the model had `heard` may be anything."""

    def spelled(value: Any) -> Any:
        if isinstance(value, dict):
            return {"equals": value} if value.keys() & MATCHERS else _loosened(value, heard)
        if isinstance(value, list):
            return [*map(spelled, value)]
        is_prose = isinstance(value, str) and len(value.split()) >= _OWN_WORDS
        return {"any": True} if is_prose and heard is not None and value not in heard else value

    return {name: spelled(value) for name, value in arguments.items() if value is not None}


def _figures(reply: str, user: list[str], calls: list[_Call]) -> list[str]:
    """The first figures of the reply that came from a tool, and not from the user."""

    def from_a_tool() -> Iterator[str]:
        for figure in dict.fromkeys(_FIGURE.findall(_LIST_NUMBER.sub("", reply))):
            told = [states(Matcher("is", figure), text) for text in (reply, answers, "\n".join(user))]
            if told == [True, True, False]:
                yield figure

    answers = "\n".join((call.answer or "").replace(",", ", ") for call in calls)
    return [figure for figure, _ in zip(from_a_tool(), range(_MOST_FIGURES), strict=False)]


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text_node(dumper: Any, text: str) -> Any:
    """Text in quotes wherever any version of YAML could take it for a number."""
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, '"' if re.match("[-0-9]", text) else None)


_Dumper.add_representer(str, _text_node)


def _as_yaml(case: dict[str, Any]) -> str:
    style: dict[str, Any] = {
        "sort_keys": False,
        "allow_unicode": True,
        "default_flow_style": None,
        "width": 110,
    }
    return str(yaml.dump([case], Dumper=_Dumper, **style))
