import json
import shlex

import click
import pytest
from click.shell_completion import ShellComplete

from poisson_tasks.cli import main
from poisson_tasks.cli.app import VERBS


def test_with_no_verb_in_a_pipe_it_prints_help(cli):
    result = cli()
    assert result.exit_code == 0
    assert all(f"\n  {verb} " in result.stdout for verb in VERBS)


@pytest.mark.parametrize("verb", VERBS)
def test_each_verb_has_the_common_options_and_examples_that_it_takes(cli, verb):
    text = cli(verb, "--help").stdout
    assert all(option in text for option in ("--config", "--json", "--plain", "--debug"))
    examples = [line.strip() for line in text.partition("Examples:")[2].splitlines() if line.strip()]
    assert examples
    root = click.Context(main)
    for example in examples:
        _, name, *words = shlex.split(example.partition("  ")[0].partition(" && ")[0].partition(" > ")[0])
        main.get_command(root, name).make_context(name, words, root)


def test_a_misspelt_verb_gets_the_nearest(cli):
    result = cli("rnu")
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert "did you mean run?" in result.stderr


def test_an_error_is_json_too_and_has_a_traceback_only_when_asked(cli):
    result = cli("--json", "generate", "--arm", "\x1b[2J:d1")
    assert "no dial is called" in json.loads(result.stdout)["error"]
    assert "\x1b" not in result.stderr
    assert "Traceback" not in result.stderr
    assert "Traceback" in cli("generate", "--arm", "x", "--debug").stderr


@pytest.mark.parametrize(
    ("typed", "start", "offered"),
    [
        ([], "ge", ["generate"]),
        (["run"], "--dr", ["--dry-run"]),
        (["generate", "--split"], "", ["eval", "train"]),
    ],
)
def test_a_shell_completes_verbs_and_options(typed, start, offered):
    completions = ShellComplete(main, {}, "poisson-tasks", "_COMPLETE").get_completions(typed, start)
    assert [completion.value for completion in completions] == offered
