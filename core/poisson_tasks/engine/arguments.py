"""Reading a call's arguments, in whichever form they were sent."""

from typing import Any

from poisson_tasks.jsontext import encode_loosely, loads

#: Deeper arguments are malformed. No usable schema comes near, and the validator gives up at 255.
MAX_NESTING = 100


def parse_arguments(arguments: Any) -> dict[str, Any] | None:
    """The arguments as a JSON object of their own, or None if they are not one. Blank means {}."""
    if arguments is None or (isinstance(arguments, str) and not arguments.strip()):
        return {}
    try:
        text = arguments if isinstance(arguments, str) else encode_loosely(arguments)
        parsed = loads(text)
    except (ValueError, TypeError, RecursionError):
        return None
    if not isinstance(parsed, dict) or (len(text) > 2 * MAX_NESTING and _too_deep(parsed)):
        return None
    return parsed


def _too_deep(value: Any) -> bool:
    layer = [value]
    for _ in range(MAX_NESTING):
        nested = (item.values() if isinstance(item, dict) else item for item in layer)
        layer = [item for items in nested for item in items if isinstance(item, dict | list)]
        if not layer:
            return False
    return True
