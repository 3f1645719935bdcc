"""A tool's description as plain sentences, and a sentence as something that a person could ask for."""

import re
from functools import lru_cache

from poisson_plugins.worlds.own.inference.verbs import VERBS
from poisson_tasks.own import OwnTool
from poisson_tasks.schemas import singular, words

DETERMINER = r"(?:an?|the|this|one|your|a single|an existing|(?<=for )new)"
PREPOSITION = r"(?:of|for|from|to|in|on|with|by|as|and|or|into|at|about|under|within)"

_LONGEST = 240
#: How much of a description is looked at.
_OPENING = 1200
_BREAK = r"""(?x)
    (?<!\be\.g\.)(?<!\bi\.e\.)(?<=[.!?])\s+(?=[A-Z*\#`(\[-]|deprecated) | (?<=。)
  | \n\s*\n | \n(?=\s*[-*\#])
  | (?<!,)(?<!\ba)(?<!\b(?:an|of|to|in|or|on|by))(?<!\b(?:the|and|for))
    (?<!\b(?:with|from|your))\n(?=\s*[A-Z])"""
_CLUTTER = r"""(?ix)
    </?(?:p|br|b|i|em|strong|code|ul|li|a|summary)\b[^>]*> | \]\([^)]*\) | \[(?=[^\]]*\]\()
  | \*\*(?=\w) | (?<=[\w.:])\*\* | ` | ^[-*\#>\s]+
  | ^(?:tool\s)?description: | ^\w+\s\| | [,;]\s[^,;]*\bthis\stool\b.*"""
_PREAMBLE = r"""(?ix)
    ^(?: please | (?:use|call)\s(?:this|the)(?:\s\w+)?\sto | used\sto | (?:a\s)?(?:tool|function)\sto
       | this\s(?:tool|function|endpoint|method|operation|api)
         (?:\s(?:is\sused\sto|will|(?:can\shelp|lets)\syou))?
       | (?:this\s\w+\s)?allows\syou\sto | lets\syou | to(?=\s.*,\ssend\san?\s) )\s+(?!allows)
  | ,\ssend\san?\s[A-Z]+\srequest.*"""
_NOT_VERBS = r"""(?ix)
    .*(?:ed|ing|ly|\W) | .{1,2} | for | from | with(?:in|out)? | when(?:ever)? | where | whether | while
  | once | after | before | about | given | since | unless | until | upon | via | has | are | allows | lets"""


def sentences(tool: OwnTool) -> list[str]:
    """The first sentences about `tool`, with no markup, no full stop, and its name in words."""
    title = f"{tool.summary}\n\n"
    text = (title + tool.description[:_OPENING].removeprefix(title)).replace("\r", "")
    if " " in (spoken := " ".join(words(tool.own_name))):
        text = text.replace(tool.own_name, spoken).replace(tool.name, spoken)
    pieces = (" ".join(re.sub(_CLUTTER, "", piece.strip()).split()) for piece in re.split(_BREAK, text)[:8])
    said = (_shortened(piece.rstrip(".:!?。")) for piece in pieces if re.search(r"\w", piece))
    return list(dict.fromkeys(said))


def _shortened(sentence: str) -> str:
    if len(sentence) <= _LONGEST:
        return sentence
    start = sentence[:_LONGEST]
    return start.rpartition(", ")[0] or start.rpartition(" ")[0] or start


@lru_cache(maxsize=4096)
def is_command(text: str) -> bool:
    """Whether `text` can follow "Please"."""
    return text[:1].islower() and _first_verb(text.split(" ")) is not None


def as_command(sentence: str) -> str:
    """`sentence` as an order if it begins with a verb: "Creates a Key" becomes "create a key"."""
    said = re.sub(_PREAMBLE, "", sentence).split(" ")
    if (first := _first_verb(said)) is None:
        return sentence
    if all(word.lstrip("(")[:1].isupper() for word in said if len(word) > 4):
        said = [word.lower() if word.istitle() else word for word in said]
    inflected = _plain(said[first]) != said[first].lower().rstrip(",")
    for place, word in enumerate(said):
        # In "Lists news and updates", the last word is a noun. In "Opens or resumes a chat", it is not.
        listed = said[place - 1] in ("and", "or") or said[place - 1].endswith(",")
        joined = inflected and listed and _is_verb(word) and (place < 4 or _has_object(said, place))
        if place == first or joined:
            said[place] = _plain(word) + "," * word.endswith(",")
    return " ".join([said[0].lower(), *said[1:]])


def _first_verb(said: list[str]) -> int | None:
    """The place of the verb that `said` begins with, perhaps after an adverb."""
    if _is_verb(said[0]) or (_has_object(said, 0) and not re.fullmatch(_NOT_VERBS, said[0])):
        return 0
    return 1 if said[0].endswith("ly") and said[1:] and _is_verb(said[1]) else None


def _has_object(said: list[str], place: int) -> bool:
    return place + 1 < len(said) and said[place + 1] in ("a", "an", "the", "all", "it")


def _is_verb(word: str) -> bool:
    return _plain(word) in VERBS or re.sub(r"^(?:un|re|de)-?", "", _plain(word)) in VERBS


def _plain(word: str) -> str:
    return singular(word.lower().rstrip(","))
