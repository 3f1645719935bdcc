"""What every verb shares: the common options, the exit codes and the handling of errors."""

import functools
from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from typing import Any, TypeVar

import click

from poisson_tasks.cli.numbers import NumbersCommand
from poisson_tasks.cli.session import Session
from poisson_tasks.errors import Refusal

F = TypeVar("F", bound=Callable[..., Any])

#: The types of options that name a path, which shells then complete.
FILE = click.Path(dir_okay=False, readable=False, path_type=Path)
FOLDER = click.Path(file_okay=False, readable=False, path_type=Path)


class Exit(IntEnum):
    """What a verb may return. Returning nothing is `DONE`."""

    DONE = 0
    REFUSED = 1
    WRONG_COMMAND_LINE = 2
    STOPPED = 3
    CHECK_FAILED = 4
    INTERRUPTED = 130


def options(*added: Callable[[Any], Any]) -> Callable[[F], F]:
    """One decorator for several `click.option`s, which the help lists in this order."""
    return lambda function: functools.reduce(lambda inner, add: add(inner), reversed(added), function)


#: They may stand before a verb or after it.
_COMMON = (
    click.option("--config", type=FILE, help="The settings file. [default: tasks.toml]"),
    click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object."),
    click.option("--plain", is_flag=True, help="Use no colour and no progress bar."),
    click.option("--debug", is_flag=True, help="Show the traceback of an error."),
)


def common_options(command: click.Command) -> click.Command:
    """Add the options that every verb takes, after its own."""
    return options(*reversed(_COMMON))(command)


def verb(name: str, *examples: str) -> Callable[[Callable[..., Exit | None]], click.Command]:
    """Make a command of a function that takes a `Session` and its own options."""

    def decorate(function: Callable[..., Exit | None]) -> click.Command:
        @functools.wraps(function)
        def invoke(**given: Any) -> None:
            context = click.get_current_context()
            before = context.find_root().params
            common = ("config", "as_json", "plain", "debug")
            session = Session(*(given.pop(key, None) or before.get(key) for key in common))  # type: ignore[arg-type]
            context.obj = session
            context.exit(_guarded(session, lambda: function(session, **given)))

        lines = "".join(f"\n  poisson-tasks {example}" for example in examples)
        command = click.command(name, cls=NumbersCommand, epilog=f"\b\nExamples:{lines}")(invoke)
        return common_options(command)

    return decorate


def _guarded(session: Session, act: Callable[[], Exit | None]) -> Exit:
    try:
        return act() or Exit.DONE
    except (KeyboardInterrupt, EOFError, click.Abort):
        session.error("interrupted")
        return Exit.INTERRUPTED
    except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
        raise
    except Exception as error:
        if session.debug:
            import traceback

            session.note(traceback.format_exc().rstrip())
        session.error(_explained(error))
        return Exit.REFUSED


def _explained(error: Exception) -> str:
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"unexpected {type(error).__name__}: {error} (--debug shows where)"
