"""What a tool's name says: its verb, its object, and whether it reads."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from poisson_plugins.worlds.own.inference.sentences import as_command, is_command, sentences
from poisson_plugins.worlds.own.inference.verbs import MAKERS, SENSE_OF, Sense, is_verb, verb_among
from poisson_tasks.own import OwnTool
from poisson_tasks.schemas import singular, words

_PREPOSITIONS = frozenset(("by", "for", "from", "to", "in", "of", "with", "on", "as", "at"))
_EMPTY_WORDS = frozenset(
    ("a", "an", "the", "all", "new", "existing", "detail", "info", "id", "api", "tool", "single", "one")
)
_FEWEST_FOR_A_PREFIX = 3
_JOINTS = ("and", "or")
#: An argument of such a name is run as code.
CODE = re.compile(r"\b(command|cmd|script|code|sql|statement|expression|shell|javascript|python)$")


class Name(NamedTuple):
    """A tool's name, taken apart."""

    #: All its words but a prefix that the whole set has, with the verb first.
    said: tuple[str, ...]
    verb: str
    #: The words for what it works on, in the singular, and whether they were not.
    noun: str
    is_plural: bool
    #: What stands before its verb, as the collection does in collections_remove_group.
    owner: str = ""

    @property
    def sense(self) -> Sense:
        sense = SENSE_OF.get(self.verb, "act")
        return "list" if sense == "get" and self.is_plural else sense


def names_of(tools: Sequence[OwnTool]) -> list[Name]:
    """The name of each of a set's tools."""
    spelled = list(map(_words_for, tools))
    firsts = {said[:1] for said in spelled}
    has_a_prefix = len(tools) >= _FEWEST_FOR_A_PREFIX and len(firsts) == 1 and all(s[1:] for s in spelled)
    names = [_name(said[1:] if has_a_prefix and not is_verb(said[0]) else said) for said in spelled]
    return [_with_an_object(*each, has_a_prefix) for each in zip(names, tools, strict=True)]


def _words_for(tool: OwnTool) -> tuple[str, ...]:
    """Those of its name. If that only repeats its route, its summary says better what it does."""
    own, route, told = words(tool.own_name), words(tool.route), as_command("".join(sentences(tool)[:1]))
    repeats_its_route = bool(route) and [word for word in own if word != "by"] == list(route)
    return words(told) if repeats_its_route and route[0] in ("post", "put") and is_command(told) else own


def _with_an_object(name: Name, tool: OwnTool, has_a_prefix: bool) -> Name:
    """A name that is only a plain verb takes its object from the description, or else from the prefix."""
    if name.noun or name.sense in ("act", "read"):
        return name
    told = _name(words(as_command("".join(sentences(tool)[:1]))))
    if told.sense == name.sense and told.noun:
        return name._replace(
            noun=told.noun.removeprefix("new ").removeprefix("existing "), is_plural=told.is_plural
        )
    return _name(words(tool.own_name)) if has_a_prefix and not tool.description else name


def _name(said: tuple[str, ...]) -> Name:
    place = verb_among(said)
    verb, before, after = ("", (), said) if place is None else (said[place], said[:place], said[place + 1 :])
    ends = next((n for n, word in enumerate(after) if word in _PREPOSITIONS), len(after))
    thing = [word for word in after[:ends] if singular(word) not in _EMPTY_WORDS and word not in _JOINTS]
    # What stands before the verb is its object, as in orders_create, or else only a group of tools.
    # In documents_search_titles, the titles are only where it looks.
    if not thing or (before and verb == "search" and thing in (["titles"], ["names"])):
        thing, after = (
            [word for word in before if word not in _EMPTY_WORDS and before != ("post",)],
            (*before, *after),
        )
    is_plural = bool(thing) and singular(thing[-1]) != thing[-1]
    noun, owner = (" ".join(map(singular, each)) for each in (thing, before))
    return Name((verb, *after) if verb else said, verb, noun, is_plural, owner)


def writes(tool: OwnTool, name: Name) -> tuple[bool, bool]:
    """Whether a tool writes, and whether that is a guess."""
    if tool.is_marked or tool.route.startswith("GET "):
        return tool.effect == "write", False
    runs_code = any(CODE.search(" ".join(words(each))) for each in tool.parameters.get("required", ()))
    if tool.effect == "read":
        return name.verb in MAKERS, name.verb in MAKERS
    commands = [text for text in map(as_command, sentences(tool)[:1]) if is_command(text)]
    verb = name.verb or "".join(commands).partition(" ")[0]
    if tool.effect == "write":
        # A search is often sent by POST, which makes a file call it a write. In some APIs, so is every read.
        by_post = tool.route.startswith("POST ") or "post" in words(tool.own_name)
        searches = (
            by_post or (name.verb in ("search", "query") and bool(name.noun))
        ) and name.sense == "list"
        is_told_as_a_read = by_post and not name.verb and SENSE_OF.get(verb) in ("list", "get")
        reads = (searches or is_told_as_a_read) and not runs_code
        return not reads, reads
    does_more = any(
        j in _JOINTS and SENSE_OF.get(w, "act") not in _READING and is_verb(w) for j, w in _pairs(name)
    )
    if does_more or (name.verb == "query" and runs_code):
        return True, True
    return SENSE_OF.get(verb) not in _READING and (bool(name.verb) or verb != "return"), True


def writes_by_name(name: str) -> bool:
    """Whether a tool writes, where there is no tool file to tell."""
    tool = OwnTool(name=name, own_name=name, parameters={})
    return writes(tool, names_of([tool])[0])[0]


_READING = ("list", "get", "read")


def _pairs(name: Name) -> list[tuple[str, str]]:
    return list(zip(name.said, name.said[1:], strict=False))
