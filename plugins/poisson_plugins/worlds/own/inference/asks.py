"""What a person would say to have a tool used, as in "cancel {it}"."""

import re

from poisson_plugins.worlds.jobs.english import with_article
from poisson_plugins.worlds.own.inference.draft import Guess
from poisson_plugins.worlds.own.inference.sentences import as_command, is_command, sentences
from poisson_plugins.worlds.own.inference.verbs import SENSE_OF, is_verb
from poisson_tasks.schemas import gist, singular, words

_LONGEST = 110
_FOREIGN = re.compile(
    r"(?i)[^\W\x00-\x7f]|\b(?:uma?|una?|une|ein|eine[nms]?|der|das|und|les|des|del|los|las|para|que|een|het)\b"
)
_ENGLISH = re.compile(r"(?i)\b(?:the|an|of|and|for|with|to|from|by|is)\b")
#: A sentence that points elsewhere, or only warns.
_ASIDE = re.compile(r"(?i)\binstead\b|\bdeprecated\b|^(?:use|see|note|do not|don't|call|only|make sure|be) ")
#: Where a sentence goes on to say how the tool is called or what it answers.
_TRAILER = re.compile(
    r"""(?ix) \s*\(.* | \sas\s.*<.* | [;:].* | \s[-\u2013\u2014]\s.*
  | ,\s(?:\w+(?:ing|ed|ly)\s|which|with|then|but|such|e\.g|most|for|if|to|and\s(?=\w+\s(?:an?|the|it)\b)).*
  | \s(?:directly\s)?(?:by|using|(?<!the\s)(?<!\sa\s)given|via|based\son|identified\sby|with)\s
    (?:its\s|their\s|the\s|an?\s)?(?:[\w']+\s){0,3}(?:ids?|sid|uuid|identifiers?|names?|slug|key|number)\b.*
  | \s(?:of\sthe\ssame|based\son)\s.* | \sthat\s(?:is|are|has|have|was|were)\s.*
  | \sto\s(?:confirm|allow|ensure|enable|indicate|help|let|make|prevent)\s.*
  | \s(?:for|of|as)\sthe\s(?:authenticated|current|logged.in)\suser$ | \sat\sthe\s\w+\slevel$
  | \s(?:and|then)\s(?:returns?|retrieves?|gets?)\b.*
  | \sand\s(?:have|make|let)\s.*
  | \s(?:with|using|for(?=.*\sand\s))\s(?:the\s)?(?:given|specified|provided|optional)\b.*
  | \swith\san?\s\w+\sand\s.* | \s(?:by\s\w+ing|and\s\w+\sit|if|when|so\sthat|which|including|such\sas)\s.*
  | \s(?:in|from|of|for|within|(?:belonging\s)?to)\s(?:the|a|your)\s(?:\w+\s)?
    (?:account|repository|system|store|database)(?:\sused\s.*|\smaking\s.*)?$"""
)
_DETERMINER = r"(?:an?|the|this|one|your|a single|an existing|(?<=for )new)"
_PREPOSITION = r"(?:of|for|from|to|in|on|with|by|as|and|or|into|at|about|under|within)"
_SAME_THING = "(?:resource|instance|object|record|cluster)"
_POINTERS = r"(?:specified|specific|given|provided|existing|particular|single) "
_DANGLING = re.compile(
    rf"\b(?:{_PREPOSITION}|an?|the|given)$|^\w+ (?:\w+,|for\b)|^write operations|^\w+ and \w+ [A-Z]"
)
#: What follows the record, and only says in general where such records are.
_OF_A_PLACE = re.compile(
    r"^ (?:or .*|(?:in|on|for|of|from|within) (?:an?|your) [\w -]*|(?:with)?in the \w+)$"
)
#: The verbs of a protocol, and those of a person.
_PLAINER = {"patch": "update", "put": "update", "partially update": "update", "upsert": "save"}
_METHODS = {"GET": "get", "POST": "create", "PUT": "update", "PATCH": "update", "DELETE": "delete"}
_LINKING = ("", "add", "attach", "create", "put", "update", "delete", "remove", "detach")
_PARTICLES = ("on", "off", "up", "down", "out")
_DRY_RUN = re.compile(r"(?i) (?:in )?(?:the |a )?dry[ _-]run(?: mode)?(?: of(?= ))?")
_GENERAL_WORDS = ("write", "manage", "action", "actions", "post", "by", "id")
_UNCOUNTED = re.compile(
    r"\w*data|content|text|feedback|information|money|time|access|media|people|all|it|new"
)
_CONTAINERS = ("repo", "namespace", "account", "workspace", "project", "channel", "guild", "org", "folder")
_JOINING = {
    "add": "to",
    "append": "to",
    "attach": "to",
    "send": "for",
    "remove": "from",
    "delete": "from",
    "list": "of",
    "get": "of",
}


