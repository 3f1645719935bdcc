"""JSON in and out, including the half characters that a model cut off mid-emoji leaves behind."""

import json
import re
from typing import Any

import msgspec

__all__ = ["dumps", "encode", "loads"]

#: A value as compact JSON bytes, keys in their given order.
encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder().decode
_SURROGATE = re.compile("[\ud800-\udfff]")


def dumps(value: Any) -> str:
    """Compact JSON text, keys in their given order."""
    return encode(value).decode()


def encode_loosely(value: Any) -> bytes:
    """`encode` for a value that may hold half characters, which are escaped for `loads` to mend."""
    try:
        return encode(value)
    except UnicodeEncodeError:
        return json.dumps(value).encode()


def whole(text: str) -> str:
    """`text` with each lone surrogate, which UTF-8 cannot hold, replaced by U+FFFD."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def loads(text: str | bytes) -> Any:
    """Parse strict JSON, reading half characters as U+FFFD. Raises ValueError for anything else."""
    try:
        try:
            return _decode(text)
        except ValueError:
            # Only the standard parser accepts half characters; the second pass keeps NaN out.
            source = text if isinstance(text, str) else text.decode(errors="replace")
            return _decode(whole(json.dumps(json.loads(source), ensure_ascii=False)))
    except RecursionError:
        raise ValueError("JSON is nested too deeply") from None
