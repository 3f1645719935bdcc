"""The names of cases, and their seeds.

A case's seeds come from its name alone. So its tasks keep their bytes, and pair with those of an earlier
run, however the other cases are edited, added or reordered.
"""

from hashlib import sha256
from pathlib import Path
from unicodedata import normalize

from poisson_plugins.worlds.cases.entries import Entry, read_entry
from poisson_tasks import Refusal
from poisson_tasks.text import brief, printable

#: A seed is a case's number of nine digits, and then the round in three.
ROUNDS = 1000
_LOWEST_NUMBER = 10**8
_LONGEST_NAME = 120

KEYS = ("name", "user", "answers", "expect", "forbid", "allow", "reply", "note")
_EXAMPLE = '`- {name: greeting, user: "Hello"}`'


def number_of(name: str) -> int:
    """What all of a case's seeds begin with."""
    return _LOWEST_NUMBER + int.from_bytes(sha256(name.encode()).digest()[:8]) % (9 * _LOWEST_NUMBER)


def seeds_of(name: str, rounds: int) -> range:
    """The seeds of a case's first `rounds` tasks."""
    if rounds >= ROUNDS:
        raise Refusal(
            f"a plan has at most {ROUNDS - 1} tasks of a case; lower tasks_per_level, and raise attempts"
        )
    first = number_of(name) * ROUNDS + 1
    return range(first, first + rounds)


def named_entries(path: Path) -> dict[str, Entry]:
    """The cases of a file by name, in its order."""
    whole = read_entry(path)
    if isinstance(whole.value, dict) and list(whole.value) == ["cases"]:
        whole = whole.at("cases")
    taken: dict[int, Entry] = {}
    for entry in whole.listed():
        entry.check_keys("a case", KEYS, _EXAMPLE)
        name = normalize("NFC", " ".join(entry.at("name").text("the case's name").split()))
        if printable(name) != name:
            raise entry.at("name").refusal("the name has a control character in it; take that out")
        if len(name) > _LONGEST_NAME:
            raise entry.at("name").refusal(f"a name has at most {_LONGEST_NAME} characters; shorten it")
        if other := taken.get(number := number_of(name)):
            clash = "this name" if other.case == name else f"the seeds of {brief(name)!r}"
            where = f"on line {other.line}" if other.line else "before"
            raise entry.at("name").refusal(f"the case {brief(other.case)!r} {where} has {clash}; rename one")
        taken[number] = entry._replace(case=name)
    if not taken:
        raise whole.refusal(f"there is no case; write one as {_EXAMPLE}")
    return {entry.case: entry for entry in taken.values()}
