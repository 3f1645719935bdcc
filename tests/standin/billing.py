"""Billing as Anthropic, OpenAI and OpenRouter document it. Prices are dollars a million tokens.

A biller's `dollars` is what its provider would have charged. A token is four bytes of JSON.
"""

import asyncio
import json
import time
from hashlib import sha256
from itertools import accumulate

from tests.standin.exchange import error

WRITE_PREMIUM = 1.25
SECONDS_TO_LIVE = 300
LOOK_BACK = 20
MOST_BREAKPOINTS = 4


def _tokens(value):
    return len(json.dumps(value, separators=(",", ":"))) // 4


class Anthropic:
    """Caches a prompt only up to a breakpoint, and only from `minimum` tokens.

    A breakpoint finds an entry that was written within `LOOK_BACK` blocks of it. An entry can be read once
    the reply has begun, and lives for five minutes after its last use. `reply_tokens` replaces the count.
    """

    def __init__(self, input, cached, output, minimum, reply_tokens=None, clock=time.monotonic):
        self._rates = input, cached, WRITE_PREMIUM * input, output
        self._minimum, self._reply_tokens, self._clock = minimum, reply_tokens, clock
        self._expiry = {}
        self.dollars = 0.0

    async def bill(self, request, response, delay):
        prefixes, lengths, marked = self._prompt(request.body)
        if len(marked) > MOST_BREAKPOINTS:
            return error(400, "A maximum of 4 blocks with cache_control may be provided.")
        marked = [place for place in marked if lengths[place] >= self._minimum]
        near = {place for mark in marked for place in range(max(0, mark - LOOK_BACK + 1), mark + 1)}
        hits = [place for place in near if self._expiry.get(prefixes[place], -1) > self._clock()]
        read = lengths[max(hits)] if hits else 0
        written = lengths[max(marked)] - read if marked else 0
        usage = response.body["usage"] = {
            "input_tokens": lengths[-1] - read - written,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written,
            "output_tokens": self._reply_tokens or _tokens(response.body["content"]),
        }
        self.dollars += sum(n * rate for n, rate in zip(usage.values(), self._rates, strict=True)) / 1e6
        await asyncio.sleep(delay)
        for place in marked + sorted(hits)[-1:]:
            self._expiry[prefixes[place]] = self._clock() + SECONDS_TO_LIVE
        return response

    def _prompt(self, body):
        """The hash and the tokens of the prompt up to each block, and the places of its breakpoints."""
        blocks = [*body["tools"], *_blocks(body.get("system", []))]
        blocks += [block for message in body["messages"] for block in _blocks(message["content"])]
        marked = [place for place, block in enumerate(blocks) if "cache_control" in block]
        marked += [len(blocks) - 1] * ("cache_control" in body)
        bare = [{key: value for key, value in block.items() if key != "cache_control"} for block in blocks]
        digest, prefixes = sha256(body["model"].encode()), []
        for block in bare:
            digest.update(json.dumps(block).encode())
            prefixes.append(digest.digest())
        return prefixes, list(accumulate(map(_tokens, bare))), marked


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


class OpenAI:
    """Halves the price on the flex tier, and names the tier that served. `serves` overrides the request."""

    def __init__(self, input, output, serves=None):
        self._rates, self._serves = (input, output), serves
        self.dollars = 0.0

    async def bill(self, request, response, delay):
        tier = response.body["service_tier"] = self._serves or request.body.get("service_tier", "default")
        self.dollars += _cost(response, self._rates) * (0.5 if tier == "flex" else 1)
        await asyncio.sleep(delay)
        return response


class OpenRouter:
    """Uses the dearest of `hosts`, each a pair of prices, that `max_price` allows, and reports the cost."""

    def __init__(self, *hosts):
        self._hosts = hosts
        self.dollars = 0.0

    async def bill(self, request, response, delay):
        most = request.body.get("provider", {}).get("max_price")
        allowed = [
            h for h in self._hosts if not most or (h[0] <= most["prompt"] and h[1] <= most["completion"])
        ]
        if not allowed:
            return error(404, "No endpoints found that satisfy the max price for this request")
        cost = response.body["usage"]["cost"] = _cost(response, max(allowed))
        self.dollars += cost
        await asyncio.sleep(delay)
        return response


def _cost(response, rates):
    prompt, completion, *_ = response.body["usage"].values()
    return (prompt * rates[0] + completion * rates[1]) / 1e6
