"""Flows that the names in a tool set make likely. They are shown to the user, and never applied.

An argument that identifies something, such as `order_id`, is matched with a field of that name, or with
the `id` of an `order`. Where a tool has no output schema, only its name can say what it gives.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from poisson_tasks.bundle import Schema
from poisson_tasks.own.fields import children, choices, forms
from poisson_tasks.own.flows import mismatch
from poisson_tasks.own.toolset import FieldPath, Flow, OwnTool, ToolSet

_KEYS = {"id", "uuid", "guid", "sid", "uid", "token", "key", "number", "slug", "sha", "code", "handle", "arn"}
_MAKERS = {"create", "add", "new", "open", "start", "book", "place", "register", "post", "upload", "submit"}
_FINDERS = {"find", "search", "lookup", "list", "get"}
_DEEPEST = 3
#: The sources that are weighed for each argument.
_RIVALS = 8

#: What is identified, and by what, as in ("order", "id").
_Identity = tuple[str, str]
_Giver = tuple[int, OwnTool, FieldPath, list[Schema]]


def suggest_flows(toolset: ToolSet, limit: int = 8) -> list[Flow]:
    """Up to `limit` likely flows that are not declared yet, the likeliest first. Each can be applied."""
    givers: dict[_Identity, list[_Giver]] = {}
    for tool in toolset.tools:
        for identity, giver in _given(tool):
            givers.setdefault(identity, []).append(giver)
    for rivals in givers.values():
        rivals.sort(key=lambda giver: -giver[0])
    fed = {(flow.target, flow.parameter) for flow in toolset.flows}
    scored = []
    for target in toolset.tools:
        for name, identity, taken in _taken(target):
            for score, source, field, given in givers.get(identity, ())[:_RIVALS]:
                if source is not target and (target.name, name) not in fed and not mismatch(given, taken):
                    fed.add((target.name, name))
                    scored.append((score + target.writes, Flow(source.name, field, target.name, name)))
    return _chained(scored, limit)


def _chained(scored: list[tuple[int, Flow]], limit: int) -> list[Flow]:
    """The best flows, preferring those that lengthen a chain, which is what depth needs."""
    chosen: list[Flow] = []
    while scored and len(chosen) < limit:
        sources, targets = {flow.source for flow in chosen}, {flow.target for flow in chosen}
        leading = {flow.source for _, flow in scored}
        weights = [
            score
            + (flow.target in leading)
            + 2 * (flow.source in targets - sources)
            - (flow.source in sources)
            for score, flow in scored
        ]
        chosen.append(scored.pop(weights.index(max(weights)))[1])
    return chosen


def _taken(tool: OwnTool) -> Iterator[tuple[str, _Identity, list[Schema]]]:
    """The required arguments that identify something."""
    for name in tool.parameters.get("required", ()):
        words = _words(name)
        place = forms(tool.parameters, [tool.parameters["properties"][name]])
        if words and words[-1] in _KEYS and not choices(place):
            yield name, (words[-2] if len(words) > 1 else _subject(tool), words[-1]), place


def _given(tool: OwnTool) -> Iterator[tuple[_Identity, _Giver]]:
    """What the tool's answer identifies, unless the tool must be told that itself."""
    known = {identity for _, identity, _ in _taken(tool)}
    words, subject = set(_words(tool.name)), _subject(tool)
    makes = 3 if words & _MAKERS else 0
    if tool.output is None:
        if (makes or words & _FINDERS) and not any(thing == subject for thing, _ in known):
            for key in sorted(words & _KEYS or {"id", "number"}):
                yield (subject, key), (makes, tool, (f"{subject}_{key}",), [])
        return
    waiting: list[tuple[FieldPath, str, list[Schema]]] = [((), subject, [tool.output])]
    for path, thing, schemas in waiting:
        for name, parts in children(forms(tool.output, schemas)).items():
            named = _words(name) if isinstance(name, str) else ()
            if named and named[-1] in _KEYS:
                identity = (named[-2] if len(named) > 1 else thing, named[-1])
                if identity not in known:
                    score = 4 - len(path) + (2 + makes if identity[0] == subject else 0)
                    yield identity, (score, tool, (*path, name), forms(tool.output, parts))
            elif len(path) < _DEEPEST - 1:
                wrapper = not named or named[-1] in ("data", "item", "result")
                waiting.append(((*path, name), thing if wrapper else named[-1], parts))


def _subject(tool: OwnTool) -> str:
    """What a tool's name says that it is about: "order" in get_order_by_id and in orders_create."""
    words = re.split(r" (?:by|for|from|to|in|of|with) ", " ".join(_words(tool.name)))[0].split()
    verbs = _MAKERS | _FINDERS | _KEYS | {"update", "delete", "fetch", "retrieve", "detail", "info", "all"}
    return next((word for word in reversed(words) if word not in verbs), "")


@lru_cache(maxsize=8192)
def _words(name: str) -> tuple[str, ...]:
    """The words of a name, in lower case and in the singular."""
    words = (word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))
    return tuple(re.sub(r"(?<![su])s$", "", re.sub(r"ies$", "y", word)) for word in words)
