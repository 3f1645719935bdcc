"""What a person would say to have each tool used, in words that fit no other tool of the set.

That is the intent from the settings, else the opening of the description, else the words of the name.
Where another tool says the same of itself, a clue gives the words in which their names differ.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from poisson_plugins.worlds.own.sentences import as_command, is_command, sentences
from poisson_tasks.own import OwnTool
from poisson_tasks.schemas import words

_SMALL_WORDS = frozenset(("a", "an", "the", "this", "that", "new", "specified", "given", "tool"))
#: Among more tools than this that are described alike, only a whole name singles one out.
_MOST_RIVALS = 8


def intents(tools: Sequence[OwnTool]) -> dict[str, str]:
    """By tool name. Each is a clause with no full stop, as in "cancel a pending order"."""
    said = {tool.name: sentences(tool) for tool in tools}
    counts = Counter(text for texts in said.values() for text in set(texts))
    boilerplate = {text for text, count in counts.items() if count > max(len(tools) // 2, 2)}
    found, claimants = {}, defaultdict(list)
    for tool in tools:
        commands = [as_command(text) for text in said[tool.name] if text not in boilerplate]
        found[tool.name] = _opening(tool, commands[:2])
        for meaning in set(map(_meaning, [found[tool.name], *commands])):
            claimants[meaning].append(tool.name)
    for name, opening in found.items():
        if len(alike := claimants[_meaning(opening)]) > 1:
            found[name] += f" ({_clue(name, opening, alike)})"
    return found


def _opening(tool: OwnTool, said: list[str]) -> str:
    if tool.intent:
        return as_command(tool.intent.rstrip("."))
    spoken = " ".join(words(tool.name)) or tool.name
    if not said:
        return spoken
    first, *more = said
    # A title that is only the tool's name says less than the sentence after it.
    only_name = "".join(words(first)).removesuffix("tool") == spoken.replace(" ", "")
    only_name |= _meaning(first) <= _meaning(spoken)
    if more and is_command(more[0]) and (only_name or not is_command(first)):
        return more[0]
    if is_command(first):
        return first
    if only_name:
        return said[-1]
    return f"{spoken} ({first})" if is_command(spoken) else first


def _clue(name: str, opening: str, alike: list[str]) -> str:
    """What tells the tool `name` from the others that are described `alike`."""
    if len(alike) > _MOST_RIVALS + 1:
        return " ".join(words(name))
    mine, rivals = set(words(name)), [other for other in alike if other != name]
    if any(set(words(other)) == mine for other in rivals):
        return name
    marks = _without(name, mine.intersection(*map(words, rivals)))
    # The marks rule out no rival whose name has them too, and none at all if the opening has them.
    said = _meaning(marks) <= _meaning(opening)
    left = [other for other in rivals if said or _meaning(marks) <= set(words(other))]
    extras = " or ".join(dict.fromkeys(f'"{extra}"' for other in left if (extra := _without(other, mine))))
    return ", ".join([f'the "{marks}" one'] * bool(marks) + [f"not the {extras} one"] * bool(extras))


def _without(name: str, common: set[str]) -> str:
    return " ".join(dict.fromkeys(word for word in words(name) if word not in common))


def _meaning(text: str) -> frozenset[str]:
    return frozenset(words(text)) - _SMALL_WORDS
