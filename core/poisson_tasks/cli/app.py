"""The `poisson-tasks` command. A verb's file is imported only when that verb is used."""

import importlib
import sys
from typing import Any

import click

from poisson_tasks.cli.verb import common_options

#: Each verb is `command` in the module of its name.
VERBS = {
    "demo": "See a card in seconds, with no model, key or network.",
    "init": "Write tasks.toml: which model, and what to measure.",
    "doctor": "Check that a run will work, and say how to mend what will not.",
    "run": "Show the plan and its cost, then run the model on it.",
    "card": "Report on a run, or compare two.",
    "find": "Search a dial for the level nearest a pass rate.",
    "generate": "Write tasks to files, or show one.",
    "verify": "Judge a transcript, or check that tasks judge rightly.",
    "export": "Hand the tasks to a trainer.",
    "serve": "Offer tasks to your own agent over MCP.",
    "plugins": "List the installed dials, readers, providers and formats.",
}


class _Verbs(click.Group):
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
            from poisson_tasks.errors import suggest

            ctx.fail(f"no verb is called {args[0]!r}; {suggest(args[0], VERBS)}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Verbs"):
            formatter.write_dl(list(VERBS.items()))

    def make_context(self, *args: Any, **extra: Any) -> click.Context:
        try:
            return super().make_context(*args, **extra)
        except click.UsageError as error:
            raise _as_one_line(error) from None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            raise _as_one_line(error) from None


def _as_one_line(error: click.UsageError) -> click.exceptions.Exit:
    from poisson_tasks.text import printable

    command = error.ctx.command_path if error.ctx else "poisson-tasks"
    click.echo(printable(f"error: {error.format_message()} (see `{command} --help`)"), err=True)
    return click.exceptions.Exit(error.exit_code)


@click.group(
    "poisson-tasks",
    cls=_Verbs,
    invoke_without_command=True,
    subcommand_metavar="[VERB] ...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\b\nExamples:\n  poisson-tasks         the guided session\n  poisson-tasks demo    a first card",
)
@click.version_option(package_name="poisson-tasks-framework", message="%(prog)s %(version)s")
@common_options
@click.pass_context
def main(context: click.Context, /, **common: Any) -> None:
    """Measure how a model's tool calling holds up as tasks get harder."""
    if context.invoked_subcommand:
        return
    if sys.stdin.isatty() and sys.stdout.isatty() and not common["as_json"]:
        context.invoke(importlib.import_module(f"{__package__}.guided").command)
    else:
        click.echo(context.get_help())
