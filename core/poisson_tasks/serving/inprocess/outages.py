"""Telling a failure of a service from an agent's own crash, by what the agent raised.

No client library is imported: each is known by its errors' status and by the names of their classes.
"""

from collections.abc import Iterator
from contextlib import suppress

from poisson_tasks.models.faults import Fault, fault_of
from poisson_tasks.serving.episode import SERVICE_DOWN

#: Of Python, urllib, httpx, requests, aiohttp, botocore, the OpenAI and Anthropic SDKs, and pydantic-ai.
_NO_ANSWER = frozenset(
    {"ConnectionError", "TimeoutError", "gaierror", "URLError", "TransportError", "Timeout"}
    | {
        "ClientConnectionError",
        "ClientPayloadError",
        "HTTPClientError",
        "APIConnectionError",
        "ModelAPIError",
    }
)
_ERROR_STATUSES = range(400, 600)


def outage_in(error: BaseException) -> Fault | None:
    """The failure of a service that led to `error`, if one did."""
    for each in _causes(error, set()):
        said = f"{type(each).__name__}: {each}"
        if isinstance(each, SystemExit) and each.code == SERVICE_DOWN:
            return Fault("server", f"it exited with code {SERVICE_DOWN}")
        if status := _status(each):
            fault = fault_of(status, str(each))
            # The server choked on what the model wrote, which is no outage.
            return None if fault.kind in ("unparsed", "cut_off") else fault
        if kinds := _NO_ANSWER.intersection(kind.__name__ for kind in type(each).__mro__):
            timed_out = "timeout" in f"{kinds} {said}".lower() or "timed out" in said
            return Fault("server", said, billed=timed_out)
    return None


def _causes(error: BaseException | None, seen: set[int]) -> Iterator[BaseException]:
    if error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
        for cause in (*members, error.__cause__ or error.__context__):
            yield from _causes(cause, seen)


def _status(error: BaseException) -> int | None:
    response = getattr(error, "response", None)
    found = [
        getattr(holder, name, None) for holder in (error, response) for name in ("status_code", "status")
    ]
    with suppress(LookupError, TypeError):
        found.append(response["ResponseMetadata"]["HTTPStatusCode"])  # type: ignore[index]
    if type(error).__module__.startswith("google."):
        found.append(getattr(error, "code", None))
    return next((int(each) for each in found if isinstance(each, int) and each in _ERROR_STATUSES), None)
