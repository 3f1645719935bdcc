"""What a person calls a field: "due" is the due date, and "weight_kg" the weight in kg."""

import re

from poisson_plugins.worlds.jobs.domain import Entity
from poisson_tasks import schemas

#: By the last word of a number's name, its unit as a person writes it.
_UNITS = {unit: unit for unit in ("kg", "lb", "ml", "mm", "psi", "sqm", "percent", "inches", "seconds")}
_UNITS |= {unit: unit for unit in ("minutes", "hours", "days", "weeks", "months", "years")}
_UNITS |= {"m": "metres", "c": "Celsius", "celsius": "Celsius", "f": "Fahrenheit", "kw": "kW", "mw": "MW"}
_NAMES_A_MOMENT = re.compile(r"\bdates?\b|day|deadline|night|time|expiry")
_PLURAL = re.compile("[^su]s$")
#: Words that end as a verb or a preposition does, such as "expires", "taken" and "needed by".
_NO_NOUN = re.compile(r"(?:[^s]s|[^e]ed|ken|tten|wn|\b(?:made|by|until|for|back|net|gross|max))$")


def label(entity: Entity, name: str) -> str:
    """A noun phrase for the field `name`. Words that cannot be one are quoted, as in '"expires" date'."""
    # On a team's tools, a field's name may begin with its tool and the objects that it lies in.
    spelled = " ".join(schemas.words(re.split("[:.@]", name)[-1])) or name
    field, words = entity.fields[name], re.sub(r" (?:on|at)$", "", spelled)
    if field.date or field.time:
        return _of_a_moment(words, "date" if field.date else "time")
    if field.contact and words in ("phone", "email", "mobile"):
        return f"{words} {'address' if field.contact == 'email' else 'number'}"
    *first, last = words.split()
    if field.number and first and last in _UNITS and not _NO_NOUN.search(first[-1]):
        return f"{' '.join(first)} in {_UNITS[last]}"
    if field.number and _PLURAL.search(words):
        return f"number of {words}"
    return f'"{words}" entry' if _NO_NOUN.search(words) and not words.endswith("s") else words


def _of_a_moment(words: str, kind: str) -> str:
    if words == "born":
        return "date of birth"
    if _NAMES_A_MOMENT.search(words):
        return words
    return f'"{words}" {kind}' if _NO_NOUN.search(words) else f"{words} {kind}"
