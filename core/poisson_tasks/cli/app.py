"""The `poisson-tasks` command. A verb's file is imported only when that verb is used."""

import atexit
import gc
import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

import click

from poisson_tasks.cli.repeats import OnceEach
from poisson_tasks.cli.session import Session
from poisson_tasks.cli.verb import Exit, common_options
from poisson_tasks.errors import suggest

#: Each verb is `command` in the module of its name.
VERBS = {
    "demo": "See a card in seconds, with no model, key or network.",
    "init": "Write tasks.toml: which model, and what to measure.",
    "doctor": "Check that a run will work, and say how to mend what will not.",
    "run": "Show the plan and its cost, then run the model on it.",
    "card": "Report on a run, or compare two.",
    "cases": "Draft cases of your own from logged conversations.",
    "find": "Search a dial for the level nearest a pass rate.",
    "generate": "Write tasks to files, or show one.",
    "verify": "Judge a transcript, or check that tasks judge rightly.",
    "export": "Hand the tasks to a trainer.",
    "serve": "Offer tasks to your own agent over MCP.",
    "plugins": "List the installed dials, readers, providers and formats.",
}

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class _Verbs(click.Group, OnceEach):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run as the whole of a process, in which the collector would take a seventh of a short command."""
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        # Modules are full of cycles, and taking them apart at exit gains nothing.
        atexit.register(gc.freeze)
        return super().__call__(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in VERBS:
            return None
        command: click.Command = importlib.import_module(f"{__package__}.{cmd_name}").command
        command.short_help = VERBS[cmd_name]
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in VERBS and not ctx.resilient_parsing:
            ctx.fail(f"no verb is called {args[0]!r}; {suggest(args[0], VERBS)}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Verbs"):
            formatter.write_dl(list(VERBS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # A wrong command line cannot be parsed, and its error must be JSON all the same.
        ctx.meta["as_json"] = "--json" in takewhile("--".__ne__, args)
        with _usage_errors_in_a_line(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _usage_errors_in_a_line(ctx):
            return super().invoke(ctx)


@contextmanager
def _usage_errors_in_a_line(root: click.Context) -> Iterator[None]:
    try:
        yield
    except click.UsageError as error:
        cure = f"see `{(error.ctx or root).command_path} --help`"
        Session(as_json=root.meta["as_json"]).error(f"{error.format_message().removesuffix('.')} ({cure})")
        root.exit(Exit.WRONG_COMMAND_LINE)


@common_options
@click.group(
    "poisson-tasks",
    cls=_Verbs,
    invoke_without_command=True,
    subcommand_metavar="[VERB] ...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\b\nExamples:\n  poisson-tasks         the guided session\n  poisson-tasks demo    a first card",
)
@click.version_option(package_name="poisson-tasks-framework", message="%(prog)s %(version)s")
@click.pass_context
def main(context: click.Context, /, **common: Any) -> None:
    """Measure how a model's tool calling holds up as tasks get harder."""
    if context.invoked_subcommand:
        return
    if common["as_json"]:
        context.fail("--json needs a verb")
    if Session().interactive:
        context.invoke(importlib.import_module(f"{__package__}.guided").command)
    else:
        click.echo(context.get_help())
