"""Flows that the names in a tool set make likely. They are shown to the user, and never applied.

An argument that identifies something, such as `order_id`, is matched with a field of that name, or with
the `id` of an `order`. Where a tool has no output schema, only its name can say what it gives.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from poisson_tasks.errors import Refusal
from poisson_tasks.own.flows import checked_flow, members
from poisson_tasks.own.toolset import FieldPath, Flow, OwnTool, ToolSet
from poisson_tasks.schemas import Shape
from poisson_tasks.schemas.names import gist, is_identifier, words

_MAKERS = {"create", "add", "new", "open", "start", "book", "place", "register", "upload", "submit", "post"}
_FINDERS = {"find", "search", "lookup", "list", "get"}
_NOT_THINGS = _MAKERS | _FINDERS | {"update", "delete", "fetch", "retrieve", "detail", "info", "all", "id"}
_WRAPPERS = {"data", "item", "result"}
#: The flows that are tried for each one wanted.
_TRIES = 20

#: What is identified, and by what, as in ("order", "id").
_Identity = tuple[str, str]


def suggest_flows(toolset: ToolSet, limit: int = 8) -> list[Flow]:
    """Up to `limit` likely flows that are not declared yet, the likeliest first. Each can be applied."""
    scores = _candidates(toolset)
    chosen: list[Flow] = []
    for _ in range(limit * _TRIES):
        if not scores or len(chosen) == limit:
            break
        flow = _best(scores, [*toolset.flows, *chosen])
        del scores[flow]
        with suppress(Refusal):
            keys = list(map(str, flow.field))
            chosen.append(checked_flow(toolset, flow.source, keys, flow.target, flow.parameter))
    return chosen


def _best(scores: dict[Flow, int], flows: list[Flow]) -> Flow:
    """The likeliest flow, favouring one that lengthens a chain, which is what depth needs."""
    sources, targets = Counter(flow.source for flow in flows), {flow.target for flow in flows}
    joined = {(flow.source, flow.target) for flow in flows}
    leading = {flow.source for flow in scores}

    def weight(flow: Flow) -> int:
        onward = flow.source in targets and flow.source not in sources
        backward = (flow.target, flow.source) in joined
        return scores[flow] + (flow.target in leading) + 2 * onward - sources[flow.source] - 8 * backward

    return max(scores, key=weight)


def _candidates(toolset: ToolSet) -> dict[Flow, int]:
    """The likeliest source of each identifying argument that has no flow yet, and how likely it is."""
    givers: dict[_Identity, list[tuple[int, str, FieldPath]]] = {}
    for tool in toolset.tools:
        for identity, score, field in _given(tool):
            givers.setdefault(identity, []).append((score, tool.name, field))
    for found in givers.values():
        found.sort(key=lambda giver: (-giver[0], len(giver[1])))
    fed = {(flow.target, flow.parameter) for flow in toolset.flows}
    scores = {}
    for target in toolset.tools:
        for name, identity in _taken(target):
            rivals = [giver for giver in givers.get(identity, [])[:2] if giver[1] != target.name]
            if rivals and (target.name, name) not in fed:
                score, source, field = rivals[0]
                scores[Flow(source, field or (name,), target.name, name)] = score + target.writes
    return scores


def _identity(name: str, holder: str) -> _Identity | None:
    """What a property identifies, where a bare "id" is that of `holder`."""
    *before, last = gist(name).split(" ")
    if (is_identifier(name) or last == "token") and words(name)[-1] == last:
        return before[-1] if before else holder, last
    return None


def _taken(tool: OwnTool) -> Iterator[tuple[str, _Identity]]:
    for name in tool.parameters.get("required", ()):
        if identity := _identity(name, _subject(tool)):
            yield name, identity


def _given(tool: OwnTool) -> Iterator[tuple[_Identity, int, FieldPath]]:
    """What the tool's answer identifies and the tool is not told itself, how surely, and where if known."""
    told = {identity for _, identity in _taken(tool)}
    verbs, subject = set(gist(tool.name).split()), _subject(tool)
    makes = 3 if verbs & _MAKERS else 0
    if tool.output is None:
        if (makes or verbs & _FINDERS) and all(thing != subject for thing, _ in told):
            yield from (((subject, key), makes, ()) for key in ("id", "number"))
        return
    waiting: list[tuple[FieldPath, str, Shape]] = [((), subject, Shape(tool.output))]
    for path, thing, shape in waiting:
        for key, member in members(shape).items():
            if isinstance(key, str) and (identity := _identity(key, thing)):
                if identity not in told:
                    # In an account, owner_account_id is some other account.
                    own = identity[0] == subject and len(words(key)) <= 2
                    yield identity, 4 - len(path) + (2 + makes) * own, (*path, key)
            elif len(path) < 2:
                last = gist(key).rpartition(" ")[2] if isinstance(key, str) else "item"
                # Past the first level, only a list or a wrapper is likely to hold what a tool is about.
                if not path or last in _WRAPPERS:
                    waiting.append(((*path, key), thing if last in _WRAPPERS else last, member))


def _subject(tool: OwnTool) -> str:
    """What a tool's name says that it is about: "order" in get_order_by_id and in orders_create."""
    head = re.split(r" (?:by|for|from|to|in|of|with|api) ", gist(tool.name))[0].split()
    return next((word for word in reversed(head) if word not in _NOT_THINGS), "")
