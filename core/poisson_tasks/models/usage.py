"""The tokens that model calls take, and what a server says of their cost."""

from typing import NamedTuple

from msgspec import Struct


class Usage(Struct, frozen=True, omit_defaults=True):
    """Tokens used. Cached tokens are among the prompt's, and reasoning tokens among the completion's."""

    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0
    reasoning_tokens: int = 0
    #: Whether the server left some usage out, so that it was counted here instead.
    estimated: bool = False
    #: Prompt tokens that were written to the provider's cache, which some charge more for.
    cache_write_tokens: int = 0

    @property
    def tokens(self) -> int:
        """All tokens, each counted once."""
        return self.prompt_tokens + self.completion_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.prompt_tokens + other.prompt_tokens,
            self.completion_tokens + other.completion_tokens,
            self.cached_tokens + other.cached_tokens,
            self.reasoning_tokens + other.reasoning_tokens,
            self.estimated or other.estimated,
            self.cache_write_tokens + other.cache_write_tokens,
        )


class Charge(NamedTuple):
    """What a server said of how it billed one call. None is what it did not say."""

    dollars: float | None = None
    service_tier: str | None = None
