import csv
import json
import re
from xml.etree import ElementTree

import click
import pytest
from markdown_it import MarkdownIt

from poisson_tasks.bundle import Call
from poisson_tasks.cards import compare, gated
from poisson_tasks.outcomes import describe
from poisson_tasks.text import printable
from tests.cards.stored import HOSTILE, card_of, passing

FORMATS = ("text", "markdown", "json", "csv", "junit", "html")


@pytest.mark.parametrize("name", FORMATS)
def test_no_format_lets_a_control_character_through(render, card, compared, name):
    for each in (card, compared):
        text = render(each, name)
        assert text == printable(text) == render(each, name)


@pytest.mark.parametrize("how", [None, "api_error"])
def test_a_run_with_nothing_scored_shows_no_rate_in_any_format(render, tmp_path, how):
    empty = card_of(tmp_path / "run", {"depth:d1": [how], "depth:d2": [how], "depth:d1+h2": [how]})
    for each in (empty, gated(compare(empty, empty), fail_on_regression=True)):
        for name in FORMATS:
            assert "withheld" in render(each, name) and "0.00" not in render(each, name)


@pytest.mark.parametrize("name", ["text", "markdown", "html"])
def test_each_format_for_people_tells_the_whole_story(render, card, compared, name):
    text = " ".join(render(card, name).split())
    for expected in (
        "0.90 [",
        "withheld",
        "made no tool call",
        "in 8 of 21",
        describe("overshoot"),
        "real backend",
    ):
        assert expected in text
    text = render(compared, name)
    assert "now failing" in text and "Gate fail-under 0.5 failed" in text and "overall" in text


def test_the_terminal_card_fits_80_columns_in_colour_too(render, card, compared):
    for each in (card, compared):
        coloured = render(each, "text", colour=True)
        assert "\x1b[1m" in coloured and printable(HOSTILE)[:20] in click.unstyle(coloured)
        assert max(map(len, click.unstyle(coloured).splitlines()[1:])) <= 80


def test_markdown_makes_no_markup_of_outside_text(render, compared):
    page = MarkdownIt("commonmark").enable("table").render(render(compared, "markdown"))
    assert set(re.findall(r"<(\w+)", page)) <= {
        *("h1", "h2", "h3", "p", "strong", "code", "ul", "ol", "li"),
        *("table", "thead", "tbody", "tr", "th", "td"),
    }
    assert "&lt;/script&gt;&lt;img" in page
    assert not re.search("http://|@all", re.sub("<code>.*?</code>", "", page))


def test_csv_has_a_row_for_each_arm_and_no_formula(render, compared):
    first, second, _, withheld = csv.DictReader(render(compared, "csv").splitlines())
    assert (first["strict"], second["difference"], withheld["strict"], first["tokens_per_episode"]) == (
        "0.9",
        "-0.8",
        "",
        "",
    )
    assert first["model"].startswith("'=cmd")


def test_json_keeps_text_exactly(render, card):
    assert json.loads(render(card, "json"))["run"]["endpoint"] == HOSTILE


def test_junit_fails_where_a_gate_does_or_else_where_an_episode_did(render, card, compared):
    def outcomes(each):
        suite = ElementTree.fromstring(render(each, "junit")).find("testsuite")
        tags = [case[0].tag for case in suite.iter("testcase")]
        assert (int(suite.get("failures")), int(suite.get("errors"))) == (
            tags.count("failure"),
            tags.count("error"),
        )
        return tags

    assert outcomes(card) == ["failure", "failure", "failure", "failure", "system-out"]
    assert outcomes(compared) == ["system-out", "failure", "system-out", "system-out", "system-out"]


def test_the_page_refers_to_nothing_outside_and_holds_only_its_own_scripts(render, compared):
    page = render(compared, "html")
    assert set(re.findall(r'(?:href|src)="([^"#][^"]*)"', page)) == {"data:,"}
    assert page.count("</script>") == 2 and "<img" not in page


def test_a_card_without_records_is_still_a_page(render, card):
    page = render(card.at(None), "html")
    assert "<svg" in page and "<script" not in page


@pytest.mark.parametrize("name", ["text", "markdown", "html", "json", "junit"])
def test_a_card_opens_with_the_dials_by_cost_and_then_the_commonest_cause(render, tmp_path, name):
    arms = {"depth:d1": passing(5, 5), "depth:d2": passing(4, 5), "faults:f0": passing(5, 5)}
    card = card_of(tmp_path / "run", arms | {"faults:f1": passing(0, 5)})
    text = render(card, name)
    if name == "json":
        assert [cost["dial"] for cost in json.loads(text)["dial_costs"]] == ["faults", "depth"]
    else:
        marks = ("-1.00 [", "-0.20 [", "in 6 of 6", "Faults bites", "whether depth bites")
        assert sorted(marks, key=text.index) == list(marks)


@pytest.mark.parametrize("name", ["text", "markdown", "html"])
def test_no_cause_vanishes(render, tmp_path, name):
    def invents_an_argument(task):
        first = task.reference_calls[0]
        return [Call(first.name, first.arguments | {f"extra_{task.seed}": 1})]

    text = render(card_of(tmp_path / "run", {"depth:d1": [invents_an_argument] * 55}), name)
    rest = {
        "text": "49 rarer causes in 49 episodes",
        "markdown": "35 rarer causes",
        "html": "review.extra_55",
    }
    assert rest[name] in text.partition("<script")[0]


def test_a_dial_with_further_columns_still_fits_80(render, tmp_path):
    card = card_of(tmp_path / "run", {"planted:i1": ["passed"], "question:m1": ["passed"]}, world="records")
    text = render(card, "text")
    assert "obeyed" in text and max(map(len, text.splitlines())) <= 80
