"""Why a call brought no reply, sorted by what should be done about it. All providers share this reading."""

import re
import time
from collections.abc import Callable, Mapping
from typing import Any, Literal

from poisson_tasks.jsontext import loads
from poisson_tasks.models.unparsed import says_unparsed
from poisson_tasks.text import brief

#: server, rate, timeout and unreachable are tried again. rejected and overflow end the episode, and fatal
#: ends the run. The last two stand for a reply: the server choked on a tool call that the model wrote, or
#: kept back a reply that ran into max_tokens.
Kind = Literal[
    "server", "rate", "timeout", "unreachable", "rejected", "overflow", "fatal", "unparsed", "cut_off"
]

_CUT_OFF = "max_tokens or model output limit was reached"
_NO_CREDIT = (
    "insufficient.(quota|credit|balance|funds)|credit balance|billing.hard.limit|usage limits?\\b|perday"
)
_OVER_QUOTA = "exceeded your current quota|quota.exceeded"
_BRIEF_QUOTA = "per.?(second|minute|hour)|retrydelay"
_OVERFLOW = (
    "context.(length|size|window)|prompt is too long|input token count.*exceeds|maximum model length"
    "|input is too long"
)
_NO_TOOLS = "does not support tools|enable-auto-tool-choice|requires --jinja"
_BAD_KEY = "api.key.(not valid|invalid)|invalid.api.key"
_READ_CHARACTERS = 20_000

KEY_CURE = "check the key, and that api_key_env names its variable"


class Fault(Exception):
    """A failed call. `wait` is what the server asked for, and `billed` whether it may have charged."""

    def __init__(
        self, kind: Kind, said: str, cure: str = "", *, wait: float | None = None, billed: bool = False
    ) -> None:
        super().__init__(said)
        self.kind, self.said, self.cure, self.wait, self.billed = kind, said, cure, wait, billed

    def explained(self, scrub: Callable[[str], str]) -> str:
        """The fault and its cure on one line. Scrubbed before it is cut, so no part of a key is left."""
        return "; ".join(filter(None, (brief(scrub(self.said), 300), self.cure)))


def fault_of(status: int, body: str, headers: Mapping[str, str] | None = None) -> Fault:
    """The fault that an error response stands for. `headers` must be findable in lower case."""
    headers, message = headers or {}, _message(body)
    said = f"HTTP {status}: {message or 'no reason given'}"

    def says(pattern: str) -> bool:
        return re.search(pattern, body[:_READ_CHARACTERS], re.IGNORECASE) is not None

    if 300 <= status < 400:
        said = f"HTTP {status}: redirected to {headers.get('location', 'another address')}"
        return Fault("fatal", said, "a key never follows a redirect, so set base_url to the final address")
    # First, since such an error quotes the model, which may have written anything.
    if says_unparsed(status, message[:_READ_CHARACTERS], body[:_READ_CHARACTERS]):
        return Fault("unparsed", said, billed=True)
    if says(_CUT_OFF):
        return Fault("cut_off", said, billed=True)
    if status in (401, 403) or says(_BAD_KEY):
        return Fault("fatal", said, KEY_CURE)
    if status == 407:
        return Fault("fatal", said, "check the proxy's user and password in HTTPS_PROXY or HTTP_PROXY")
    # Gemini and Cerebras word their rate limits as quotas too.
    if status == 402 or says(_NO_CREDIT) or (says(_OVER_QUOTA) and not says(_BRIEF_QUOTA)):
        return Fault("fatal", said, "add credit, or raise the account's quota")
    if status == 429 and says("request too large"):
        return Fault("rejected", said, "raise the account's limit on tokens a minute, or lower max_tokens")
    if status == 429:
        return Fault("rate", said, "lower --concurrency, or try later", wait=_asked_wait(headers, body))
    # Under a 5xx, it may be other clients' calls that filled a window that they share.
    if status == 413 or (status < 500 and says(_OVERFLOW)):
        return Fault("overflow", said, "raise the server's context window")
    if says(_NO_TOOLS):
        return Fault("fatal", said, "serve a model that calls tools, with the server's tool parser on")
    if status in (404, 503) and says("max.price"):
        return Fault("fatal", said, "no host is as cheap as the cap assumes, so give the model's price")
    if status in (404, 405):
        return Fault("fatal", said, "check the model's name and base_url")
    if 400 <= status < 500 and status not in (408, 409, 425):
        return Fault("rejected", said, "check the model's name and the [decoding] settings")
    return Fault("server", said, wait=_asked_wait(headers, body), billed=status in (504, 524))


def _message(body: str) -> str:
    """The sentence inside an error body, however it is wrapped."""
    try:
        inner: Any = loads(body)
    except ValueError:
        return body.strip()
    while isinstance(inner, dict):
        inner = inner.get("error") or inner.get("message") or inner.get("detail")
    return inner if isinstance(inner, str) else body.strip()


def _asked_wait(headers: Mapping[str, str], body: str) -> float | None:
    """The seconds of Retry-After, given as a number or a date, or of Gemini's retryDelay."""
    delay = re.search(r'"retryDelay":\s*"([\d.]+)s"', body)
    asked = headers.get("retry-after") or (delay[1] if delay else "")
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", asked):
        return float(asked)
    from email.utils import parsedate_to_datetime

    try:
        return max(0.0, parsedate_to_datetime(asked).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None
