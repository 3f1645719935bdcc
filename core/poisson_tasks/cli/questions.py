"""The questions that lead to settings: what to test, and which model. There are five at the most.

Each function takes the options of `init` that are known so far, by name, and returns further ones. Ctrl-C
raises KeyboardInterrupt, and nothing is written here.
"""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click

from poisson_tasks.cli.init_options import settings_from
from poisson_tasks.cli.listings import TOOL_OPTIONS
from poisson_tasks.cli.session import Session
from poisson_tasks.errors import Refusal
from poisson_tasks.registry import installed
from poisson_tasks.runs import Provider
from poisson_tasks.text import printable

Options = dict[str, Any]

BUILT_IN, OWN = "built-in", "own"
#: A server with more models than this has its model typed.
_MOST_MODELS_LISTED = 30


def _session() -> Session:
    context = click.get_current_context(silent=True)
    return (context and context.find_object(Session)) or Session()


def _look() -> dict[str, Any]:
    return {"color_depth": "DEPTH_1_BIT"} if _session().plain else {}


def choose(question: str, choices: Mapping[str, str], default: str | None = None) -> str:
    """The name of one of `choices`, which are titles by name."""
    import questionary

    listed = [questionary.Choice(printable(title), name) for name, title in choices.items()]
    return str(questionary.select(question, listed, default=default, **_look()).unsafe_ask())


def _text(
    question: str, check: Callable[[str], object], default: str | None = None, path: bool = False
) -> str:
    """An answer that `check` does not refuse. The default is not typed in, where a paste would join it."""
    import questionary

    def validate(answer: str) -> bool | str:
        if not (answer := answer.strip() or default or ""):
            return "type an answer, or leave with Ctrl-C"
        try:
            check(answer)
        except Refusal as refusal:
            return printable(str(refusal))
        return True

    ask = questionary.path if path else questionary.text
    question += f" [{default}]" if default else ""
    answer = ask(question, validate=validate, validate_while_typing=False, **_look()).unsafe_ask()
    return str(answer.strip() or default)


def ask_subject(more: Mapping[str, str] | None = None) -> str:
    """`BUILT_IN`, `OWN`, or the name of one of `more` choices."""
    choices = {BUILT_IN: "A model, on the built-in tasks", OWN: "A model, on my own tools"}
    return choose("What do you want to test?", choices | dict(more or {}))


def _ask_tool_file(given: Options) -> Options:
    """The user's tool file. It is read at once, so that a wrong one costs no other answer."""

    def as_path(answer: str) -> Path:
        # A file that is dragged into a terminal arrives in quotes, or with its spaces escaped.
        path = Path(answer.strip("'\"").replace("\\ ", " ")).expanduser()
        if not path.is_file():
            raise Refusal(f"{'that is a folder' if path.is_dir() else 'no such file'}; Tab completes a name")
        return path

    while True:
        answers = given | {"own_file": as_path(_text("Which file lists your tools?", as_path, path=True))}
        settings = settings_from(answers, _session().config.parent)
        try:
            settings.reading()
        except Refusal as refusal:
            _session().error(str(refusal))
        else:
            return answers


def _ask_model(given: Options) -> Options:
    """The provider, its endpoint if it has no usual one, and the model."""
    providers = {provider.name: provider for provider in _ranked_providers()}
    titles = {name: _title(provider) for name, provider in providers.items()}
    name = given.get("provider") or choose("Where does the model run?", titles, likeliest_provider().name)
    provider, answers = installed().providers.need(name), given | {"provider": name}
    if provider.needs_base_url and not (provider.base_url or given.get("base_url")):
        answers["base_url"] = _text("What is its base URL?", _check("base_url"), "http://localhost:8000/v1")
    if not given.get("model"):
        served = [] if provider.model else _served(answers)
        if 0 < len(served) <= _MOST_MODELS_LISTED:
            answers["model"] = choose("Which model?", {name: name for name in served})
        else:
            answers["model"] = _text("Which model?", _check("model"), provider.model)
    return answers


def _ask_recipe() -> Options:
    """What to measure on the built-in tasks."""
    from poisson_tasks.runs import recipes

    offered = {name: each for name, each in recipes().items() if each.sweep or each.every_dial}
    return {
        "recipe": choose("What should it measure?", {n: f"{n:<20} {r.about}" for n, r in offered.items()})
    }


def ask_settings(given: Options, subject: str | None = None) -> Options:
    """`given`, with all that it leaves open asked for. Pass `subject` if that has been asked."""
    measures = any(given.get(name) for name in ("recipe", "knob", "arm"))
    own = any(map(given.get, TOOL_OPTIONS))
    if not own and (subject or (BUILT_IN if measures else ask_subject())) == OWN:
        given, own = _ask_tool_file(given), True
    given = _ask_model(given)
    return given if own or measures else given | _ask_recipe()


def _ranked_providers() -> list[Provider]:
    """The installed providers, in the order in which they are offered."""
    return sorted(installed().providers.values(), key=lambda provider: provider.rank)


def likeliest_provider() -> Provider:
    """The first provider whose key is set, or else the first of all."""
    return max(_ranked_providers(), key=_has_key)


def _has_key(provider: Provider) -> bool:
    return bool(os.environ.get(provider.key_variable or ""))


def _title(provider: Provider) -> str:
    title = provider.title or provider.name
    return f"{title} ({provider.key_variable} is set)" if _has_key(provider) else title


def _check(option: str) -> Callable[[str], object]:
    return lambda answer: settings_from({option: answer}, Path())


def _served(answers: Options) -> list[str]:
    from poisson_tasks.models.keys import check_key
    from poisson_tasks.models.model import model_of
    from poisson_tasks.runs.checkup import served_models

    endpoint = {name: answers.get(name) for name in ("provider", "base_url", "api_key_env")}
    try:
        model = model_of(settings_from(endpoint | {"model": "any"}, Path()))
        check_key(model.target)
        return served_models(model)
    except Refusal as refusal:
        _session().say(f"note: {refusal}", fg="yellow")
        return []
