"""English verbs, and what each says of a tool that is named with it."""
# ruff: noqa: SIM905

import re
from collections.abc import Sequence
from typing import Literal

Sense = Literal["list", "get", "read", "create", "update", "delete", "act"]

#: With "un", "re" or "de" before it, each is a verb too.
VERBS = frozenset(
    """
    abort accept ack acknowledge activate add adjust allocate analyse analyze answer append apply approve
    archive ask assign associate attach attempt authenticate authorise authorize ban begin block book browse
    build bulk buy calculate call cancel capture cast cat cd change charge check checkout choose classify
    clean clear click clone close comment commit compact compare complete compress compute configure confirm
    connect consume contact convert copy count create crosspost decline decrypt delete demonstrate deploy
    deprecate describe destroy detach determine disable discard disconnect dismiss dispatch display download
    draft drop duplicate echo edit email embed enable encrypt end enqueue enter escalate estimate evaluate
    exchange execute exit expire export extend extract fetch file fill filter finalize find finish flag
    follow force fork forward fund generate get give grant grep handle hide hover hydrate import index
    initialize initiate insert inspect install instantiate invite invoke issue join kick kill label launch
    leave like link list load lock log login logout look ls make manage mark materialize measure mention
    merge migrate mirror modify move mute navigate notify open order override overwrite parse patch pause
    pay perform pick pin ping place plan play post power prepare preview print prioritize process produce
    promote provide provision prune publish pull purchase purge push put query queue react read reassign
    reboot receive record recover recycle redeem refresh refuel register reject release rename render renew
    reopen replace reply report reprioritize request rerun reseat reserve reset resize resolve restart
    restore restrict resume retrieve retry return retweet reverse revert revoke roll rollback rotate run
    save scale scan schedule scrape search select sell send set share ship show shutdown sign simulate
    snooze sort spawn split stage star start stop store stream submit subscribe summarize suspend swap
    switch sync tag take tell terminate test think toggle track transcribe transfer transition translate
    trigger turn undo unlink update upgrade upload upsert use validate verify view void vote wait watch
    withdraw write
    """.split()
)

_SENSES: dict[Sense, str] = {
    "list": "list search find query browse ls",
    "get": "get fetch retrieve read show describe view lookup inspect",
    "read": "calculate compute count check validate verify estimate preview compare think convert analyze "
    "analyse display echo ping download determine diff grep glob cat pwd wc du tail head status summarize "
    "translate classify extract parse look filter is has can whoami",
    "create": "create add new insert register book place post",
    "update": "update modify edit patch change set replace put rename",
    "delete": "delete remove destroy erase",
}
SENSE_OF = {verb: sense for sense, verbs in _SENSES.items() for verb in verbs.split()}

#: Verbs that are more often the name of a thing, and so are a tool's verb only if it has no other.
_ALSO_NOUNS = frozenset(
    """
    answer ban batch block book branch build bulk call can charge check checkout comment commit contact
    count deploy diff display draft email export file filter flag fund grant has head import index invite is
    issue label like link lock log login message new order patch pin place plan play post process pull
    purchase push put query queue record release report request return run schedule share stage star status
    store stream tag test track transfer trigger type view vote
    """.split()
)
_PLAINEST = frozenset(
    "add create delete destroy edit fetch get list modify new retrieve search update".split()
)
#: Verbs whose tool leaves something behind, whatever a hint says.
MAKERS = frozenset("create generate render draw make".split())
#: Verbs whose tool does no more the second time than the first.
REPEATABLE = frozenset(
    """
    activate approve archive assign cancel cd change clear close complete configure deactivate delete
    disable dismiss edit enable follow lock login logout mark modify mute navigate open patch pause pin put
    reject remove rename reopen replace resolve resume revoke select set star stop subscribe suspend switch
    turn unarchive unassign unfollow unlock unmute unpin unresolve unstar unsubscribe update write
    """.split()
)


#: The first words of flags that tell a tool how to go about its job.
_ORDERS = frozenset("allow exclude force ignore include keep notify overwrite require skip wait".split())
_STATE = re.compile(
    r"\w+(ed|[ai]ble|ic|ive)|private|draft|default|favou?rite|hidden|primary|read( only)?|done"
)


def is_verb(word: str) -> bool:
    return word in VERBS or word in SENSE_OF or (word[:2] in ("un", "re", "de") and word[2:] in VERBS)


def switch_kind(label: str) -> Literal["order", "state", "role", "feature"]:
    """How the name of a flag reads: "include drafts", "archived", "is superuser" or "click tracking"."""
    first, _, rest = label.partition(" ")
    is_a_verb = is_verb(first) and first not in _ALSO_NOUNS
    if first in _ORDERS or (is_a_verb and rest and not rest.endswith(("ing", "ed"))):
        return "order"
    if _STATE.fullmatch(label.removeprefix("is ")) or re.match(r"is \w+ed ", label):
        return "state"
    return "role" if first == "is" else "feature"


def verb_among(said: Sequence[str]) -> int | None:
    """The place of the verb among the words of a tool's name."""
    places = [place for place, word in enumerate(said) if is_verb(word)]
    if said and said[0] not in _PLAINEST and said[-1] in _PLAINEST:
        is_clear = (
            not is_verb(said[0]) or said[0] in _ALSO_NOUNS or said[-1] not in ("list", "update", "search")
        )
        places = places[-1:] if is_clear else places
    elif said and said[0] in _PLAINEST:
        return 0
    nounish = [place for place in places if said[place] in _ALSO_NOUNS]
    plain = [place for place in places if place not in nounish]
    return next(iter(plain or nounish), None)
