"""The tables of tasks.toml, and what each key may hold. None stands for a key that is left out."""

import re
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from poisson_tasks.bundle import Strictness
from poisson_tasks.settings.cookbook import CUSTOM, recipe_named

MAX_SEEDS = 1_000_000

Text = Annotated[str, Field(min_length=1)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]


class Section(BaseModel):
    """A table in which an unknown key, or a value of another type, is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True)


class PriceSection(Section):
    """Dollars for a million tokens."""

    input: float = Field(ge=0, description="The price of prompt tokens.")
    cached: float | None = Field(
        default=None, ge=0, description="The price of cached ones. Default: as input."
    )
    output: float = Field(ge=0, description="The price of reply tokens, reasoning included.")
    cache_write: float | None = Field(
        default=None,
        ge=0,
        description="The price of writing to the cache. Default: input, with the model's usual premium.",
    )


class ModelSection(Section):
    """Which model to call, and where."""

    provider: Text | None = Field(
        default=None, description="One of those that `poisson-tasks plugins` lists."
    )
    name: Text | None = Field(default=None, description="The model, as its provider spells it.")
    base_url: Text | None = Field(default=None, description="The endpoint. Default: the provider's.")
    api_key_env: str | None = Field(
        default=None, description='The variable that holds the key; "" for no key. Default: the provider\'s.'
    )
    context_window: int | None = Field(
        default=None,
        gt=0,
        description="The window in tokens, to notice what does not fit. Default: from litellm's table.",
    )
    service_tier: Literal["flex", "default"] | None = Field(
        default=None, description="\"flex\" is OpenAI's slower tier, at half price. Default: the account's."
    )
    price: PriceSection | Literal[False] | None = Field(
        default=None, description="The price, or false to treat it as unknown. Default: from litellm's table."
    )

    @field_validator("api_key_env")
    @classmethod
    def _is_a_name(cls, name: str | None) -> str | None:
        key_like = name and len(name) >= 20 and re.search("[a-z]", name) and re.search("[0-9]", name)
        if key_like or (name and not re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", name)):
            raise ValueError("give the name of the variable that holds the key, with no $, and never the key")
        return name

    @field_validator("base_url")
    @classmethod
    def _is_an_endpoint(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url := url.strip())
        if parts.username or parts.password or parts.query or parts.fragment:
            raise ValueError(
                "give the URL with no password or query; a key belongs in api_key_env's variable"
            )
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or " " in url:
            raise ValueError("give a whole URL, as in http://localhost:8000/v1")
        return url.rstrip("/").removesuffix("/chat/completions")


class MeasureSection(Section):
    """What to measure: a recipe, or else a dial and its levels, or a list of arms."""

    recipe: str | None = Field(
        default=None, description="A ready-made plan. Default: first-look, or coverage on own tools."
    )
    knob: str | None = Field(default=None, description="The dial to vary.")
    levels: list[int] = Field(default=[], description="Its levels. Default: the standard ones.")
    arms: list[str] = Field(default=[], description="Arms by id.")
    controls: bool = Field(default=False, description="Whether to add each contrast's control arm.")
    strictness: Strictness = Field(
        default="strict", description='"leaky" passes whenever the goal is reached.'
    )
    tasks_per_level: int | None = Field(
        default=None,
        gt=0,
        le=MAX_SEEDS,
        description="Tasks for each arm, on the seeds from 1. Default: the recipe's.",
    )
    seeds: list[Seed] = Field(
        default=[], max_length=MAX_SEEDS, description="The seeds, in place of those from 1."
    )
    attempts: int | None = Field(
        default=None, gt=0, le=10_000, description="Episodes a task. Default: the recipe's."
    )

    @field_validator("recipe")
    @classmethod
    def _is_a_recipe(cls, name: str | None) -> str | None:
        return name if name is None or recipe_named(name) else None

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        if self.levels and not self.knob:
            raise ValueError("levels need a knob; name the dial that they are levels of")
        if self.recipe == CUSTOM and not (self.knob or self.arms):
            raise ValueError("the custom recipe needs a knob or arms; name one")
        if self.recipe not in (None, CUSTOM) and (self.knob or self.arms):
            raise ValueError(f"the recipe {self.recipe} has its own arms; drop it, or drop knob and arms")
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("a seed is given twice; give each once")
        if self.seeds and self.tasks_per_level not in (None, len(self.seeds)):
            raise ValueError(
                f"{len(self.seeds)} seeds are not {self.tasks_per_level} tasks a level; drop one"
            )
        return self


class TasksSection(Section):
    """What decides a task besides its arm and seed."""

    world: Text | None = Field(
        default=None, description="Where tasks are set. Default: the first world that can carry every arm."
    )
    world_file: Text | None = Field(default=None, description="A domain of your own, for the records world.")
    salt: str = Field(default="", repr=False, description="Keys every draw, for a private set of tasks.")
    split: Literal["eval", "train"] = Field(
        default="eval", description="No code of one split is in the other."
    )
    generator_version: Annotated[str, BeforeValidator(str)] | None = Field(
        default=None, description="The version of the world's generator. Default: its current one."
    )
    system_prompt_file: Text | None = Field(
        default=None, description="A file that replaces the system prompt."
    )


class DecodingSection(Section):
    """What is sent with each call. What is left out is left to the server."""

    temperature: float | None = Field(default=None, ge=0, description="The sampling temperature.")
    top_p: float | None = Field(default=None, gt=0, le=1, description="The nucleus to sample from.")
    reasoning_effort: Text | None = Field(default=None, description='As the provider spells it, as in "low".')
    max_tokens: int | None = Field(
        default=None,
        gt=0,
        description="The most tokens in a reply, reasoning included. Default: what it needs, up to 32,768.",
    )


class VariantSection(Section):
    """One of several runs to compare. What it leaves out is as the rest of the file has it."""

    name: Text | None = Field(default=None, description="What its run is called. Default: after its model.")
    model: ModelSection | None = Field(
        default=None, description="A model's name, or a table with keys of `[model]`."
    )
    decoding: DecodingSection = Field(
        default_factory=DecodingSection, description="A table with keys of `[decoding]`."
    )
    system_prompt_file: Text | None = Field(default=None, description="A file with its system prompt.")

    @field_validator("name")
    @classmethod
    def _names_a_run(cls, name: str | None) -> str | None:
        if name and not re.fullmatch(r"\w[\w.+@-]{0,39}", name):
            raise ValueError("use up to 40 letters, digits, dots and dashes, since it names a folder")
        return name

    @field_validator("model", mode="before")
    @classmethod
    def _is_a_table(cls, model: object) -> object:
        return {"name": model} if isinstance(model, str) else model


class LimitsSection(Section):
    """How much a run may spend, and how fast and how long it may go."""

    spend_cap: float | None = Field(
        default=None,
        gt=0,
        description="Dollars, over all resumptions. Default: twice the estimate without caching, at least 1.",
    )
    token_cap: int | None = Field(
        default=None,
        gt=0,
        description="Tokens, likewise. With no price, 4 times the estimate, at least 3 million.",
    )
    max_model_calls: int | None = Field(
        default=None,
        gt=0,
        description="Model calls in an episode. Default: 32, or more where a solution is long.",
    )
    concurrency: int | None = Field(
        default=None, gt=0, le=10_000, description="Episodes at once. Default: the provider's."
    )
    call_seconds: float | None = Field(
        default=None, gt=0, description="Time for one call. Default: the provider's."
    )
    episode_seconds: float | None = Field(
        default=None, gt=0, description="Time for all of an episode's calls. Default: the provider's."
    )
    retries: int = Field(default=4, ge=0, description="Further tries of a call that the server failed.")


class OutputSection(Section):
    """Where results go."""

    runs: Text = Field(default="runs", description="The folder of runs.")
    tasks: Text = Field(default="tasks", description="The folder that `generate` writes to.")
    exports: Text = Field(default="exports", description="The folder that `export` writes to.")
