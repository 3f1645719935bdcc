"""Finding the object that MODULE:NAME names, and the adapter that plays it."""

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

from poisson_tasks.errors import Refusal, suggest
from poisson_tasks.registry import Registry
from poisson_tasks.serving.adapter import AdaptedAgent
from poisson_tasks.serving.inprocess.loop import started
from poisson_tasks.serving.secrets import without_secrets
from poisson_tasks.text import brief


class Named(NamedTuple):
    """An object of the user's, what messages call it, and the file that it came from."""

    value: Any
    label: str
    file: str | None = None


def load(reference: object) -> Named:
    """The object that MODULE:NAME or FILE.py:NAME names, or `reference` itself if it is no text."""
    if not isinstance(reference, str):
        name = getattr(reference, "__name__", None) or getattr(reference, "name", None)
        module = sys.modules.get(getattr(reference, "__module__", ""))
        return Named(reference, str(name or type(reference).__name__), getattr(module, "__file__", None))
    place, _, name = reference.rpartition(":")
    if not (place and name):
        example = f"{brief(reference.strip(':')) or 'myagent'}:agent"
        raise Refusal(f"write {brief(reference)!r} as MODULE:NAME, as in {example}")
    module_name, folder = _module_of(Path(place)) if place.endswith(".py") else (place, Path.cwd())
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    with users_code(f"importing {place}"):
        value: Any = importlib.import_module(module_name)
    file = getattr(value, "__file__", None)
    if place.endswith(".py") and not (file and Path(file).samefile(place)):
        raise Refusal(f"another module is called {module_name} already; rename {place}")
    for part in name.split("."):
        if not hasattr(value, part):
            public = [each for each in dir(value) if not each.startswith("_")]
            raise Refusal(f"{place} has nothing called {brief(name)!r}; {suggest(part, public)}")
        value = getattr(value, part)
    return Named(value, reference, file)


def _module_of(path: Path) -> tuple[str, Path]:
    """The name of the module in a file, and the folder above its packages."""
    if not path.is_file():
        raise Refusal(f"there is no file {path}; give its path from the current folder")
    names, folder = [path.stem], path.resolve().parent
    while (folder / "__init__.py").is_file() and folder != folder.parent:
        names, folder = [folder.name, *names], folder.parent
    return ".".join(names), folder


@contextmanager
def users_code(doing: str) -> Iterator[None]:
    """Run code of the user's: what it prints stays out of the result, and what it raises is a refusal."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except Refusal:
        raise
    except (Exception, SystemExit) as error:
        is_missing = isinstance(error, ModuleNotFoundError)
        cure = "; run this in its folder, with its packages installed beside poisson-tasks" * is_missing
        raise Refusal(f"{doing} failed with {described(error)}{cure}") from error


def described(error: BaseException) -> str:
    """An exception on one line, with the last place in the project that it passed, and no secrets."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    place, entry, project = "", error.__traceback__, os.path.join(Path.cwd(), "")  # noqa: PTH118
    while entry:
        file = entry.tb_frame.f_code.co_filename
        if (
            file.startswith(project)
            and "site-packages" not in file
            and "poisson_" not in file[len(project) :]
        ):
            place = f" ({file[len(project) :]}, line {entry.tb_lineno})"
        entry = entry.tb_next
    said = brief(without_secrets(str(error)[:2000], every_variable=True), 200)
    return f"{type(error).__name__}{f': {said}' if said else ''}{place}"


def made_context(context: Named | None) -> Any:
    """What an agent is run with: the user's object, or a new one if that is a function or a class."""
    if context is None:
        return None
    with users_code(f"calling {context.label}"):
        return context.value() if callable(context.value) else context.value


def adapted(agent: Named, context: Named | None, registry: Registry) -> AdaptedAgent:
    """`agent`, read by the adapter that recognises it."""
    adapters = sorted(registry.adapters.values(), key=lambda adapter: adapter.fallback)
    for adapter in adapters:
        if adapter.recognises(agent.value):
            try:
                with users_code("reading its tools"):
                    return started(adapter.adapt(agent.value, made_context(context))).result()
            except Refusal as refusal:
                raise Refusal(f"{agent.label}: {refusal}") from refusal
    kinds = "; ".join(adapter.title or adapter.name for adapter in adapters)
    raise Refusal(f"{agent.label} is of the type {type(agent.value).__name__}; name one of: {kinds}")
