"""Runs the commands of a page's `console run` blocks, and writes what they print below them.

A page's commands share one new folder, which starts with a copy of examples/. `console run 12` keeps the
first 12 lines of each output. A command must exit with 0, unless it ends in a comment such as `# exits 4`.
"""

import re
import shlex
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner

from poisson_tasks.cli import main

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
BLOCK = re.compile(r"^(```console run ?(\d*)\n)(.*?)^```$", re.DOTALL | re.MULTILINE)


def printed(command):
    """A command's standard output."""
    program, *words = shlex.split(command, comments=True)
    if program != "poisson-tasks":
        return subprocess.check_output([program, *words], text=True)
    result = CliRunner(env={"COLUMNS": "80"}).invoke(main, words, catch_exceptions=False)
    expected = re.search(r"# exits (\d+)$", command)
    assert result.exit_code == int(expected[1] if expected else 0), f"{command}\n{result.output}"
    return result.stdout


def cut(text, most_lines):
    lines = text.splitlines(keepends=True)
    if most_lines is None or len(lines) <= most_lines:
        return text
    return "".join(lines[:most_lines]).rstrip() + "\n...\n"


def run_block(found):
    opening, most_lines, body = found.groups()
    commands = re.findall(r"^\$ (.*)", body, re.MULTILINE)
    shown = (f"$ {line}\n{cut(printed(line), int(most_lines) if most_lines else None)}" for line in commands)
    return f"{opening}{''.join(shown)}```"


def with_output(page_text):
    if not BLOCK.search(page_text):
        return page_text
    with TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(EXAMPLES, "examples")
        return BLOCK.sub(run_block, page_text)
