"""HTTP for providers: one pool of connections, the user's proxy and certificates, and no redirects."""

import os
import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import lru_cache
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from poisson_tasks.errors import Refusal
from poisson_tasks.jsontext import loads
from poisson_tasks.models.faults import KEY_CURE, Fault, fault_of
from poisson_tasks.models.keys import is_local

_LARGEST_RESPONSE = 32 << 20
_CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_CA_CURE = "check base_url, or set SSL_CERT_FILE to the certificates that vouch for it"


class Wire:
    """Sends requests. Whatever goes wrong on the way, or comes back as an error, is a `Fault`."""

    def __init__(self, session: aiohttp.ClientSession) -> None:
        self._session = session
        self._route = lru_cache(maxsize=16)(_route)

    async def send(self, url: str, headers: Mapping[str, str], body: bytes | None = None) -> Any:
        """POST `body`, or GET if there is none, and return the JSON that comes back."""
        address, options = self._route(url)
        method, received = "GET" if body is None else "POST", b""
        try:
            async with self._session.request(
                method, address, data=body, headers=headers, **options
            ) as response:
                while not response.content.at_eof() and len(received) <= _LARGEST_RESPONSE:
                    received += await response.content.readany()
        except aiohttp.ClientSSLError as error:
            raise Fault(
                "fatal", f"no secure connection to {address.origin()}: {error.os_error}", _CA_CURE
            ) from None
        except aiohttp.ClientHttpProxyError as error:
            raise Fault(
                "unreachable", f"the proxy answered HTTP {error.status}", "check HTTPS_PROXY"
            ) from None
        except aiohttp.ClientProxyConnectionError:
            raise Fault("unreachable", "cannot reach the proxy", "check HTTPS_PROXY and HTTP_PROXY") from None
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
            cure = "start the server, or check base_url and the network"
            raise Fault("unreachable", f"cannot reach {address.origin()}", cure) from None
        except (aiohttp.ClientError, OSError) as error:
            raise Fault("server", f"the connection broke ({type(error).__name__})", billed=True) from None
        if response.status >= 300:
            raise fault_of(response.status, received.decode(errors="replace"), response.headers)
        try:
            return loads(received)
        except ValueError:
            said = f"the response is not JSON: {received[:4000].decode(errors='replace')}"
            raise Fault("server", said, "check base_url", billed=True) from None


@asynccontextmanager
async def open_wire() -> AsyncIterator[Wire]:
    """A `Wire`, for as long as the block lasts. The caller limits its connections and its time."""
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(total=None, sock_connect=20),
        cookie_jar=aiohttp.DummyCookieJar(),
    ) as session:
        yield Wire(session)


def _route(url: str) -> tuple[URL, dict[str, Any]]:
    """How to reach `url`. aiohttp's own reading of the proxy variables starts a thread for each request."""
    address = URL(url)
    options: dict[str, Any] = {"allow_redirects": False}
    if address.scheme == "https":
        options["ssl"] = _certificates()
    if not is_local(url) and not proxy_bypass(address.host_port_subcomponent or ""):
        proxies = getproxies()
        if proxy := proxies.get(address.scheme) or proxies.get("all"):
            if proxy.startswith("socks"):
                raise Refusal("a SOCKS proxy cannot be used; set HTTPS_PROXY to an HTTP proxy")
            options["proxy"] = proxy if "://" in proxy else f"http://{proxy}"
    return address, options


def _certificates() -> ssl.SSLContext:
    import certifi

    context = ssl.create_default_context()
    variable = next(filter(os.environ.get, _CA_VARIABLES), None)
    try:
        # Python on macOS comes with no certificates of its own.
        context.load_verify_locations(os.environ[variable] if variable else certifi.where())
    except OSError:
        raise Refusal(f"{variable} does not name a file of certificates; correct it, or unset it") from None
    return context


async def list_models(url: str, headers: Mapping[str, str], under: str, field: str) -> list[str] | None:
    """The `field` of each item that `url` lists `under` a key, or None if it has no such listing."""
    try:
        async with open_wire() as wire:
            return [str(item[field]) for item in (await wire.send(url, headers))[under] or ()]
    except (LookupError, TypeError):
        return None
    except Fault as fault:
        if fault.kind == "unreachable" or fault.cure in (KEY_CURE, _CA_CURE):
            raise
        return None
