"""The options of `init`, each tied to the key that it sets, so that a file can be turned back into them."""

import os
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from poisson_tasks.cli.numbers import NUMBERS
from poisson_tasks.cli.verb import FILE, F, options
from poisson_tasks.errors import Refusal

if TYPE_CHECKING:
    from poisson_tasks.runs import Settings

_MOST_NUMBERS = 1_000_000


class Option(NamedTuple):
    """An option, and the table and key that it sets."""

    flag: str
    table: str
    key: str
    metavar: str | None
    help: str
    type: Any = str
    multiple: bool = False

    @property
    def name(self) -> str:
        return self.flag.removeprefix("--").replace("-", "_")


OPTIONS = (
    Option("--provider", "model", "provider", "NAME", "A provider that `poisson-tasks plugins` lists."),
    Option("--model", "model", "name", "NAME", "The model. [default: the provider's, if it has one]"),
    Option("--base-url", "model", "base_url", "URL", "The endpoint. [default: the provider's]"),
    Option("--api-key-env", "model", "api_key_env", "VARIABLE", "The key's variable; '' for no key."),
    Option("--price", "model", "price", "I,C,O", "Dollars a million input, cached and output tokens."),
    Option("--service-tier", "model", "service_tier", "flex|default", "OpenAI's flex is half price."),
    Option("--recipe", "measure", "recipe", "NAME", "A ready-made plan, such as profile or hard."),
    Option("--knob", "measure", "knob", "NAME", "A dial to vary, in place of a recipe."),
    Option("--levels", "measure", "levels", None, "Its levels, such as 1,3,8.", NUMBERS),
    Option("--arm", "measure", "arms", "ID", "An arm, such as depth:d3. Repeatable.", multiple=True),
    Option("--controls", "measure", "controls", None, "Add each dial's control arm.", bool),
    Option("--strictness", "measure", "strictness", "strict|leaky", "Leaky passes on reaching the goal."),
    Option("--tasks-per-level", "measure", "tasks_per_level", "N", "Tasks for each arm.", int),
    Option("--seeds", "measure", "seeds", None, "The tasks' seeds, such as 404,55 or 1-60.", NUMBERS),
    Option("--attempts", "measure", "attempts", "N", "Episodes for each task.", int),
    Option("--temperature", "decoding", "temperature", "T", "0 is allowed. [default: the server's]", float),
    Option("--top-p", "decoding", "top_p", "P", "From 0 to 1. [default: the server's]", float),
    Option(
        "--reasoning-effort",
        "decoding",
        "reasoning_effort",
        "LEVEL",
        "How hard to think, such as low or high.",
    ),
    Option(
        "--max-tokens",
        "decoding",
        "max_tokens",
        "N",
        "The most tokens in a reply. [default: up to 32768]",
        int,
    ),
    Option("--spend-cap", "limits", "spend_cap", "DOLLARS", "The most that a run may spend.", float),
    Option("--token-cap", "limits", "token_cap", "N", "The most tokens that a run may use.", int),
    Option("--max-model-calls", "limits", "max_model_calls", "N", "The most calls in an episode.", int),
    Option("--concurrency", "limits", "concurrency", "N", "Episodes at once.", int),
    Option("--world", "tasks", "world", "NAME", "Where the tasks are set, such as records."),
    Option("--world-file", "tasks", "world_file", "FILE", "A domain of your own, for that world.", FILE),
    Option("--system-prompt", "tasks", "system_prompt_file", "FILE", "Your own system prompt.", FILE),
    Option("--own-file", "own", "file", "FILE", "Your tools, in place of the built-in tasks.", FILE),
    Option("--own-cases", "own", "cases", "FILE", "Your own cases, to play on those tools.", FILE),
    Option("--own-format", "own", "format", "NAME", "The file's format. [default: told from its shape]"),
    Option("--own-name", "own", "name", "NAME", "What reports call your tools."),
    Option("--own-world", "own", "world", "FILE", "What each tool is for. [default: world.toml]"),
    Option("--own-read", "own", "read", "TOOL", "A tool that changes nothing. Repeatable.", multiple=True),
    Option("--own-write", "own", "write", "TOOL", "A tool that writes. Repeatable.", multiple=True),
    Option("--own-intent", "own", "intents", "TOOL=TEXT", "How a person asks for it.", multiple=True),
    Option("--own-flow", "own", "flow", "FROM.FIELD:TO.PARAM", "A value that is passed on.", multiple=True),
)


