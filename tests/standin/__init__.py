"""A stand-in for a model's server, speaking real HTTP on loopback.

    with StandIn() as server:      # in a thread; or `python -m tests.standin`
        ... server.url ...

It solves ledger tasks from the conversation alone, and plays the reference of any `tasks` it is given.
A `script` may answer any request otherwise. It speaks Chat Completions, Responses, Anthropic Messages
and Gemini.
"""

from tests.standin.exchange import Raw, Reply, Request, error
from tests.standin.server import StandIn

__all__ = ["Raw", "Reply", "Request", "StandIn", "error"]
