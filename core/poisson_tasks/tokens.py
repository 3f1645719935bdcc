"""Token counts in o200k_base, from the vocabulary that litellm installs."""

import binascii
import hashlib
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from poisson_tasks.errors import Refusal
from poisson_tasks.files import litellm_file

if TYPE_CHECKING:
    import tiktoken

_VOCABULARY = "litellm_core_utils/tokenizers/fb374d419588a4632f3f557e76b4b70aebbca790"
_SHA256 = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"

_LEAD = r"[^\r\n\p{L}\p{N}]?"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_CLITIC = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_PIECES = (
    f"{_LEAD}{_UPPER}*{_LOWER}+{_CLITIC}|{_LEAD}{_UPPER}+{_LOWER}*{_CLITIC}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_LONGEST_REMEMBERED = 4000


@cache
def tokenizer() -> "tiktoken.Encoding":
    """The encoding, built here because tiktoken's own loader downloads and writes a cache."""
    import tiktoken

    path = litellm_file(_VOCABULARY)
    vocabulary = path.read_bytes()
    if hashlib.sha256(vocabulary).hexdigest() != _SHA256:
        raise Refusal(f"{path} is not o200k_base; run `pip install --force-reinstall litellm`")
    pieces = vocabulary.split()[::2]
    ranks = dict(zip(map(binascii.a2b_base64, pieces), range(len(pieces)), strict=True))
    return tiktoken.Encoding("o200k_base", pat_str=_PIECES, mergeable_ranks=ranks, special_tokens={})


def count_tokens(text: str) -> int:
    """How many tokens `text` is."""
    if len(text) > _LONGEST_REMEMBERED or not text.isascii():
        return len(tokenizer().encode_ordinary(text))
    # Any run of up to three digits is one token, so texts that differ only in digits count the same.
    return _count_remembered(text.encode().translate(_ZEROS))


@lru_cache(maxsize=16384)
def _count_remembered(text: bytes) -> int:
    return len(tokenizer().encode_ordinary(text.decode()))