def _as_click(option: Option) -> Callable[[F], F]:
    kind: dict[str, Any] = {"is_flag": True} if option.type is bool else {"type": option.type}
    return click.option(
        option.flag, default=None, multiple=option.multiple, metavar=option.metavar, help=option.help, **kind
    )


#: Adds every option of `OPTIONS`. One that is not given is None or empty.
settings_options = options(*map(_as_click, OPTIONS))


def settings_from(given: dict[str, Any], folder: Path) -> "Settings":
    """The settings that options give, by their names, for a file in `folder`."""
    from poisson_tasks.runs import Settings

    data: dict[str, dict[str, Any]] = {}
    for option in OPTIONS:
        if (value := given.get(option.name)) is not None and value != ():
            data.setdefault(option.table, {})[option.key] = _stored(option, value, folder)

    def place(keys: tuple[str, ...]) -> str:
        return next((each.flag for each in OPTIONS if (each.table, each.key) == keys[:2]), "the options")

    return Settings.parse(data, folder, place)


def _stored(option: Option, value: Any, folder: Path) -> Any:
    if option.type is FILE:
        return str(value) if value.is_absolute() else os.path.relpath(value.expanduser(), folder)
    if option.type is NUMBERS:
        return list(value[: _MOST_NUMBERS + 1])
    try:
        if option.key == "price" and value is not False:
            return dict(zip(("input", "cached", "output"), map(float, value.split(",")), strict=True))
        if option.key == "intents":
            return dict(map(str.strip, text.split("=", 1)) for text in value)  # type: ignore[misc]
        if option.key == "flow":
            return [dict(zip(("from", "to"), text.split(":", 1), strict=True)) for text in value]
    except ValueError:
        raise Refusal(f"write {option.flag} as {option.metavar}: {option.help.lower().rstrip('.')}") from None
    if option.key in ("read", "write"):
        return [name.strip() for text in value for name in text.split(",") if name.strip()]
    return list(value) if option.multiple else value


def init_command(settings: "Settings", config: Path = Path("tasks.toml")) -> tuple[str, list[str]]:
    """The `init` line that writes `settings` to `config`, and their keys that no option sets."""
    data = {name: dict(table) for name, table in settings.data().items() if isinstance(table, dict)}
    words = ["poisson-tasks", "init", "--yes"]
    words += [] if config == Path("tasks.toml") else ["--config", str(config)]
    for option in OPTIONS:
        if (value := data.get(option.table, {}).pop(option.key, None)) is not None:
            words += _words(option, settings.path(value) if option.type is FILE else value)
    left = [f"{name}.{key}" for name, table in data.items() for key in table]
    return shlex.join(words), left + ["variant"] * bool(settings.variant)


def _words(option: Option, value: Any) -> Iterator[str]:
    if isinstance(value, bool):
        yield from ["--no-price"] if option.key == "price" else [option.flag] * value
        return
    if option.key == "price":
        value = f"{value['input']},{value.get('cached', value['input'])},{value['output']}"
    elif option.key == "intents":
        value = [f"{tool}={text}" for tool, text in value.items()]
    elif option.key == "flow":
        value = [f"{flow['from']}:{flow['to']}" for flow in value]
    elif option.type is NUMBERS:
        unbroken = len(value) > 3 and value == list(range(value[0], value[0] + len(value)))
        value = f"{value[0]}-{value[-1]}" if unbroken else ",".join(map(str, value))
        if not value:
            return
    for each in value if option.multiple else [value]:
        yield from (option.flag, str(each))
