"""No command drops a word of its command line, a key of the settings, or one of the user's files."""

import json
import tomllib
from pathlib import Path

import click
import pytest

from poisson_tasks.cli import main
from poisson_tasks.cli.app import VERBS

INIT = ["init", "--yes", "--provider", "scripted", "--arm", "faults:f0", "--tasks-per-level", 1]
TOOLS = json.dumps([{"name": "ping", "description": "Ping the shop.", "parameters": {"type": "object"}}])
OLD = """version = 1
[model]
name = "another"
context_window = 4096
[measure]
attempts = 7
[tasks]
salt = "pepper"
[limits]
retries = 9
"""


@pytest.mark.parametrize("verb", VERBS)
def test_an_option_with_one_value_is_refused_the_second_time(cli, verb):
    options = main.get_command(click.Context(main), verb).params
    needed = {"find": ["--knob", "depth"], "cases": ["import", "log.json"]}.get(verb, [])
    for option in options:
        if isinstance(option, click.Option) and not (option.is_flag or option.multiple):
            number = "0.5" if "float" in option.type.name else "1"
            flag, value = option.opts[0], next(iter(getattr(option.type, "choices", [number])))
            result = cli(verb, *needed, flag, value, f"{flag}={value}")
            assert (result.exit_code, "more than once" in result.stderr) == (2, True), flag


@pytest.mark.parametrize(
    "line",
    [
        "--config a.toml plugins --config b.toml",
        "--config a.toml --config b.toml plugins",
        "generate --arm depth:d1 --controls --no-controls",
        "generate --arm depth:d1 --count 1 --tasks-per-level 2",
        "serve --arm depth:d1 --count 3",
    ],
)
def test_other_words_that_would_be_dropped_are_refused(cli, line):
    assert cli(*line.split()).exit_code == 2


def test_flags_lists_and_an_agents_own_options_may_repeat(cli):
    line = (
        "--plain serve --plain --arm depth:d1 --arm depth:d2 --count 1 --dry-run -- true --count 1 --count 2"
    )
    assert cli(*line.split()).exit_code == 0


@pytest.mark.parametrize(
    "old", [OLD, OLD + "not TOML", OLD + "colour = 1", OLD.replace("[tasks]", ""), OLD.replace('"', "\u201d")]
)
def test_init_keeps_the_keys_that_no_option_sets(cli, old):
    Path("tasks.toml").write_text(old)
    result = cli(*INIT, "--force")
    new = tomllib.loads(Path("tasks.toml").read_text())
    assert (new["tasks"], new["limits"]) == ({"salt": "pepper"}, {"retries": 9})
    assert "attempts" not in new["measure"] and "context_window" not in new["model"]
    assert "model.context_window" in result.stdout and "pepper" not in result.output


def test_no_backup_is_replaced(cli):
    Path("tasks.toml").write_text(OLD)
    Path("tasks.toml").chmod(0o600)
    results = [cli(*INIT, "--force", "--attempts", attempts) for attempts in (2, 3, 3, 3)]
    copies = sorted(Path().glob("tasks.toml.bak*"))
    assert [tomllib.loads(copy.read_text())["measure"]["attempts"] for copy in copies] == [7, 2, 3]
    assert {copy.stat().st_mode & 0o777 for copy in copies} == {0o600}
    assert "tasks.toml.bak.2" in results[1].stdout


def test_out_replaces_an_earlier_output_and_no_input(cli):
    files = {"openai.jsonl": TOOLS, "system.md": "Be brief.", "part.json": '{"type": "string"}'}
    for name, text in files.items():
        Path(name).write_text(text)
    Path("link.md").symlink_to("system.md")
    cli(*INIT, "--own-file", "openai.jsonl", "--system-prompt", "system.md")
    cli("run", "--yes", "--run", "mine")
    assert [cli("card", "--out", "base.json").exit_code for _ in range(2)] == [0, 0]
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    for name in (*files, "link.md", "tasks.toml", "runs/mine/spent.json", "runs/mine/episodes.jsonl"):
        for words in (["card", "--format", "json"], ["serve"]):
            result = cli(*words, "--out", name)
            assert (result.exit_code, "--out" in result.stderr) == (1, True), name
    assert cli("card", "--compare", "base.json", "--out", "base.json").exit_code == 1
    assert "one of your inputs" in cli("export", "--to", "sft", "--out", ".", "--force").stderr
    assert {path: path.read_bytes() for path in before} == before


def test_no_card_is_written_over_the_domain_file(cli):
    domain = (Path(__file__).parents[2] / "examples" / "library.toml").read_text()
    Path("library.txt").write_text(domain)
    cli(*INIT, "--world-file", "library.txt"), cli("run", "--yes")
    assert "one of your inputs" in cli("card", "--out", "library.txt").stderr
    assert Path("library.txt").read_text() == domain
