"""Reading JSON, JSON Lines or YAML. Several values in one file are read as a list of them."""

import json
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from poisson_tasks.errors import Refusal
from poisson_tasks.jsontext import loads
from poisson_tasks.own.limits import MAX_NESTING

TOO_DEEP = f"it nests more than {MAX_NESTING} levels deep; flatten it"

_BLANK = re.compile(r"\s*")


def parse(content: bytes, label: str) -> Any:
    """The value in `content`, the file called `label`."""
    if (path := PurePath(label)).suffix == ".py":
        cure = f"name the agent or the list of functions in it, as in `init --own-python {label}:agent`"
        raise Refusal(f"{path.name} is Python, not a tool file; {cure}")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Refusal(f"{label} is not UTF-8 text; save it as UTF-8") from None
    try:
        values = _values(text, PurePath(label).suffix.lower() in (".yaml", ".yml"))
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise Refusal(f"{label} is not valid JSON at {place}: {error.msg.removesuffix(' at')}") from None
    except RecursionError:
        raise Refusal(f"cannot read {label}: {TOO_DEEP}") from None
    except ValueError as error:
        raise Refusal(f"cannot read {label}: {error}") from None
    if not values:
        raise Refusal(f"{label} is empty")
    return values[0] if len(values) == 1 else values


def _values(text: str, named_yaml: bool) -> list[Any]:
    # Broken JSON is often valid YAML that means something else, so only a YAML file is read as both.
    if text.lstrip().startswith(("{", "[", "//", "/*")):
        try:
            return [loads(text)]
        except ValueError:
            if not named_yaml:
                return [loads(json.dumps(value)) for value in _json_values(text)]
    from poisson_tasks.own.parsing.yamltext import yaml_values

    return yaml_values(text)


def _json_values(text: str) -> Iterator[Any]:
    """The standard parser finds where each value ends, or the line of a fault."""
    # Python writes a default or a bound of `math.inf` as a bare Infinity, which is kept as text.
    scan = json.JSONDecoder(parse_constant=str).raw_decode
    end = 0
    while (blank := _BLANK.match(text, end)) and (start := blank.end()) < len(text):
        value, end = scan(text, start)
        yield value
