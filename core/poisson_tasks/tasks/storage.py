"""Tasks as stored: one bundle to a line of JSON."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from poisson_tasks.bundle import FORMAT_VERSION, Bundle
from poisson_tasks.errors import Refusal


class _Versioned(msgspec.Struct):
    format_version: int


_decode = msgspec.json.Decoder(Bundle).decode


def decode_bundle(line: bytes | str) -> Bundle:
    """The task that a line holds. One that was altered, or is of a later format, is refused."""
    try:
        version = msgspec.json.decode(line, type=_Versioned).format_version
        if version != FORMAT_VERSION:
            raise Refusal(f"the task has format {version}, and this release reads {FORMAT_VERSION}; upgrade")
        bundle = _decode(line)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refusal(f"not a task ({error}); generate it again") from None
    if bundle.task_id != bundle.content_id():
        raise Refusal("the task does not match its task_id, so it was altered; generate it again")
    return bundle


def read_bundles(path: Path) -> Iterator[Bundle]:
    """The tasks of a JSON Lines file, one at a time."""
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    yield decode_bundle(line)
            except Refusal as refusal:
                raise Refusal(f"{path}, line {number}: {refusal}") from None