def ask_of(guess: Guess, subject: str, is_boilerplate: set[str]) -> str:
    """The words for one tool. `subject` is the entity that {it} stands for, if there is any."""
    tool = guess.tool
    said = [text for text in sentences(tool)[:3] if text not in is_boilerplate]
    if said and _FOREIGN.search(said[0]) and not _ENGLISH.search(said[0]):
        return _plain(said[0][0].upper() + said[0][1:])
    if guess.writes and (ask := _from_its_switch(guess, subject) or _from_its_link(guess)):
        return ask
    named = _from_the_name(guess)
    commands = [
        _trimmed(text) for text in map(as_command, said) if is_command(text) and not _ASIDE.search(text)
    ]
    fitting = [
        text for text in commands if _agrees(text, guess) and " " in text and not _DANGLING.search(text)
    ]
    # A title that is only the tool's name says less than the sentence after it.
    fuller = [
        text for text in fitting if gist(text) not in (gist(" ".join(guess.name.said)), gist(tool.own_name))
    ]
    is_on_all_of_it = guess.name.noun in (subject, "") or guess.tool.route.endswith(("}", "}.json"))
    if guess.does in ("update", "delete") and is_on_all_of_it:
        holder = guess.needs[-1].rpartition(" ")[2] if guess.needs else ""
        is_a_member = guess.does == "delete" and subject == f"{holder} {gist(guess.key).removesuffix(' id')}"
        return f"remove {{it}} from the {holder}" if is_a_member else f"{guess.does} {{it}}"
    text = next(iter(fuller), named if guess.name.verb else next(iter(fitting), ""))
    text = text or _from_the_method(guess, said)
    if not text:
        return _plain(said[0][0].upper() + said[0][1:]) if said else named.capitalize()
    text = re.sub("^return ", "get ", text) if not guess.writes else text
    text, is_a_trial = _DRY_RUN.subn("", text) if "dry run" in " ".join(guess.name.said) else (text, 0)
    ask = with_subject(_as_a_person(_plain(text), subject), subject, guess.does == "create")
    return ask + " as a dry run" * bool(is_a_trial)


def _from_the_method(guess: Guess, said: list[str]) -> str:
    """For a tool that has neither a verb nor a description, what its HTTP method does."""
    verb, thing = _METHODS.get(guess.tool.route.partition(" ")[0]), guess.name.noun
    if not (verb and thing) or any(map(_ENGLISH.search, said)):
        return ""
    return f"{verb} {with_article(thing) if verb == 'create' else f'the {thing}'}"


def _from_its_switch(guess: Guess, subject: str) -> str:
    """The ask of a tool that does many things, in the words of the one that is asked for."""
    verb, *rest = words(guess.switch[1]) if guess.switch else ("",)
    if not is_verb(verb):
        return ""
    own = " ".join(word for word in words(guess.tool.own_name) if word not in _GENERAL_WORDS)
    thing = gist(own).removeprefix(subject).strip()
    if rest and rest[0] not in _PARTICLES:
        thing = " ".join(rest)
        return (
            f"{verb} the {thing} of {{it}}"
            if subject and gist(thing) != subject
            else _on(verb, thing, subject)
        )
    if thing and (not subject or verb in _JOINING or verb in SENSE_OF):
        return f"{verb} {with_article(thing)}" + f" {_JOINING.get(verb, 'for')} {{it}}" * bool(subject)
    return _on(" ".join([verb, *rest]), thing, subject)


