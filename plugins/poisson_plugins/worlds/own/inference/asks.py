"""What a person would say to have a tool used, as in "cancel {it}"."""

import re

from poisson_plugins.worlds.jobs.english import with_article
from poisson_plugins.worlds.own.inference.draft import Guess
from poisson_plugins.worlds.own.inference.editing import as_a_person, respelled, trimmed
from poisson_plugins.worlds.own.inference.sentences import PREPOSITION, as_command, is_command, sentences
from poisson_plugins.worlds.own.inference.subjects import JOINTS, with_subject
from poisson_plugins.worlds.own.inference.verbs import SENSE_OF, is_verb
from poisson_tasks.schemas import gist, singular, words

_FOREIGN = re.compile(
    r"(?i)[^\W\x00-\x7f]|\b(?:uma?|una?|une|ein|eine[nms]?|der|das|und|les|des|del|los|las|para|que|een|het)\b"
)
_ENGLISH = re.compile(r"(?i)\b(?:the|an|of|and|for|with|to|from|by|is)\b")
#: A sentence that points elsewhere, or only warns.
_ASIDE = re.compile(r"(?i)\binstead\b|\bdeprecated\b|^(?:use|see|note|do not|don't|call|only|make sure|be) ")
_DANGLING = re.compile(
    rf"\b(?:{PREPOSITION}|an?|the|given)$|^\w+ (?:\w+,|for\b)|^write operations|^\w+ and \w+ [A-Z]"
)
#: What each HTTP method does, and the verbs of tools that only link two records or part them.
_METHODS = {"GET": "get", "POST": "create", "PUT": "update", "PATCH": "update", "DELETE": "delete"}
_LINKING = ("", "add", "attach", "create", "put", "update", "delete", "remove", "detach")
_PARTICLES = ("on", "off", "up", "down", "out")
_DRY_RUN = re.compile(r"(?i) (?:in )?(?:the |a )?dry[ _-]run(?: mode)?(?: of(?= ))?")
_GENERAL_WORDS = ("write", "manage", "action", "actions", "post", "by", "id")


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
        trimmed(text) for text in map(as_command, said) if is_command(text) and not _ASIDE.search(text)
    ]
    fitting = [
        text for text in commands if _agrees(text, guess) and " " in text and not _DANGLING.search(text)
    ]
    # A title that is only the tool's name says less than the sentence after it.
    fuller = [
        text for text in fitting if gist(text) not in (gist(" ".join(guess.name.said)), gist(tool.own_name))
    ]
    is_on_all_of_it = guess.name.noun in (subject, "") or tool.route.endswith(("}", "}/", "}.json"))
    if guess.does in ("update", "delete") and is_on_all_of_it:
        holder = guess.needs[-1].rpartition(" ")[2] if guess.needs else ""
        is_a_member = guess.does == "delete" and subject == f"{holder} {gist(guess.key).removesuffix(' id')}"
        if guess.name.verb == "remove" and guess.name.owner in guess.needs:
            return "remove {it}"
        return f"remove {{it}} from the {holder}" if is_a_member else f"{guess.does} {{it}}"
    text = next(iter(fuller), named if guess.name.verb else next(iter(fitting), ""))
    text = text or _from_the_method(guess, said)
    if not text:
        return _plain(said[0][0].upper() + said[0][1:]) if said else named.capitalize()
    text = re.sub("^return ", "get ", text) if not guess.writes else text
    text, is_a_trial = _DRY_RUN.subn("", text) if "dry run" in " ".join(guess.name.said) else (text, 0)
    known = {word for name in (tool.route, tool.own_name) for word in words(name)}
    ask = with_subject(as_a_person(respelled(_plain(text), known), subject), subject, guess.does == "create")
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
    if rest and rest[0] in _PARTICLES:
        verb, thing = " ".join([verb, *rest]), ""
    elif rest:
        thing = " ".join(rest) * (gist(" ".join(rest)) != subject)
        if thing and subject:
            return f"{verb} the {thing} of {{it}}"
    if subject and not (thing and (verb in JOINTS or verb in SENSE_OF)):
        return f"{verb} {{it}}"
    if not thing:
        return ""
    ask = f"{verb} {with_article(thing) if singular(thing) == thing else f'the {thing}'}"
    return f"{ask} {JOINTS.get(verb, 'for')} {{it}}" if subject else ask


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


def _plain(text: str) -> str:
    return re.sub("[{}]", "", text)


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
    takes_an_article = not name.is_plural and not re.match(rf"(?:{PREPOSITION}|all|me|my|an?)\b", rest)
    if takes_an_article:
        rest = with_article(rest) if name.sense == "create" or verb in ("send", "generate") else f"the {rest}"
    return f"{verb} {rest}"
