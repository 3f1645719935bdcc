import json
import re
import shlex
import subprocess
import sys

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


@pytest.mark.parametrize(
    "words",
    [
        "--json",
        "--json --bogus",
        "rnu --json",
        "--json run --bogus",
        "generate --count 0 --json",
        "find --json",
        "card --fail-on-regression --json",
    ],
)
def test_a_wrong_command_line_is_json_too(cli, words):
    result = cli(*words.split())
    assert result.exit_code == 2
    assert result.stderr == f"error: {json.loads(result.stdout)['error']}\n"


def test_an_agents_own_json_option_is_not_ours(cli):
    assert cli("serve", "--bogus", "--", "agent", "--json").stdout == ""


def test_a_wrong_limit_is_named_as_it_was_typed(cli):
    cli("init", "--provider", "scripted")
    for verb in (["run"], ["find", "--knob", "depth"]):
        assert cli(*verb, "--spend-cap", -1).stderr.startswith("error: --spend-cap: ")


def test_a_file_and_a_folder_are_not_taken_for_each_other(cli, tmp_path):
    (tmp_path / "taken").touch()
    assert "'taken' is a file" in cli("generate", "--arm", "depth:d1", "--out", "taken").stderr
    assert "'.' is a directory" in cli("init", "--yes", "--force", "--config", ".").stderr


def test_a_card_is_not_written_as_text_under_another_formats_ending(cli, tmp_path):
    cli("demo")
    assert "no card format ends in .pdf" in cli("card", "--out", "card.pdf").stderr
    assert not (tmp_path / "card.pdf").exists()
    assert cli("card", "--out", "summary").exit_code == 0
    assert cli("card", "--out", "card.log", "--format", "text").exit_code == 0


def test_the_commands_that_are_printed_work_as_printed(cli, tmp_path):
    (tmp_path / "tasks.toml").write_text("[broken")
    printed = re.findall(r"poisson-tasks (card .*)", cli("demo").stdout)
    printed += re.findall(
        "`poisson-tasks (.*)`", cli("init", "--provider", "scripted", "--config", "my dir/a.toml").stdout
    )
    read, page, run = map(shlex.split, printed)
    assert [cli(*words).exit_code for words in (read, page, [*run, "--yes"])] == [0, 0, 0]


@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-"])
def test_a_closed_standard_stream_is_no_fault(tmp_path, closed):
    line = f"{shlex.quote(sys.executable)} -m poisson_tasks demo {closed}"
    assert subprocess.run(["sh", "-c", line], cwd=tmp_path, capture_output=True).returncode == 0
