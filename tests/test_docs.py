"""The manual is true: its generated parts are current, its links lead somewhere, and its snippets run."""

import re
import shlex
from pathlib import Path

import click
import pytest

from generate import regenerated
from poisson_tasks.cli import main
from poisson_tasks.runs import load_settings

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, *languages):
    found = re.findall(r"^```([^\n]*)\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)
    return [text for language, text in found if language in languages]


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_generated_parts_are_current(page):
    assert page.read_text() == regenerated(page), "run `python docs/generate.py`"


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"docs/[\w-]+\.md", (ROOT / "README.md").read_text()))
    assert listed == {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_snippets_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "snippet"}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)
    assert len(names) > 2


@each_page
def test_command_lines_are_ones_that_the_command_takes(page):
    text = "\n".join(blocks(page, "bash", "console", "sh")).replace("\\\n", " ")
    root = click.Context(main)
    for line in re.findall(r"^(?:\$ )?poisson-tasks ([a-z][^\n|>&]*)", text, re.MULTILINE):
        verb, *words = shlex.split(line, comments=True)
        assert main.get_command(root, verb).make_context(verb, words, root).params


def test_the_sample_settings_load(tmp_path):
    (sample,) = blocks(ROOT / "docs/settings.md", "toml")
    (tmp_path / "tasks.toml").write_text(sample)
    assert len(load_settings(tmp_path / "tasks.toml").arms()) == 4


@pytest.mark.parametrize(
    ("page", "example"),
    [
        ("plugins.md", "plugins/knob/poisson_stale_codes.py"),
        ("plugins.md", "plugins/conversation/poisson_tally.py"),
        ("plugins.md", "plugins/world/poisson_greenhouse.py"),
        ("domains.md", "library.toml"),
    ],
)
def test_a_page_shows_its_example_as_it_is(page, example):
    assert (ROOT / "examples" / example).read_text() in blocks(ROOT / "docs" / page, "python", "toml")
