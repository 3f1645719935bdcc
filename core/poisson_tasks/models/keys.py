"""Keys: read from a variable, sent to one endpoint, and scrubbed from whatever is stored or shown."""

import ipaddress
import os
from collections.abc import Callable
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from poisson_tasks.errors import Refusal
from poisson_tasks.models.provider import Provider, Target

if TYPE_CHECKING:
    from poisson_tasks.settings.settings import Settings

# Anything shorter is a placeholder such as "x" or "EMPTY", and scrubbing it would garble replies.
_SHORTEST_SECRET = 8


def target_of(settings: "Settings", provider: Provider) -> Target:
    """The model that `settings` name, with the key if its variable is set."""
    model = settings.model
    if not (name := model.name or provider.model):
        raise Refusal(f"{provider.name} needs a model; give --model to `init`, or set name under [model]")
    if not (base_url := model.base_url or provider.base_url) and provider.needs_base_url:
        raise Refusal(f"{provider.name} needs an endpoint; give --base-url to `init`, or set base_url")
    variable = provider.key_variable if model.api_key_env is None else model.api_key_env
    key = os.environ.get(variable, "").strip() if variable else ""
    base_url = base_url and provider.endpoint(base_url)
    decoding = settings.decoding.model_dump(exclude_none=True)
    return Target(name, base_url, decoding, variable, key, service_tier=model.service_tier)


def check_key(target: Target) -> None:
    """Refuse a key that is missing, or that could not be sent safely."""
    variable, no_key = target.key_variable, 'set api_key_env = "" if the endpoint takes no key'
    if variable and not target.key:
        raise Refusal(f"{variable} is not set; run `export {variable}=...` with your key, or {no_key}")
    if not (target.key.isascii() and target.key.isprintable()):
        raise Refusal(f"{variable} holds a character that no key has; copy the key again")
    if target.key and target.base_url and is_exposed(target.base_url):
        raise Refusal(
            f"the key would cross plain HTTP to {target.base_url}; use https or a tunnel, or {no_key}"
        )


def is_exposed(url: str) -> bool:
    """Whether what is sent to `url` leaves this machine unencrypted."""
    return urlsplit(url).scheme != "https" and not is_local(url)


def is_local(url: str) -> bool:
    """Whether `url` is on this machine."""
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def scrubber(key: str) -> Callable[[str], str]:
    """A function that takes `key` out of a text, also where JSON has escaped its slashes."""
    if len(key) < _SHORTEST_SECRET:
        return str
    escaped = key.replace("/", "\\/")
    return lambda text: text.replace(key, "[key]").replace(escaped, "[key]")
