"""A reference manual's sentence, edited into what a person would say."""

import re
from collections.abc import Collection

from poisson_plugins.worlds.jobs.english import with_article
from poisson_plugins.worlds.own.inference.sentences import DETERMINER, PREPOSITION, is_command
from poisson_plugins.worlds.own.inference.verbs import SENSE_OF
from poisson_tasks.schemas import singular, words

_LONGEST = 110
#: A shorter word with a letter missing is often another word.
_SHORTEST_TO_RESPELL = 10
#: Where a sentence goes on to say how the tool is called or what it answers.
_TRAILER = re.compile(
    r"""(?ix) \s*\(.* | \sas\s.*<.* | [;:].* | \s[-\u2013\u2014]\s.*
  | ,\s(?:\w+(?:ing|ed|ly)\s|which|with|then|but|such|e\.g|most|for|if|to|and\s(?=\w+\s(?:an?|the|it)\b)).*
  | \s(?:directly\s)?(?:by|using|(?<!the\s)(?<!\sa\s)given|via|based\son|identified\sby|with)\s
    (?:its\s|their\s|the\s|an?\s)?(?:[\w']+\s){0,3}(?:ids?|sid|uuid|identifiers?|names?|slug|key|number)\b.*
  | \s(?:of\sthe\ssame|based\son)\s.*
  | \sto\s(?:confirm|allow|ensure|enable|indicate|help|let|make|prevent)\s.*
  | \s(?:for|of|as)\sthe\s(?:authenticated|current|logged.in)\suser$ | \sat\sthe\s\w+\slevel$
  | \s(?:and|then)\s(?:returns?|retrieves?|gets?)\b.*
  | \sand\s(?:have|make|let)\s.*
  | \s(?:with|using|for(?=.*\sand\s))\s(?:the\s)?(?:given|specified|provided|optional)\b.*
  | \swith\san?\s\w+\sand\s.* | \s(?:by\s\w+ing|and\s\w+\sit|if|when|so\sthat|which|including|such\sas)\s.*
  | \s(?:in|from|of|for|within|(?:belonging\s)?to)\s(?:the|a|your)\s(?:\w+\s)?
    (?:account|repository|system|store|database)(?:\sused\s.*|\smaking\s.*)?$"""
)
#: A manual's words, and a person's.
_REWORDINGS = (
    (r"^(?:patch|mutate|partially update|put(?!.* (?:on|in|into|back|away)\b))(?= )", "update"),
    (r"^upsert(?= )", "save"),
    (r"^store (?:a )?new(?= )", "create"),
    (r"^(\w+ (?:a single|an?) (\w+)) or (?:multiple|several|more) \2s", r"\1"),
    (r"^(create|add) one or more (?:new )?(\w+[^se])s$", r"\1 \2"),
    (r"^append (\w+) children", r"append a \1"),
    (r"^(\w+)/\w+ ", r"\1 "),
    (r"the current user's", "my"),
    (r"^(exchange .*) to (?=new )", r"\1 for "),
    (r"([a-z])\1\1(?<!www)", r"\1\1"),
    (r"(?<!\ba)(?<!\bthe)(?<!\bnew) resource(?=$| for | in )", ""),
    (r"^(update|replace|upgrade|regenerate) (?=[\w ]+ (?:of|for) )(?!an? |the |my |all )", r"\1 the "),
)
_BARE_OBJECT = re.compile(rf"(?:add|create) (?!{DETERMINER} |some |all )((?:(?!{PREPOSITION} )[\w-]+ ?)+)")
_UNCOUNTED = re.compile(
    r"\w*data|content|text|feedback|information|money|time|access|media|people|all|it|new"
)


def trimmed(command: str) -> str:
    """`command` without what it goes on to say about the call."""
    text = _TRAILER.sub("", re.sub(r"\bGitHub |(?i: tool$)", "", command))
    # "Create or update a file" asks for one thing.
    text = re.sub(r"^(create|add)(?: a new)? or (?:update|replace|overwrite)(?: an existing)?", "save", text)
    return text if len(text) <= _LONGEST else text[:_LONGEST].rpartition(" ")[0]


def respelled(text: str, known: Collection[str]) -> str:
    """`text` with each long word that lacks one letter of a `known` word put right."""
    slips = {
        word[:place] + word[place + 1 :]: word
        for word in known
        if len(word) >= _SHORTEST_TO_RESPELL
        for place in range(1, len(word) - 2)
    }
    meant = set(map(singular, known))
    return re.sub("[a-z]+", lambda m: m[0] if singular(m[0]) in meant else slips.get(m[0], m[0]), text)


def as_a_person(text: str, subject: str) -> str:
    """`text` without the marks of a reference manual: "bulk", a dropped article, an id for its record."""
    text = re.sub(r"^bulk (\w+)", lambda m: m[1] if m[1] in SENSE_OF or is_command(m[1]) else m[0], text)
    text = re.sub(r"(?<= )([A-Z][a-z]+) (?:SID|ID)\b", lambda m: m[1].lower(), text)
    text = re.sub(r"\b[A-Z][a-z]+(?:[A-Z][a-z]+)+(?= resource|$)", lambda m: " ".join(words(m[0])), text)
    for old, new in _REWORDINGS:
        text = re.sub(old, new, text)
    if noun := re.escape(subject.rpartition(" ")[2]):
        # In "edit an organization's dashboard", it goes without saying whose it is.
        text = re.sub(rf"(?i)\ban? \w+'s (?=(?:\w+ )?{noun}$)", "the ", text)
        # Of "a guest, regular user, or owner", one is meant.
        several = rf"\ban? (?=[\w ,]*{noun}[\w ,]* or )[\w ]+(?:, [\w ]+?)+,? or \w+(?: {noun})?"
        text = re.sub(several, f"the {noun}", text) if ", " in text else text
    bare = _BARE_OBJECT.match(text)
    head = bare[1].split()[-1].lower() if bare else ""
    if bare and singular(head) == head and not _UNCOUNTED.fullmatch(head):
        return text[: bare.start(1)] + with_article(text[bare.start(1) :])
    return text