def _on(verb: str, thing: str, subject: str) -> str:
    if subject or not thing:
        return f"{verb} {{it}}" if subject else ""
    return f"{verb} {with_article(thing) if singular(thing) == thing else f'the {thing}'}"


def _from_its_link(guess: Guess) -> str:
    """The ask of a tool that puts its record into a collection of another, or takes it out."""
    is_parting = guess.tool.route.startswith("DELETE ")
    if not guess.links or guess.name.verb not in _LINKING:
        return ""
    if guess.name.verb == "update" and not re.match("(?i)add", guess.tool.summary):
        return ""
    verb, joint = ("remove", "from") if is_parting else ("add", "to")
    is_named_alike = guess.entity.endswith(gist(guess.links))
    return f"{verb} {{it}}" if is_named_alike else f"{verb} {{it}} {joint} the {guess.links}"


def _as_a_person(text: str, subject: str) -> str:
    """`text` without the marks of a reference manual: "bulk", a dropped article, an id for its record."""
    text = re.sub(r"^bulk (\w+)", lambda m: m[1] if m[1] in SENSE_OF or is_command(m[1]) else m[0], text)
    text = re.sub(r"(?<= )([A-Z][a-z]+) (?:SID|ID)\b", lambda m: m[1].lower(), text)
    text = re.sub(f"^({'|'.join(_PLAINER)})(?= )", lambda m: _PLAINER[m[1]], text)
    text = re.sub(r"^append (\w+) children", r"append a \1", text)
    text = re.sub(r"^(\w+)/\w+ ", r"\1 ", text).replace("the current user's", "my")
    text = re.sub(r"\b[A-Z][a-z]+(?:[A-Z][a-z]+)+(?= resource|$)", lambda m: " ".join(words(m[0])), text)
    text = re.sub(r"(?<!\ba)(?<!\bthe)(?<!\bnew) resource(?=$| for | in )", "", text)
    text = re.sub(
        r"^(update|replace|upgrade|regenerate) (?=[\w ]+ (?:of|for) )(?!an? |the |my |all )", r"\1 the ", text
    )
    if noun := re.escape(subject.rpartition(" ")[2]):
        # Of "a guest, regular user, or owner", one is meant.
        text = re.sub(
            rf"\ban? (?=[\w ,]*{noun}[\w ,]* or )[\w ]+(?:, [\w ]+?)+,? or \w+(?: {noun})?",
            f"the {noun}",
            text,
        )
    bare = re.match(rf"(?:add|create) (?!{_DETERMINER} |some |all )((?:(?!{_PREPOSITION} )[\w-]+ ?)+)", text)
    head = bare[1].split()[-1].lower() if bare else ""
    if bare and singular(head) == head and not _UNCOUNTED.fullmatch(head):
        return text[: bare.start(1)] + with_article(text[bare.start(1) :])
    return text


def _plain(text: str) -> str:
    return re.sub("[{}]", "", text)


def _trimmed(command: str) -> str:
    text = _TRAILER.sub("", re.sub(r"\bGitHub |(?i: tool$)", "", command))
    # "Create or update a file" asks for one thing.
    text = re.sub(r"^(create|add)(?: a new)? or (?:update|replace|overwrite)(?: an existing)?", "save", text)
    return text if len(text) <= _LONGEST else text[:_LONGEST].rpartition(" ")[0]


def _agrees(command: str, guess: Guess) -> bool:
    """Whether a sentence can be about this tool, and is not about another or about several uses."""
    verb, _, rest = command.partition(" ")
    sense, named = SENSE_OF.get(verb, "act"), guess.name.sense
    if (
        verb in ("manage", "handle")
        or " operations" in command
        or rest.startswith(("or ", "and/or "))
        or verb.endswith(",")
    ):
        return not guess.name.verb
    if guess.writes and (sense in ("list", "get") or verb == "return") and verb != guess.name.verb:
        return False
    return {sense, named} != {"create", "delete"} and (
        guess.writes or sense not in ("create", "update", "delete")
    )


