"""What a person would say to have each tool used, in words that fit no other tool of the set.

That is the intent from the settings, else the opening of the description, else the words of the name.
Where two tools would be asked for alike, each gets a sentence of its own description that the other
lacks or, failing that, the words of its name.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from poisson_tasks.own.toolset import OwnTool
from poisson_tasks.own.world.phrases import VERBS
from poisson_tasks.schemas.names import gist, singular, words

_LONGEST = 240
#: How much of a description is looked at.
_OPENING = 1200
_SMALL_WORDS = frozenset(("a", "an", "the", "this", "that", "of", "to", "new", "specified", "given", "tool"))
_BREAK = (
    r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<=[.!?])\s+(?=[A-Z*#`(\[-])"
    r"|\n\s*\n|\n(?=\s*(?:[-*#]|[A-Z][a-z]*\b))|(?<=。)"
)
_MARKUP = (
    r"</?(?:p|br|b|i|em|strong|code|ul|li|a|summary)\b[^>]*>|\]\([^)]*\)|\[(?=[^\]]*\]\()|\*\*|`|^[-*#> ]+"
)
_PREAMBLE = (
    r"(?i)^(?:(?:tool )?description:|\w+ \||please|(?:use|call) this(?: \w+)? to|used to"
    r"|(?:a )?(?:tool|function) to"
    r"|this (?:tool|function|endpoint|method|operation|api)(?: is used to| will| allows you to| lets you)?"
    r"|allows you to|lets you|to(?= .*, send an? ))\s+|, send an? [A-Z]+ request.*"
)


class Intents:
    """The intents of `tools`. Each is a clause with no full stop, as in "cancel a pending order"."""

    def __init__(self, tools: Sequence[OwnTool]) -> None:
        self._tools = tools
        self._sentences = {tool.name: _sentences(tool) for tool in tools}

    def of(self, tool: OwnTool) -> str:
        """The intent of `tool`."""
        opening = self._openings[tool.name]
        twins = [other for other in self._alike[_meaning(opening)] if other is not tool]
        if not twins:
            return opening
        theirs = {_meaning(text) for twin in twins for text in self._sentences[twin.name]} | {
            _meaning(opening)
        }
        own = next((text for text in self._sentences[tool.name] if _meaning(text) not in theirs), None)
        if own and not re.search(r"/\w", own):
            return f"{opening} ({_without_name(own, tool)})"
        spelled_alike = any(_meaning(twin.name) == _meaning(tool.name) for twin in twins)
        return f"{opening} ({tool.name if spelled_alike else ' '.join(words(tool.name))})"

    @cached_property
    def _openings(self) -> dict[str, str]:
        counts = Counter(text for sentences in self._sentences.values() for text in set(sentences))
        boilerplate = {text for text, count in counts.items() if count > max(len(self._tools) // 2, 2)}
        return {
            tool.name: _opening(
                tool, [text for text in self._sentences[tool.name] if text not in boilerplate]
            )
            for tool in self._tools
        }

    @cached_property
    def _alike(self) -> dict[frozenset[str], list[OwnTool]]:
        alike = defaultdict(list)
        for tool in self._tools:
            alike[_meaning(self._openings[tool.name])].append(tool)
        return alike


def is_command(intent: str) -> bool:
    """Whether `intent` can follow "Please"."""
    return intent.partition(" ")[0].rstrip(",") in VERBS


def _sentences(tool: OwnTool) -> list[str]:
    text = tool.description[:_OPENING].replace("\r", "")
    pieces = re.split(_BREAK, text.removeprefix(tool.summary))
    cleaned = (
        " ".join(re.sub(_MARKUP, "", piece.strip()).split()).rstrip(".:!。")
        for piece in [tool.summary, *pieces]
    )
    return [_shortened(sentence) for sentence in cleaned if re.search(r"\w", sentence)][:6]


def _shortened(sentence: str) -> str:
    if len(sentence) <= _LONGEST:
        return sentence
    start = sentence[:_LONGEST]
    return start.rpartition(", ")[0] or start.rpartition(" ")[0] or start


def _opening(tool: OwnTool, sentences: list[str]) -> str:
    if tool.intent:
        return _as_command(" ".join(tool.intent.split()).rstrip("."))
    commands = [_as_command(_without_name(sentence, tool)) for sentence in sentences[:2]]
    # A title that is only the tool's name says less than the sentence after it.
    if commands[1:] and is_command(commands[1]) and _meaning(sentences[0]) <= _meaning(tool.name):
        return commands[1]
    return commands[0] if commands else " ".join(words(tool.name)) or tool.name


def _without_name(sentence: str, tool: OwnTool) -> str:
    spoken = " ".join(words(tool.name))
    return sentence.replace(tool.own_name, spoken).replace(tool.name, spoken) if " " in spoken else sentence


def _as_command(sentence: str) -> str:
    """`sentence` as an order if it begins with a verb: "Creates a Key" becomes "create a key"."""
    said = re.sub(_PREAMBLE, "", sentence).split(" ")
    if singular(said[0].lower().rstrip(",")) not in VERBS:
        return sentence
    if all(word[0].isupper() for word in said if len(word) > 4):
        said = [word.lower() if word.istitle() else word for word in said]
    inflected = said[0].lower().rstrip(",") not in VERBS
    for place, word in enumerate(said):
        verb, comma = singular(word.lower().rstrip(",")), "," * word.endswith(",")
        joined = inflected and (said[place - 1] in ("and", "or") or (place == 1 and said[0].endswith(",")))
        if verb in VERBS and (place == 0 or joined):
            said[place] = verb + comma
    return " ".join(said)


def _meaning(text: str) -> frozenset[str]:
    return frozenset(gist(text).split()) - _SMALL_WORDS
