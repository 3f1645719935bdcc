"""Finding the words in an ask that stand for its record, and putting {it} in their place."""

import re

from poisson_plugins.worlds.jobs.english import with_article
from poisson_plugins.worlds.own.inference.sentences import DETERMINER, PREPOSITION
from poisson_plugins.worlds.own.inference.verbs import SENSE_OF
from poisson_tasks.schemas import singular, words

#: The word that leads from a verb's object to the record, where that is not "for".
JOINTS = {
    "add": "to",
    "append": "to",
    "attach": "to",
    "send": "for",
    "remove": "from",
    "delete": "from",
    "list": "of",
    "get": "of",
}
_CONTAINERS = ("repo", "namespace", "account", "workspace", "project", "channel", "guild", "org", "folder")
_SAME_THING = "(?:resource|instance|object|record|cluster)"
_POINTERS = r"(?:specified|specific|given|provided|existing|particular|single) "
#: What follows the record, and only says in general where such records are.
_OF_A_PLACE = re.compile(
    r"^ (?:(?:or|that (?:is|was|has)) .*"
    r"|(?:in|on|for|of|from|within) (?:an?|your) [\w -]*|(?:with)?in the \w+)$"
)
#: What the record is, or lies in, which need not be said beside it.
_IN_GENERAL = re.compile(r" (?:for|in|of) (?:an?|your) (?:(?!(?:of|for|to|from) )[\w-]+ ){0,3}[\w-]+$")


def with_subject(text: str, subject: str, creates: bool) -> str:
    """`text` with {it} in place of its words for the record, or else after it."""
    if subject and "{it}" not in text and text[:1].islower():
        nouns = dict.fromkeys((subject, subject.rpartition(" ")[2]))
        placed = (way(text, noun, creates) for noun in nouns for way in (_as_itself, _as_an_owner))
        text = _unpointed(next(filter(None, placed), "") or _added(text, subject, creates))
        text = re.sub(rf"(?<=\}}) (from|to|in) (?=({'|'.join(_CONTAINERS)})$)", r" \1 the ", text)
    elif not subject:
        text = _unpointed(text)
    return re.sub(r"\byour\b", "our", text)


def _spelled(noun: str) -> str:
    return r"[ _-]?".join(map(re.escape, noun.replace(" ", ""))) + "(?:sitory)?"


def _phrase(noun: str) -> str:
    return rf"(?<= )(?:{DETERMINER} (?:(?!{PREPOSITION} )[\w-]+ (?:or (?!an? ))?){{0,3}}?)?{_spelled(noun)}"


def _as_itself(text: str, noun: str, creates: bool) -> str:
    """As in "ship an order to the customer"."""
    # It may be in the plural, or follow its maker's name, as in "cancel Acme Sign request".
    if not creates and re.fullmatch(rf"\w+ (?:(?i:{_spelled(noun)})s|[A-Z]\w+ (?i:{_spelled(noun)}))", text):
        return text.partition(" ")[0] + " {it}"
    alone = rf"(?i){_phrase(noun)}(?: {_SAME_THING})?(?=$| {PREPOSITION}\b| (?:off|out|up|that)\b)"
    # It may also do something, as in "the goods that a payment covers".
    places = list(re.finditer(rf"{alone}|(?<=that ){_phrase(noun)}(?= \w+s$)", text))
    # The record is the last such noun, unless the ask goes on to say what it is to be.
    for found in places if " to be " in text else reversed(places):
        before = text[: found.start()]
        # Without an article, the noun may be the end of a longer one, as in "sub issue".
        is_whole = re.match(rf"(?i){DETERMINER} ", found[0]) or re.search(
            rf"^\w+ $|\b{PREPOSITION} $", before
        )
        if is_whole and not (creates and SENSE_OF.get(before.strip()) == "create"):
            return before + "{it}" + _OF_A_PLACE.sub("", text[found.end() :])
    return ""


def _as_an_owner(text: str, noun: str, creates: bool) -> str:
    """As in "change an order's address"."""
    found = re.search(rf"(?i){_phrase(noun)}(?:'s)? (?!{PREPOSITION}\b)(?=\w)", text)
    if not found or creates:
        return ""
    before, after = text[: found.start()], text[found.end() :]
    if before.count(" ") != 1 or singular(words(before)[0]) in ("add", "create", "send"):
        return ""
    head, joint, tail = (*re.split(rf"( {PREPOSITION} )", after, maxsplit=1), "", "")[:3]
    head = re.sub(r"^\w+'s ", "", head)
    return f"{before}the {head} of {{it}}{joint}{tail}"


def _added(text: str, subject: str, creates: bool) -> str:
    # In "add a channel to an IDP group", the group is the usergroup.
    found = re.search(r"(?:(?<= to )|(?<= from ))(?:an?|the) (?:\w+ )?(\w{4,})(?: specified)?$", text)
    if found and subject.endswith(found[1].lower()):
        return text[: found.start()] + "{it}"
    verb, text = text.partition(" ")[0], _IN_GENERAL.sub("", text)
    joint = "in" if creates and subject in _CONTAINERS and verb != "add" else JOINTS.get(verb, "for")
    return f"{text} {'for' if f' {joint} ' in text else joint} {{it}}"


def _unpointed(text: str) -> str:
    """`text` without words that point at an argument, as "the specified" does."""
    return re.sub(
        r"\b(?:an? )?" + _POINTERS + r"(\w+)",
        lambda m: with_article(m[1]) if m[0][:2] in ("a ", "an") else m[1],
        text,
    )
