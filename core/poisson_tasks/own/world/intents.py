"""What a person would say to have each tool used, in words that fit no other tool of the set.

That is the intent from the settings, else the opening of the description, else the words of the name.
Where two tools would be asked for alike, each also gets what tells it apart.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from poisson_tasks.own.toolset import OwnTool
from poisson_tasks.own.world.sentences import as_command, is_command, sentences
from poisson_tasks.schemas.names import words

_SMALL_WORDS = frozenset(("a", "an", "the", "this", "that", "new", "specified", "given", "tool"))


def intents(tools: Sequence[OwnTool]) -> dict[str, str]:
    """By tool name. Each is a clause with no full stop, as in "cancel a pending order"."""
    said = {tool.name: sentences(tool) for tool in tools}
    counts = Counter(text for texts in said.values() for text in set(texts))
    boilerplate = {text for text, count in counts.items() if count > max(len(tools) // 2, 2)}
    found = {
        tool.name: _opening(tool, [s for s in said[tool.name] if s not in boilerplate]) for tool in tools
    }
    alike = defaultdict(list)
    for name, opening in found.items():
        alike[_meaning(opening)].append(name)
    for twins in (names for names in alike.values() if len(names) > 1):
        spellings = Counter(map(words, twins))
        shared = Counter(word for twin in twins for word in {*words(twin), *words(" ".join(said[twin]))})
        for name in twins:
            # A sentence tells the twins apart if it has a word of the name that no other has anywhere.
            marks = {word for word in words(name) if shared[word] == 1}
            telling = (text for text in said[name][1:] if marks & _meaning(text) and "/" not in text)
            clue = name if spellings[words(name)] > 1 else next(telling, " ".join(words(name)))
            if clue != found[name]:
                found[name] += f" ({clue})"
    return found


def _opening(tool: OwnTool, said: list[str]) -> str:
    if tool.intent:
        return as_command(" ".join(tool.intent.split()).rstrip("."))
    spoken = " ".join(words(tool.name)) or tool.name
    if not said:
        return spoken
    first, *more = map(as_command, said[:2])
    # A title that is only the tool's name says less than the sentence after it.
    only_name = "".join(words(said[0])).removesuffix("tool") == spoken.replace(" ", "")
    only_name |= _meaning(said[0]) <= _meaning(spoken)
    if more and is_command(more[0]) and (only_name or not is_command(first)):
        return more[0]
    if is_command(first):
        return first
    return (
        f"{spoken} ({first})"
        if is_command(spoken) and not only_name
        else more[0]
        if more and only_name
        else first
    )


def _meaning(text: str) -> frozenset[str]:
    return frozenset(words(text)) - _SMALL_WORDS
