"""Adapters that play a user's agent in process. A framework is imported only once the user's module has."""

import sys

#: Keys of a request by which the provider is given tools past the framework.
HOSTED_KEYS = ("tools", "functions", "web_search_options", "mcp_servers")


def is_instance(value: object, module: str, name: str) -> bool:
    """Whether `value` is of a class of `module`, which is not imported if nobody has."""
    kind = getattr(sys.modules.get(module), name, None)
    return isinstance(kind, type) and isinstance(value, kind)