def _from_the_name(guess: Guess) -> str:
    name = guess.name
    said = [word for word in name.said if not re.fullmatch(r"v\d+|api|tool|method", word)]
    if not name.verb or len(said) < 2:
        return " ".join(said)
    verb, rest = (
        {"new": "create", "post": "create"}.get(said[0], said[0]),
        re.sub(r" by (\w+ )?\w*id$", "", " ".join(said[1:])),
    )
    if verb == "create" and rest.startswith("or ") and len(said) > 3:
        verb, rest = "save", " ".join(said[3:])
    takes_an_article = not name.is_plural and not re.match(rf"(?:{_PREPOSITION}|all|me|my|an?)\b", rest)
    if takes_an_article:
        rest = with_article(rest) if name.sense == "create" or verb in ("send", "generate") else f"the {rest}"
    return f"{verb} {rest}"


def _unpointed(text: str) -> str:
    """`text` without words that point at an argument, as "the specified" does."""
    return re.sub(
        r"\b(?:an? )?" + _POINTERS + r"(\w+)",
        lambda m: with_article(m[1]) if m[0][:2] in ("a ", "an") else m[1],
        text,
    )


def with_subject(text: str, subject: str, creates: bool) -> str:
    """`text` with {it} in place of its words for the record, or else after it."""
    text = re.sub(r"\byour\b", "our", _placed(text, subject, creates))
    return re.sub(rf"(?<=\}}) (from|to|in) (?=({'|'.join(_CONTAINERS)})$)", r" \1 the ", text)


def _placed(text: str, subject: str, creates: bool) -> str:
    if not subject or "{it}" in text or not text[:1].islower():
        return _unpointed(text) if not subject else text
    for noun in dict.fromkeys((subject, subject.rpartition(" ")[2])):
        spelled = r"[ _-]?".join(map(re.escape, noun.replace(" ", ""))) + "(?:sitory)?"
        phrase = rf"(?<= )(?:{_DETERMINER} (?:(?!{_PREPOSITION} )[\w-]+ (?:or (?!an? ))?){{0,3}}?)?{spelled}"
        alone = rf"(?i){phrase}(?: {_SAME_THING})?(?=$| {_PREPOSITION}\b| (?:off|out|up)\b)"
        # A maker's name may stand before the noun, as in "cancel Acme Sign request".
        if not creates and re.fullmatch(rf"\w+ (?:(?i:{spelled})s|[A-Z]\w+ (?i:{spelled}))", text):
            return text.partition(" ")[0] + " {it}"
        places = list(re.finditer(alone, text))
        # The record is the last such noun, unless a verb has it as its object and says what it is to be.
        for found in places if " to be " in text else reversed(places):
            before = text[: found.start()]
            # Without an article, the noun may be the end of a longer one, as in "sub issue".
            is_whole = re.match(rf"(?i){_DETERMINER} ", found[0]) or re.search(
                rf"^\w+ $|\b{_PREPOSITION} $", before
            )
            if is_whole and not (creates and SENSE_OF.get(before.strip()) == "create"):
                return _unpointed(before + "{it}" + _OF_A_PLACE.sub("", text[found.end() :]))
        if found_owner := re.search(rf"(?i){phrase}(?:'s)? (?!{_PREPOSITION}\b)(?=\w)", text):
            before, after = text[: found_owner.start()], text[found_owner.end() :]
            if (
                before.count(" ") == 1
                and not creates
                and singular(words(before)[0]) not in ("add", "create", "send")
            ):
                head, joint, tail = (*re.split(rf"( {_PREPOSITION} )", after, maxsplit=1), "", "")[:3]
                return _unpointed(f"{before}the {head} of {{it}}{joint}{tail}")
    joint = (
        "in"
        if creates and subject in _CONTAINERS and not text.startswith("add ")
        else _JOINING.get(text.partition(" ")[0], "for")
    )
    # What the record is, or lies in, need not be said as well.
    text = re.sub(
        r" (?:for|in|of) (?:an?|your) (?:(?!(?:of|for|to|from) )[\w-]+ ){0,3}[\w-]+$", "", _unpointed(text)
    )
    return f"{text} {'for' if f' {joint} ' in text else joint} {{it}}"
