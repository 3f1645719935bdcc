"""Where a tool's entry keeps its arguments, in any of the formats that list tools."""

import re
from typing import Any

from poisson_tasks.errors import Refusal

KEYS = ("parameters", "input_schema", "parametersJsonSchema", "parameters_json_schema", "inputSchema")
_LIKE_ARGUMENTS = re.compile("param|(?<!t)arg|input|schema|^prop|^fields|^signature", re.IGNORECASE)
_LIKE_AN_ANSWER = re.compile(r"output|response|result|return|example|^\$", re.IGNORECASE)


def arguments_of(entry: dict[str, Any]) -> Any:
    """The tool's arguments, or None if it has none. Raises `Refusal` if they seem to be elsewhere."""
    given = [entry[key] for key in KEYS if entry.get(key) is not None]
    # As Docker's catalogue lists them. An object there would be the values of a call.
    given += [entry["arguments"]] if isinstance(entry.get("arguments"), list) else []
    if filled := next(filter(None, given), None):
        return filled
    for key, held in entry.items():
        could_be = held and isinstance(held, dict | list | str)
        if could_be and _LIKE_ARGUMENTS.search(key) and not _LIKE_AN_ANSWER.search(key):
            raise Refusal(f"its arguments seem to be under {key!r}; call that 'parameters'")
    return next(iter(given), None)
