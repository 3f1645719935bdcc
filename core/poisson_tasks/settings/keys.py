"""The keys that settings can hold, and what to say of one that is wrong."""

from typing import TYPE_CHECKING, Final, get_args

from pydantic import BaseModel

from poisson_tasks.errors import suggest

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

SETTINGS_VERSION: Final = 1

#: The path to a key, as in ("model", "price", "input").
Keys = tuple[str, ...]


def known_keys(table: type[BaseModel], above: Keys = ()) -> list[Keys]:
    """Every key and table that `table` can hold."""
    found = []
    for name, field in table.model_fields.items():
        found.append(keys := (*above, field.alias or name))
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                found += known_keys(kind, keys)
    return found


def meant(table: type[BaseModel], keys: Keys) -> list[Keys]:
    """The known keys that an unknown one spells but for case and dashes, those of its own table first."""
    alike = [known for known in known_keys(table) if known[-1] == keys[-1].lower().replace("-", "_")]
    # A variant repeats the keys of other tables, and a key is never meant to move in or out of one.
    alike = [known for known in alike if _is_of_a_variant(known) == _is_of_a_variant(keys)]
    return [known for known in alike if known[:-1] == keys[:-1]] or alike


def _is_of_a_variant(keys: Keys) -> bool:
    return keys[0] == "variant" and len(keys) > 1


_WORDING = {
    "missing": "it is missing; add it",
    "model_type": "should be a table, under a [heading] of its own",
    "dict_type": "should be a table, under a [heading] of its own",
    "list_type": "should be a list, in square brackets",
    "string_type": "should be text, in quotes",
    "string_too_short": "is empty; fill it in, or leave it out",
    "int_type": "should be a whole number, with no quotes",
    "float_type": "should be a number, with no quotes",
    "bool_type": "should be true or false, with no quotes",
}


def explained(table: type[BaseModel], error: "ErrorDetails") -> tuple[Keys, str]:
    """Where an error is, and its cure. The value is never repeated, since it could be a key."""
    keys = tuple(key for key in error["loc"] if isinstance(key, str) and not key.endswith(("Section", "]")))
    if keys == ("version",):
        return keys, f"this release reads version {SETTINGS_VERSION}; write that with no quotes, or upgrade"
    if keys == ("variant",):
        return keys, "write each variant under a [[variant]] heading, in double brackets"
    if error["type"] != "extra_forbidden":
        said = error["msg"].removeprefix("Value error, ").removeprefix("Input ")
        return keys, _WORDING.get(error["type"], said)
    beside = [known[-1] for known in known_keys(table) if known[:-1] == keys[:-1]]
    elsewhere = [known for known in meant(table, keys) if known[:-1] not in (keys[:-1], ())]
    if len(elsewhere) == 1:
        return keys, f"unknown key here; move it under [{'.'.join(elsewhere[0][:-1])}]"
    if keys[-1] in beside or (len(keys) > 1 and (keys[-1],) in known_keys(table)):
        return keys, f"unknown key; choose from {', '.join(beside)}"
    return keys, f"unknown key; {suggest(keys[-1].lower(), beside)}"
